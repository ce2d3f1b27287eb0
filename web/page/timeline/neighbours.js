// Finding one slice: next to another, or among merged ones.
import {clamp} from "../numbers.js";
import {REACH, markOf, nearestMark} from "./hit.js";
import {isUnfolded, topOfRow} from "./lanes.js";
import {spanOf, timeAt, within} from "./scene.js";

/** @typedef {import("./scene.js").Scene} Scene */
/** @typedef {import("./scene.js").Span} Span */
/** @typedef {import("./hit.js").Mark} Mark */
/** @typedef {import("./types.js").Place} Place */
/** @typedef {import("./types.js").Source} Source */

const PIXELS = 1000;
const CLOSER_LOOKS = 6;

/** @type {(source: Source, place: Place, span: Span) => Promise<Mark[]>} in the same row as `place` */
async function marksIn(source, place, span) {
  const answer = await source.window(
    {...within(source.layout, span), pixels: PIXELS, tracks: [place.track], counters: [], search: ""});
  const row = answer.rows.find(each => each.row === place.row);
  return row ? row.starts.map((_, index) => markOf(answer, row, index)) : [];
}

/** @type {(scene: Scene, source: Source, merged: Mark, x: number) => Promise<Mark>} the longest member near `x` */
export async function memberAt(scene, source, merged, x) {
  const marks = await marksIn(source, merged, {from: timeAt(scene, x - REACH), until: timeAt(scene, x + REACH)});
  return marks.filter(mark => mark.id >= 0).sort((a, b) => b.duration - a.duration)[0] ?? merged;
}

/** @type {(source: Source, place: Place, backwards: boolean) => Promise<Mark | undefined>} */
export async function besideSlice(source, place, backwards) {
  const {from, until} = spanOf(place);
  /** @type {(mark: Mark) => boolean} */
  const isBeyond = mark => backwards ? mark.start < from : mark.start + mark.duration > until;
  const edge = backwards ? from : until;
  let span = backwards ? {from: 0, until: edge} : {from: edge, until: source.layout.end + 1};
  let found;
  // What comes next may be merged, and then it holds the answer: look closer at its near end.
  for (let look = 0; look < CLOSER_LOOKS && found?.count !== 1; look++) {
    const marks = (await marksIn(source, place, span)).filter(mark => mark.id >= 0 && isBeyond(mark));
    found = marks.at(backwards ? -1 : 0) ?? found;
    if (!found || marks.length === 0) break;
    const reach = 2 * (span.until - span.from) / PIXELS + 1;
    const near = backwards ? Math.min(found.start + found.duration, edge) : Math.max(found.start, edge);
    span = backwards ? {from: near - reach, until: Math.min(near + 1, edge)} : {from: near, until: near + reach};
  }
  return found;
}

/** @type {(scene: Scene, upwards: boolean) => Mark | undefined} in the next row, or with no selection the first */
export function acrossRows(scene, upwards) {
  const {selected, lanes, window, answer} = scene;
  const top = selected ? topOfRow(lanes, selected) : scene.scroll;
  const time = clamp(selected ? selected.start : 0, window.from, window.until);
  /** @type {(place: {track: number, row: number}) => number} */
  const distance = place => (topOfRow(lanes, place) - top) * (upwards && selected ? -1 : 1);
  return answer.rows
    .filter(row => isUnfolded(lanes, row) && distance(row) > 0)
    .sort((a, b) => distance(a) - distance(b))
    .flatMap(row => {
      // Of a slice's children, the first.
      const child = selected && row.track === selected.track && !upwards
        ? row.starts.findIndex(start => start >= time && start < selected.start + selected.duration) : -1;
      return (child >= 0 ? markOf(answer, row, child) : nearestMark(answer, row, time)) ?? [];
    })
    .find(mark => mark.id >= 0);
}

/** @typedef {{range: Span, before: Mark, after: Mark}} Gap */

/** @type {(source: Source, track: number, row: number, time: number) => Promise<Gap | undefined>} between two slices of
 *   a row */
export async function gapAt(source, track, row, time) {
  const place = {id: -1, name: "", track, row, start: Math.round(time), duration: 0};
  const [before, after] = await Promise.all([true, false].map(backwards => besideSlice(source, place, backwards)));
  const range = before && after && {from: before.start + before.duration, until: after.start};
  return range && range.from < range.until ? {range, before, after} : undefined;
}

/** The lane that a report names. A name there can lack the id that tells namesakes apart here, and an input has its
 * folders.
 * @type {(layout: import("./types.js").Layout, names: string[]) => {group: number, track?: number} | undefined} */
export function findLane({groups}, [input, groupName = "", trackName = ""]) {
  const own = groups.filter(group => !input || input.endsWith(group.input));
  const named = own.filter(group => group.name === groupName);
  const near = own.filter(group => group.name.includes(groupName));
  for (const group of named.length ? named : near.length ? near : own) {
    const track = group.tracks.find(({name}) => name === trackName) ??
      group.tracks.find(({name}) => name.startsWith(`${trackName} `));
    if (track || !trackName) return {group: groups.indexOf(group), track: trackName ? track?.id : undefined};
  }
  return undefined;
}
