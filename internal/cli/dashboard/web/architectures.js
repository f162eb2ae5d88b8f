// The page of `usher report`.

/** @import {ArchitecturesPage, Blocker, Workload} from "../api" */
/** @import {Column} from "./table.js" */
import { h } from "./dom.js";
import { DASH, ago, counted, number, shorten } from "./format.js";
import { firstColumns, rowKey } from "./lists.js";
import { badge, bar, card, choice, command, meter, note, nounOf, search, searched, stateFilter, toneOf } from "./parts.js";
import { table } from "./table.js";
import { view } from "./view.js";

/** @param {Workload} workload @param {string} arch */
function remarks({ blockedBy, unknownImages, arm32Images = [], pinned, problem }, arch) {
  return [
    blockedBy.length > 0 && `Blocked by ${blockedBy.join(", ")}.`,
    problem,
    ...unknownImages.map(({ image, reason }) => `${image}: ${reason}.`),
    ...arm32Images.map((image) => `${image} has only a 32-bit build, which some arm64 CPUs cannot run.`),
    pinned && `Its node selector or affinity excludes ${arch}.`,
  ].filter(Boolean).join(" ");
}

/** @param {ArchitecturesPage} page @param {string} scope */
export function architectures({ arch, summary, workloads, blockers, warnings = [], made, command: line }, scope) {
  /** @type {Workload["status"][]} */
  const statuses = ["ready", "blocked", "unknown"];
  const cpu = statuses.reduce((sum, status) => sum + summary[status].cpu, 0);
  /** @type {Column<Blocker>[]} */
  const blockerColumns = [
    { id: "image", title: "Image", type: "name", value: (b) => b.image, show: (b) => shorten(b.image, 60), exact: (b) => b.image },
    { id: "frees", title: "CPU that it would free", value: (b) => b.frees.cpu, show: (b) => [meter(b.frees.cpu / (blockers[0].frees.cpu || 1)), number(b.frees.cpu)] },
    { id: "built", title: "Built for", value: (b) => b.architectures.join(", ") || "none" },
    { id: "freed", title: "Workloads freed", type: "number", value: (b) => b.frees.workloads },
    { id: "blocks", title: "CPU blocked", type: "number", value: (b) => b.blocks.cpu },
    { id: "blocked", title: "Workloads blocked", type: "number", value: (b) => b.blocks.workloads },
  ];
  /** @type {Column<Workload>[]} */
  const columns = [
    ...firstColumns(scope, { id: "status", title: "Status", value: (/** @type {Workload} */ w) => w.status, show: (w) => badge(w.status) }),
    { id: "kind", title: "Kind", value: (w) => nounOf(w.kind) },
    { id: "built", title: "Runs on", value: (w) => w.architectures && (w.architectures.join(", ") || "none") },
    { id: "pods", title: "Pods", type: "number", value: (w) => w.pods },
    { id: "cpu", title: "CPU", type: "number", value: (w) => w.cpu },
    { id: "note", title: "Note", type: "prose", value: (w) => remarks(w, arch) },
  ];
  const [found, state] = [searched(), view.get("state")];
  const rows = workloads.filter((w) => (!state || w.status === state) && found([w.name, w.namespace, ...w.blockedBy]));
  return [
    card(`Ready for ${arch}`, choice("arch", "Architecture", ["arm64", "amd64", "ppc64le", "s390x", "riscv64"].map((name, i) => [i ? name : "", name])),
      h("p.figure", {}, cpu ? `${Math.floor((100 * summary.ready.cpu) / cpu + 1e-9)}%` : DASH, h("small", {}, ` of ${number(cpu)} requested CPU`)),
      bar(statuses.map((status) => [`CPU ${status}`, summary[status].cpu, toneOf(status)])),
      h("p.legend", {}, statuses.map((status) =>
        h("span", {}, h(`i.swatch.${toneOf(status)}`, {}), `${counted(summary[status].workloads, "workload")} ${status} (${number(summary[status].cpu)} CPU)`))),
      note([`Made ${ago(made)}.`, ...warnings.map((warning) => `Warning: ${warning}.`)].join(" ")),
      command(line)),
    card("Blocking images", note(`An image frees a workload if nothing else keeps that from ${arch}.`),
      table(blockers, blockerColumns, { label: "Table of images", prefix: "images.", key: (b) => b.image, none: "No image is known to block a workload." })),
    card("Workloads", search("Filter by name or image"), stateFilter(workloads.map((w) => w.status)),
      table(rows, columns, { label: "Table of workloads", key: rowKey, none: workloads.length ? "No workload passes the filters." : "There is no workload here." })),
  ];
}
