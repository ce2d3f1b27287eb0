// A figure before and after, as a pair of bars with the margin of noise.
import {formatAmount, formatChange, percentOf} from "../charts/parts.js";
import {element} from "../dom.js";

/** @typedef {import("./view.js").Figures} Figures */

/** @type {(figures: Figures) => string} the class that gives a change its colour */
export const trendOf = ({change, status}) =>
  !change || status === "within noise" ? "steady" : change > 0 ? "grew" : "shrank";

/** @type {(rows: Figures[]) => number} the length that bars are scaled to */
export const longestOf = rows => rows.reduce((most, {before, after}) => Math.max(most, before, after), 0) * 1.08;

/**
 * The margin lies around the figure before, so a bar that ends inside it has not changed beyond noise.
 * @type {(figures: Figures, longest: number) => HTMLElement}
 */
export function pairOfBars(figures, longest) {
  const {before, after, noise} = figures;
  return element("div", {class: `comparison-bars ${trendOf(figures)}`},
    element("i", {class: "before", style: `width: ${percentOf(before, longest)}`}),
    element("i", {class: "after", style: `width: ${percentOf(after, longest)}`}),
    noise !== undefined && element("b", {
      class: `${before >= noise ? "starts" : ""} ${before + noise <= longest ? "ends" : ""}`,
      style: `left: ${percentOf(before - noise, longest)}; right: ${percentOf(longest - before - noise, longest)}`}));
}

/** @type {(figures: Figures, unit: import("../charts/parts.js").Unit) => Record<string, string>} */
export const spell = ({before, after, change, percent, noise, status}, unit) => ({
  before: status === "added" ? "" : formatAmount(before, unit),
  after: status === "removed" ? "" : formatAmount(after, unit),
  change: formatChange(change, unit),
  percent: percent.replace("-", "−"),
  noise: noise === undefined ? "" : `±${formatAmount(noise, unit)}`,
});
