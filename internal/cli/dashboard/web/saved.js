// The start of the file that `usher trials --html` writes.

/** @import {Sheet} from "../api" */
import { render } from "./dom.js";
import { experiment } from "./experiment.js";
import { shorten } from "./format.js";
import { badge, heading, note } from "./parts.js";
import { view } from "./view.js";

/** @type {Sheet} */
const sheet = JSON.parse(document.getElementById("sheet")?.textContent ?? "");
const root = /** @type {HTMLElement} */ (document.getElementById("app"));

view.follow(() => render(root, [
  heading([sheet.namespace, "Experiment"], sheet.name, badge(sheet.state)),
  sheet.state !== "Running" && sheet.message && note(sheet.message),
  experiment(sheet, sheet.importance, (trial) => shorten(trial.name, 36)),
]));
