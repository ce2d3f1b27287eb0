// Slices, instants and samples, alone or merged.
import {INK, colourOf, themeColour} from "../colours.js";
import {counted} from "../units.js";
import {MATCHES, ON_PATH} from "./hit.js";
import {ROW_HEIGHT, isUnfolded, rowY} from "./lanes.js";
import {fitText, shortName} from "./names.js";
import {xOf} from "./scene.js";

/** @typedef {import("./scene.js").Scene} Scene */
/** @typedef {CanvasRenderingContext2D} Context */
/** @typedef {{text: string, path: string, colour: (name: number) => string}} Paints */

const HEIGHT = ROW_HEIGHT - 1;
const LABEL_WIDTH = 26;
const MERGED_INSET = 3;
const DIAMOND = 4; // half its width. With less room, an instant is a line, which hides no neighbour
const DIMMED = 0.18;
const TICK = 4;

/** @type {(x: number) => number} to the screen's own pixels, so that edges are sharp */
const snap = x => Math.round(x * devicePixelRatio) / devicePixelRatio;

/** @type {(context: Context, text: string, colour: string, left: number, right: number, top: number) => void} */
function paintLabel(context, text, colour, left, right, top) {
  context.fillStyle = colour;
  context.fillText(fitText(context, text, right - left - 7), left + 4, top + HEIGHT / 2 + 0.5);
}

/** @type {(context: Context, x: number, top: number) => void} */
function paintInstant(context, x, top) {
  context.beginPath();
  context.moveTo(x, top + 2);
  context.lineTo(x + DIAMOND, top + HEIGHT / 2);
  context.lineTo(x, top + HEIGHT - 2);
  context.lineTo(x - DIAMOND, top + HEIGHT / 2);
  context.fill();
}

/** @type {(context: Context, left: number, right: number, top: number) => void} a band with teeth, like a comb */
function paintMerged(context, left, right, top) {
  context.fillRect(left, top + MERGED_INSET, right - left, HEIGHT - 2 * MERGED_INSET);
  for (let x = left; x + 1 <= right; x += 3) context.fillRect(x, top, 1, HEIGHT);
}

/** @type {(context: Context, scene: Scene, row: import("./types.js").Row, top: number, paints: Paints) => void} */
function paintRow(context, scene, row, top, paints) {
  const sampled = scene.lanes.ofTrack.get(row.track)?.track?.sampled;
  let previousEnd = -Infinity;
  row.starts.forEach((start, i) => {
    const [from, until] = [xOf(scene, start), xOf(scene, start + row.durations[i])];
    if (until < -5 || from > scene.width + 5) return;
    const left = snap(Math.max(from, -1));
    const end = snap(Math.min(until, scene.width + 2));
    const right = Math.max(left + 1, end - left > 4 ? end - 1 : end);
    const name = scene.answer.names[row.names[i]];
    const dimmed = scene.dimmed && !(row.flags[i] & MATCHES);
    const ink = dimmed ? paints.text : INK;
    context.globalAlpha = dimmed ? DIMMED : 1;
    context.fillStyle = paints.colour(row.names[i]);
    const isPoint = row.durations[i] === 0;
    const next = Math.min(xOf(scene, row.starts[i + 1] ?? Infinity), scene.width + DIAMOND);
    const isCrowded = next - from < DIAMOND || from - previousEnd < DIAMOND;
    previousEnd = until;
    if (isPoint && sampled) context.fillRect(left - 1, top, 2, HEIGHT);
    else if (isPoint && isCrowded) context.fillRect(left, top, 1, HEIGHT);
    else if (isPoint) paintInstant(context, snap(from), top);
    else if (row.counts[i] > 1) paintMerged(context, left, right, top);
    else context.fillRect(left, top, right - left, HEIGHT);
    if (scene.showPath && row.flags[i] & ON_PATH) {
      context.fillStyle = paints.path;
      context.fillRect(left, top + HEIGHT - 3, right - left, 3);
    }
    context.globalAlpha = dimmed ? 3 * DIMMED : 1;
    if (isPoint) {
      if (next - left > 2 * LABEL_WIDTH)
        paintLabel(context, shortName(name), paints.text, left + 3, next - DIAMOND, top);
    } else if (row.counts[i] === 1) {
      if (right - left > LABEL_WIDTH) paintLabel(context, shortName(name), ink, left, right, top);
    } else if (right - left > 3 * LABEL_WIDTH) {
      paintLabel(context, counted(row.counts[i], sampled ? "sample" : "slice"), ink, left, right, top);
    }
  });
  context.globalAlpha = 1;
}

/** @type {(context: Context, scene: Scene, row: import("./types.js").Row, top: number, paints: Paints) => void}
 *   samples, under their chart */
function paintTicks(context, scene, row, top, paints) {
  context.fillStyle = paints.text;
  row.starts.forEach((start, i) => {
    context.globalAlpha = scene.dimmed && !(row.flags[i] & MATCHES) ? DIMMED / 2 : scene.dimmed ? 1 : 0.6;
    context.fillRect(snap(xOf(scene, start)), top, 1, TICK);
  });
  context.globalAlpha = 1;
}

/** @type {(context: Context, scene: Scene, pinned: boolean) => void} */
export function paintSlices(context, scene, pinned) {
  /** @type {string[]} */
  const colours = [];
  /** @type {Paints} */
  const paints = {
    text: themeColour("muted"),
    path: themeColour("critical-path"),
    colour: name => colours[name] ??= colourOf(scene.answer.names[name]),
  };
  for (const row of scene.answer.rows) {
    const top = rowY(scene, row), lane = scene.lanes.ofTrack.get(row.track);
    if (lane?.pinned !== pinned || !isUnfolded(scene.lanes, row) || top <= -lane.height || top >= scene.height)
      continue;
    if (lane.track?.use) paintTicks(context, scene, row, top + lane.height - 4 - TICK, paints);
    else if (top > 0) paintRow(context, scene, row, top, paints);
  }
}
