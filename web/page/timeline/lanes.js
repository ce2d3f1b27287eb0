// Where each group, track and counter lies, from top to bottom.
import {bisect} from "../numbers.js";

/** @typedef {import("./types.js").Group} Group */
/** @typedef {import("./types.js").Track} Track */

/**
 * @typedef {object} Lane a group's heading, unless it has a track or a counter
 * @property {string} key
 * @property {Group} group
 * @property {Track} [track]
 * @property {Group["counters"][number]} [counter]
 * @property {number} top
 * @property {number} height
 * @property {number} rows those shown
 * @property {boolean} folded
 */

/**
 * @typedef {object} Lanes
 * @property {Lane[]} list
 * @property {Map<number, Lane>} ofTrack a track in a folded group has the group's heading
 * @property {Map<number, Lane>} ofCounter
 * @property {number} height
 */

export const RULER_HEIGHT = 28;
export const ROW_HEIGHT = 19;
export const PADDING = 3;
const HEADING_HEIGHT = 27;
const COUNTER_HEIGHT = 42;
const FOLDED_ROWS = 8;

/** @type {(track: Track) => boolean} so it starts folded, or it would push all else out of sight */
export const isDeep = track => track.rows > FOLDED_ROWS + 4;

/** @type {(layout: import("./types.js").Layout, toggled: Set<string>) => Lanes} */
export function arrange(layout, toggled) {
  /** @type {Lanes} */
  const lanes = {list: [], ofTrack: new Map(), ofCounter: new Map(), height: RULER_HEIGHT};
  /** @type {(parts: Pick<Lane, "key" | "group" | "height"> & Partial<Lane>) => Lane} */
  const add = parts => {
    const lane = {top: lanes.height, rows: 0, folded: false, ...parts};
    lanes.list.push(lane);
    lanes.height += lane.height;
    return lane;
  };
  /** @type {(group: Group, track: Track) => Lane} */
  const addTrack = (group, track) => {
    const key = `t${track.id}`;
    const folded = isDeep(track) && !toggled.has(key);
    const rows = folded ? FOLDED_ROWS : Math.max(track.rows, 1);
    return add({key, group, track, rows, folded, height: rows * ROW_HEIGHT + 2 * PADDING});
  };
  layout.groups.forEach((group, index) => {
    const heading = add({key: `g${index}`, group, height: HEADING_HEIGHT, folded: toggled.has(`g${index}`)});
    for (const track of group.tracks) lanes.ofTrack.set(track.id, heading.folded ? heading : addTrack(group, track));
    for (const counter of heading.folded ? [] : group.counters) {
      lanes.ofCounter.set(counter.id, add({key: `c${counter.id}`, group, counter, height: COUNTER_HEIGHT}));
    }
  });
  return lanes;
}

/** @type {(lanes: Lanes, top: number, bottom: number) => Lane[]} */
export function lanesBetween({list}, top, bottom) {
  return list.slice(bisect(list.length, i => list[i].top + list[i].height <= top),
    bisect(list.length, i => list[i].top <= bottom));
}

/** @type {(lanes: Lanes, place: {track: number, row: number}) => number} A row folded away has the last one shown. */
export function topOfRow(lanes, {track, row}) {
  const lane = lanes.ofTrack.get(track);
  return lane ? lane.top + PADDING + Math.max(0, Math.min(row, lane.rows - 1)) * ROW_HEIGHT : 0;
}

/** @type {(lanes: Lanes, place: {track: number, row: number}) => boolean} */
export const isUnfolded = (lanes, {track, row}) => row < (lanes.ofTrack.get(track)?.rows ?? 0);

/** @type {(layout: import("./types.js").Layout) => import("./types.js").Layout} without the folders they share */
export function withShortInputs(layout) {
  let shared = layout.groups[0]?.input.replace(/[^/]*$/, "") ?? "";
  for (const {input} of layout.groups) while (!input.startsWith(shared)) shared = shared.replace(/[^/]*\/$/, "");
  return {...layout, groups: layout.groups.map(group => ({...group, input: group.input.slice(shared.length)}))};
}

/** @type {(group: Group) => string} */
export const groupTitle = group => group.input ? `${group.input}: ${group.name}` : group.name;

/** @type {(layout: import("./types.js").Layout, id: number) => string} */
export function trackTitle(layout, id) {
  for (const group of layout.groups) {
    const track = group.tracks.find(each => each.id === id);
    if (track) return `${groupTitle(group)} / ${track.name}`;
  }
  return "";
}
