// The boxes' colours: by kind of frame, or in a comparison by change.
import {isDark} from "../colours.js";

/** @typedef {import("./tree.js").Box} Box */

/** @type {Record<string, {label: string, hue: number, hues: number, saturation: number, lightness: number}>} */
const KINDS = {
  root: {label: "thread, device or pool", hue: 215, hues: 1, saturation: 14, lightness: 78},
  program: {label: "program", hue: 18, hues: 28, saturation: 85, lightness: 67},
  kernel: {label: "operating system", hue: 250, hues: 20, saturation: 60, lightness: 76},
  scope: {label: "name scope", hue: 195, hues: 20, saturation: 55, lightness: 83},
  device: {label: "device work", hue: 196, hues: 18, saturation: 68, lightness: 58},
};

/** @type {(kind: string, name: string) => string} the same in every profile */
function kindFill(kind, name) {
  let hash = 0;
  for (let i = 0; i < name.length; i++) hash = Math.imul(hash ^ name.charCodeAt(i), 0x01000193) >>> 0;
  const {hue, hues, saturation, lightness} = KINDS[kind], dim = isDark() ? 1 : 0;
  const shade = lightness + (hues > 1 ? (hash >>> 12) % 9 : 0) - 9 * dim;
  return `hsl(${hue + (hash >>> 4) % hues} ${saturation * (1 - 0.2 * dim)}% ${shade}%)`;
}

/** @type {[number, string, string][]} the change that each stays below, its colour and its meaning */
const SHADES = [
  [-0.3, "#5b9fd4", "under −30%"], [-0.1, "#93c1e4", "−30 to −10%"], [-0.02, "#c3dcef", "−10 to −2%"],
  [0.02, "#d9d9d7", "within 2%"], [0.1, "#fbd7ab", "+2 to +10%"], [0.3, "#fbb56b", "+10 to +30%"],
  [Infinity, "#ee8a32", "over +30%"],
];
const ADDED = "#dd6240", REMOVED = "#8b9099";

/** @type {(box: Box) => string} */
export function fillOf({name, totals}) {
  if (totals.length === 1) return kindFill(name.kind ?? "program", name.label);
  const [before, after] = totals;
  if (!before || !after) return after ? ADDED : REMOVED;
  return SHADES.find(([below]) => (after - before) / before < below)?.[1] ?? ADDED;
}

/** @type {(boxes: Box[]) => [string, string][]} */
export function legendOf(boxes) {
  if (boxes[0].totals.length > 1) {
    /** @type {[string, string][]} */
    const shades = SHADES.map(([, fill, label]) => [fill, label]);
    return [[REMOVED, "removed"], ...shades, [ADDED, "added"]];
  }
  const present = new Set(boxes.map(box => box.name.kind ?? "program"));
  const kinds = Object.keys(KINDS).filter(kind => kind !== "root" && present.has(kind));
  return kinds.length > 1 ? kinds.map(kind => [kindFill(kind, ""), KINDS[kind].label]) : [];
}
