// Searching the timeline that a file holds.
import {nameMatches, parseQuery, valueMatches} from "../matching.js";
import {formsOf} from "./names.js";
import {TAG_CLASS, TAG_MERGED} from "./unpack.js";

/** @typedef {import("./unpack.js").Store} Store */

// As on the server. Words that very many slices share are only found in quotes.
const UNSEARCHED = new Set(["unfinished", "step", "flops", "category"]);
const COMMON = new Set(["op category", "kind", "phase"]);

/** @type {(store: Store, slices: import("./unpack.js").Arguments, sampleClass: number, text: string) =>
 *   Promise<Uint8Array>} by run */
export async function findMatches(store, slices, sampleClass, text) {
  if (!text) return new Uint8Array(store.starts.length);
  const query = parseQuery(text), names = store.texts.map(name => nameMatches(query, formsOf(name)));
  const ids = new Set((await slices.all()).flatMap(batch => Object.entries(batch)
    .filter(([, pairs]) => pairs.some(([key, value]) => !UNSEARCHED.has(key) && (query.isWhole || !COMMON.has(key)) &&
      valueMatches(query, value))).map(([id]) => Number(id))));
  return Uint8Array.from(store.names,
    (name, at) => Number(names[name] || ((store.tags[at] & TAG_CLASS) !== sampleClass && ids.has(store.ids[at]))));
}

/** Matches are in order of start, and then of place in the store. A merged run cannot be shown as one.
 * @type {(store: Store, matches: Uint8Array, current: number, time: number, backwards: boolean) =>
 *   {count: number, ordinal: number, found: number}} */
export function nextMatch({starts, tags, ids}, matches, current, time, backwards) {
  const origin = current < 0 ? -1 : ids.indexOf(current), from = origin < 0 ? time : starts[origin];
  const places = [];
  for (let at = 0; at < starts.length; at++) if (matches[at] && !(tags[at] & TAG_MERGED)) places.push(at);
  places.sort((a, b) => starts[a] - starts[b] || a - b);
  const count = places.length;
  const before = places.filter(at => (starts[at] - from || at - origin) < (backwards ? 0 : 1)).length;
  const index = (before + count - Number(backwards)) % count;
  return count ? {count, ordinal: index + 1, found: places[index]} : {count, ordinal: 0, found: -1};
}
