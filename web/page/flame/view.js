// The flame graph's view: its controls, and the part of the address that they keep.
import {legend} from "../charts/parts.js";
import {element, isTyping} from "../dom.js";
import {counted} from "../units.js";
import {legendOf} from "./fills.js";
import {Graph} from "./graph.js";
import {decode, place, search} from "./tree.js";
import {describeTotals, meaningOf} from "./words.js";

/** @typedef {import("./tree.js").Metric} Metric */
/** @typedef {{metrics: Metric[], names: import("./tree.js").Name[], metricsLeftOut?: number, perStep?: boolean}} Data */

/** @type {Map<string, number[]>} the sides that make a comparison's widths */
const WIDTHS = new Map([["both", [0, 1]], ["before", [0]], ["after", [1]]]);

/** @type {(metrics: Metric[]) => HTMLSelectElement} */
function metricChoice(metrics) {
  /** @type {(isCounter: boolean) => HTMLElement[]} */
  const options = isCounter =>
    metrics.filter(metric => metric.isCounter === isCounter).map(({name, words}) => element("option", {value: name}, words));
  return element("select", {"aria-label": "Metric", name: "metric", hidden: metrics.length < 2}, ...options(false),
    options(true).length > 0 && element("optgroup", {label: "Counters"}, ...options(true)));
}

/** @type {(data: Data, metric: Metric) => string} */
function caption({metricsLeftOut, perStep}, metric) {
  return [
    `${meaningOf(metric)}${perStep ? ", per step and without what lies outside steps" : ""}.`,
    metric.steps.length > 1 && "Colour is change, callees included.",
    metric.leftOut && `Left out as too light to see, but counted in their callers: ${counted(metric.leftOut, "stack")}.`,
    metricsLeftOut && `${counted(metricsLeftOut, "more metric")} did not fit; --metric opens on any.`,
  ].filter(Boolean).join(" ");
}

/** @type {(root: HTMLElement, data: Data, page: import("../types.js").Page) => () => void} */
function mount(root, data, page) {
  const first = data.metrics[data.metrics.length - 1], compares = first.steps.length > 1;
  let metric = first, boxes = decode(first, data.names);
  /** @type {(values: Record<string, string | null>) => void} */
  const change = values => {
    page.remember(values);
    update();
  };
  const graph = new Graph(box => change({frame: box.id ? String(box.id) : null}));
  const metrics = metricChoice([first, ...data.metrics.slice(0, -1)]);
  const widths = element("select", {"aria-label": "Widths", name: "widths", hidden: !compares},
    ...[...WIDTHS.keys()].map(name => element("option", {value: name}, `Width: ${name === "both" ? "before + after" : name}`)));
  const field = element("input", {type: "search", placeholder: "Search names ( / )", "aria-label": "Search names"});
  const reset = element("button", {onclick: () => change({frame: null})}, "Reset zoom");
  const matched = element("span", {class: "flame-matched", role: "status"});
  const about = element("p", {class: "chart-remark"}), colours = element("div");
  metrics.addEventListener("change", () => change({metric: metrics.value, frame: null}));
  widths.addEventListener("change", () => change({widths: widths.value}));
  field.addEventListener("input", () => change({frames: field.value || null}));
  root.append(element("div", {class: "flame"},
    element("header", {}, element("div", {class: "toolbar"}, metrics, widths, field, reset, matched, colours), about),
    element("div", {class: "flame-scroll"}, graph.node), graph.status));

  addEventListener("keydown", event => {
    if (!graph.node.offsetParent) return;
    if (event.target === field && event.key === "Enter") graph.canvas.focus();
    if (isTyping(event)) return;
    if (event.key === "Escape") change(page.recall("frame") ? {frame: null} : {frames: null});
    else if (event.key === "ArrowDown" && event.target !== graph.canvas) graph.canvas.focus();
    else return;
    event.preventDefault();
  });

  function update() {
    const wanted = data.metrics.find(each => each.name === page.recall("metric")) ?? first;
    if (wanted !== metric) boxes = decode(metric = wanted, data.names);
    const query = page.recall("frames") ?? "", found = query ? search(boxes, query) : null;
    metrics.value = metric.name;
    widths.value = WIDTHS.has(page.recall("widths") ?? "") ? String(page.recall("widths")) : "both";
    if (field.value !== query) field.value = query;
    place(boxes, compares && WIDTHS.get(widths.value) || [0]);
    const asked = boxes[Number(page.recall("frame"))], zoomed = asked?.width ? asked : boxes[0];
    reset.disabled = !zoomed.id;
    matched.textContent = !found ? "" : !found.matches.size ? "No match" :
      `Matched${metric.leftOut ? " (light stacks not searched)" : ""}: ${describeTotals(found.totals, metric)}`;
    about.textContent = caption(data, metric);
    colours.replaceChildren(legend(legendOf(boxes)));
    graph.show({metric, zoomed, matches: found && found.matches});
  }
  update();
  return update;
}

/** @type {import("../types.js").View} */
export const flameView = {
  section: "flame",
  title: "Flame graph",
  keys: [["↑ ↓ ← →", "Move among the boxes"], ["Enter", "Zoom in"], ["Backspace", "Zoom out"],
    ["Esc", "Reset the zoom, then the search"]],
  mount,
};
