// The swimlanes' questions, answered from what the file holds.
import {bisect} from "../numbers.js";
import {unpackJson} from "../packing.js";
import {findMatches, nextMatch} from "./file_search.js";
import {fileSum} from "./file_sum.js";
import {fileTrace} from "./file_trace.js";
import {fileWindow} from "./file_window.js";
import {Arguments, TAG_CLASS, unpack} from "./unpack.js";

/** @typedef {import("./unpack.js").Store} Store */
/** @typedef {import("./types.js").Place} Place */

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

/** @type {(packed: import("./unpack.js").Packed) => Promise<import("./types.js").Source>} */
export async function fileSource(packed) {
  const {runs, mergedBelow} = packed, unpacked = unpack(packed), layout = await unpackJson(packed.layout);
  const slices = new Arguments(packed);
  /** @type {{text: string, matches: Promise<Uint8Array>} | undefined} */
  let last;
  /** @type {(store: Store, text: string) => Promise<Uint8Array>} */
  function matching(store, text) {
    if (last?.text !== text) last = {text, matches: findMatches(store, slices, runs.classes.indexOf("sample"), text)};
    return last.matches;
  }
  return {
    layout,
    mergedBelow,
    async window(request) {
      const store = await unpacked;
      return fileWindow(store, request, await matching(store, request.search));
    },
    async slice(id) {
      const store = await unpacked, at = id < 0 ? -1 : store.ids.indexOf(id);
      if (at < 0) throw new Error(`this file does not hold slice ${id}`);
      const pairs = await slices.of(store, at), kind = runs.classes[store.tags[at] & TAG_CLASS];
      return {
        ...placeOf(store, at), self: kind === "sample" ? 0 : store.durations[at] - store.extras[at], class: kind,
        arguments: pairs ?? [], argumentsLeftOut: !pairs, flows: flowsOf(store, runs.flowKinds, id),
      };
    },
    async search(text, current, time, backwards) {
      const store = await unpacked;
      const {found, ...counts} = nextMatch(store, await matching(store, text), current, Math.round(time), backwards);
      return {...counts, found: found < 0 ? null : placeOf(store, found)};
    },
    sum: async (from, until, origins) =>
      fileSum(await unpacked, layout, runs.classes.indexOf("bookkeeping"), Math.floor(from), Math.ceil(until), origins),
    trace: async (from, until) => ({
      bytes: await fileTrace(await unpacked, layout, runs.flowKinds, Math.floor(from), Math.ceil(until), slices),
      name: "window.json",
    }),
  };
}
