// Points on two logarithmic axes.
import {element, svgElement} from "../dom.js";
import {hideTooltip, showTooltip} from "../tooltip.js";
import {onWidthChange} from "./parts.js";

/** @typedef {{x: number, y: number}} Spot */
/** @typedef {Spot & {weight: number, colour: string, title: string, rows: [string, string][], onPick: () => void}}
 *   Point */
/** @typedef {{title?: string, format: (value: number) => string, base?: number}} Axis `base` is the step between
 *   ticks */

const HEIGHT = 340, LEFT = 88, RIGHT = 14, TOP = 10, BOTTOM = 40, GREATEST_RADIUS = 13, LEAST_RADIUS = 3;
const KEYBOARD_POINTS = 30;

/** @type {(values: number[], from: number, until: number, axis: Axis) => {at: (value: number) => number, least: number,
 *   most: number, ticks: number[]}} */
function scaleOf(values, from, until, {base = 10}) {
  /** @type {(value: number) => number} */
  const log = value => Math.log(value) / Math.log(base);
  const low = Math.floor(log(Math.min(...values) / 1.2)), high = Math.ceil(log(Math.max(...values) * 1.2));
  const stride = Math.ceil((high - low) / Math.max(Math.abs(until - from) / (until > from ? 70 : 36), 1));
  return {at: value => from + (log(value) - low) / (high - low) * (until - from), least: base ** low,
    most: base ** high,
    ticks: Array.from({length: Math.floor((high - low) / stride) + 1}, (_, index) => base ** (low + index * stride))};
}

/** @type {(point: Point, cx: number, cy: number, r: number, takesFocus: boolean) => SVGElement} */
function dot({colour, title, rows, onPick}, cx, cy, r, takesFocus) {
  function pick() {
    circle.parentElement?.querySelector(".picked")?.classList.remove("picked");
    circle.classList.add("picked");
    onPick();
  }
  const circle = svgElement("circle",
    {cx, cy, r, fill: colour, role: "button", "aria-label": title, tabindex: takesFocus && 0,
      onpointermove: event => showTooltip(event, title, rows), onpointerleave: hideTooltip, onclick: pick,
      onkeydown: event => event.key === "Enter" && pick()});
  return circle;
}

/** @type {(points: Point[], across: Axis, up: Axis, roofs: Spot[], width: number) => SVGElement} */
function plot(points, across, up, roofs, width) {
  const spots = [...points, ...roofs], right = width - RIGHT, bottom = HEIGHT - BOTTOM;
  const x = scaleOf(spots.map(spot => spot.x), LEFT, right, across);
  const y = scaleOf(spots.map(spot => spot.y), bottom, TOP, up);
  const ordered = [...points].sort((a, b) => b.weight - a.weight);
  /** @type {(corner: Spot) => SVGElement} */
  const roofLine = corner => {
    const start = Math.max(x.least, corner.x * y.least / corner.y);
    return svgElement("path", {class: "roof",
      d: `M${x.at(start)} ${y.at(corner.y * start / corner.x)}L${x.at(corner.x)} ${y.at(corner.y)}H${right}`});
  };
  return svgElement("svg", {width, height: HEIGHT},
    ...x.ticks.flatMap(tick =>
      [svgElement("line", {class: "grid", x1: x.at(tick), x2: x.at(tick), y1: TOP, y2: bottom}),
        svgElement("text", {x: x.at(tick), y: bottom + 15, "text-anchor": x.at(tick) > right - 25 ? "end" : "middle"},
          across.format(tick))]),
    ...y.ticks.flatMap(tick =>
      [svgElement("line", {class: "grid", x1: LEFT, x2: right, y1: y.at(tick), y2: y.at(tick)}),
        svgElement("text", {x: LEFT - 6, y: y.at(tick) + 4, "text-anchor": "end"}, up.format(tick))]),
    svgElement("text", {x: (LEFT + right) / 2, y: HEIGHT - 4, "text-anchor": "middle"}, across.title),
    ...roofs.map(roofLine),
    svgElement("g", {}, ...ordered.map((point, index) => dot(point, x.at(point.x), y.at(point.y),
      Math.max(GREATEST_RADIUS * Math.sqrt(point.weight / (ordered[0].weight || 1)), LEAST_RADIUS),
      index < KEYBOARD_POINTS))));
}

/** A point's area follows its weight. A roof rises in proportion to x until its corner, and is level after it.
 * @type {(points: Point[], across: Axis, up: Axis, roofs?: Spot[]) => HTMLElement} */
export function scatter(points, across, up, roofs = []) {
  const node = element("div", {class: "chart-plot scatter", style: `height: ${HEIGHT}px`});
  onWidthChange(node, () => node.replaceChildren(plot(points, across, up, roofs, node.clientWidth)));
  return node;
}
