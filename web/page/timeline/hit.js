// What lies under the pointer.
import {bisect} from "../numbers.js";
import {PADDING, ROW_HEIGHT, RULER_HEIGHT, lanesBetween} from "./lanes.js";
import {timeAt, xOf} from "./scene.js";

/** @typedef {import("./scene.js").Scene} Scene */
/** @typedef {import("./types.js").Place & {count: number, onPath: boolean}} Mark a slice, or several merged */

export const ON_PATH = 1;
export const MATCHES = 2;
export const REACH = 4; // pixels by which the pointer may miss

/** @type {(answer: import("./types.js").Window, row: import("./types.js").Row, index: number) => Mark} */
export const markOf = (answer, row, index) => ({
  id: row.ids[index],
  name: answer.names[row.names[index]],
  track: row.track,
  row: row.row,
  start: row.starts[index],
  duration: row.durations[index],
  count: row.counts[index],
  onPath: (row.flags[index] & ON_PATH) !== 0,
});

/** @type {(answer: import("./types.js").Window, row: import("./types.js").Row, time: number) => Mark | null} */
export function nearestMark(answer, row, time) {
  const next = bisect(row.starts.length, i => row.starts[i] <= time);
  const pastPrevious = next > 0 ? time - row.starts[next - 1] - row.durations[next - 1] : Infinity;
  const index = next < row.starts.length && row.starts[next] - time < pastPrevious ? next : next - 1;
  return index < 0 ? null : markOf(answer, row, index);
}

/** @type {(scene: Scene, y: number) => import("./lanes.js").Lane | undefined} */
export const laneAt = (scene, y) =>
  y < RULER_HEIGHT ? undefined : lanesBetween(scene.lanes, scene.scroll + y, scene.scroll + y)[0];

/** @type {(scene: Scene, x: number, y: number) => Mark | null} */
export function markAt(scene, x, y) {
  const lane = laneAt(scene, y);
  if (!lane?.track) return null;
  const depth = Math.floor((scene.scroll + y - lane.top - PADDING) / ROW_HEIGHT);
  const row = depth < lane.rows && scene.answer.rows.find(each => each.track === lane.track?.id && each.row === depth);
  const mark = row && nearestMark(scene.answer, row, timeAt(scene, x));
  return mark && x > xOf(scene, mark.start) - REACH && x < xOf(scene, mark.start + mark.duration) + REACH ? mark : null;
}
