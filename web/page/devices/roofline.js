// Operators against the hardware's peaks. A point leads to its kernels, and they to the timeline.
import {amountCell, chartCard, figureCell, legend, nameCell, remark, shortTable} from "../charts/parts.js";
import {scatter} from "../charts/scatter.js";
import {colourAt} from "../colours.js";
import {element} from "../dom.js";
import {exactly} from "../matching.js";
import {linkTo, placeOfMatch} from "../places.js";
import {recordOf} from "../table.js";
import {learnName, shortName} from "../timeline/names.js";
import {spanOf, widened} from "../timeline/scene.js";
import {formatCount, formatDuration, formatScaled, formatShare} from "../units.js";

/** @typedef {Record<string, any>} Row of the report */
/** @typedef {import("../types.js").Page} Page */
/** @typedef {import("./types.js").Devices} Devices */

const MOST_ROOFS = 3;
// A row with little time, and so far below the fastest, would only stretch the axes.
const LITTLE_SHARE = 0.01, FAR_BELOW = 1e5;

/** @type {(rows: Row[], key: string) => any[]} its values, the one with the most time first */
function byTime(rows, key) {
  const totals = new Map();
  for (const row of rows) totals.set(row[key], (totals.get(row[key]) ?? 0) + row.total_ns);
  return [...totals].sort((a, b) => b[1] - a[1]).map(([value]) => value);
}

/** A peak depends on the type and on the unit that runs it, so each row's own is worked out from its least time.
 * @type {(rows: Row[], bandwidth: number) => {label: string, corner: import("../charts/scatter.js").Spot}[]} */
function roofsOf(rows, bandwidth) {
  /** @type {Row[]} */
  const rated = rows.filter(row => row.compute_ns > 2000)
    .map(row => ({...row, peak: Number((row.flops / row.compute_ns * 1e9).toPrecision(3))}));
  const peaks = byTime(rated, "peak")
    .filter((peak, at, all) => all.slice(0, at).every(other => Math.abs(Math.log(other / peak)) > 0.3));
  return !bandwidth ? [] : peaks.slice(0, MOST_ROOFS).map(peak => {
    const words = ["dtype", "kind"].flatMap(key => byTime(rated.filter(row => row.peak === peak), key)[0] ?? []);
    return {corner: {x: peak / bandwidth, y: peak},
      label: `${formatScaled(peak, "FLOP/s")} (${words.join(" ") || "compute"})`};
  });
}

/** @type {(row: Row) => [string, string][]} */
const figuresOf = row => /** @type {[string, string][]} */ ([
  ["Shapes", [row.tensors, row.dtype].filter(Boolean).join(", ")],
  ["Time", `${formatDuration(row.total_ns)} in ${formatCount(row.count)} ${row.count === 1 ? "call" : "calls"}`],
  ["Rate", `${formatScaled(row.flops_per_s, "FLOP/s")}, ${formatScaled(row.bytes_per_s, "B/s")}`],
  ["Of peak", row.peak_share !== null && `${formatShare(row.peak_share)}${row.bound ? `, bound by ${row.bound}` : ""}`],
  ["Lost", row.headroom_ns !== null && formatDuration(row.headroom_ns)],
].filter(([, value]) => value));

/** @type {(page: Page, row: Row, kernels: Devices["kernels"]) => (HTMLElement | string)[]} */
function describe(page, row, kernels) {
  const own =
    kernels.filter(({op, shape, dtype}) => op === row.op && shape === (row.shape ?? "") && dtype === (row.dtype ?? ""));
  return [
    element("h3", {}, row.op, " ", linkTo(page, placeOfMatch(exactly(row.op)))),
    element("dl", {},
      ...figuresOf(row).flatMap(([label, value]) => [element("dt", {}, label), element("dd", {}, value)])),
    own.length === 0 ? ""
    : shortTable([["Ran as", "name"], ["Runs", "figure"], ["Time", "figure"], ["", "figure"]], own, kernel => {
      const name = learnName(kernel.name);
      const {view, values} = placeOfMatch(name.endsWith("…") ? name : exactly(name), widened(spanOf(kernel), 2));
      return element("tr", {}, nameCell(shortName(name), name), figureCell(formatCount(kernel.count)),
        amountCell(kernel.total, "ns"),
        element("td", {class: "figure"}, linkTo(page, {view, values: {...values, seek: String(kernel.start)}}, true)));
    }, 5),
  ];
}

/** @type {(share: number, roofs: {label: string}[], bandwidth: number) => string} */
function explain(share, roofs, bandwidth) {
  const points = "A point is an operator with one shape, and its area is its time. " +
    `They are ${formatShare(share)} of the time outside communication.`;
  if (!roofs.length) return `${points} For a roof, give --peak-flops and --peak-bandwidth.`;
  const levels = roofs.map(roof => roof.label).join(" or ");
  return `${points} The roof rises at the memory's ${formatScaled(bandwidth, "B/s")}, and is level at ${levels}.`;
}

/** @type {(page: Page, report: import("../table.js").Report | undefined, devices: Devices) => HTMLElement | false} */
export function rooflineCard(page, report, {kernels, bandwidth}) {
  if (!report) return false;
  const costed = report.rows.map(row => recordOf(report, row)).filter(row => row.flops_per_s > 0 && row.bytes > 0);
  const fastest = Math.max(...costed.map(row => row.flops_per_s));
  const rows = costed.filter(row => row.share >= LITTLE_SHARE || row.flops_per_s * FAR_BELOW > fastest);
  if (!rows.length) return false;
  const roofs = roofsOf(rows, bandwidth), kinds = byTime(rows, "kind");
  const details = element("div", {class: "picked-call"}, ...describe(page, rows[0], kernels));
  const points = rows.map(row => ({
    x: row.flops / row.bytes, y: row.flops_per_s, weight: row.total_ns, colour: colourAt(kinds.indexOf(row.kind)),
    title: row.op, rows: figuresOf(row), onPick: () => details.replaceChildren(...describe(page, row, kernels)),
  }));
  const chart = scatter(points,
    {title: "FLOPs for each byte", format: value => value < 1 ? value.toPrecision(1) : formatCount(Math.round(value))},
    {format: value => formatScaled(value, "FLOP/s").replace(/\.0+ /, " ")}, roofs.map(roof => roof.corner));
  return chartCard("roofline", "Roofline", legend(kinds.map((kind, at) => [colourAt(at), kind ?? "other"])),
    element("div", {class: "beside"}, chart, details),
    remark(explain(rows.reduce((sum, row) => sum + row.share, 0), roofs, bandwidth)));
}
