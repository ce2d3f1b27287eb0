// Drawing the boxes, callers above callees.
import {INK, themeColour} from "../colours.js";
import {fitText} from "../timeline/names.js";
import {fillOf} from "./fills.js";

/** @typedef {import("../stacks/types.js").Box} Box */
/** @typedef {{box: Box, x: number, y: number, width: number}} Shape */

export const ROW = 21;
const NARROWEST = 0.4, CALLER_ROWS = 60, CALLEE_ROWS = 300; // a canvas cannot be of any height

/** @type {(zoomed: Box, width: number) => {shapes: Shape[], rows: number, cut: boolean}} */
export function arrange(zoomed, width) {
  const top = Math.max(0, zoomed.depth - CALLER_ROWS), scale = width / (zoomed.width || 1);
  /** @type {Shape[]} */
  const shapes = [];
  for (let box = /** @type {Box | null} */ (zoomed); box && box.depth >= top; box = box.caller)
    shapes.push({box, x: 0, y: (box.depth - top) * ROW, width});
  let deepest = zoomed.depth, cut = false;
  for (let pending = [...zoomed.callees], box; (box = pending.pop());) {
    if (box.width * scale < NARROWEST) continue;
    if (box.depth > zoomed.depth + CALLEE_ROWS) {
      cut = true;
      continue;
    }
    shapes.push({box, x: (box.start - zoomed.start) * scale, y: (box.depth - top) * ROW, width: box.width * scale});
    deepest = Math.max(deepest, box.depth);
    for (const callee of box.callees) pending.push(callee);
  }
  return {shapes, rows: deepest - top + 1, cut};
}

/**
 * @param {HTMLCanvasElement} canvas
 * @param {{shapes: Shape[], rows: number}} picture
 * @param {number} width
 * @param {(box: Box) => string} labelOf
 * @param {(box: Box) => boolean} isFaint
 */
export function paint(canvas, {shapes, rows}, width, labelOf, isFaint) {
  canvas.width = width * devicePixelRatio;
  canvas.height = rows * ROW * devicePixelRatio;
  canvas.style.height = `${rows * ROW}px`;
  const context = /** @type {CanvasRenderingContext2D} */ (canvas.getContext("2d"));
  context.scale(devicePixelRatio, devicePixelRatio);
  context.font = `12px ${themeColour("font")}`;
  context.textBaseline = "middle";
  const faintFill = themeColour("border"), faintInk = themeColour("muted");
  for (const {box, x, y, width: room} of shapes) {
    const faint = isFaint(box);
    context.fillStyle = faint ? faintFill : fillOf(box);
    const left = Math.round(x), right = Math.round(x + room);
    context.fillRect(left, y, Math.max(right - left - 1, 1), ROW - 1);
    context.fillStyle = faint ? faintInk : INK;
    if (room > 26) context.fillText(fitText(context, labelOf(box), room - 9), x + 4, y + ROW / 2);
  }
}
