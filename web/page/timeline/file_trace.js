// A range of the timeline that a file holds, as trace-event JSON, which Perfetto opens.
import {mergeSeries} from "./file_window.js";
import {TAG_MERGED, runsWithin} from "./unpack.js";

/** @typedef {import("./unpack.js").Store} Store */
/** @typedef {{pid: number, tid: number, ts: number}} Spot */

/** Slices of a thread must nest, so each lane of a track is one.
 * @type {(store: Store, layout: import("./types.js").Layout, emit: (event: object) => void) =>
 *   {pid: number, tid: number}[]} by row */
function nameThreads(store, layout, emit) {
  const tracks = new Map(layout.groups.flatMap((group, place) =>
    group.tracks.map(track => [track.id, {pid: place + 1, name: track.name}])));
  let tid = layout.groups.length;
  return store.rows.map(row => {
    const {pid, name} = tracks.get(row.track) ?? {pid: 0, name: ""};
    if (!row.nested) emit({ph: "M", name: "thread_name", pid, tid: ++tid, args: {name}});
    return {pid, tid};
  });
}

/** Keys can repeat, as a stack's do.
 * @type {(pairs: [string, string][]) => Record<string, string>} */
function argumentsOf(pairs) {
  const object = Object.create(null);
  pairs.forEach(([key, value], place) => { object[key in object ? `${key} ${place}` : key] = value; });
  return object;
}

/** @type {(store: Store, flowKinds: string[], spots: Map<number, Spot>,
 *   emit: (event: object) => void) => void} */
function emitFlows({flows}, flowKinds, spots, emit) {
  for (let at = 0; at < flows.length; at += 3) {
    const source = spots.get(flows[at + 1]), target = spots.get(flows[at + 2]);
    if (!source || !target) continue;
    const flow = {name: flowKinds[flows[at]], cat: "flow", id: at / 3 + 1};
    emit({ph: "s", ...flow, ...source});
    emit({ph: "f", bp: "e", ...flow, ...target});
  }
}

/** @type {(store: Store, layout: import("./types.js").Layout, flowKinds: string[], from: number, until: number,
 *   findArguments: (store: Store, at: number) => Promise<[string, string][] | null>) => Promise<ArrayBuffer>} */
export async function fileTrace(store, layout, flowKinds, from, until, findArguments) {
  /** @type {string[]} */
  const events = [];
  /** @type {(event: object) => void} */
  const emit = event => { events.push((events.length ? ",\n" : "") + JSON.stringify(event)); };
  layout.groups.forEach(({name, input, counters}, place) => {
    const pid = place + 1;
    emit({ph: "M", name: "process_name", pid, args: {name: input ? `${name} (${input})` : name}});
    for (const counter of counters) {
      const {times, last} = mergeSeries(store.series[counter.id], {from, until, width: 1});
      times.forEach((time, at) =>
        emit({ph: "C", name: counter.name, pid, ts: Math.max(time, from) / 1000, args: {value: last[at]}}));
    }
  });
  /** @type {Map<number, Spot>} */
  const spots = new Map();
  for (const [place, thread] of nameThreads(store, layout, emit).entries()) {
    const [first, end] = runsWithin(store, store.rows[place], from, until);
    for (let at = first; at < end; at++) {
      const spot = {...thread, ts: store.starts[at] / 1000}, name = store.texts[store.names[at]];
      const length = store.durations[at] ? {ph: "X", dur: store.durations[at] / 1000} : {ph: "i", s: "t"};
      if (store.tags[at] & TAG_MERGED) {
        emit({...length, ...spot, name: `${name} and others`, args: {"merged slices": store.extras[at]}});
      } else {
        emit({...length, ...spot, name, args: argumentsOf(await findArguments(store, at) ?? [])});
        spots.set(store.ids[at], spot);
      }
    }
  }
  emitFlows(store, flowKinds, spots, emit);
  return new Blob(['{"displayTimeUnit":"ns","traceEvents":[\n', ...events, "\n]}\n"]).arrayBuffer();
}
