// The flame graph's view: its controls, and the part of the address that they keep.
import {legend} from "../charts/parts.js";
import {element, isTyping} from "../dom.js";
import {linkTo} from "../places.js";
import {Chooser} from "../stacks/chooser.js";
import {openStacks} from "../stacks/source.js";
import {isFunction, lineOf, makeTree, sumBy, wholeName} from "../stacks/tree.js";
import {legendOf} from "./fills.js";
import {Graph} from "./graph.js";
import {place, search} from "./tree.js";
import {describeTotals} from "./words.js";

/** @typedef {import("../stacks/types.js").Box} Box */
/** @typedef {import("../stacks/types.js").Weighed} Weighed */

/** @type {Map<string, number[]>} the sides that make a comparison's widths */
const WIDTHS = new Map([["both", [0, 1]], ["before", [0]], ["after", [1]]]);

/** @type {(weighed: Weighed) => Map<import("../stacks/types.js").Name, string>} each function's line with the most */
function hottestLines(weighed) {
  const {frames, names, files} = weighed.graphs;
  if (files.every(file => !file)) return new Map();
  const sums = sumBy(makeTree(weighed, true)[0], box => lineOf(weighed, box.frame).line > 0 && box.frame)
    .sort((a, b) => a.total - b.total);
  return new Map(sums.map(({key}) => [names[frames[3 * key]], Object.values(lineOf(weighed, key)).join(":")]));
}

/** @type {(weighed: Weighed, page: import("../types.js").Page) => {boxes: Box[]} & Omit<import("./graph.js").Scene,
 *   "zoomed" | "matches">} */
function pictureOf(weighed, page) {
  const {graphs: {byLine = false}, metric: {unit, steps}} = weighed, boxes = makeTree(weighed, byLine);
  const [all] = boxes[0].totals;
  /** @type {ReturnType<typeof hottestLines> | undefined} */
  let hottest;
  return {
    boxes,
    labelOf(box) {
      const {file, line} = lineOf(weighed, box.frame);
      return byLine && line ? `${box.name.label} [${file.split("/").at(-1)}:${line}]` : box.name.label;
    },
    figuresOf(box) {
      /** @type {[string, string][]} */
      const figures = [["Total", describeTotals(box.totals, all, unit)],
        ["Self", describeTotals(box.selves, all, unit)]];
      const line = !byLine && isFunction(box.name) && (hottest ??= hottestLines(weighed)).get(box.name);
      return line ? [...figures, ["Hottest line", line]] : figures;
    },
    linkOf: box => steps.length === 1 && isFunction(box.name) &&
      linkTo(page, {view: "calls", values: {function: wholeName(box.name)}}),
  };
}

/** @type {(root: HTMLElement, stacks: import("../stacks/types.js").Stacks, page: import("../types.js").Page) =>
 *   Chooser} */
function start(root, stacks, page) {
  const compares = stacks.graphs.metrics[0].steps.length > 1, chooser = new Chooser(root, page, stacks, draw);
  const graph = new Graph(box => chooser.change({frame: box.caller && box.key.toString(36)}));
  const widths = element("select", {"aria-label": "Widths", name: "widths", hidden: !compares},
    ...[...WIDTHS.keys()].map(name =>
      element("option", {value: name}, `Width: ${name === "both" ? "before + after" : name}`)));
  const reset = element("button", {onclick: () => chooser.change({frame: null})}, "Reset zoom");
  const matched = element("span", {class: "flame-matched", role: "status"});
  const colours = element("div", {class: "flame-legend"});
  widths.addEventListener("change", () => chooser.change({widths: widths.value}));
  root.append(element("div", {class: "flame"}, chooser.header(widths, reset, matched, colours),
    element("div", {class: "flame-scroll", "data-scrolls": true}, graph.node), graph.status));

  addEventListener("keydown", event => {
    if (!graph.node.offsetParent) return;
    if (event.target === chooser.field && event.key === "Enter") graph.canvas.focus();
    if (isTyping(event)) return;
    if (event.key === "Escape") chooser.change(page.recall("frame") ? {frame: null} : {frames: null});
    else if (event.key === "ArrowDown" && event.target !== graph.canvas) graph.canvas.focus();
    else return;
    event.preventDefault();
  });

  /** @type {WeakMap<Weighed, ReturnType<typeof pictureOf>>} */
  const pictures = new WeakMap();
  /** @param {Weighed} weighed */
  function draw(weighed) {
    const picture = pictures.get(weighed) ?? pictureOf(weighed, page), {boxes} = picture;
    pictures.set(weighed, picture);
    const query = page.recall("frames") ?? "", found = query ? search(boxes, query) : null;
    widths.value = WIDTHS.has(page.recall("widths") ?? "") ? String(page.recall("widths")) : "both";
    place(boxes, compares && WIDTHS.get(widths.value) || [0]);
    const key = parseInt(page.recall("frame") ?? "", 36);
    const zoomed = boxes.find(box => box.key === key && box.width) ?? boxes[0];
    reset.disabled = !zoomed.caller;
    matched.textContent = boxes.length === 1 ? "Nothing in this selection" : !found ? "" : !found.matches.size
      ? "No match" :
      `Matched: ${describeTotals(found.totals, boxes[0].totals[0], weighed.metric.unit)}`;
    colours.replaceChildren(legend(legendOf(boxes)));
    graph.show({...picture, zoomed, matches: found && found.matches});
  }
  chooser.update();
  return chooser;
}

/** @type {import("../types.js").View} */
export const flameView = {
  name: "flame",
  title: "Flame graph",
  takesArrows: true,
  keys: [["↑ ↓ ← →", "Move among the boxes"], ["Enter", "Zoom in"], ["Backspace", "Zoom out"],
    ["Esc", "Reset the zoom, then the search"]],
  mount(root, _, page) {
    root.setAttribute("aria-busy", "true");
    const started = openStacks(page).then(stacks => stacks && start(root, stacks, page));
    return () => started.then(chooser => chooser?.update());
  },
};
