// What the charts share.
import {element} from "../dom.js";
import {clamp} from "../numbers.js";
import {formatBytes, formatCount, formatDuration, formatShare} from "../units.js";

/** @typedef {"ns" | "bytes" | "cycles" | "events"} Unit */
/** @typedef {import("../dom.js").Child} Child */

/** @type {(value: number, unit: Unit) => string} */
export function formatAmount(value, unit) {
  const whole = Math.round(value);
  if (unit === "ns") return formatDuration(whole);
  return unit === "bytes" ? formatBytes(whole) : formatCount(whole) + (unit === "cycles" ? " cycles" : "");
}

/** @type {(change: number, unit: Unit) => string} */
export const formatChange = (change, unit) =>
  (change > 0 ? "+" : change < 0 ? "−" : "") + formatAmount(Math.abs(change), unit);

/** @type {(part: number, whole: number) => string} for a style */
export const percentOf = (part, whole) => `${whole > 0 ? clamp(part / whole, 0, 1) * 100 : 0}%`;

/** @type {(part: number, whole: number, kind?: string) => HTMLElement} */
export const bar = (part, whole, kind = "") =>
  element("div", {class: `chart-bar ${kind}`}, element("i", {style: `width: ${percentOf(part, whole)}`}));

/** @type {(text: string) => HTMLElement} */
export const remark = text => element("p", {class: "chart-remark"}, text);

/** @type {(text: string) => HTMLElement} for a figure that may be wrong or incomplete */
export const caution = text => element("p", {class: "chart-caution"}, text);

/** @type {(entries: [string, string][]) => HTMLElement} each a CSS background and what it means */
export const legend = entries => element("div", {class: "chart-legend"}, ...entries.map(([background, label]) =>
  element("span", {}, element("i", {style: `background: ${background}`}), label)));

/** @type {(text: string, whole?: string) => HTMLElement} */
export const nameCell = (text, whole = text) => element("td", {class: "name", title: whole}, text);

/** @type {(text: string) => HTMLElement} */
export const figureCell = text => element("td", {class: "figure"}, text);

/**
 * A table that shows its first rows, and the rest when asked.
 * @template Item
 * @param {[Child, string][]} headings each with its class
 * @param {Item[]} items
 * @param {(item: Item) => HTMLElement} makeRow
 * @param {number} first how many
 */
export function shortTable(headings, items, makeRow, first) {
  const head = element("tr", {}, ...headings.map(([text, kind]) => element("th", {class: kind, scope: "col"}, text)));
  const body = element("tbody", {}, ...items.slice(0, first).map(makeRow));
  const more = element("button", {class: "link"}, `Show ${formatCount(items.length - first)} more`);
  more.addEventListener("click", () => {
    body.append(...items.slice(first).map(makeRow));
    more.remove();
  });
  return element("div", {class: "chart-table"}, element("table", {}, element("thead", {}, head), body),
    items.length > first && more);
}

/** @type {(node: HTMLElement, draw: () => void) => void} */
export function onWidthChange(node, draw) {
  let width = 0;
  const drawIfShown = () => node.clientWidth && draw();
  new ResizeObserver(() => {
    // Drawing changes heights, which an observer may not do within its own call.
    if (node.clientWidth && node.clientWidth !== width) requestAnimationFrame(drawIfShown);
    width = node.clientWidth;
  }).observe(node);
}

/** @type {(part: number, whole: number) => HTMLElement} a share, over a bar of that length */
export const shareCell = (part, whole) =>
  element("td", {class: "figure share", style: `--share: ${percentOf(part, whole)}`},
    part > 0 && formatShare(part / whole));

/** @type {(value: number, unit: Unit, kind?: string) => HTMLElement} which is empty for nothing */
export const amountCell = (value, unit, kind = "") => element("td", {class: `figure ${kind}`},
  element("data", {value, title: formatCount(value)},
    value > 0 && formatAmount(value, unit === "cycles" ? "events" : unit)));

/** @type {(name: string, title: string, detail: Child, ...children: Child[]) => HTMLElement} */
export const chartCard = (name, title, detail, ...children) => element("article", {class: `card chart-card ${name}`},
  element("header", {class: "toolbar"}, element("h2", {}, title), detail), ...children);
