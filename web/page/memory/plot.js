// One pool's bytes over time, as bands of sites, with the peak, the failures and the leaks marked.
import {svgElement} from "../dom.js";
import {bisect, clamp} from "../numbers.js";
import {ticksOf} from "../timeline/ruler.js";
import {lengthOf} from "../timeline/scene.js";
import {formatBytes, formatDuration} from "../units.js";
import {colourOfSite} from "./holders.js";

/** @typedef {import("./view.js").Pool} Pool */
/** @typedef {import("../timeline/scene.js").Span} Span */
/** @typedef {ReturnType<typeof scaleOf>} Scale */

const HEIGHT = 280, LEFT = 66, RIGHT = 28, TOP = 26, BOTTOM = 24;

/** @type {(pool: Pool) => number} */
const topOf = ({peak, reserved = 0}) => Math.max(peak, reserved);

/** @param {Pool} pool @param {Span} window @param {number} width of the whole picture */
export function scaleOf(pool, window, width) {
  const room = Math.max(width - LEFT - RIGHT, 1), pace = lengthOf(window) / room;
  return {
    window, width, room,
    /** @type {(time: number) => number} */
    x: time => LEFT + clamp((time - window.from) / pace, 0, room),
    /** @type {(bytes: number) => number} */
    y: bytes => HEIGHT - BOTTOM - Math.max(bytes, 0) / (topOf(pool) || 1) * (HEIGHT - TOP - BOTTOM),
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
function axes(pool, {x, y, shows, window, room}) {
  const {untimed} = pool, peak = topOf(pool);
  const step = 2 ** Math.ceil(Math.log2(Math.max(peak / 6, 1)));
  const levels = Array.from({length: Math.floor(peak / step) + 1}, (_, index) => index * step);
  const ticks = ticksOf({window, width: room}).filter(({time}) => shows(time) && !untimed);
  return [
    ...levels.map(bytes => svgElement("line", {class: "grid", x1: LEFT, x2: LEFT + room, y1: y(bytes), y2: y(bytes)})),
    ...levels.map(bytes => svgElement("text", {x: LEFT - 8, y: y(bytes) + 4, "text-anchor": "end"},
      formatBytes(bytes))),
    ...ticks.map(({time, label}) => svgElement("text",
      {class: "tick", x: x(time), y: HEIGHT - 6, "text-anchor": "middle"}, label)),
  ];
}

/** @type {(pool: Pool, scale: Scale) => SVGElement[]} */
function steps(pool, {x, y, window}) {
  const {points} = pool, left = x(points[0]);
  let path = `M${left} ${y(levelAt(pool, window.from - 1))}`;
  for (let at = 2 * pointsUntil(pool, window.from - 1); points[at] <= window.until; at += 2)
    path += `H${x(points[at]).toFixed(1)}V${y(points[at + 1]).toFixed(1)}`;
  path += `H${x(pool.end)}`;
  return [svgElement("path", {class: "area", d: `${path}V${y(0)}H${left}Z`}),
    svgElement("path", {class: "line", d: path})];
}

/** Each is drawn from the axis up, with the ones beneath it painted over it.
 * @type {(pool: Pool, holdings: import("./holdings.js").Holdings, scale: Scale) => SVGElement[]} */
function bands(pool, holdings, {x, y, window}) {
  // What lies outside the window is gathered apart from its edges, and drawn on them with no width.
  const levels = holdings.levels(time => time < window.from ? -2 : time > window.until ? Infinity : x(time))
    .filter(level => level.x < Infinity);
  const shown = levels.filter((level, at) => level.x >= 0 || !(levels[at + 1]?.x < 0))
    .map(level => ({...level, x: Math.max(level.x, LEFT)}));
  return holdings.bands.map((site, band) => {
    const tops = shown.map(level => {
      const stacked = level.bytes.slice(0, band + 1).reduce((a, b) => a + b);
      return `H${level.x.toFixed(1)}V${y(Math.min(stacked, level.total)).toFixed(1)}`;
    });
    return svgElement("path", {class: "band", fill: colourOfSite(holdings, site),
      d: `M${LEFT} ${y(0)}${tops.join("")}H${x(pool.end)}V${y(0)}Z`});
  }).reverse();
}

/** @type {(pool: Pool, holdings: import("./holdings.js").Holdings, scale: Scale) => SVGElement[]} */
function reserve(pool, {moments}, {x, y, window}) {
  const changes = moments.filter(({time, reserved}, at) =>
    reserved && reserved !== moments[at - 1]?.reserved && time <= window.until);
  if (!changes.length) return [];
  const path = changes.map(({time, reserved}, at) => at ? `H${x(time)}V${y(reserved)}` : `M${x(time)} ${y(reserved)}`)
    .join("");
  return [svgElement("path", {class: "reserve", d: `${path}H${x(pool.end)}`})];
}

/** @type {(pool: Pool, peakAt: number, scale: Scale) => SVGElement[]} */
function marks({peak, untimed, leaks, failures}, peakAt, {x, y, shows, width}) {
  const diamonds = [
    ...leaks.filter(({at}) => shows(at))
      .map(({at, level}) => svgElement("path", {class: "leak", d: `M${x(at)} ${y(level) - 6}l6 6-6 6-6-6Z`})),
    ...failures.filter(({at}) => shows(at))
      .map(({at}) => svgElement("path", {class: "failure", d: `M${x(at)} ${y(0)}V${TOP}m-5 -5l10 10m0 -10l-10 10`}))];
  if (peak <= 0 || !shows(peakAt)) return diamonds;
  const anchor = x(peakAt) < LEFT + 100 ? "start" : x(peakAt) > width - 120 ? "end" : "middle";
  return [
    ...diamonds,
    svgElement("circle", {class: "peak", cx: x(peakAt), cy: y(peak), r: 4}),
    svgElement("text", {class: "peak-label", x: x(peakAt), y: y(peak) - 11, "text-anchor": anchor},
      `Peak ${formatBytes(peak)}${untimed ? "" : ` at ${formatDuration(peakAt)}`}`),
  ];
}

/** @type {(pool: Pool, holdings: import("./holdings.js").Holdings, moment: number, scale: Scale) => SVGElement} */
export function plot(pool, holdings, moment, scale) {
  const [area, line] = steps(pool, scale), picked = holdings.moments[moment]?.time, x = scale.x(picked);
  return svgElement("svg", {width: scale.width, height: HEIGHT}, ...axes(pool, scale), area,
    ...bands(pool, holdings, scale), line,
    ...reserve(pool, holdings, scale),
    scale.shows(picked) && svgElement("line", {class: "drop", x1: x, x2: x, y1: TOP, y2: scale.y(0)}),
    ...marks(pool, holdings.moments[holdings.peak].time, scale));
}
