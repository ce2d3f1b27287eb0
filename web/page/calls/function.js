// One function: who calls it, what it calls, and its lines.
import {amountCell, caution, formatAmount, remark, shareCell, shortTable} from "../charts/parts.js";
import {element} from "../dom.js";
import {exactly} from "../matching.js";
import {linkTo, placeOfMatch} from "../places.js";
import {readSelection} from "../selection.js";
import {isFunction, sumBy, sumLines, wholeName} from "../stacks/tree.js";
import {formatShare} from "../units.js";

/** @typedef {import("../stacks/types.js").Box} Box */
/** @typedef {import("../stacks/types.js").Name} Name */
/** @typedef {{line: number, self: number, total: number}} Line */

/**
 * @typedef {object} Context
 * @property {import("../types.js").Page} page
 * @property {import("../stacks/types.js").Stacks} stacks
 * @property {import("../stacks/types.js").Weighed} weighed
 * @property {Box} root
 * @property {() => Box} lineRoot of the tree by line
 * @property {(name: Name) => void} onPick
 */

const FIRST_ROWS = 6, CONTEXT_LINES = 4, FILE_LIMIT = 4;

/** @type {(context: Context, title: string, all: number, keyOf: (box: Box) => Name | false) => HTMLElement | false} */
function neighbours({root, weighed, onPick}, title, all, keyOf) {
  const sums = sumBy(root, keyOf).sort((a, b) => b.total - a.total);
  return sums.length > 0 && element("section", {class: title.toLowerCase()},
    shortTable([[title, "name"], ["", "figure"], ["Of its total", "figure"]], sums, ({key, total}) => element("tr", {},
      element("td", {class: "name", title: wholeName(key)},
        isFunction(key) ? element("button", {class: "link", onclick: () => onPick(key)}, key.label) : key.label),
      amountCell(total, weighed.metric.unit), shareCell(total, all)), FIRST_ROWS));
}

/** @type {(lines: Line[], texts: Map<number, string>, all: number) => HTMLElement} */
function listing(lines, texts, all) {
  const weights = new Map(lines.map(each => [each.line, each]));
  const near =
    lines.flatMap(({line}) => Array.from({length: 2 * CONTEXT_LINES + 1}, (_, at) => line + at - CONTEXT_LINES));
  const numbers = [...new Set(near)].filter(line => weights.has(line) || texts.has(line)).sort((a, b) => a - b);
  const rows =
    numbers.map((line, at) => element("tr", {class: texts.size > 0 && at > 0 && numbers[at - 1] < line - 1 && "apart"},
      shareCell(weights.get(line)?.self ?? 0, all), shareCell(weights.get(line)?.total ?? 0, all),
      element("td", {class: "figure muted"}, String(line)), element("td", {}, element("code", {}, texts.get(line)))));
  const head = ["Self", "Total", "Line", ""].map(text => element("th", {class: text && "figure"}, text));
  return element("div", {class: "listing"},
    element("table", {}, element("thead", {}, element("tr", {}, ...head)), element("tbody", {}, ...rows)));
}

/** @type {(context: Context, name: Name) => Promise<HTMLElement[]>} the files with most of its weight */
function sources({stacks, weighed, root, lineRoot}, name) {
  const lines = weighed.graphs.files.some(Boolean) ? sumLines(weighed, lineRoot(), name).filter(({line}) => line) : [];
  const files = [...new Set(lines.sort((a, b) => b.total - a.total).map(({file}) => file))].slice(0, FILE_LIMIT);
  return Promise.all(files.map(async file => {
    const text = await stacks.source(file);
    return element("section", {class: "source"}, element("h3", {title: file}, file),
      text ? text.warning && caution(text.warning)
      : remark("For the text of these lines, use sonde view, or convert with --embed-source."),
      listing(lines.filter(each => each.file === file), new Map(text?.lines), root.totals[0]));
  }));
}

/** @type {(context: Context, name: Name) => Promise<import("../dom.js").Child[]>} */
export async function describeFunction(context, name) {
  const {page, root, weighed: {metric}} = context, [{self, total}] = sumBy(root, box => box.name === name && name);
  /** @type {(value: number) => string} */
  const withShare = value => `${formatAmount(value, metric.unit)} (${formatShare(value / root.totals[0])})`;
  const query = wholeName(name).endsWith("…") ? wholeName(name) : exactly(wholeName(name));
  return [
    element("h2", {title: wholeName(name)}, name.label),
    element("p", {class: "toolbar"}, element("span", {}, `Total ${withShare(total)}`),
      element("span", {}, `Self ${withShare(self)}`),
      metric.activity && linkTo(page, placeOfMatch(query, readSelection(page).range)),
      linkTo(page, {view: "flame", values: {frames: query, frame: null}})),
    neighbours(context, "Callers", total, box => box.name === name && (box.caller?.name ?? false)),
    neighbours(context, "Callees", total, box => box.caller?.name === name && box.name),
    ...await sources(context, name),
  ];
}
