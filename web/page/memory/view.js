// Memory: a card for each pool.
import {bar, caution, figureCell, nameCell, remark, shortTable} from "../charts/parts.js";
import {element} from "../dom.js";
import {parseSpan, spellSpan} from "../timeline/bookmark.js";
import {counted, formatBytes, formatCount, formatDuration, formatShare} from "../units.js";
import {makeChart} from "./chart.js";

/**
 * Times count from the input's start.
 * @typedef {object} Pool
 * @property {string} input
 * @property {string} name
 * @property {number} start
 * @property {number} end
 * @property {number} peak
 * @property {number} [peakAt]
 * @property {number} atEnd
 * @property {number} allocations
 * @property {number} frees
 * @property {boolean} guessed which sites held the peak
 * @property {boolean} summed so what was live before the recording is missing
 * @property {boolean} untimed so its times are the numbers of operations
 * @property {boolean} merged
 * @property {number[]} points pairs of a time and the bytes held from then on
 * @property {{site: string, bytes: number, blocks: number}[]} holders the largest at the peak
 * @property {number} holderCount
 * @property {"listed" | "unknown" | "not_checked"} leakCheck
 * @property {{site: string, bytes: number, at: number, level: number}[]} leaks the largest
 * @property {number} leakCount
 * @property {number} leaked
 */

const FIRST_ROWS = 6;

/** @type {(pool: Pool) => HTMLElement} */
function headline(pool) {
  const leaked = pool.leakCount || pool.leakCheck === "listed" ? formatBytes(pool.leaked) : pool.leakCheck.replace("_", " ");
  const figures = [["Peak", formatBytes(pool.peak)], ["At end", formatBytes(pool.atEnd)],
    ["Allocations", formatCount(pool.allocations)], ["Frees", formatCount(pool.frees)], ["Leaked", leaked]];
  return element("dl", {}, ...figures.map(([label, value]) =>
    element("div", {class: label === "Leaked" && pool.leakCount > 0 && "alarm"}, element("dt", {}, label), element("dd", {}, value))));
}

/** @type {(pool: Pool) => HTMLElement} */
function holders({holders: rows, holderCount, peak, guessed}) {
  return element("section", {class: "holders"}, element("h3", {}, "Live at the peak"),
    guessed && caution("Who held these bytes is a guess: the input does not say which block each release freed."),
    rows.length ? shortTable([["Site", "name"], ["", "bars"], ["Bytes", "figure"], ["Share", "figure"], ["Blocks", "figure"]], rows,
      ({site, bytes, blocks}) => element("tr", {}, nameCell(site || "unknown site"), element("td", {}, bar(bytes, peak)),
        figureCell(formatBytes(bytes)), figureCell(formatShare(bytes / peak)), figureCell(blocks > 0 ? formatCount(blocks) : "")),
      FIRST_ROWS) : remark("The pool never held anything."),
    holderCount > rows.length && remark(`These are the largest ${rows.length} of ${counted(holderCount, "site")}.`));
}

/** @type {(pool: Pool) => HTMLElement} */
function leaks({leaks: rows, leakCount, leakCheck}) {
  return element("section", {class: "leaks"}, element("h3", {}, rows.length > 0 && element("i", {}, "◆ "), "Leaks"),
    leakCheck === "unknown" && caution("Unknown: the input is cut short."),
    leakCheck === "not_checked" && remark("Not checked: the input does not say which blocks were never released."),
    leakCheck === "listed" && !rows.length && remark("None."),
    rows.length > 0 && shortTable([["Site", "name"], ["Bytes", "figure"], ["Allocated at", "figure"]], rows,
      ({site, bytes, at}) => element("tr", {}, nameCell(site || "unknown site"), figureCell(formatBytes(bytes)), figureCell(formatDuration(at))),
      FIRST_ROWS),
    leakCount > rows.length && remark(`These are the largest ${rows.length} of ${counted(leakCount, "block")}, and only they are marked.`));
}

/** @type {(pool: Pool, showInput: boolean, chart: HTMLElement) => HTMLElement} */
function card(pool, showInput, chart) {
  return element("article", {class: "card memory-pool", "data-pool": pool.name},
    element("header", {}, element("h2", {}, pool.name || "Memory", showInput && element("small", {}, pool.input)), headline(pool)),
    pool.summed && caution("Counted from the start of the recording: whatever was live before it is missing."),
    chart,
    pool.untimed && remark("The input has no times, so operations are shown in their order."),
    pool.merged && remark("Operations too close to see are merged, keeping their highest and lowest levels. The timeline has finer detail."),
    element("div", {class: "memory-lists"}, holders(pool), leaks(pool)));
}

/** @type {import("../types.js").View} */
export const memoryView = {
  section: "memory",
  title: "Memory",
  keys: [["W, S", "Zoom the chart that has the focus, as dragging across it does"], ["A, D", "Move left and right"],
    ["0", "Show all, as a double click does"]],
  mount(root, /** @type {{pools: Pool[], leftOut: number}} */ {pools, leftOut}, page) {
    const showInput = pools.some(pool => pool.input !== pools[0].input);
    const window = () => parseSpan(page.recall("times"));
    /** @param {import("../timeline/scene.js").Span | null} span */
    function zoom(span) {
      page.remember({times: span && spellSpan(span)});
      refresh();
    }
    const charts = pools.map(pool => makeChart(pool, window, zoom));
    const showAll = element("button", {name: "fit", onclick: () => zoom(null)}, "Show all");
    function refresh() {
      showAll.disabled = !window();
      for (const chart of charts) chart.draw();
    }
    root.append(element("div", {class: "chart-page"},
      element("div", {class: "toolbar"}, showAll, remark("Drag across a chart to zoom.")),
      ...pools.map((pool, index) => card(pool, showInput, charts[index].node)),
      leftOut > 0 && remark(`Left out: ${counted(leftOut, "smaller pool")}, which sonde report -r memory lists.`)));
    refresh();
    return refresh;
  },
};
