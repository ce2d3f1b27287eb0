// The boxes' colours: by kind of frame, or in a comparison by change.
import {isDark} from "../colours.js";

/** @typedef {import("../stacks/types.js").Box} Box */

/** @type {Record<string, {label: string, hue: number, hues: number, saturation: number, lightness: number}>} */
const KINDS = {
  root: {label: "thread, device or pool", hue: 215, hues: 1, saturation: 14, lightness: 78},
  program: {label: "program", hue: 18, hues: 28, saturation: 85, lightness: 67},
  kernel: {label: "operating system", hue: 250, hues: 20, saturation: 60, lightness: 76},
  gap: {label: "light calls", hue: 30, hues: 1, saturation: 10, lightness: 80},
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

/** @typedef {{label: string, light: string, dark: string}} Shade */

/** @type {(Shade & {below: number})[]} with the change that each stays below */
const SHADES = [
  {below: -0.3, label: "under −30%", light: "#5b9fd4", dark: "#4b93cf"},
  {below: -0.1, label: "−30 to −10%", light: "#93c1e4", dark: "#72a4cc"},
  {below: -0.02, label: "−10 to −2%", light: "#c3dcef", dark: "#93adc2"},
  {below: 0.02, label: "within 2%", light: "#d9d9d7", dark: "#a3a5a8"},
  {below: 0.1, label: "+2 to +10%", light: "#fbd7ab", dark: "#c7ad8b"},
  {below: 0.3, label: "+10 to +30%", light: "#fbb56b", dark: "#dba061"},
  {below: Infinity, label: "over +30%", light: "#ee8a32", dark: "#e0822f"},
];
const ADDED = {label: "added", light: "#dd6240", dark: "#d8603f"};
const REMOVED = {label: "removed", light: "#8b9099", dark: "#7b808a"};

/** @type {(shade: Shade) => string} */
const shadeFill = shade => isDark() ? shade.dark : shade.light;

/** @type {(box: Box) => string} */
export function fillOf({name, totals}) {
  if (totals.length === 1) return kindFill(name.kind ?? "program", name.label);
  const [before, after] = totals;
  if (!before || !after) return shadeFill(after ? ADDED : REMOVED);
  return shadeFill(SHADES.find(({below}) => (after - before) / before < below) ?? ADDED);
}

/** @type {(boxes: Box[]) => [string, string][]} */
export function legendOf(boxes) {
  if (boxes[0].totals.length > 1) return [REMOVED, ...SHADES, ADDED].map(shade => [shadeFill(shade), shade.label]);
  const present = new Set(boxes.map(box => box.name.kind ?? "program"));
  const kinds = Object.keys(KINDS).filter(kind => kind !== "root" && present.has(kind));
  return kinds.length > 1 ? kinds.map(kind => [kindFill(kind, ""), KINDS[kind].label]) : [];
}
