// A metric over the whole timeline, on which a range is dragged out.
import {percentOf} from "../charts/parts.js";
import {element, svgElement} from "../dom.js";
import {clamp} from "../numbers.js";
import {formatMoment} from "../timeline/ruler.js";
import {formatDuration} from "../units.js";

/** @typedef {import("../selection.js").Span} Span */

const SLOP = 4; // pixels that a click may move

/** @type {(activity: number[]) => SVGElement} */
function outline(activity) {
  const most = Math.max(...activity, 1);
  const steps = activity.map((weight, at) => `V${(1 - weight / most).toFixed(3)}H${at + 1}`);
  return svgElement("svg", {viewBox: `0 0 ${activity.length} 1`, preserveAspectRatio: "none"},
    svgElement("path", {d: `M0 1${steps.join("")}V1Z`}));
}

/** @type {(end: number, onRange: (range: Span | null) => void) =>
 *   {node: HTMLElement, show: (activity: number[] | undefined, range: Span | null) => void}} */
export function makeStrip(end, onRange) {
  const band = element("div", {class: "band"}), chart = element("div", {class: "chart"});
  const words = element("span", {class: "muted"});
  const clear = element("button", {class: "link", name: "whole-run", onclick: () => onRange(null)}, "Whole run");
  const node = element("div", {class: "stacks-strip"}, chart, element("div", {class: "words"}, words, clear));
  /** @param {Span | null} range */
  function mark(range) {
    band.hidden = clear.hidden = !range;
    if (range) band.style.cssText = `left: ${percentOf(range.from, end)}; right: ${percentOf(end - range.until, end)}`;
    words.textContent = !range ? `${formatDuration(end)}. Drag to select`
      : [range.from, range.until].map(time => formatMoment(time, (range.until - range.from) / 100, range.until))
        .join(" to ");
  }
  /** @type {number | null} */
  let pressedAt = null;
  /** @type {(event: PointerEvent) => Span | null} */
  function dragged({offsetX}) {
    if (pressedAt === null || Math.abs(offsetX - pressedAt) <= SLOP) return null;
    const [from, until] = [pressedAt, offsetX].map(x => Math.round(clamp(x / chart.clientWidth, 0, 1) * end))
      .sort((a, b) => a - b);
    return from < until ? {from, until} : null;
  }
  chart.onpointerdown = event => {
    chart.setPointerCapture(event.pointerId);
    pressedAt = event.offsetX;
  };
  chart.onpointermove = event => pressedAt !== null && mark(dragged(event));
  chart.onpointerup = event => pressedAt !== null && onRange(dragged(event));
  chart.onlostpointercapture = () => { pressedAt = null; };
  return {
    node,
    show(activity, range) {
      node.hidden = !activity || end <= 0;
      if (!activity) return;
      chart.replaceChildren(outline(activity), band);
      mark(range);
    },
  };
}
