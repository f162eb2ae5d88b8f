// A page is a function of its data. render changes only what differs, so focus, scroll and selected text stay.
// Strings become text nodes, and nothing here parses markup.

/**
 * @typedef {object} Props
 * @property {string} [key] Follows an element among its siblings when they move.
 * @property {Record<string, string | number | boolean | undefined>} [attrs]
 * @property {Record<string, string>} [style]
 * @property {{[K in keyof HTMLElementEventMap]?: (event: HTMLElementEventMap[K] & {currentTarget: HTMLInputElement}) => void}} [on]
 * @property {string} [value]
 * @property {boolean} [checked]
 * @property {(element: HTMLElement) => void} [manage] Is called at each render, and looks after the element's children.
 */
/** @typedef {{tag: string, classes: string, props: Props, children: Child[]}} Part */
/** @typedef {Part | string | number | false | null | undefined | Children} Child */
/** @typedef {Child[]} Children */

/** @type {WeakMap<Node, Part>} */
const rendered = new WeakMap();

/**
 * @param {string} selector A tag and its classes, as in "p.note".
 * @param {Props} props
 * @param {...Child} children
 * @returns {Part}
 */
export function h(selector, props, ...children) {
  const [tag, ...classes] = selector.split(".");
  return { tag, classes: classes.join(" "), props, children };
}

/** @param {HTMLElement} root @param {Child} content */
export function render(root, content) {
  const focused = document.activeElement;
  updateChildren(root, [content]);
  // An element loses the focus when it moves.
  if (focused instanceof HTMLElement && focused.isConnected && focused !== document.activeElement) {
    focused.focus({ preventScroll: true });
  }
}

/** @param {Child} child @param {(Part | string)[]} flat */
function flatten(child, flat = []) {
  if (Array.isArray(child)) child.forEach((inner) => flatten(inner, flat));
  // What is left out still takes a place, so that its siblings keep theirs.
  else flat.push(typeof child === "number" ? String(child) : child || "");
  return flat;
}

/** @param {HTMLElement} parent @param {Child[]} content */
function updateChildren(parent, content) {
  /** @param {Node} node */
  const keyOf = (node) => rendered.get(node)?.props.key;
  const children = flatten(content);
  const anyKey = children.some((child) => typeof child !== "string" && child.props.key !== undefined);
  const keyed = anyKey ? new Map([...parent.children].map((element) => [keyOf(element), element])) : undefined;
  let next = parent.firstChild;
  for (const child of children) {
    const key = typeof child === "string" ? undefined : child.props.key;
    const free = next && keyOf(next) === undefined ? next : undefined;
    const old = key === undefined ? free : keyed?.get(key);
    keyed?.delete(key);
    const node = typeof child === "string" ? updateText(old, child) : updateElement(old, child);
    if (node === next) {
      next = node.nextSibling;
    } else if (free && key === undefined) {
      next = free.nextSibling;
      free.replaceWith(node);
    } else {
      parent.insertBefore(node, next);
    }
  }
  while (next) {
    const surplus = next;
    next = next.nextSibling;
    surplus.remove();
  }
}

/** @param {ChildNode | undefined} old @param {string} text */
function updateText(old, text) {
  if (!(old instanceof Text)) return new Text(text);
  if (old.data !== text) old.data = text;
  return old;
}

/** @param {ChildNode | undefined} old @param {Part} part */
function updateElement(old, part) {
  const earlier = old && rendered.get(old);
  if (old && earlier === part) return old;
  const reusable = old instanceof HTMLElement && earlier?.tag === part.tag && !earlier.props.manage === !part.props.manage;
  const element = reusable ? old : document.createElement(part.tag);
  const before = reusable ? earlier.props : {};
  const { attrs = {}, style = {}, on = {}, value, checked, manage } = part.props;
  rendered.set(element, part);
  if (element.className !== part.classes) element.className = part.classes;
  for (const name in { ...before.attrs, ...attrs }) {
    const wanted = attrs[name];
    if (wanted === before.attrs?.[name]) continue;
    if (wanted === undefined || wanted === false) element.removeAttribute(name);
    else element.setAttribute(name, wanted === true ? "" : String(wanted));
  }
  for (const name in { ...before.style, ...style }) {
    if (style[name] !== before.style?.[name]) element.style.setProperty(name, style[name] ?? "");
  }
  for (const name in { ...before.on, ...on }) Reflect.set(element, `on${name}`, Reflect.get(on, name) ?? null);
  if (manage) manage(element);
  else updateChildren(element, part.children);
  if (value !== undefined && Reflect.get(element, "value") !== value) Reflect.set(element, "value", value);
  if (checked !== undefined) Reflect.set(element, "checked", checked);
  return element;
}
