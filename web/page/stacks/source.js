// Where stacks come from: the server for a range, or the weights that a file holds.
import {Varints, unpackBytes, unpackJson} from "../packing.js";
import {ask, whole} from "../server.js";

/** @typedef {import("./types.js").Metric} Metric */
/** @typedef {import("../selection.js").Span} Span */
/** @typedef {{graphs: string, history?: {metric: number, sampled: boolean, weights: string}[], sources?: string}}
 *   Packed */

/** @type {(metric: Metric, bytes: Uint8Array, range: Span, origins: Set<number>) => Metric} */
function withWeights(metric, bytes, range, origins) {
  const boxes = metric.boxes.map((value, at) => at % 3 === 2 ? 0 : value), column = new Varints(bytes);
  for (let start = 0; !column.done;) {
    const origin = column.unsigned(), box = column.unsigned();
    start += column.signed();
    const length = column.unsigned(), weight = length + column.signed();
    const inside = Math.min(start + Math.max(length, 1), range.until) - Math.max(start, range.from);
    if (inside > 0 && (!origins.size || origins.has(origin)))
      boxes[3 * box + 2] += inside < length ? Math.round(weight / length * inside) : weight;
  }
  return {...metric, boxes};
}

/** @type {(packed: Packed, served: boolean) => Promise<import("./types.js").Stacks>} */
async function open(packed, served) {
  /** @type {import("./types.js").Graphs} */
  const graphs = await unpackJson(packed.graphs);
  /** @type {Promise<Map<string, import("./types.js").SourceText>> | undefined} */
  let sources;
  return {
    graphs,
    async weigh(metric, {range, origins}) {
      if (!metric.activity || (!range && !origins.length)) return {graphs, metric, isEstimate: false};
      // A range leaves out its end, unless nothing comes after it.
      const from = range?.from ?? -(2 ** 62), until = range && range.until < graphs.end ? range.until : 2 ** 62;
      if (served) {
        const answer = await ask("stacks", {metric: metric.id, from: whole(from), until: whole(until), origins});
        return {graphs: {...graphs, ...answer}, metric: {...metric, ...answer.metrics[0]}, isEstimate: false};
      }
      const history = packed.history?.find(each => each.metric === metric.id);
      const bytes = history ? await unpackBytes(history.weights) : new Uint8Array();
      return {graphs, metric: withWeights(metric, bytes, {from, until}, new Set(origins)),
        isEstimate: history?.sampled ?? false};
    },
    async source(file) {
      if (served) return ask("source", {file});
      if (packed.sources) sources ??= unpackJson(packed.sources).then(pairs => new Map(pairs));
      return (await sources)?.get(file);
    },
  };
}

/** @type {Promise<import("./types.js").Stacks | undefined> | undefined} */
let opened;

/** @type {(page: import("../types.js").Page) => Promise<import("./types.js").Stacks | undefined>} */
export const openStacks = page => opened ??= page.section("flame").then(packed => packed && open(packed, page.served));
