// A window of the timeline that a file holds. It merges as the server's index does: what is narrower than a pixel
// joins the others that start in that pixel, so no idle gap that could be seen is painted over.
import {TAG_MERGED, TAG_PATH, firstAfter, runsWithin} from "./unpack.js";

/** @typedef {import("./unpack.js").Store} Store */
/** @typedef {{from: number, until: number, width: number}} Range */

/** @type {(time: number, width: number) => number} */
const cellEnd = (time, width) => (Math.floor(time / width) + 1) * width;

/** @type {(store: Store, stored: import("./unpack.js").StoredRow, range: Range, matches: Uint8Array,
 *   nameOf: (name: number) => number) => import("./types.js").Row} */
function mergeRow(store, stored, {from, until, width}, matches, nameOf) {
  const {starts, durations, names, tags, extras} = store;
  /** @type {import("./types.js").Row} */
  const row = {
    track: stored.track, row: stored.row, starts: [], durations: [], names: [], ids: [], counts: [], flags: [],
  };
  const [first, end] = runsWithin(store, stored, from, until);
  for (let at = first; at < end;) {
    const start = starts[at], limit = durations[at] < width ? cellEnd(start, width) : -Infinity;
    let longest = at, count = 0, flags = 0;
    do {
      if (durations[at] > durations[longest]) longest = at;
      count += tags[at] & TAG_MERGED ? extras[at] : 1;
      flags |= (tags[at] & TAG_PATH ? 1 : 0) | (matches[at] << 1);
      at++;
    } while (at < end && starts[at] < limit && durations[at] < width);
    row.starts.push(start);
    row.durations.push(starts[at - 1] + durations[at - 1] - start);
    row.names.push(nameOf(names[longest]));
    row.ids.push(store.ids[longest]);
    row.counts.push(count);
    row.flags.push(flags);
  }
  return row;
}

/** @type {(stored: import("./types.js").Series, range: Range) => import("./types.js").Series} */
export function mergeSeries({counter, times, least, most, last}, {from, until, width}) {
  /** @type {import("./types.js").Series} */
  const series = {counter, times: [], least: [], most: [], last: []};
  const end = firstAfter(times, 0, times.length, until);
  for (let at = Math.max(firstAfter(times, 0, times.length, from - 1) - 1, 0); at < end;) {
    const time = times[at], limit = time < from ? -Infinity : cellEnd(time, width);
    let low = least[at], high = most[at];
    for (at++; at < end && times[at] < limit; at++) {
      low = Math.min(low, least[at]);
      high = Math.max(high, most[at]);
    }
    series.times.push(time);
    series.least.push(low);
    series.most.push(high);
    series.last.push(last[at - 1]);
  }
  return series;
}

/** @type {(store: Store, request: import("./types.js").WindowRequest, matches: Uint8Array) =>
 *   import("./types.js").Window} */
export function fileWindow(store, request, matches) {
  const from = Math.floor(request.from), until = Math.ceil(request.until);
  const range = {from, until, width: Math.max(Math.floor((until - from) / Math.max(Math.round(request.pixels), 1)), 1)};
  /** @type {Map<number, number>} */
  const places = new Map();
  /** @type {(name: number) => number} */
  const nameOf = name => places.get(name) ?? places.set(name, places.size).size - 1;
  const tracks = new Set(request.tracks);
  const rows = store.rows.filter(row => tracks.has(row.track)).map(row => mergeRow(store, row, range, matches, nameOf));
  return {
    names: [...places.keys()].map(name => store.texts[name]),
    rows: rows.filter(row => row.starts.length),
    series: request.counters.filter(id => store.series[id]).map(id => mergeSeries(store.series[id], range)),
  };
}
