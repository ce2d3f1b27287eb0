// Two runs: the verdict, the totals, and the names that changed under each.
import {caution, figureCell, formatAmount, legend, nameCell, remark, shortTable} from "../charts/parts.js";
import {element} from "../dom.js";
import {nameMatches, parseQuery} from "../matching.js";
import {sortButton} from "../table.js";
import {counted, formatCount} from "../units.js";
import {longestOf, pairOfBars, spell, trendOf} from "./bars.js";

/** @typedef {{before: number, after: number, change: number, percent: string, noise?: number, status: string, counts:
 *   number[]}} Figures */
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
    oddities.length > 0 &&
      element("details", {}, element("summary", {class: "chart-remark"}, counted(oddities.length, "note")),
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
    element("td", {class: "figure"},
      row.status !== "changed" && element("span", {class: `tag ${trendOf(row)}`}, row.status)));
}

/** @type {[string, (row: Row) => number | string][]} by column. An added name has grown without limit */
const ORDERS = [["name", row => row.label.toLowerCase()], ["", () => 0], ["before", row => row.before],
  ["after", row => row.after],
  ["change", row => row.change], ["percent", row => row.change / row.before || 0], ["noise", row => row.noise ?? -1],
  ["count", row => row.counts[1] - row.counts[0]], ["", () => 0]];

/** @type {(rows: Row[], sort: string) => Row[]} with a minus for the greatest first */
function sorted(rows, sort) {
  const valueOf = ORDERS.find(([name]) => name === sort.replace(/^-/, ""))?.[1] ?? (() => 0);
  const way = sort.startsWith("-") ? -1 : 1;
  return [...rows].sort((a, b) => way * (Number(valueOf(a) > valueOf(b)) - Number(valueOf(a) < valueOf(b))));
}

/** @type {(page: import("../types.js").Page, total: Total, rows: Row[], onSort: (sort: string) => void) => {node:
 *   HTMLElement, draw: () => void}} */
function changesCard(page, total, rows, onSort) {
  const longest = longestOf(rows), holder = element("div");
  const titles = [total.key, "", "before", "after", "change", "%", "noise", total.counted ?? "", ""].map(capital);
  const kinds = ["all", "added",
    "removed"].map(kind => ({kind, kept: rows.filter(row => kind === "all" || row.status === kind)}));
  let chosen = 0;
  const buttons = kinds.map(({kind, kept}, index) => element("button", {disabled: !kept.length, onclick() {
    chosen = index;
    draw();
  }}, `${capital(kind)} ${formatCount(kept.length)}`));
  function draw() {
    const sort = page.recall("sort") ?? "", filter = page.recall("filter"), query = parseQuery(filter ?? "");
    const focused = holder.contains(document.activeElement) && document.activeElement?.getAttribute("data-sort");
    /** @type {[import("../dom.js").Child, string][]} */
    const headings = ORDERS.map(([name], at) =>
      [titles[at] && sortButton(titles[at], name, at > 0, sort, onSort), ["name", "bars"][at] ?? "figure"]);
    const shown =
      sorted(kinds[chosen].kept.filter(row => !filter || nameMatches(query, [row.label, row.name, row.detail])), sort);
    buttons.forEach((button, index) => button.setAttribute("aria-pressed", String(index === chosen)));
    holder.replaceChildren(shown.length
      ? shortTable(headings, shown, row => changeRow(row, total, longest), FIRST_ROWS) : remark("No row matches."));
    for (const button of holder.querySelectorAll("button"))
      if (focused && button.dataset.sort === focused) button.focus();
  }
  return {draw, node: element("section", {class: "card comparison-changes"},
    element("div", {class: "toolbar"}, element("h2", {}, total.label, element("small", {}, `by ${total.key}`)),
      ...buttons), holder,
    kinds.slice(1).some(({kept}) => kept.some(({change, noise = -1}) => Math.abs(change) <= noise)) &&
      remark("Some added or removed names lie within noise, and the sentences above do not count those."),
    !!total.leftOut &&
      remark(`Left out, and so missed by sorting and filtering: ${counted(total.leftOut, "smaller change")}, ` +
      "which sonde diff --top 0 lists."))};
}

/** @type {import("../types.js").View} */
export const comparisonView = {
  name: "comparison",
  title: "Comparison",
  mount(root, /** @type {Data} */ data, page) {
    /** @param {Record<string, string | null>} values */
    function change(values) {
      page.remember(values);
      refresh();
    }
    const cards = data.totals.flatMap(total =>
      total.rows?.length ? changesCard(page, total, total.rows, sort => change({sort: sort || null})) : []);
    /** @type {HTMLInputElement} */
    const filter = element("input",
      {type: "search", placeholder: "Filter rows ( / )", "aria-label": "Filter rows", hidden: !cards.length,
        oninput: () => change({filter: filter.value || null})});
    function refresh() {
      filter.value = page.recall("filter") ?? "";
      for (const card of cards) card.draw();
    }
    root.append(element("div", {class: "chart-page comparison"}, verdict(data),
      element("div", {class: "comparison-totals"}, ...data.totals.map(totalCard)),
      data.leftOut > 0 && remark(`Left out: ${counted(data.leftOut, "more total")}.`),
      data.totals.length > 0 && element("div", {class: "toolbar comparison-controls"},
        legend([["var(--chart-grey)", "before"], ["var(--chart-orange)", "after, more"],
          ["var(--chart-blue)", "after, less"], ["var(--muted)", "after, within noise"],
          ["var(--noise)", "margin of noise"]]), filter),
      ...cards.map(card => card.node)));
    refresh();
    return refresh;
  },
};
