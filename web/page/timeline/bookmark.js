// The scene, as parts of the address.
import {parseSpan, readSelection, spellSpan, writeSelection} from "../selection.js";
import {everything} from "./scene.js";

/** @type {(text: string | null) => number} or -1 */
const parseIndex = text => /^\d{1,15}$/.test(text ?? "") ? Number(text) : -1;

/** @type {(text: string | null) => string[] | null} */
function parseNames(text) {
  try {
    return JSON.parse(text ?? "").map(String);
  } catch {
    return null;
  }
}

/** @type {(scene: import("./scene.js").Scene, slice: number) => Record<string, string | null>} */
export function writeBookmark(scene, slice) {
  return {
    window: spellSpan(scene.window) === spellSpan(everything(scene.layout)) ? null : spellSpan(scene.window),
    scroll: scene.scroll >= 1 ? String(Math.round(scene.scroll)) : null,
    slice: slice >= 0 ? String(slice) : null,
    ...writeSelection(scene),
    find: scene.search || null,
    folds: [...scene.toggled].join("_") || null,
    pins: [...scene.pins].join("_") || null,
    path: scene.showPath ? null : "off",
    seek: null,
    show: null,
  };
}

/** What makes no sense is as if it were not there. Links from other views add `seek`, the time from which to find
 * the first match, and `show`, the names of an input, a group and a track to scroll to.
 * @param {import("../types.js").Page} page */
export function readBookmark(page) {
  const {recall} = page;
  return {
    window: parseSpan(recall("window")),
    scroll: Number(recall("scroll")) || 0,
    slice: parseIndex(recall("slice")),
    seek: parseInt(recall("seek") ?? ""),
    show: parseNames(recall("show")),
    ...readSelection(page),
    search: recall("find") ?? "",
    toggled: new Set(recall("folds")?.match(/[gt]\d+/g)),
    pins: new Set(recall("pins")?.match(/[tc]\d+/g)),
    showPath: recall("path") !== "off",
  };
}
