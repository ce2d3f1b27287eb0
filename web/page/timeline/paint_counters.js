// Counters, as steps on a scale that is the same at every zoom.
import {colourOf, themeColour} from "../colours.js";
import {clamp} from "../numbers.js";
import {PADDING, laneY} from "./lanes.js";
import {xOf} from "./scene.js";

/** @typedef {import("./scene.js").Scene} Scene */

/**
 * @param {CanvasRenderingContext2D} context
 * @param {Scene} scene
 * @param {import("./types.js").Series} series
 * @param {(value: number) => number} yOf
 */
function paintSeries(context, scene, series, yOf) {
  /** @type {(time: number) => number} */
  const xAt = time => clamp(xOf(scene, time), -2, scene.width + 2);
  const line = new Path2D();
  series.times.forEach((time, i) => {
    for (const values of [series.least, series.most, series.last]) line.lineTo(xAt(time), yOf(values[i]));
    line.lineTo(xAt(series.times[i + 1] ?? scene.layout.end), yOf(series.last[i]));
  });
  const area = new Path2D(line);
  area.lineTo(xAt(scene.layout.end), yOf(0));
  area.lineTo(xAt(series.times[0]), yOf(0));
  context.globalAlpha = scene.dimmed ? 0.1 : 0.6;
  context.fill(area);
  context.globalAlpha = scene.dimmed ? 0.3 : 1;
  context.lineWidth = 1;
  context.lineJoin = "round";
  context.stroke(line);
  context.globalAlpha = 1;
}

/** @type {WeakMap<object, number>} */
const busiest = new WeakMap();

/** @type {(layout: import("./types.js").Layout, use: import("./types.js").Counter) => number} Threads share a scale. */
export function topOfUse(layout, use) {
  if (!busiest.has(layout))
    busiest.set(layout,
      layout.groups.flatMap(group => group.tracks).reduce((most, track) => Math.max(most, track.use?.most ?? 0), 0));
  return use.unit === "share" ? 1 : busiest.get(layout) ?? 0;
}

/** @type {(context: CanvasRenderingContext2D, scene: Scene, pinned: boolean) => void} */
export function paintCounters(context, scene, pinned) {
  for (const series of scene.answer.series) {
    const lane = scene.lanes.ofCounter.get(series.counter), use = lane?.track?.use, counter = lane?.counter ?? use;
    if (!counter || lane?.pinned !== pinned || series.times.length === 0) continue;
    const least = Math.min(0, counter.least);
    const extent = (use ? topOfUse(scene.layout, use) : Math.max(0, counter.most) - least) || 1;
    const foot = use ? 2 * PADDING : 0, bottom = laneY(scene, lane) + lane.height - PADDING - foot;
    context.fillStyle = colourOf(use ? "running" : counter.name);
    context.strokeStyle = use ? context.fillStyle : themeColour("muted");
    paintSeries(context, scene, series,
      value => bottom - (value - least) / extent * (lane.height - 3 * PADDING - foot));
  }
}
