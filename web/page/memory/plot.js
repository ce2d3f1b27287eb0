// One pool's bytes over time, as steps, with the peak and the leaks marked.
import {svgElement} from "../dom.js";
import {bisect, clamp} from "../numbers.js";
import {ticksOf} from "../timeline/ruler.js";
import {lengthOf} from "../timeline/scene.js";
import {formatBytes, formatDuration} from "../units.js";

/** @typedef {import("./view.js").Pool} Pool */
/** @typedef {import("../timeline/scene.js").Span} Span */
/** @typedef {ReturnType<typeof scaleOf>} Scale */

const HEIGHT = 230, LEFT = 66, RIGHT = 28, TOP = 26, BOTTOM = 24;

/** @param {Pool} pool @param {Span} window @param {number} width of the whole picture */
export function scaleOf(pool, window, width) {
  const room = Math.max(width - LEFT - RIGHT, 1), pace = lengthOf(window) / room;
  return {
    window, width, room,
    /** @type {(time: number) => number} */
    x: time => LEFT + clamp((time - window.from) / pace, 0, room),
    /** @type {(bytes: number) => number} */
    y: bytes => HEIGHT - BOTTOM - Math.max(bytes, 0) / (pool.peak || 1) * (HEIGHT - TOP - BOTTOM),
    /** @type {(x: number) => number} */
    time: x => window.from + clamp(x - LEFT, 0, room) * pace,
    /** @type {(time: number) => boolean} */
    shows: time => time >= window.from && time <= window.until,
  };
}

/** @type {(pool: Pool, time: number) => number} */
const pointsUntil = ({points}, time) => bisect(points.length / 2, i => points[2 * i] <= time);

/** @type {(pool: Pool, time: number) => number} */
export const levelAt = (pool, time) => pool.points[2 * pointsUntil(pool, time) - 1] ?? 0;

/** @type {(pool: Pool, scale: Scale) => SVGElement[]} */
function axes({peak, untimed}, {x, y, shows, window, room}) {
  const step = 2 ** Math.ceil(Math.log2(Math.max(peak / 6, 1)));
  const levels = Array.from({length: Math.floor(peak / step) + 1}, (_, index) => index * step);
  const ticks = ticksOf({window, width: room}).filter(({time}) => shows(time) && !untimed);
  return [
    ...levels.map(bytes => svgElement("line", {class: "grid", x1: LEFT, x2: LEFT + room, y1: y(bytes), y2: y(bytes)})),
    ...levels.map(bytes => svgElement("text", {x: LEFT - 8, y: y(bytes) + 4, "text-anchor": "end"}, formatBytes(bytes))),
    ...ticks.map(({time, label}) => svgElement("text", {class: "tick", x: x(time), y: HEIGHT - 6, "text-anchor": "middle"}, label)),
  ];
}

/** @type {(pool: Pool, scale: Scale) => SVGElement[]} */
function steps(pool, {x, y, window}) {
  const {points} = pool, left = x(points[0]);
  let path = `M${left} ${y(levelAt(pool, window.from - 1))}`;
  for (let at = 2 * pointsUntil(pool, window.from - 1); points[at] <= window.until; at += 2)
    path += `H${x(points[at]).toFixed(1)}V${y(points[at + 1]).toFixed(1)}`;
  path += `H${x(pool.end)}`;
  return [svgElement("path", {class: "area", d: `${path}V${y(0)}H${left}Z`}), svgElement("path", {class: "line", d: path})];
}

/** @type {(pool: Pool, scale: Scale) => SVGElement[]} */
function marks({peak, peakAt, leaks}, {x, y, shows, width}) {
  const diamonds = leaks.filter(({at}) => shows(at))
    .map(({at, level}) => svgElement("path", {class: "leak", d: `M${x(at)} ${y(level) - 6}l6 6-6 6-6-6Z`}));
  if (peakAt === undefined || !shows(peakAt)) return diamonds;
  const anchor = x(peakAt) < LEFT + 100 ? "start" : x(peakAt) > width - 120 ? "end" : "middle";
  return [
    svgElement("line", {class: "drop", x1: x(peakAt), x2: x(peakAt), y1: y(peak), y2: y(0)}),
    ...diamonds,
    svgElement("circle", {class: "peak", cx: x(peakAt), cy: y(peak), r: 4}),
    svgElement("text", {class: "peak-label", x: x(peakAt), y: y(peak) - 11, "text-anchor": anchor},
      `Peak ${formatBytes(peak)} at ${formatDuration(peakAt)}`),
  ];
}

/** @type {(pool: Pool, scale: Scale) => SVGElement} */
export const plot = (pool, scale) => svgElement("svg", {width: scale.width, height: HEIGHT},
  ...axes(pool, scale), ...steps(pool, scale), ...marks(pool, scale));
