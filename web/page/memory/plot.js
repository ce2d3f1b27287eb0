// One pool's bytes over time, as steps, with the peak and the leaks marked.
import {element, svgElement} from "../dom.js";
import {hideTooltip, showTooltip} from "../tooltip.js";
import {formatBytes, formatDuration} from "../units.js";

/** @typedef {import("./view.js").Pool} Pool */
/** @typedef {{x: (time: number) => number, y: (bytes: number) => number, time: (x: number) => number}} Scale */

const HEIGHT = 230, LEFT = 66, RIGHT = 28, TOP = 26, BOTTOM = 24;

/** @type {(from: number, to: number, step: number) => number[]} */
function multiples(from, to, step) {
  const first = Math.ceil(from / step);
  return Array.from({length: Math.floor(to / step) - first + 1}, (_, index) => (first + index) * step);
}

/** @type {(least: number) => number} 1, 2 or 5 times a power of ten */
function roundStep(least) {
  const power = 10 ** Math.floor(Math.log10(Math.max(least, 1)));
  return power * ([1, 2, 5].find(factor => factor * power >= least) ?? 10);
}

/** @type {(pool: Pool, scale: Scale, width: number) => SVGElement[]} */
function axes({start, end, peak}, {x, y}, width) {
  const levels = multiples(0, peak, 2 ** Math.ceil(Math.log2(Math.max(peak / 6, 1))));
  const times = multiples(start, end, roundStep((end - start) * 110 / width));
  return [
    ...levels.map(bytes => svgElement("line", {class: "grid", x1: LEFT, x2: width - RIGHT, y1: y(bytes), y2: y(bytes)})),
    ...levels.map(bytes => svgElement("text", {x: LEFT - 8, y: y(bytes) + 4, "text-anchor": "end"}, formatBytes(bytes))),
    ...times.map(time => svgElement("text", {x: x(time), y: HEIGHT - 6, "text-anchor": "middle"}, formatDuration(time))),
  ];
}

/** @type {(pool: Pool, scale: Scale) => SVGElement[]} */
function steps({points, end}, {x, y}) {
  let path = `M${x(points[0])} ${y(0)}`;
  for (let at = 0; at < points.length; at += 2) path += `H${x(points[at]).toFixed(1)}V${y(points[at + 1]).toFixed(1)}`;
  path += `H${x(end)}`;
  return [svgElement("path", {class: "area", d: `${path}V${y(0)}Z`}), svgElement("path", {class: "line", d: path})];
}

/** @type {(pool: Pool, scale: Scale, width: number) => SVGElement[]} */
function marks({peak, peakAt, leaks}, {x, y}, width) {
  const diamonds = leaks.map(({at, level}) => svgElement("path", {class: "leak", d: `M${x(at)} ${y(level) - 6}l6 6-6 6-6-6Z`}));
  if (peakAt === undefined) return diamonds;
  const anchor = x(peakAt) < LEFT + 100 ? "start" : x(peakAt) > width - 120 ? "end" : "middle";
  return [
    svgElement("line", {class: "drop", x1: x(peakAt), x2: x(peakAt), y1: y(peak), y2: y(0)}),
    ...diamonds,
    svgElement("circle", {class: "peak", cx: x(peakAt), cy: y(peak), r: 4}),
    svgElement("text", {class: "peak-label", x: x(peakAt), y: y(peak) - 11, "text-anchor": anchor},
      `Peak ${formatBytes(peak)} at ${formatDuration(peakAt)}`),
  ];
}

/** @type {(points: number[], time: number) => number} */
function levelAt(points, time) {
  let level = 0;
  for (let at = 0; at < points.length && points[at] <= time; at += 2) level = points[at + 1];
  return level;
}

/** @type {(event: PointerEvent, pool: Pool, scale: Scale, cursor: SVGElement) => void} */
function hover(event, pool, scale, cursor) {
  const time = Math.round(Math.min(Math.max(scale.time(event.offsetX), pool.start), pool.end));
  const leak = pool.leaks.find(({at, level}) => Math.hypot(scale.x(at) - event.offsetX, scale.y(level) - event.offsetY) < 8);
  cursor.setAttribute("transform", `translate(${scale.x(time)})`);
  if (leak) showTooltip(event, leak.site || "unknown site", [["Leaked", formatBytes(leak.bytes)], ["Allocated at", formatDuration(leak.at)]]);
  else showTooltip(event, formatDuration(time), [[pool.merged ? "Held, about" : "Held", formatBytes(levelAt(pool.points, time))]]);
}

/** @type {(pool: Pool, width: number) => HTMLElement} */
export function plot(pool, width) {
  const pace = Math.max(pool.end - pool.start, 1) / Math.max(width - LEFT - RIGHT, 1);
  /** @type {Scale} */
  const scale = {
    x: time => LEFT + (Math.max(time, pool.start) - pool.start) / pace,
    y: bytes => HEIGHT - BOTTOM - Math.max(bytes, 0) / (pool.peak || 1) * (HEIGHT - TOP - BOTTOM),
    time: x => pool.start + (x - LEFT) * pace,
  };
  const cursor = svgElement("line", {class: "cursor", y1: TOP, y2: HEIGHT - BOTTOM});
  const picture = svgElement("svg", {width, height: HEIGHT, role: "img", "aria-label": "Bytes held over time"},
    ...axes(pool, scale, width), ...steps(pool, scale), cursor, ...marks(pool, scale, width));
  return element("div", {onpointermove: event => hover(event, pool, scale, cursor), onpointerleave: hideTooltip}, picture);
}
