// Paints the canvas, back to front.
import {themeColour} from "../colours.js";
import {clamp} from "../numbers.js";
import {formatDuration} from "../units.js";
import {ROW_HEIGHT, RULER_HEIGHT, isUnfolded, laneY, lanesBetween, rowY} from "./lanes.js";
import {paintCounters} from "./paint_counters.js";
import {paintFlows} from "./paint_flows.js";
import {paintSlices} from "./paint_slices.js";
import {ticksOf} from "./ruler.js";
import {lengthOf, xOf} from "./scene.js";

/** @typedef {import("./scene.js").Scene} Scene */
/** @typedef {CanvasRenderingContext2D} Context */
/** @typedef {ReturnType<typeof ticksOf>} Ticks */

/** @type {(context: Context, scene: Scene, ticks: Ticks, lanes: import("./lanes.js").Lane[]) => void} */
function paintGround(context, scene, ticks, lanes) {
  const [border, raised] = [themeColour("border"), themeColour("raised")];
  context.fillStyle = themeColour("surface");
  context.fillRect(0, 0, scene.width, scene.height);
  context.fillStyle = raised;
  for (const {time} of ticks) {
    context.fillRect(Math.round(xOf(scene, time)), 0, 1, Math.min(scene.height, scene.lanes.height - scene.scroll));
  }
  for (const lane of lanes) {
    const top = laneY(scene, lane);
    context.fillStyle = raised;
    if (!lane.track && !lane.counter) context.fillRect(0, top, scene.width, lane.height);
    context.fillStyle = border;
    context.fillRect(0, top + lane.height - 1, scene.width, 1);
  }
}

/** @type {(context: Context, scene: Scene, place: import("./types.js").Place | null, thickness: number,
 *   pinned: boolean) => void} */
function outline(context, scene, place, thickness, pinned) {
  const lane = place && scene.lanes.ofTrack.get(place.track);
  if (!place || lane?.pinned !== pinned || !isUnfolded(scene.lanes, place)) return;
  const spread = place.duration === 0 ? 4 : 0;
  const left = clamp(xOf(scene, place.start) - spread, -10, scene.width + 10);
  const right = clamp(xOf(scene, place.start + place.duration) + spread, left + 1, scene.width + 11);
  context.strokeStyle = themeColour("text");
  context.lineWidth = thickness;
  context.strokeRect(left, rowY(scene, place), right - left, lane.track?.use ? lane.height - 6 : ROW_HEIGHT - 1);
}

/** @type {(context: Context, scene: Scene, ticks: Ticks, pinned: boolean) => void} those that are pinned, or the
 *   rest */
function paintLanes(context, scene, ticks, pinned) {
  context.save();
  context.beginPath();
  context.rect(0, 0, scene.width, pinned ? scene.lanes.cover : scene.height);
  context.clip();
  paintGround(context, scene, ticks,
    pinned ? scene.lanes.pinned : lanesBetween(scene.lanes, scene.scroll, scene.scroll + scene.height));
  paintCounters(context, scene, pinned);
  paintSlices(context, scene, pinned);
  outline(context, scene, scene.hovered, 1, pinned);
  outline(context, scene, scene.selected, 2, pinned);
  context.fillStyle = themeColour("muted");
  if (pinned) context.fillRect(0, scene.lanes.cover - 1, scene.width, 1);
  context.restore();
}

/** @type {(context: Context, scene: Scene, ticks: Ticks) => void} */
function paintRuler(context, scene, ticks) {
  context.fillStyle = themeColour("surface");
  context.fillRect(0, 0, scene.width, RULER_HEIGHT);
  context.fillStyle = themeColour("border");
  context.fillRect(0, RULER_HEIGHT - 1, scene.width, 1);
  context.fillStyle = themeColour("muted");
  for (const {time, label} of ticks) {
    const x = Math.round(xOf(scene, time));
    context.fillRect(x, RULER_HEIGHT - 9, 1, 8);
    if (x + 5 + context.measureText(label).width < scene.width) context.fillText(label, x + 5, RULER_HEIGHT / 2 + 1);
  }
}

/** @type {(context: Context, scene: Scene, range: import("./scene.js").Span) => void} */
function paintRange(context, scene, range) {
  const [left, right] = [range.from, range.until].map(time => Math.round(clamp(xOf(scene, time), -2, scene.width + 2)));
  if (right < 0 || left > scene.width) return;
  context.fillStyle = themeColour("accent");
  context.globalAlpha = 0.14;
  context.fillRect(left, 0, right - left, scene.height);
  context.globalAlpha = 1;
  for (const x of [left, right]) context.fillRect(x, 0, 1, scene.height);
  const label = formatDuration(lengthOf(range));
  const width = context.measureText(label).width + 14;
  const x = clamp((left + right - width) / 2, 0, scene.width - width);
  context.fillRect(left, RULER_HEIGHT / 2 - 1, right - left, 2);
  context.fillRect(x, 5, width, RULER_HEIGHT - 10);
  context.fillStyle = themeColour("surface");
  context.fillText(label, x + 7, RULER_HEIGHT / 2 + 1);
}

/** @type {(canvas: HTMLCanvasElement, scene: Scene) => void} */
export function paint(canvas, scene) {
  const context = /** @type {Context} */ (canvas.getContext("2d"));
  const [width, height] = [scene.width, scene.height].map(size => Math.round(size * devicePixelRatio));
  if (canvas.width !== width || canvas.height !== height) Object.assign(canvas, {width, height});
  context.setTransform(devicePixelRatio, 0, 0, devicePixelRatio, 0, 0);
  context.font = `11.5px ${themeColour("font")}`;
  context.textBaseline = "middle";
  const ticks = ticksOf(scene);
  paintLanes(context, scene, ticks, false);
  if (scene.lanes.pinned.length) paintLanes(context, scene, ticks, true);
  paintFlows(context, scene);
  paintRuler(context, scene, ticks);
  if (scene.range) paintRange(context, scene, scene.range);
}
