// A neural accelerator's cycles: each pipeline's operator chains, which open to show their counters.
import {bar, caution, figureCell, nameCell, remark, shortTable} from "../charts/parts.js";
import {element} from "../dom.js";
import {counted, formatCount, formatShare} from "../units.js";
import {explain} from "./counters.js";

/** @typedef {{name: string, kind: "active" | "stall"}} Counter */
/** @typedef {Counter & {cycles: number}} Figure */
/** @typedef {{pipeline: number, id: string, operators: string, labels: string, cycles: number, figures: number[]}}
 *   Chain */
/** @typedef {{input: string, name: string, accumulated: boolean, cycles: number, dispatches: number, chainCount:
 *   number}} Pipeline */
/** @typedef {{chains: Chain[], pipelines: Pipeline[], counters: Counter[], leftOut: number}} Data */

/** @type {[string, string][]} */
const HEADINGS = [["Chain", "id"], ["Operators", "name"], ["", "bars"], ["Cycles", "figure"], ["Share", "figure"],
  ["Most active", "leader"], ["Largest stall", "leader"]];
const FIRST_ROWS = 40;

/** @type {(chain: Chain, counters: Counter[], kind: string) => Figure[]} the largest first */
function figuresOf(chain, counters, kind) {
  const figures = [];
  for (let at = 0; at < chain.figures.length; at += 2)
    figures.push({...counters[chain.figures[at]], cycles: chain.figures[at + 1]});
  return figures.filter(figure => figure.kind === kind).sort((a, b) => b.cycles - a.cycles);
}

/** @type {(part: number, whole: number) => string} */
const shareOf = (part, whole) => whole > 0 ? formatShare(part / whole) : "";

/** @type {(figure: Figure, chain: Chain) => HTMLElement} */
const figureBar = ({cycles, kind}, chain) => bar(cycles, chain.cycles, kind === "stall" ? "orange" : "");

/** @type {(figure: Figure | undefined, chain: Chain) => HTMLElement} */
function leaderCell(figure, chain) {
  if (!figure?.cycles) return element("td");
  return element("td", {class: "leader", title: explain(figure.name)},
    element("div", {}, element("span", {}, figure.name),
      element("span", {}, shareOf(figure.cycles, chain.cycles))), figureBar(figure, chain));
}

/** @type {(title: string, figures: Figure[], chain: Chain) => HTMLElement} */
function counterTable(title, figures, chain) {
  if (!figures.length) return remark(`${title}: no such counter was recorded.`);
  const some = figures.filter(figure => figure.cycles), none = figures.filter(figure => !figure.cycles);
  const table = shortTable([[title, "name"], ["", "bars"], ["Cycles", "figure"], ["Of the chain", "figure"]], some,
    figure => element("tr", {},
      element("td", {class: "counter"}, figure.name, element("small", {class: "muted"}, explain(figure.name))),
      element("td", {}, figureBar(figure, chain)),
      figureCell(formatCount(figure.cycles)), figureCell(shareOf(figure.cycles, chain.cycles))), some.length);
  if (none.length) table.append(remark(`Zero: ${none.map(figure => figure.name).join(", ")}.`));
  return table;
}

/** @type {(chain: Chain, data: Data, longest: number) => HTMLElement} */
function chainRow(chain, {counters, pipelines}, longest) {
  const active = figuresOf(chain, counters, "active"), stalls = figuresOf(chain, counters, "stall");
  const opener = element("button", {class: "link", "aria-expanded": "false"}, chain.id);
  const operators = nameCell(chain.operators, `${chain.operators}\n${chain.labels}`.trim());
  operators.append(element("span", {class: "muted"}, chain.labels));
  const row = element("tr", {class: "chain"}, element("td", {}, opener), operators,
    element("td", {}, bar(chain.cycles, longest, "grey")),
    figureCell(formatCount(chain.cycles)), figureCell(shareOf(chain.cycles, pipelines[chain.pipeline].cycles)),
    leaderCell(active[0], chain), leaderCell(stalls[0], chain));
  row.addEventListener("click", () => {
    const opens = opener.getAttribute("aria-expanded") === "false";
    opener.setAttribute("aria-expanded", String(opens));
    if (!opens) return row.nextElementSibling?.remove();
    row.after(element("tr", {class: "counters"}, element("td", {colspan: HEADINGS.length},
      element("div", {}, counterTable("Active", active, chain), counterTable("Stalled", stalls, chain)))));
  });
  return row;
}

/** @type {(pipeline: Pipeline, chains: Chain[], data: Data) => HTMLElement} */
function card({input, name, accumulated, cycles, dispatches, chainCount}, chains, data) {
  const showInput = data.pipelines.some(other => other.input !== input);
  const runs = dispatches === 1 ? "one dispatch" : `${formatCount(dispatches)} dispatches, added up`;
  return element("article", {class: "card cycles-pipeline"},
    element("h2", {}, name, showInput && element("small", {}, input)),
    remark(`${counted(cycles, "cycle")} in ${counted(chainCount, "chain")}, over ${runs}.`),
    accumulated && caution("These cycles add up units that work at once, so they measure activity and not length."),
    shortTable(HEADINGS, chains, chain => chainRow(chain, data, chains[0].cycles), FIRST_ROWS));
}

/** @type {import("../types.js").View} */
export const cyclesView = {
  name: "cycles",
  title: "Cycles",
  mount(root, /** @type {Data} */ data) {
    const chains = data.pipelines.map(() => /** @type {Chain[]} */ ([]));
    for (const chain of data.chains) chains[chain.pipeline].push(chain);
    root.append(element("div", {class: "chart-page"},
      remark("Figures are cycles, not time. Units work and wait side by side, so a chain's counters need " +
        "not add up to its cycles. Open a chain to see them all."),
      remark("Arm does not define the counters. The words beside them are the likely meaning, " +
        "by the units of its performance estimator."),
      ...data.pipelines.map((pipeline, index) => card(pipeline, chains[index], data)),
      data.leftOut > 0 &&
        remark(`Left out: ${counted(data.leftOut, "smaller chain")}, which sonde report -r cycles lists.`)));
    return () => {};
  },
};
