// The swimlanes' questions, answered from what the file holds.
import {bisect} from "../numbers.js";
import {fileSum} from "./file_sum.js";
import {fileTrace} from "./file_trace.js";
import {fileWindow} from "./file_window.js";
import {TAG_CLASS, TAG_MERGED, argumentFinder, unpack, unpackJson} from "./unpack.js";

/** @typedef {import("./unpack.js").Store} Store */
/** @typedef {import("./types.js").Place} Place */

/** Gives a function that says which names hold a text, and remembers its last answer.
 * @type {() => (store: Store, text: string) => Uint8Array} */
function nameMatcher() {
  /** @type {{text: string, matches: Uint8Array} | null} */
  let last = null;
  return (store, text) => {
    const lower = text.toLowerCase();
    if (last?.text !== text)
      last = {text, matches: Uint8Array.from(store.texts, name => Number(!!text && name.toLowerCase().includes(lower)))};
    return last.matches;
  };
}

/** @type {(store: Store, at: number) => Place} */
function placeOf(store, at) {
  const {track, row} = store.rows[bisect(store.rows.length, i => store.rows[i].end <= at)];
  return {
    id: store.ids[at], name: store.texts[store.names[at]], track, row, start: store.starts[at],
    duration: store.durations[at],
  };
}

/** @type {(store: Store, kinds: string[], id: number) => import("./types.js").Details["flows"]} */
function flowsOf(store, kinds, id) {
  const own = [];
  for (let at = 0; at < store.flows.length; at += 3) {
    const source = store.flows[at + 1], target = store.flows[at + 2];
    if (source === id || target === id)
      own.push({kind: kinds[store.flows[at]], outgoing: source === id, id: source === id ? target : source});
  }
  const places = new Map(own.map(flow => [flow.id, 0]));
  if (own.length) store.ids.forEach((each, at) => places.has(each) && places.set(each, at));
  return own.map(flow => ({kind: flow.kind, outgoing: flow.outgoing, other: placeOf(store, places.get(flow.id) ?? 0)}));
}

/** Matches are in order of start, and then of place in the store. A merged run cannot be shown as one.
 * @type {(store: Store, matches: Uint8Array, current: number, time: number, backwards: boolean) =>
 *   {count: number, found: Place | null}} */
function search(store, matches, current, time, backwards) {
  const {starts, names, tags} = store, way = backwards ? -1 : 1;
  const origin = current < 0 ? -1 : store.ids.indexOf(current), from = origin < 0 ? time : starts[origin];
  /** @type {(at: number, best: number) => boolean} */
  const isNearer = (at, best) => best < 0 || way * (starts[at] - starts[best] || at - best) < 0;
  let count = 0, next = -1, first = -1;
  for (let at = 0; at < starts.length; at++) {
    if (!matches[names[at]] || tags[at] & TAG_MERGED) continue;
    count++;
    if (isNearer(at, first)) first = at;
    if (way * (starts[at] - from || at - origin) > 0 && isNearer(at, next)) next = at;
  }
  return {count, found: count ? placeOf(store, next < 0 ? first : next) : null};
}

/** @type {(packed: import("./unpack.js").Packed) => Promise<import("./types.js").Source>} */
export async function fileSource(packed) {
  const {runs, mergedBelow} = packed, unpacked = unpack(packed), layout = await unpackJson(packed.layout);
  const matching = nameMatcher(), findArguments = argumentFinder(packed);
  return {
    layout,
    mergedBelow,
    async window(request) {
      const store = await unpacked;
      return fileWindow(store, request, matching(store, request.search));
    },
    async slice(id) {
      const store = await unpacked, at = id < 0 ? -1 : store.ids.indexOf(id);
      if (at < 0) throw new Error(`this file does not hold slice ${id}`);
      const pairs = await findArguments(store, at), kind = runs.classes[store.tags[at] & TAG_CLASS];
      return {
        ...placeOf(store, at), self: kind === "sample" ? 0 : store.durations[at] - store.extras[at], class: kind,
        arguments: pairs ?? [], argumentsLeftOut: !pairs, flows: flowsOf(store, runs.flowKinds, id),
      };
    },
    async search(text, current, time, backwards) {
      const store = await unpacked;
      return search(store, matching(store, text), current, Math.round(time), backwards);
    },
    sum: async (from, until, tracks) => fileSum(await unpacked, layout, Math.floor(from), Math.ceil(until), tracks),
    trace: async (from, until) => ({
      bytes: await fileTrace(await unpacked, layout, runs.flowKinds, Math.floor(from), Math.ceil(until), findArguments),
      name: "window.json",
    }),
  };
}
