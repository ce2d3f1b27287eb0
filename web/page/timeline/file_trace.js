// A range of the timeline that a file holds, as trace-event JSON, which Perfetto opens.
import {mergeSeries} from "./file_window.js";
import {PATH_FLOW} from "./flows.js";
import {TAG_MERGED, runsWithin} from "./unpack.js";

/** @typedef {import("./unpack.js").Store} Store */
/** @typedef {{pid: number, tid: number, ts: number}} Spot */

/** Slices of a thread must nest, so each lane of a track is one. A stack chart is left to the samples.
 * @type {(store: Store, layout: import("./types.js").Layout, emit: (event: object) => void) =>
 *   ({pid: number, tid: number, sampled: boolean} | null)[]} by row */
function nameThreads(store, layout, emit) {
  const tracks =
    new Map(layout.groups.flatMap((group, place) => group.tracks.map(track => [track.id, {...track, pid: place + 1}])));
  let tid = layout.groups.length;
  return store.rows.map(row => {
    const track = tracks.get(row.track);
    if (!track || track.stacks) return null;
    if (!row.nested) emit({ph: "M", name: "thread_name", pid: track.pid, tid: ++tid, args: {name: track.name}});
    return {pid: track.pid, tid, sampled: track.sampled};
  });
}

class StackFrames {
  /** @type {Map<string, {id: number, name: string, parent?: string}>} */
  #known = new Map();

  /** @param {string[]} names the innermost first */
  idOf(names) {
    return names.reduceRight((/** @type {string | undefined} */ parent, name) => {
      const frame = this.#known.get(`${parent} ${name}`) ?? {id: this.#known.size + 1, name, parent};
      this.#known.set(`${parent} ${name}`, frame);
      return String(frame.id);
    }, undefined);
  }

  toJSON() {
    return Object.fromEntries([...this.#known.values()].map(({id, ...frame}) => [id, frame]));
  }
}

/** @type {(pairs: [string, string][] | null, name: string, frames: StackFrames) => object} */
function sampleOf(pairs, name, frames) {
  const values = new Map(pairs);
  const stack = pairs?.filter(([key]) => key === "in" || key === "called by").map(([, value]) => value);
  const weight = values.has("weight (ns)") ? {weight_ns: Number(values.get("weight (ns)"))}
    : {weight: Number(values.get("weight") ?? 1)};
  return {ph: "P", name: values.get("event") ?? "samples whose details were left out", sf: frames.idOf(stack ?? [name]),
    sonde: weight};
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
    if (!source || !target || flowKinds[flows[at]] === PATH_FLOW) continue;
    const flow = {name: flowKinds[flows[at]], cat: "flow", id: at / 3 + 1};
    emit({ph: "s", ...flow, ...source});
    emit({ph: "f", bp: "e", ...flow, ...target});
  }
}

/** @type {(store: Store, layout: import("./types.js").Layout, flowKinds: string[], from: number, until: number,
 *   slices: import("./unpack.js").Arguments) => Promise<ArrayBuffer>} */
export async function fileTrace(store, layout, flowKinds, from, until, slices) {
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
  const frames = new StackFrames();
  for (const [place, thread] of nameThreads(store, layout, emit).entries()) {
    if (!thread) continue;
    const [first, end] = runsWithin(store, store.rows[place], from, until - 1);
    for (let at = first; at < end; at++) {
      const start = Math.max(store.starts[at], from);
      const duration = Math.min(store.starts[at] + store.durations[at], until) - start;
      const spot = {pid: thread.pid, tid: thread.tid, ts: start / 1000}, name = store.texts[store.names[at]];
      const length = duration && !thread.sampled ? {ph: "X", dur: duration / 1000} : {ph: "i", s: "t"};
      if (store.tags[at] & TAG_MERGED) {
        emit({...length, ...spot, name: `${name} and others`,
          args: {[thread.sampled ? "merged samples" : "merged slices"]: store.extras[at]}});
      } else if (thread.sampled) {
        emit({...spot, ...sampleOf(await slices.of(store, at), name, frames)});
      } else {
        emit({...length, ...spot, name, args: argumentsOf(await slices.of(store, at) ?? [])});
        spots.set(store.ids[at], spot);
      }
    }
  }
  emitFlows(store, flowKinds, spots, emit);
  return new Blob(['{"displayTimeUnit":"ns","traceEvents":[\n', ...events,
    `\n],"stackFrames":${JSON.stringify(frames)}}\n`]).arrayBuffer();
}
