// The swimlanes' questions, put to the server's index.
import {ask, askBytes, whole} from "../server.js";
import {learnName} from "./names.js";

/** @type {(from: number, until: number) => {from: string, until: string}} */
const range = (from, until) => ({from: whole(Math.floor(from)), until: whole(Math.ceil(until))});

/** @type {(named: ({name: string} | null)[]) => void} */
function learnNames(named) {
  for (const each of named) if (each) each.name = learnName(each.name);
}

/**
 * @param {import("./types.js").Layout} layout
 * @param {Record<string, string>} [prediction] the parameter that asks for one
 * @returns {import("./types.js").Source}
 */
export function servedSource(layout, prediction) {
  return {
    layout,
    mergedBelow: 0,
    window: async ({from, until, pixels, tracks, counters, search}) => {
      const answer = await ask("window",
        {...range(from, until), pixels: whole(pixels), tracks, counters, search, ...prediction});
      return {...answer, names: answer.names.map(learnName)};
    },
    findPath: () => ask("path"),
    slice: async id => {
      /** @type {import("./types.js").Place & import("./types.js").Details} */
      const answer = await ask("slice", {id, ...prediction});
      learnNames([answer, ...answer.flows.map(flow => flow.other)]);
      return answer;
    },
    search: async (text, current, time, backwards) => {
      const answer = await ask("search",
        {text, current, time: whole(time), backwards: Number(backwards), ...prediction});
      learnNames([answer.found]);
      return answer;
    },
    sum: async (from, until, origins) => {
      const answer = await ask("sum", {...range(from, until), origins, ...prediction});
      learnNames(answer.rows);
      return answer;
    },
    trace: async (from, until) => ({bytes: await askBytes("trace", range(from, until)), name: "window.pftrace"}),
  };
}
