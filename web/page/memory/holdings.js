// Who held a pool's bytes at each moment. src/write/html/memory/holdings.c describes the data.
import {bisect} from "../numbers.js";
import {Varints, unpackBytes, unpackJson} from "../packing.js";

/** @typedef {{time: number, total: number, reserved: number, changes: number[]}} Moment changes are a holder, its bytes
 *   and its blocks */
/** @typedef {{site: string, bytes: number, blocks: number, stacks: {frames: string[], bytes: number}[]}} Site */

export const UNKNOWN_SITE = "unknown site";
const OTHER_SITES = "other sites", BANDS = 8;

export class Holdings {
  /** @param {Moment[]} moments @param {[string | null, string][]} holders each a site and a stack */
  constructor(moments, holders) {
    this.moments = moments;
    this.holders = holders.map(([site, stack]) => ({site: site === null ? OTHER_SITES : site || UNKNOWN_SITE, stack}));
    this.peak = moments.reduce((best, {total}, at) => total > moments[best].total ? at : best, 0);
    this.bands = this.#largestSites();
  }

  /** @param {(site: string, change: number) => void} onChange @param {(moment: Moment) => void} [onMoment] */
  #replay(onChange, onMoment) {
    const held = new Float64Array(this.holders.length);
    for (const moment of this.moments) {
      for (let at = 0; at < moment.changes.length; at += 3) {
        const holder = moment.changes[at];
        onChange(this.holders[holder].site, moment.changes[at + 1] - held[holder]);
        held[holder] = moment.changes[at + 1];
      }
      onMoment?.(moment);
    }
  }

  #largestSites() {
    /** @type {Map<string, {now: number, most: number}>} */
    const sites = new Map();
    this.#replay((site, change) => {
      const {now, most} = sites.get(site) ?? {now: 0, most: 0};
      sites.set(site, {now: now + change, most: Math.max(most, now + change)});
    });
    return [...sites].filter(([site, {most}]) => most > 0 && site !== UNKNOWN_SITE && site !== OTHER_SITES)
      .sort((a, b) => b[1].most - a[1].most).slice(0, BANDS).map(([site]) => site);
  }

  /** The bytes of each band, at most twice for each pixel: at its fullest, and at its end.
   * @param {(time: number) => number} pixelOf */
  levels(pixelOf) {
    const places = new Map(this.bands.map((site, at) => [site, at])), now = this.bands.map(() => 0);
    /** @type {{x: number, total: number, bytes: number[]}[]} */
    const levels = [];
    let pixel = NaN, first = 0;
    this.#replay((site, change) => {
      if (places.has(site)) now[places.get(site) ?? 0] += change;
    }, ({time, total}) => {
      const x = pixelOf(time);
      if (Math.round(x) !== pixel) [pixel, first] = [Math.round(x), levels.length];
      else if (levels.length - first > 1 && levels[levels.length - 1].total > levels[first].total)
        levels.splice(first, 1);
      else if (levels.length - first > 1) levels.pop();
      levels.push({x, total, bytes: [...now]});
    });
    return levels;
  }

  /** @param {number} time the last moment at or before it, or -1 */
  momentAt(time) {
    return bisect(this.moments.length, at => this.moments[at].time <= time) - 1;
  }

  /** @type {(moment: number) => Site[]} the largest first */
  sitesAt(moment) {
    /** @type {Map<number, number[]>} */
    const held = new Map();
    for (const {changes} of this.moments.slice(0, moment + 1))
      for (let at = 0; at < changes.length; at += 3) held.set(changes[at], changes.slice(at + 1, at + 3));
    /** @type {Map<string, Site>} */
    const sites = new Map([[UNKNOWN_SITE, {site: UNKNOWN_SITE, bytes: 0, blocks: 0, stacks: []}]]);
    for (const [holder, [bytes, blocks]] of held) {
      const {site, stack} = this.holders[holder], sum = sites.get(site) ?? {site, bytes: 0, blocks: 0, stacks: []};
      sites.set(site, {...sum, bytes: sum.bytes + bytes, blocks: sum.blocks + blocks});
      if (stack && bytes > 0) sum.stacks.push({frames: stack.split(" < "), bytes});
    }
    // Whatever no known site holds, such as what was live before the recording.
    const [unknown, ...known] = sites.values();
    unknown.bytes = (this.moments[moment]?.total ?? 0) - known.reduce((sum, {bytes}) => sum + bytes, 0);
    return [...known, unknown].filter(({bytes}) => bytes > 0).sort((a, b) => b.bytes - a.bytes);
  }
}

/** @type {(packed: {moments: string, holders: string}) => Promise<Holdings>} */
export async function openHoldings(packed) {
  const column = new Varints(await unpackBytes(packed.moments)), moments = [];
  for (let time = 0; !column.done;) {
    time += column.signed();
    const total = column.signed(), reserved = column.signed(), changes = [];
    for (let count = column.unsigned(); count > 0; count--)
      changes.push(column.unsigned(), column.signed(), column.signed());
    moments.push({time, total, reserved, changes});
  }
  return new Holdings(moments, await unpackJson(packed.holders));
}
