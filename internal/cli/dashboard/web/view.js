// All that the reader has chosen is in the URL's fragment, as in #/spark?state=FAILED&sort=-duration.

let redraw = () => {};

export const view = {
  path: "",
  params: new URLSearchParams(),

  /** @param {string} name */
  get(name) {
    return this.params.get(name) ?? "";
  },

  /**
   * Changes some parameters. An empty value removes one.
   * @param {Record<string, string | string[]>} changes
   * @param {boolean} [passing] Leaves the URL for later, because browsers limit how often it may change.
   */
  set(changes, passing) {
    for (const [name, values] of Object.entries(changes)) {
      this.params.delete(name);
      for (const value of [values].flat()) if (value) this.params.append(name, value);
    }
    if (!passing) history.replaceState(null, "", href(this.path, this.params));
    redraw();
  },

  /** Adds a value to a list, or removes it. @param {string} name @param {string} value */
  toggle(name, value) {
    const values = this.params.getAll(name);
    this.set({ [name]: values.includes(value) ? values.filter((v) => v !== value) : [...values, value] });
  },

  redraw: () => redraw(),

  /** Calls draw now and at each change. @param {() => void} draw */
  follow(draw) {
    redraw = draw;
    const read = () => {
      const [path, ...query] = location.hash.slice(1).split("?");
      this.path = path || "/";
      this.params = new URLSearchParams(query.join("?"));
      draw();
    };
    addEventListener("hashchange", read);
    read();
  },
};

/** @param {string} path @param {URLSearchParams | Record<string, string>} [params] */
export function href(path, params) {
  const query = String(new URLSearchParams(params));
  return `#${path}${query && "?"}${query}`;
}
