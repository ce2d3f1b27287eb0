// Reads the timeline that a file holds. src/write/html/timeline/packed_*.c describe its parts.
import {bisect} from "../numbers.js";
import {Varints, unpackBytes, unpackJson} from "../packing.js";
import {learnName} from "./names.js";

/**
 * @typedef {object} Packed
 * @property {string} layout
 * @property {number} mergedBelow
 * @property {Record<"rows" | "gaps" | "durations" | "names" | "tags" | "ids" | "extras" | "flows" | "texts", string>
 *   & {classes: string[], flowKinds: string[]}} runs
 * @property {string} series
 * @property {string} merged
 * @property {{shortest: number, lastId: number, data: string}[]} arguments
 */

/** @typedef {{track: number, row: number, nested: boolean, first: number, end: number}} StoredRow */

/**
 * @typedef {object} Store Every row's runs, one row after another. A run is one slice or several merged
 * @property {StoredRow[]} rows
 * @property {Float64Array} starts
 * @property {Float64Array} durations
 * @property {Uint32Array} names
 * @property {Uint8Array} tags
 * @property {Float64Array} ids -1 for a merged run
 * @property {Float64Array} extras a merged run's count, or a slice's time in children
 * @property {string[]} texts
 * @property {Float64Array} flows the kind, source and target of each
 * @property {import("./types.js").Series[]} series by counter
 * @property {{names: string[], totals: number[][]}} merged track, name, start, length, count, total and self
 */

export const TAG_CLASS = 15, TAG_PATH = 16, TAG_MERGED = 32, TAG_DESCRIBED = 64;

/** @type {(column: Varints) => StoredRow[]} */
function readRows(column) {
  /** @type {StoredRow[]} */
  const rows = [];
  for (let last = {track: -1, row: 0, nested: false, first: 0, end: 0}; !column.done; rows.push(last)) {
    const track = column.unsigned(), nested = column.unsigned() > 0, count = column.unsigned();
    last = {track, row: track === last.track ? last.row + 1 : 0, nested, first: last.end, end: last.end + count};
  }
  return rows;
}

/** @type {(column: Varints) => Float64Array} */
function readFlows(column) {
  const flows = [];
  for (let target = 0; !column.done;) {
    const kind = column.unsigned();
    target += column.signed();
    flows.push(kind, target + column.signed(), target);
  }
  return Float64Array.from(flows);
}

/** @type {(packed: Packed) => Promise<Store>} */
export async function unpack({runs, series, merged}) {
  const [rows, gaps, durations, names, tags, ids, extras, flows] = await Promise.all(
    [runs.rows, runs.gaps, runs.durations, runs.names, runs.tags, runs.ids, runs.extras, runs.flows]
      .map(async text => new Varints(await unpackBytes(text))));
  const count = tags.bytes.length;
  /** @type {Store} */
  const store = {
    rows: readRows(rows), starts: new Float64Array(count), durations: new Float64Array(count),
    names: new Uint32Array(count), tags: tags.bytes, ids: new Float64Array(count), extras: new Float64Array(count),
    texts: (await unpackJson(runs.texts)).map(learnName), flows: readFlows(flows), series: await unpackJson(series),
    merged: await unpackJson(merged),
  };
  store.merged.names = store.merged.names.map(learnName);
  let id = 0;
  for (const row of store.rows)
    for (let at = row.first, time = 0; at < row.end; at++) {
      store.starts[at] = time += gaps.signed();
      time += store.durations[at] = durations.unsigned();
      store.names[at] = names.unsigned();
      store.ids[at] = store.tags[at] & TAG_MERGED ? -1 : id += ids.signed();
      store.extras[at] = extras.unsigned();
    }
  return store;
}

/** The first place from `low` to `high` whose time is after `time`.
 * @type {(times: ArrayLike<number>, low: number, high: number, time: number) => number} */
export const firstAfter = (times, low, high, time) => low + bisect(high - low, i => times[low + i] <= time);

/** The row's runs that reach into a range of whole nanoseconds.
 * @type {(store: Store, row: StoredRow, from: number, until: number) => [number, number]} */
export function runsWithin({starts, durations}, row, from, until) {
  const first = firstAfter(starts, row.first, row.end, from - 1);
  const reaches = first > row.first && starts[first - 1] + durations[first - 1] > from;
  return [first - Number(reaches), firstAfter(starts, first, row.end, until)];
}

/** @typedef {Record<number, [string, string][]>} Batch slices' arguments, by id */

export class Arguments {
  /** @type {Promise<Batch>[]} */
  #unpacked = [];

  /** @param {Packed} packed */
  constructor(packed) {
    this.batches = packed.arguments;
  }

  /** @param {number} batch */
  #open(batch) {
    return this.#unpacked[batch] ??= unpackJson(this.batches[batch].data);
  }

  all() {
    return Promise.all(this.batches.map((_, batch) => this.#open(batch)));
  }

  /** Null if they were left out.
   * @type {(store: Store, at: number) => Promise<[string, string][] | null>} */
  async of(store, at) {
    if (!(store.tags[at] & TAG_DESCRIBED)) return [];
    const id = store.ids[at], duration = store.durations[at];
    const batch =
      this.batches.findIndex(({shortest, lastId}) => duration > shortest || (duration === shortest && id <= lastId));
    return batch < 0 ? null : (await this.#open(batch))[id] ?? null;
  }
}
