// Moments, written with as many digits as tell them apart, and the ticks of the ruler.
import {lengthOf} from "./scene.js";

const TICK_SPACING = 110;
const UNITS = ["ns", "µs", "ms", "s"];

/** @type {(time: number, precision?: number, scale?: number) => string} 1.204 500 s, in the unit that suits `scale` */
export function formatMoment(time, precision = 1, scale = time) {
  const unit = Math.min(Math.floor(Math.log10(Math.max(scale, 1)) / 3), UNITS.length - 1);
  const decimals = Math.max(0, 3 * unit - Math.floor(Math.log10(Math.max(precision, 1))));
  const [whole, fraction] = (time / 1000 ** unit).toFixed(decimals).split(".");
  return `${whole}${fraction ? `.${fraction.replace(/\d{3}(?=\d)/g, "$&\u202f")}` : ""} ${UNITS[unit]}`;
}

/** @type {(scene: {window: import("./scene.js").Span, width: number}) => {time: number, label: string}[]} */
export function ticksOf({window, width}) {
  const least = Math.max(1, lengthOf(window) * TICK_SPACING / width);
  const decade = 10 ** Math.floor(Math.log10(least));
  const step = decade * ([1, 2, 5].find(multiple => decade * multiple >= least) ?? 10);
  const first = Math.max(0, Math.floor(window.from / step));
  return Array.from({length: Math.floor(window.until / step) - first + 1}, (_, index) => {
    const time = (first + index) * step;
    return {time, label: time === 0 ? "0" : formatMoment(time, step, window.until)};
  });
}
