// Two runs: the verdict, the totals, and the names that changed under each.
import {caution, figureCell, formatAmount, legend, nameCell, remark, shortTable} from "../charts/parts.js";
import {element} from "../dom.js";
import {counted, formatCount} from "../units.js";
import {longestOf, pairOfBars, spell, trendOf} from "./bars.js";

/** @typedef {{before: number, after: number, change: number, percent: string, noise?: number, status: string, counts: number[]}} Figures */
/** @typedef {Figures & {label: string, name?: string, detail: string}} Row */
/**
 * @typedef {object} Subject
 * @property {string} label
 * @property {import("../charts/parts.js").Unit} unit
 * @property {string} key what its rows are
 * @property {string} [counted] what their counts are
 * @property {"before" | "after"} [only] the one side that recorded it
 * @property {Row[]} [rows] those that differ, the largest change first
 * @property {number} [leftOut]
 */
/** @typedef {Figures & Subject} Total */
/** @typedef {{name: string, notes: {severity: string, message: string, count: number}[]}} Side */
/** @typedef {{sides: Side[], sentences: string, totals: Total[], leftOut: number, whyNoStacks?: string}} Data */

const SIDES = ["Before", "After"], FIRST_ROWS = 12;

/** @type {(text: string) => string} */
const capital = text => text.charAt(0).toUpperCase() + text.slice(1);

/** @type {(sides: Side[], severity: string) => string[]} */
const notesOf = (sides, severity) => sides.flatMap(({notes}, side) => notes.filter(note => note.severity === severity)
  .map(({message, count}) => `${SIDES[side]}: ${message}${count > 1 ? ` (${counted(count, "time")})` : ""}`));

/** @type {(data: Data) => HTMLElement} */
function verdict({sides, sentences, whyNoStacks}) {
  const oddities = notesOf(sides, "info");
  return element("section", {class: "card comparison-verdict"},
    element("dl", {}, ...sides.flatMap(({name}, side) => [element("dt", {}, SIDES[side]), element("dd", {}, name)])),
    ...sentences.trimEnd().split("\n").map(line => element("p", {class: "sentence"}, line)),
    ...notesOf(sides, "warning").map(caution),
    whyNoStacks && remark(`There is no flame graph: ${whyNoStacks}.`),
    oddities.length > 0 && element("details", {}, element("summary", {class: "chart-remark"}, counted(oddities.length, "note")),
      ...oddities.map(remark)));
}

/** @type {(total: Total) => HTMLElement} */
function totalCard(total) {
  const card = element("section", {class: "card comparison-total"}, element("h3", {}, total.label));
  if (total.only) {
    card.append(element("strong", {class: "steady"}, formatAmount(total[total.only], total.unit)),
      remark(`Recorded only ${total.only}, so not compared.`));
    return card;
  }
  const {before, after, change, percent, noise} = spell(total, total.unit);
  card.append(element("strong", {class: trendOf(total)}, percent),
    element("span", {class: "muted"}, total.status === "changed" ? change : total.status),
    pairOfBars(total, longestOf([total])),
    remark(`${before || "nothing"} → ${after || "nothing"}, noise ${noise || "unknown"}`));
  return card;
}

/** @type {(row: Row, total: Total, longest: number) => HTMLElement} */
function changeRow(row, total, longest) {
  const {before, after, change, percent, noise} = spell(row, total.unit === "cycles" ? "events" : total.unit);
  const name = nameCell(row.label || "unnamed", `${row.name ?? row.label}\n${row.detail}`.trim());
  name.append(element("span", {class: "muted"}, row.detail));
  return element("tr", {}, name, element("td", {}, pairOfBars(row, longest)), ...[before, after].map(figureCell),
    ...[change, percent].map(text => element("td", {class: `figure ${trendOf(row)}`}, text)), figureCell(noise),
    figureCell(total.counted ? [...new Set(row.counts)].map(formatCount).join(" → ") : ""),
    element("td", {class: "figure"}, row.status !== "changed" && element("span", {class: `tag ${trendOf(row)}`}, row.status)));
}

/** @type {(total: Total, rows: Row[]) => HTMLElement} */
function changesCard(total, rows) {
  const longest = longestOf(rows), holder = element("div");
  /** @type {[string, string][]} */
  const figures = ["before", "after", "change", "", "noise", total.counted ?? "", ""].map(text => [capital(text), "figure"]);
  const kinds = ["all", "added", "removed"].map(kind => ({kind, kept: rows.filter(row => kind === "all" || row.status === kind)}));
  const buttons = kinds.map(({kind, kept}, index) =>
    element("button", {disabled: !kept.length, onclick: () => show(index)}, `${capital(kind)} ${formatCount(kept.length)}`));
  /** @param {number} chosen */
  function show(chosen) {
    buttons.forEach((button, index) => button.setAttribute("aria-pressed", String(index === chosen)));
    holder.replaceChildren(shortTable([[capital(total.key), "name"], ["", "bars"], ...figures], kinds[chosen].kept,
      row => changeRow(row, total, longest), FIRST_ROWS));
  }
  show(0);
  return element("section", {class: "card comparison-changes"},
    element("div", {class: "toolbar"}, element("h2", {}, total.label, element("small", {}, `by ${total.key}`)), ...buttons), holder,
    kinds.slice(1).some(({kept}) => kept.some(({change, noise = -1}) => Math.abs(change) <= noise)) &&
      remark("Some added or removed names lie within noise, and the sentences above do not count those."),
    !!total.leftOut && remark(`Left out: ${counted(total.leftOut, "smaller change")}, which sonde diff --top 0 lists.`));
}

/** @type {import("../types.js").View} */
export const comparisonView = {
  section: "comparison",
  title: "Comparison",
  mount(root, /** @type {Data} */ data) {
    root.append(element("div", {class: "chart-page comparison"}, verdict(data),
      element("div", {class: "comparison-totals"}, ...data.totals.map(totalCard)),
      data.leftOut > 0 && remark(`Left out: ${counted(data.leftOut, "more total")}.`),
      data.totals.length > 0 && legend([["var(--chart-grey)", "before"], ["var(--chart-orange)", "after, more"],
        ["var(--chart-blue)", "after, less"], ["var(--muted)", "after, within noise"], ["var(--noise)", "margin of noise"]]),
      ...data.totals.map(total => total.rows?.length ? changesCard(total, total.rows) : null)));
    return () => {};
  },
};
