// What the flame graph says about boxes and matches.
import {formatAmount, formatChange} from "../charts/parts.js";
import {formatShare} from "../units.js";

/** @typedef {import("./tree.js").Box} Box */
/** @typedef {import("./tree.js").Metric} Metric */

/** @type {(value: number, metric: Metric) => string} */
const withShare = (value, {unit, totals}) => `${formatAmount(value, unit)} (${formatShare(value / (totals[0] || 1))})`;

/** @type {(totals: number[], metric: Metric) => string} */
function change([before, after], {unit}) {
  const share = `${after < before ? "−" : "+"}${formatShare(Math.abs(after - before) / before)}`;
  const how = before && after ? share : after ? "added" : "removed";
  return before === after ? "no change" : `${formatChange(after - before, unit)} (${how})`;
}

/** @type {(totals: number[], metric: Metric) => string} */
export function describeTotals(totals, metric) {
  if (totals.length === 1) return withShare(totals[0], metric);
  return `${totals.map(total => formatAmount(total, metric.unit)).join(" → ")}, ${change(totals, metric)}`;
}

/** @type {(box: Box, metric: Metric) => [string, string][]} */
export function figuresOf(box, metric) {
  /** @type {[string, string][]} */
  const figures = [["Total", describeTotals(box.totals, metric)], ["Self", describeTotals(box.selves, metric)]];
  if (box.name.source) figures.push(["Hottest line", box.name.source]);
  return figures;
}

/** @type {Record<string, string>} */
const MEANINGS = {
  "device": "Time of device work, under what launched it",
  "elapsed": "Elapsed time, running or waiting, of all threads but idle ones",
  "host": "Time on the host's threads",
  "device-cycles": "Cycles, not time",
  "device-activity": "Cycles of units that work at once, added up: activity, not time",
  "peak-bytes": "Bytes held at each pool's peak",
  "allocated-bytes": "Bytes allocated in all",
  "leaked-bytes": "Bytes never released",
};

/** @type {(metric: Metric) => string} */
export function meaningOf({name, words, isCounter}) {
  if (isCounter) return "One counter's cycles, not time";
  return Object.hasOwn(MEANINGS, name) ? MEANINGS[name] : `Samples of ${words}`;
}
