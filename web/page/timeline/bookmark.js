// The scene, as parts of the address.
import {everything} from "./scene.js";

/** @typedef {import("./scene.js").Span} Span */

/** @type {(span: Span) => string} */
export const spellSpan = span => `${Math.round(span.from)}_${Math.round(span.until)}`;

/** @type {(text: string | null) => Span | null} */
export function parseSpan(text) {
  const [, from, until] = (/^(-?\d{1,19})_(\d{1,19})$/.exec(text ?? "") ?? []).map(Number);
  return from < until ? {from, until} : null;
}

/** @type {(text: string | null) => number} or -1 */
const parseIndex = text => /^\d{1,15}$/.test(text ?? "") ? Number(text) : -1;

/** @type {(scene: import("./scene.js").Scene, slice: number) => Record<string, string | null>} */
export function writeBookmark(scene, slice) {
  return {
    window: spellSpan(scene.window) === spellSpan(everything(scene.layout)) ? null : spellSpan(scene.window),
    scroll: scene.scroll >= 1 ? String(Math.round(scene.scroll)) : null,
    slice: slice >= 0 ? String(slice) : null,
    range: scene.range && spellSpan(scene.range),
    sum: scene.range && scene.summedGroup >= 0 ? String(scene.summedGroup) : null,
    find: scene.search || null,
    folds: [...scene.toggled].join("_") || null,
    path: scene.showPath ? null : "off",
  };
}

/** @param {import("../types.js").Page} page What makes no sense is as if it were not there. */
export function readBookmark({recall}) {
  const range = parseSpan(recall("range"));
  return {
    window: parseSpan(recall("window")),
    scroll: Number(recall("scroll")) || 0,
    slice: parseIndex(recall("slice")),
    range: range && range.from >= 0 ? range : null,
    summedGroup: parseIndex(recall("sum")),
    search: recall("find") ?? "",
    toggled: new Set(recall("folds")?.match(/[gt]\d+/g)),
    showPath: recall("path") !== "off",
  };
}
