// Memory: a card for each pool.
import {caution, figureCell, legend, nameCell, remark, shortTable} from "../charts/parts.js";
import {element} from "../dom.js";
import {linkTo, onTimeline, originOf} from "../places.js";
import {parseSpan, spellSpan} from "../selection.js";
import {counted, formatBytes, formatCount, formatDuration} from "../units.js";
import {makeChart} from "./chart.js";
import {colourOfSite, describeMoment, labelOfSite} from "./holders.js";
import {openHoldings} from "./holdings.js";

/**
 * Times count from the input's start.
 * @typedef {object} Pool
 * @property {string} input
 * @property {string} name
 * @property {number} start
 * @property {number} end
 * @property {number} peak
 * @property {number} atEnd
 * @property {number} allocations
 * @property {number} frees
 * @property {boolean} guessed which sites held the peak
 * @property {boolean} summed so what was live before the recording is missing
 * @property {boolean} untimed so its times are the numbers of operations
 * @property {boolean} merged
 * @property {number[]} points pairs of a time and the bytes held from then on
 * @property {number} [reserved] at most
 * @property {{thinned: boolean, moments: string, holders: string}} holdings
 * @property {{site: string, bytes: number, at: number}[]} failures
 * @property {"listed" | "unknown" | "not_checked"} leakCheck
 * @property {{site: string, bytes: number, at: number, level: number}[]} leaks the largest
 * @property {number} leakCount
 * @property {number} leaked
 */

const FIRST_ROWS = 6;

/** @type {(pool: Pool) => HTMLElement} */
function headline(pool) {
  const leaked = pool.leakCount || pool.leakCheck === "listed" ? formatBytes(pool.leaked)
    : pool.leakCheck.replace("_", " ");
  const figures = [["Peak", formatBytes(pool.peak)], ...pool.reserved ? [["Reserved", formatBytes(pool.reserved)]] : [],
    ["At end", formatBytes(pool.atEnd)],
    ["Allocations", formatCount(pool.allocations)], ["Frees", formatCount(pool.frees)], ["Leaked", leaked]];
  return element("dl", {}, ...figures.map(([label, value]) =>
    element("div", {class: label === "Leaked" && pool.leakCount > 0 && "alarm"}, element("dt", {}, label),
      element("dd", {}, value))));
}

/** @type {(pool: Pool) => HTMLElement} */
function leaks({leaks: rows, leakCount, leakCheck}) {
  return element("section", {class: "leaks"}, element("h3", {}, rows.length > 0 && element("i", {}, "◆ "), "Leaks"),
    leakCheck === "unknown" && caution("Unknown: the input is cut short."),
    leakCheck === "listed" && !rows.length && remark("None."),
    rows.length > 0 && shortTable([["Site", "name"], ["Bytes", "figure"], ["Allocated at", "figure"]], rows,
      ({site, bytes, at}) => element("tr", {}, nameCell(site || "unknown site"), figureCell(formatBytes(bytes)),
        figureCell(formatDuration(at))),
      FIRST_ROWS),
    leakCount > rows.length &&
      remark(`These are the largest ${rows.length} of ${counted(leakCount, "block")}, and only they are marked.`));
}

/** @type {(page: import("../types.js").Page, pool: Pool, time: number) => HTMLElement | false} if there is more to see
 *   than the pool */
function linkToMoment(page, pool, time) {
  const at = originOf(page, pool.input) + time, reach = (pool.end - pool.start) / 200 + 1;
  return !pool.untimed && linkTo(page, onTimeline({window: spellSpan({from: at - reach, until: at + reach}),
    range: spellSpan({from: at, until: at + 1}), show: JSON.stringify([pool.input])}));
}

/** @type {(page: import("../types.js").Page, pool: Pool, showInput: boolean, change: (values: Record<string, string |
 *   null>) => void) =>
 *   Promise<{node: HTMLElement, draw: () => void}>} */
async function makeCard(page, pool, showInput, change) {
  const holdings = await openHoldings(pool.holdings), holders = element("section", {class: "holders"});
  const colours = element("div");
  // Several moments can share a time, and the peak is the one that matters among them.
  const moment = () => {
    const at = parseInt(page.recall("at") ?? "");
    return Number.isNaN(at) || at === holdings.moments[holdings.peak].time ? holdings.peak : holdings.momentAt(at);
  };
  const chart = makeChart(pool, holdings, {window: () => parseSpan(page.recall("times")), moment,
    onZoom: span => change({times: span && spellSpan(span)}), onPick: time => change({at: String(time)})});
  function draw() {
    chart.draw();
    /** @type {[string, string][]} */
    const entries = [...holdings.bands, "the rest"].map(site => [colourOfSite(holdings, site), labelOfSite(site)]);
    if (pool.reserved) entries.push(["var(--dashes)", "reserved"]);
    colours.replaceChildren(entries.length > 1 ? legend(entries) : "");
    const link = linkToMoment(page, pool, holdings.moments[moment()]?.time ?? pool.start);
    holders.replaceChildren(...describeMoment(pool, holdings, moment(), link).flatMap(child => child || []));
  }
  return {draw, node: element("article", {class: "card memory-pool", "data-pool": pool.name},
    element("header", {}, element("h2", {}, pool.name || "Memory", showInput && element("small", {}, pool.input)),
      headline(pool)),
    pool.summed && caution("Counted from the start of the recording: whatever was live before it is missing."),
    chart.node, colours,
    pool.untimed && remark("The input has no times, so operations are shown in their order."),
    pool.holdings.thinned &&
      remark("To stay small, the page knows the holders only at some moments, and shows the last before your click."),
    element("div", {class: "memory-lists"}, holders,
      (pool.leakCheck !== "not_checked" || pool.leakCount > 0) && leaks(pool)))};
}

/** @type {import("../types.js").View} */
export const memoryView = {
  name: "memory",
  title: "Memory",
  keys: [["W, S", "Zoom the chart that has the focus, as dragging across it does"], ["A, D", "Move left and right"],
    ["← →", "The moment before, or after"], ["0", "Show all, as a double click does"]],
  mount(root, /** @type {{pools: Pool[], leftOut: number}} */ {pools, leftOut}, page) {
    const showInput = pools.some(pool => pool.input !== pools[0].input);
    /** @param {Record<string, string | null>} values */
    function change(values) {
      (page.recall("times") === values.times || "at" in values ? page.remember : page.advance)(values);
      refresh();
    }
    const showAll = element("button", {name: "fit", onclick: () => change({times: null})}, "Show all");
    const toPeak = element("button", {name: "peak", onclick: () => change({at: null})}, "Peak");
    root.setAttribute("aria-busy", "true");
    const made = Promise.all(pools.map(pool => makeCard(page, pool, showInput, change))).then(cards => {
      root.append(element("div", {class: "chart-page"},
        element("div", {class: "toolbar"}, showAll, toPeak,
          remark("Click a chart to see who held the memory then. Drag across it to zoom.")),
        ...cards.map(card => card.node),
        leftOut > 0 && remark(`Left out: ${counted(leftOut, "smaller pool")}, which sonde report -r memory lists.`)));
      return cards;
    });
    async function refresh() {
      showAll.disabled = !page.recall("times");
      toPeak.disabled = !page.recall("at");
      for (const card of await made) card.draw();
      root.setAttribute("aria-busy", "false");
    }
    refresh();
    return refresh;
  },
};
