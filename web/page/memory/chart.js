// A pool's plot, and what the pointer and the keys do on it.
import {onWidthChange} from "../charts/parts.js";
import {element, isTyping} from "../dom.js";
import {clamp} from "../numbers.js";
import {formatMoment} from "../timeline/ruler.js";
import {lengthOf, widened} from "../timeline/scene.js";
import {hideTooltip, showTooltip} from "../tooltip.js";
import {formatBytes, formatDuration} from "../units.js";
import {levelAt, plot, scaleOf} from "./plot.js";

/** @typedef {import("./view.js").Pool} Pool */
/** @typedef {import("../timeline/scene.js").Span} Span */

const SLOP = 4; // pixels that a click may move
const NARROWEST = 10;

/** @type {(span: Span, share: number) => Span} */
const moved = (span, share) => ({from: span.from + share * lengthOf(span), until: span.until + share * lengthOf(span)});

/** @type {Record<string, (window: Span) => Span | null>} */
const MOTIONS = {
  KeyW: window => widened(window, -1 / 4),
  KeyS: window => widened(window, 1 / 2),
  KeyA: window => moved(window, -1 / 4),
  KeyD: window => moved(window, 1 / 4),
  Digit0: () => null,
};

/** @type {(pool: Pool, span: Span | null) => Span} the nearest that lies within the pool's history */
function allowed({start, end}, span) {
  const whole = Math.max(end - start, 1);
  const length = Math.min(span ? Math.max(lengthOf(span), NARROWEST) : whole, whole);
  const from = clamp(span?.from ?? start, start, start + whole - length);
  return {from, until: from + length};
}

/** @type {(event: PointerEvent, pool: Pool, scale: import("./plot.js").Scale) => void} */
function describe(event, pool, {x, y, time, shows}) {
  const {offsetX, offsetY} = event, now = Math.round(time(offsetX));
  const leak = pool.leaks.find(({at, level}) => shows(at) && Math.hypot(x(at) - offsetX, y(level) - offsetY) < 8);
  if (leak) showTooltip(event, leak.site || "unknown site",
    [["Leaked", formatBytes(leak.bytes)], ["Allocated at", formatDuration(leak.at)]]);
  else showTooltip(event, pool.untimed ? `Operation ${now}` : formatMoment(now, time(offsetX + 1) - time(offsetX - 1)),
    [[pool.merged ? "Held, about" : "Held", formatBytes(levelAt(pool, now))]]);
}

/**
 * @typedef {object} Controls
 * @property {() => Span | null} window that is in view, or null for everything
 * @property {() => number} moment of the holdings that is picked
 * @property {(window: Span | null) => void} onZoom
 * @property {(time: number) => void} onPick
 */

/** @type {(pool: Pool, holdings: import("./holdings.js").Holdings, controls: Controls) => {node: HTMLElement, draw: ()
 *   => void}} */
export function makeChart(pool, holdings, {window, moment, onZoom, onPick}) {
  const node = element("div", {class: "memory-plot", tabindex: 0, role: "application",
    "aria-label": "Bytes held over time. W and S zoom, A and D move"});
  const cursor = element("div", {class: "cursor"});
  const scale = () => scaleOf(pool, allowed(pool, window()), node.clientWidth);
  const draw = () => node.replaceChildren(plot(pool, holdings, moment(), scale()), cursor);
  /** @type {(span: Span | null) => void} */
  const zoom = span => onZoom(span && lengthOf(span) < pool.end - pool.start ? allowed(pool, span) : null);
  /** @type {number | null} */
  let pressedAt = null;
  /** @type {(event: PointerEvent) => number[]} from where a drag began, if there is one, in order */
  const dragged = ({offsetX}) => [pressedAt ?? offsetX, offsetX].sort((a, b) => a - b);

  node.onpointerdown = event => {
    if (event.button !== 0) return;
    node.setPointerCapture(event.pointerId);
    pressedAt = event.offsetX;
  };
  node.onpointermove = event => {
    const {x, time} = scale(), [left, right] = dragged(event).map(each => x(time(each)));
    cursor.style.cssText = `left: ${left}px; width: ${right - left}px`;
    describe(event, pool, scale());
  };
  node.onpointerup = event => {
    const [left, right] = dragged(event);
    const {x, time, shows} = scale();
    const marked = [...pool.failures.map(({at}) => at), holdings.moments[holdings.peak].time];
    if (right - left > SLOP) zoom({from: time(left), until: time(right)});
    else if (pressedAt !== null)
      onPick(marked.find(at => shows(at) && Math.abs(x(at) - left) <= SLOP) ?? Math.round(time(left)));
  };
  node.onlostpointercapture = () => {
    pressedAt = null;
    cursor.style.cssText = "";
  };
  node.onpointerleave = hideTooltip;
  node.ondblclick = () => zoom(null);
  node.onkeydown = event => {
    if (event.code in MOTIONS && !isTyping(event)) zoom(MOTIONS[event.code](scale().window));
    if (event.key !== "ArrowLeft" && event.key !== "ArrowRight") return;
    const now = holdings.moments[moment()]?.time ?? -Infinity;
    const next = holdings.moments[event.key === "ArrowLeft" ? holdings.momentAt(now - 1) : holdings.momentAt(now) + 1];
    if (next) onPick(next.time);
  };
  onWidthChange(node, draw);
  return {node, draw};
}
