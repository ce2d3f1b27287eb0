// What the swimlanes show, and how its times map to pixels.
import {clamp} from "../numbers.js";

/** @typedef {import("./types.js").Place} Place */
/** @typedef {{from: number, until: number}} Span */

/**
 * @typedef {object} Scene
 * @property {import("./types.js").Layout} layout
 * @property {import("./lanes.js").Lanes} lanes
 * @property {Set<string>} toggled keys of the lanes that are not folded as they were at first
 * @property {Span} window
 * @property {number} width of the canvas, in CSS pixels
 * @property {number} height
 * @property {number} scroll how much of the lanes is above the canvas
 * @property {import("./types.js").Window} answer the latest, which may be for an earlier window
 * @property {(Place & import("./types.js").Details) | null} selected
 * @property {import("./hit.js").Mark | null} hovered
 * @property {Span | null} range
 * @property {number[]} origins of the selected tracks. None means all
 * @property {Set<string>} pins keys of lanes
 * @property {string} search
 * @property {boolean} dimmed whether the answer is to a search
 * @property {boolean} showPath
 */

const NARROWEST = 10;
const MARGIN = 0.01; // so that marks at the very ends can be seen

/** @type {(span: Span) => number} */
export const lengthOf = span => span.until - span.from;

/** @type {(slice: {start: number, duration: number}) => Span} */
export const spanOf = slice => ({from: slice.start, until: slice.start + slice.duration});

/** @type {(span: Span, share: number) => Span} with that share of its length added on each side */
export const widened = (span, share) =>
  ({from: span.from - lengthOf(span) * share, until: span.until + lengthOf(span) * share});

/** @type {(layout: import("./types.js").Layout) => Span} */
export const everything = layout => widened({from: 0, until: Math.max(layout.end, NARROWEST)}, MARGIN);

/** @type {(layout: import("./types.js").Layout, span: Span) => Span} the whole nanoseconds that cover it */
export function within(layout, span) {
  const from = clamp(Math.floor(span.from), 0, layout.end);
  return {from, until: clamp(Math.ceil(span.until), from + 1, layout.end + 1)};
}

/** @type {(scene: Scene, time: number) => number} */
export const xOf = (scene, time) => (time - scene.window.from) * scene.width / lengthOf(scene.window);

/** @type {(scene: Scene, x: number) => number} */
export const timeAt = (scene, x) => scene.window.from + x * lengthOf(scene.window) / scene.width;

/** @type {(scene: Scene, length: number) => number} Far from zero, a double cannot tell nanoseconds apart. */
const allowedLength = (scene, length) =>
  clamp(length, Math.max(NARROWEST, scene.layout.end * 1e-13), lengthOf(everything(scene.layout)));

/** @type {(scene: Scene, span: Span) => void} or the nearest window that is allowed */
export function setWindow(scene, span) {
  const all = everything(scene.layout);
  const length = allowedLength(scene, lengthOf(span));
  const from = clamp((span.from + span.until - length) / 2, all.from, all.until - length);
  scene.window = {from, until: from + length};
}

/** @type {(scene: Scene, factor: number, x: number) => void} What is at `x` stays there. Over 1 is closer. */
export function zoom(scene, factor, x) {
  const length = allowedLength(scene, lengthOf(scene.window) / factor);
  const from = timeAt(scene, x) - length * x / scene.width;
  setWindow(scene, {from, until: from + length});
}

/** @type {(scene: Scene, pixels: number) => void} towards later times */
export function pan(scene, pixels) {
  setWindow(scene, {from: timeAt(scene, pixels), until: timeAt(scene, scene.width + pixels)});
}

/** @type {(scene: Scene, span: Span) => void} Moves only if it is out of sight or too small to see. */
export function bringIntoWindow(scene, span) {
  const length = lengthOf(scene.window);
  if (lengthOf(span) > 0 && lengthOf(span) / length * scene.width < 3) {
    setWindow(scene, widened(span, 10));
  } else if (span.until <= scene.window.from || span.from >= scene.window.until) {
    const from = span.from - Math.max(length - lengthOf(span), length / 5) / 2;
    setWindow(scene, {from, until: from + length});
  }
}
