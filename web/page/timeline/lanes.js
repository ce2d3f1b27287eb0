// Where each group, track and counter lies, from top to bottom.
import {bisect} from "../numbers.js";

/** @typedef {import("./types.js").Group} Group */
/** @typedef {import("./types.js").Track} Track */

/**
 * @typedef {object} Lane a group's heading, unless it has a track or a counter
 * @property {string} key
 * @property {Group} group
 * @property {Track} [track]
 * @property {import("./types.js").Counter} [counter]
 * @property {number} top on the sheet, or if it is pinned, on the screen
 * @property {boolean} pinned
 * @property {number} height
 * @property {number} rows those shown
 * @property {boolean} folded
 * @property {boolean} [isDeep] so it starts folded, or it would push all else out of sight
 */

/**
 * @typedef {object} Lanes
 * @property {Lane[]} list those that scroll
 * @property {Lane[]} pinned
 * @property {number} cover the height of the ruler and the pinned lanes
 * @property {Map<number, Lane>} ofTrack a track in a folded group has the group's heading
 * @property {Map<number, Lane>} ofCounter
 * @property {number} height
 */

export const RULER_HEIGHT = 28;
export const ROW_HEIGHT = 19;
export const PADDING = 3;
const HEADING_HEIGHT = 27;
const COUNTER_HEIGHT = 42;
const USE_HEIGHT = 34;
const FOLDED_ROWS = 8, LEADING_CHART_ROWS = 32;

/** @type {(layout: import("./types.js").Layout) => (group: Group) => boolean} */
export function foldsAtFirst({groups}) {
  // A prediction must be in sight together with the real work.
  const compares = groups.some(group => group.predicted && group.side === "device");
  const hasMajor = groups.some(group => !group.minor);
  return group => (hasMajor && !!group.minor) || (compares && group.side === "host");
}

/** @type {(layout: import("./types.js").Layout, toggled: Set<string>, pins: Set<string>) => Lanes} */
export function arrange(layout, toggled, pins) {
  /** @type {Lanes} */
  const lanes = {list: [], pinned: [], cover: RULER_HEIGHT, ofTrack: new Map(), ofCounter: new Map(), height: 0};
  const folds = foldsAtFirst(layout);
  const leadingChart = layout.groups.flatMap(group => group.tracks).find(track => track.stacks);
  /** @type {(parts: Pick<Lane, "key" | "group" | "height"> & Partial<Lane>) => Lane} */
  const add = parts => {
    const lane = {top: 0, rows: 0, folded: false, pinned: pins.has(parts.key), ...parts};
    (lane.pinned ? lanes.pinned : lanes.list).push(lane);
    return lane;
  };
  /** @type {(group: Group, track: Track) => Lane} */
  const addTrack = (group, track) => {
    const key = `t${track.id}`;
    const few = Math.min(track.stacks ?? Infinity, track === leadingChart ? LEADING_CHART_ROWS : FOLDED_ROWS);
    const isDeep = track.rows > few + 4, folded = isDeep && !toggled.has(key);
    const rows = folded ? Math.max(few, 2) : Math.max(track.rows, 1);
    return add({key, group, track, rows, folded, isDeep,
      height: (track.use ? USE_HEIGHT : rows * ROW_HEIGHT) + 2 * PADDING});
  };
  layout.groups.forEach((group, index) => {
    const heading =
      add({key: `g${index}`, group, height: HEADING_HEIGHT, folded: folds(group) !== toggled.has(`g${index}`)});
    for (const track of group.tracks)
      lanes.ofTrack.set(track.id, heading.folded && !pins.has(`t${track.id}`) ? heading : addTrack(group, track));
    for (const counter of group.counters.filter(({id}) => !heading.folded || pins.has(`c${id}`)))
      lanes.ofCounter.set(counter.id, add({key: `c${counter.id}`, group, counter, height: COUNTER_HEIGHT}));
  });
  for (const lane of [...lanes.pinned, ...lanes.list]) {
    lane.top = lanes.height ||= RULER_HEIGHT;
    lanes.height += lane.height;
    if (lane.pinned) lanes.cover = lanes.height;
  }
  for (const lane of lanes.ofTrack.values()) if (lane.track?.use) lanes.ofCounter.set(lane.track.use.id, lane);
  return lanes;
}

/** @type {(scene: {scroll: number}, lane: Lane) => number} on the screen */
export const laneY = ({scroll}, lane) => lane.pinned ? lane.top : lane.top - scroll;

/** @type {(scene: {scroll: number, lanes: Lanes}, place: {track: number, row: number}) => number} on the screen */
export const rowY = ({scroll, lanes}, place) =>
  topOfRow(lanes, place) - (lanes.ofTrack.get(place.track)?.pinned ? 0 : scroll);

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
export const groupTitle = ({input, name, predicted}) =>
  `${input ? `${input}: ` : ""}${name}${predicted ? " (predicted)" : ""}`;

/** @type {(layout: import("./types.js").Layout, id: number) => string} */
export function trackTitle(layout, id) {
  for (const group of layout.groups) {
    const track = group.tracks.find(each => each.id === id);
    if (track) return `${groupTitle(group)} / ${track.name}`;
  }
  return "";
}
