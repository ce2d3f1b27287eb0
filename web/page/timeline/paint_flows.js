// Arrows to and from the selected slice. Those of all slices at once would hide the picture.
import {themeColour} from "../colours.js";
import {clamp} from "../numbers.js";
import {ROW_HEIGHT, topOfRow} from "./lanes.js";
import {xOf} from "./scene.js";

/** @typedef {import("./scene.js").Scene} Scene */
/** @typedef {import("./types.js").Place} Place */

const HEAD = 7;
const FAR = 20000; // pixels off the canvas, beyond which a curve loses its precision

/** @type {(scene: Scene, cause: Place, effect: Place) => Path2D} */
function arrow(scene, cause, effect) {
  const leaves = clamp(effect.start, cause.start, cause.start + cause.duration);
  const [x0, x1] = [leaves, effect.start].map(time => clamp(xOf(scene, time), -FAR, FAR));
  const [y0, y1] = [cause, effect].map(place => topOfRow(scene.lanes, place) + ROW_HEIGHT / 2 - scene.scroll);
  const bend = clamp(Math.abs(x1 - x0) / 2, 30, 120);
  const path = new Path2D();
  path.arc(x0, y0, 1.5, 0, 2 * Math.PI);
  path.bezierCurveTo(x0 + bend, y0, x1 - bend, y1, x1, y1);
  path.moveTo(x1 - HEAD, y1 - HEAD / 2);
  path.lineTo(x1, y1);
  path.lineTo(x1 - HEAD, y1 + HEAD / 2);
  return path;
}

/** @type {(context: CanvasRenderingContext2D, scene: Scene) => void} */
export function paintFlows(context, scene) {
  const {selected} = scene;
  if (!selected) return;
  const arrows = new Path2D();
  for (const {outgoing, other} of selected.flows) {
    arrows.addPath(outgoing ? arrow(scene, selected, other) : arrow(scene, other, selected));
  }
  // A pale edge keeps them clear on slices of any colour.
  context.strokeStyle = themeColour("surface");
  context.lineWidth = 3.5;
  context.stroke(arrows);
  context.strokeStyle = themeColour("text");
  context.lineWidth = 1.5;
  context.stroke(arrows);
}
