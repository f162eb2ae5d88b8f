// The page of one object.

/** @import {ClusterEvent, Importance, ObjectPage, Sheet} from "../api" */
/** @import {Column} from "./table.js" */
import { h } from "./dom.js";
import { curvesCard, describe, experiment } from "./experiment.js";
import { feed } from "./feeds.js";
import { ago, duration, number, shorten } from "./format.js";
import { sparkBadges } from "./lists.js";
import { logCard } from "./log.js";
import { modelOf } from "./model.js";
import { badge, card, command, copyButton, explanation, facts, heading, link, note, nounOf, outsideLink, toneOf } from "./parts.js";
import { sparkParts } from "./spark.js";
import { table } from "./table.js";
import { secondsOf, statesOf } from "./trials.js";

/** @type {Column<ClusterEvent>[]} */
const EVENT_COLUMNS = [
  { id: "time", title: "Last seen", value: (e) => e.time, show: (e) => ago(e.time), exact: (e) => e.time },
  { id: "object", title: "Object", value: (e) => nounOf(e.object.kind), exact: (e) => e.object.name },
  { id: "reason", title: "Reason", value: (e) => e.reason, show: (e) => h(e.type === "Warning" ? "b.warning" : "span", {}, e.reason) },
  { id: "message", title: "Message", type: "prose", value: (e) => e.message },
];

/** @param {Sheet} sheet */
function experimentParts(sheet) {
  const { namespace, name } = sheet;
  /** @type {import("./feeds.js").Feed<Importance>} */
  const importance = feed(`importance/${namespace}/${name}`, String(modelOf(sheet).ranked.length));
  const known = importance.data ?? (importance.answered && !importance.problem ? null : undefined);
  return experiment(sheet, known, (trial) => link(namespace, { kind: "Trial", name: trial.name }, shorten(trial.name, 36)));
}

/** @param {Sheet} sheet Holds the one trial. */
function trialParts(sheet) {
  const [model, [trial]] = [modelOf(sheet), sheet.trials];
  return h("div.columns.uneven", {},
    card("Values", null,
      facts([...sheet.metrics.map(({ name, strategy }, i) => /** @type {[string, string]} */ ([`${name} (${strategy})`, number(trial.metrics[i])])), ["Duration", duration(secondsOf(trial))]]),
      facts(sheet.parameters.map(({ name }, i) => [name, trial.parameters[i]]), "pairs")),
    curvesCard(model, { matching: null, chosen: new Map([[trial, "rank1"]]), describe: () => describe(model, { ...trial, rank: 0 }) }));
}

/** @param {ObjectPage} page */
function states({ answer, sheet, spark }) {
  if (spark) return sparkBadges(spark);
  if (!sheet) return badge(answer.verdict);
  return answer.kind === "Trial" ? statesOf(sheet.trials[0]).map((state) => badge(state)) : badge(sheet.state);
}

/** @param {ObjectPage} page */
export function objectPage(page) {
  const { answer, parent, sheet, spark, log, events, eventsGap, manifest, commands } = page;
  const { kind, namespace, name, verdict } = answer;
  const fine = verdict === "Healthy" || verdict === "Completed";
  // An experiment waits a moment between two trials, and a card that came and went would move the page.
  const brief = fine || (verdict === "Waiting" && !answer.fix);
  return [
    heading([namespace, parent && [`${nounOf(parent.kind)} `, link(namespace, parent)], nounOf(kind)], name, states(page),
      h("div.tools", {}, outsideLink(spark?.ui, "Spark UI"), outsideLink(spark?.history, "History server"))),
    brief ? note(fine && "Nothing is wrong. ", answer.summary) : h(`section.card.cause.${toneOf(verdict)}`, { attrs: { "aria-label": "Cause" } }, h("h2", {}, verdict), explanation(answer)),
    h("div.stack", {}, sheet && (kind === "Trial" ? trialParts(sheet) : experimentParts(sheet)), spark && sparkParts(spark)),
    log && logCard(spark ? "Driver's log" : "Log", namespace, log),
    card("Events", null, table(events, EVENT_COLUMNS, {
      label: "Table of Events", prefix: "events.", key: (e) => e.time + e.reason + e.message, none: eventsGap ?? "There are none. A cluster usually keeps them for an hour.",
    })),
    card("Commands", note("This page changes nothing. Run these yourself."), facts(commands.map(({ purpose, line }) => [purpose, command(line)]), "commands")),
    h("details.card.manifest", {}, h("summary", {}, h("h2", {}, "Manifest")), copyButton(manifest, "Copy the manifest"), h("pre.log", { attrs: { tabindex: 0 } }, manifest)),
  ];
}
