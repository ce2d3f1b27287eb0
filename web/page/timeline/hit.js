// What lies under the pointer.
import {bisect} from "../numbers.js";
import {PADDING, ROW_HEIGHT, laneY, lanesBetween, rowY} from "./lanes.js";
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
export const laneAt = ({lanes, scroll}, y) => y < lanes.cover
  ? lanes.pinned.find(lane => y >= lane.top && y < lane.top + lane.height)
  : lanesBetween(lanes, scroll + y, scroll + y)[0];

/** @type {(scene: Scene, lane: import("./lanes.js").Lane, y: number) => number} */
export const rowAt = (scene, lane, y) =>
  lane.track?.use ? 0 : Math.floor((y - laneY(scene, lane) - PADDING) / ROW_HEIGHT);

/** @type {(scene: Scene, x: number, y: number) => Mark | null} */
export function markAt(scene, x, y) {
  const lane = laneAt(scene, y);
  if (!lane?.track) return null;
  const depth = rowAt(scene, lane, y);
  const row = depth < lane.rows && scene.answer.rows.find(each => each.track === lane.track?.id && each.row === depth);
  const mark = row && nearestMark(scene.answer, row, timeAt(scene, x));
  return mark && x > xOf(scene, mark.start) - REACH && x < xOf(scene, mark.start + mark.duration) + REACH ? mark : null;
}

/** The time at `x`, or the nearest edge of a slice within reach: in the lane at `y`, or from the ruler in any in sight.
 * @type {(scene: Scene, x: number, y: number) => number} */
export function snappedTime(scene, x, y) {
  const time = timeAt(scene, x), track = laneAt(scene, y)?.track;
  let best = time, distance = REACH + 1;
  for (const row of scene.answer.rows) {
    const lane = scene.lanes.ofTrack.get(row.track), top = rowY(scene, row);
    if ((track && lane?.track !== track) || !lane?.track || lane.track.sampled || row.row >= lane.rows || top < 0 ||
      top > scene.height) continue;
    const mark = nearestMark(scene.answer, row, time);
    // Among slices narrower than the reach, the nearest edge would be one by chance.
    if (!mark || mark.count > 1 || xOf(scene, mark.start + mark.duration) - xOf(scene, mark.start) < REACH) continue;
    for (const edge of [mark.start, mark.start + mark.duration])
      if (Math.abs(xOf(scene, edge) - x) < distance) [best, distance] = [edge, Math.abs(xOf(scene, edge) - x)];
  }
  return best;
}
