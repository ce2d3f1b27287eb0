// The sums of a range of the timeline that a file holds.
import {TAG_CLASS, TAG_MERGED, runsWithin} from "./unpack.js";

/** @typedef {import("./unpack.js").Store} Store */
/** @typedef {import("./unpack.js").StoredRow} StoredRow */

/** @type {(start: number, length: number, from: number, until: number) => number} */
const overlap = (start, length, from, until) => Math.max(Math.min(start + length, until) - Math.max(start, from), 0);

/** How much of a range the row below leaves bare.
 * @type {(store: Store, below: StoredRow | undefined, from: number, until: number) => number} */
function bareTime(store, below, from, until) {
  let bare = until - from;
  const [first, end] = below?.nested ? runsWithin(store, below, from, until) : [0, 0];
  for (let at = first; at < end; at++) bare -= overlap(store.starts[at], store.durations[at], from, until);
  return bare;
}

/** The self time of a slice that a range cuts. The row below has all its children unless they cross or were merged.
 * @type {(store: Store, at: number, below: StoredRow | undefined, from: number, until: number) =>
 *   {self: number, exact: boolean}} */
function clippedSelf(store, at, below, from, until) {
  const start = store.starts[at], end = start + store.durations[at], self = store.durations[at] - store.extras[at];
  const bare = bareTime(store, below, start, end);
  const bareInside = bareTime(store, below, Math.max(start, from), Math.min(end, until));
  if (bare === self) return {self: bareInside, exact: true};
  return {self: self * (bare ? bareInside / bare : overlap(start, end - start, from, until) / (end - start)),
    exact: false};
}

class Totals {
  approximate = false;
  /** @type {Map<string, import("./types.js").Sum["rows"][0]>} */
  byName = new Map();

  /** @param {string} name @param {string} side @param {number} count @param {number} total @param {number} self */
  add(name, side, count, total, self) {
    let row = this.byName.get(side + name);
    if (!row) this.byName.set(side + name, row = {name, side, count: 0, total: 0, self: 0});
    row.count += count;
    row.total += total;
    row.self += self;
  }

  finish() {
    const rows = [...this.byName.values()].map(({name, side, count, total, self}) =>
      ({name, side, count: Math.max(Math.round(count), 1), total: Math.round(total), self: Math.round(self)}));
    return {rows: rows.sort((a, b) => b.self - a.self || b.count - a.count), approximate: this.approximate};
  }
}

/** @type {(totals: Totals, store: Store, place: number, side: string, bookkeeping: number, from: number, until: number)
 *   => void} */
function addRow(totals, store, place, side, bookkeeping, from, until) {
  const [first, end] = runsWithin(store, store.rows[place], from, until);
  for (let at = first; at < end; at++) {
    const duration = store.durations[at], inside = overlap(store.starts[at], duration, from, until);
    if (store.tags[at] & TAG_MERGED || (store.tags[at] & TAG_CLASS) === bookkeeping || (duration && !inside)) continue;
    const name = store.texts[store.names[at]];
    if (inside === duration) {
      totals.add(name, side, 1, duration, duration - store.extras[at]);
    } else {
      const {self, exact} = clippedSelf(store, at, store.rows[place + 1], from, until);
      totals.add(name, side, 1, inside, self);
      totals.approximate ||= !exact;
    }
  }
}

/** @type {(store: Store, layout: import("./types.js").Layout, bookkeeping: number, from: number, until: number,
 *   origins: number[]) => import("./types.js").Sum} `bookkeeping` is that class's number */
export function fileSum(store, layout, bookkeeping, from, until, origins) {
  const wanted = new Set(origins);
  const asked = layout.groups.flatMap(({tracks, side}) => tracks.map(track => ({...track, side})))
    .filter(track => !track.sampled && !track.stacks && (!wanted.size || wanted.has(track.origin)));
  // States repeat the time of slices, so they count only when they are all that is chosen.
  const others = asked.filter(track => !track.states);
  const sides = new Map((others.length ? others : asked).map(track => [track.id, track.side]));
  const totals = new Totals();
  store.rows.forEach((row, place) => {
    const side = sides.get(row.track);
    if (side) addRow(totals, store, place, side, bookkeeping, from, until);
  });
  for (const [track, name, start, length, count, total, self] of store.merged.totals) {
    const share = length ? overlap(start, length, from, until) / length : Number(start >= from && start <= until);
    const side = sides.get(track);
    if (!share || !side) continue;
    totals.add(store.merged.names[name], side, count * share, total * share, self * share);
    totals.approximate ||= share < 1;
  }
  return totals.finish();
}
