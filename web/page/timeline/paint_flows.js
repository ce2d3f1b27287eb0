// Arrows to and from the selected slice. Those of all slices at once would hide the picture.
import {themeColour} from "../colours.js";
import {clamp} from "../numbers.js";
import {PATH_FLOW, orderFlows} from "./flows.js";
import {ROW_HEIGHT, rowY} from "./lanes.js";
import {xOf} from "./scene.js";

/** @typedef {import("./scene.js").Scene} Scene */
/** @typedef {import("./types.js").Place} Place */

const HEAD = 7;
const FAR = 20000; // pixels off the canvas, beyond which a curve loses its precision

/** @type {(scene: Scene, cause: Place, effect: Place) => Path2D} */
function arrow(scene, cause, effect) {
  const leaves = clamp(effect.start, cause.start, cause.start + cause.duration);
  const [x0, x1] = [leaves, effect.start].map(time => clamp(xOf(scene, time), -FAR, FAR));
  const [y0, y1] = [cause, effect].map(place => rowY(scene, place) + ROW_HEIGHT / 2);
  const bend = clamp(Math.abs(x1 - x0) / 2, 30, 120);
  const path = new Path2D();
  path.arc(x0, y0, 1.5, 0, 2 * Math.PI);
  path.bezierCurveTo(x0 + bend, y0, x1 - bend, y1, x1, y1);
  path.moveTo(x1 - HEAD, y1 - HEAD / 2);
  path.lineTo(x1, y1);
  path.lineTo(x1 - HEAD, y1 + HEAD / 2);
  return path;
}

/** @type {(context: CanvasRenderingContext2D, arrows: Path2D, colour: string, width: number) => void} */
function paintArrows(context, arrows, colour, width) {
  // A pale edge keeps them clear on slices of any colour.
  context.strokeStyle = themeColour("surface");
  context.lineWidth = width + 2;
  context.stroke(arrows);
  context.strokeStyle = themeColour(colour);
  context.lineWidth = width;
  context.stroke(arrows);
}

/** @type {(context: CanvasRenderingContext2D, scene: Scene) => void} */
export function paintFlows(context, scene) {
  const {selected} = scene;
  if (!selected) return;
  const [plain, onPath] = [new Path2D(), new Path2D()];
  for (const flow of orderFlows(selected.flows).filter(({kind}) => scene.showPath || kind !== PATH_FLOW)) {
    (scene.showPath && flow.onPath ? onPath : plain)
      .addPath(flow.outgoing ? arrow(scene, selected, flow.other) : arrow(scene, flow.other, selected));
  }
  paintArrows(context, plain, "text", 1.2);
  paintArrows(context, onPath, "critical-path", 2.5);
}
