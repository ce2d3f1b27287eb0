// The swimlanes' questions, put to the server's index.
import {ask, askBytes} from "../server.js";

/** @type {(value: number) => string} as the server takes it: a 64-bit integer */
const whole = value => BigInt(Math.max(-(2 ** 62), Math.min(Math.round(value), 2 ** 62))).toString();

/** @type {(from: number, until: number) => {from: string, until: string}} */
const range = (from, until) => ({from: whole(Math.floor(from)), until: whole(Math.ceil(until))});

/**
 * @param {import("./types.js").Layout} layout
 * @returns {import("./types.js").Source}
 */
export function servedSource(layout) {
  return {
    layout,
    mergedBelow: 0,
    window: ({from, until, pixels, tracks, counters, search}) =>
      ask("window", {...range(from, until), pixels: whole(pixels), tracks, counters, search}),
    findPath: () => ask("path"),
    slice: id => ask("slice", {id}),
    search: (text, current, time, backwards) =>
      ask("search", {text, current, time: whole(time), backwards: Number(backwards)}),
    sum: (from, until, tracks) => ask("sum", {...range(from, until), tracks}),
    trace: async (from, until) => ({bytes: await askBytes("trace", range(from, until)), name: "window.pftrace"}),
  };
}
