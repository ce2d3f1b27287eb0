// Ranks against steps. Ranks wait for one another, so their steps are equally long: what differs is how they are spent.
import {chartCard, legend, onWidthChange, remark} from "../charts/parts.js";
import {element, svgElement} from "../dom.js";
import {formatDuration} from "../units.js";
import {COMMUNICATION, causesOf, nameOfInput, stepOf} from "./causes.js";
import {stepControls} from "./steps.js";

/** @typedef {import("./types.js").Steps} Steps */
/** @typedef {ReturnType<typeof stepOf>} Step */

const LEFT = 96, TOP = 20, WIDEST_CELL = 110, FULL_COLOUR = 0.3; // of the step's length

/** @type {(values: number[]) => number} */
function median(values) {
  const sorted = [...values].sort((a, b) => a - b);
  return (sorted[(sorted.length - 1) >> 1] + sorted[sorted.length >> 1]) / 2;
}

/** @type {(excess: number) => string} */
function shade(excess) {
  const strength = Math.round(100 * Math.min(Math.abs(excess) / FULL_COLOUR, 1));
  return `color-mix(in srgb, var(--chart-${excess > 0 ? "orange" : "blue"}) ${strength}%, var(--raised))`;
}

/** @type {(page: import("../types.js").Page, inputs: Steps[], valueOf: (step: Step) => number, width: number) =>
 *   SVGElement} */
function plot(page, inputs, valueOf, width) {
  /** @type {Map<number, {step: Step, row: number}[]>} */
  const columns = new Map();
  inputs.forEach(({steps}, row) => steps.map(stepOf).forEach(step => {
    if (!columns.has(step.number)) columns.set(step.number, []);
    columns.get(step.number)?.push({step, row});
  }));
  const across = Math.min((width - LEFT) / columns.size, WIDEST_CELL);
  const down = Math.max(Math.min(26, 520 / inputs.length), 3);
  const cells = [...columns].sort(([a], [b]) => a - b).flatMap(([number, members], column) => {
    const usual = median(members.map(({step}) => valueOf(step)));
    const length = median(members.map(({step}) => step.until - step.from));
    const x = LEFT + column * across;
    return [column % Math.ceil(44 / across) === 0 &&
      svgElement("text", {x: x + across / 2, y: TOP - 6, "text-anchor": "middle"}, String(number)),
    ...members.map(({step, row}) => svgElement("g",
      {class: "cell",
        ...stepControls(page, inputs[row], step, `${nameOfInput(inputs[row], inputs)}, step ${number}`, false)},
      svgElement("rect", {x, y: TOP + row * down, width: across - Number(across > 5), height: down - Number(down > 5),
        style: `fill: ${shade((valueOf(step) - usual) / (length || 1))}`}),
      across > 58 && down > 16 &&
          svgElement("text", {x: x + across / 2, y: TOP + (row + 0.5) * down + 4, "text-anchor": "middle"},
            formatDuration(valueOf(step)))))];
  });
  return svgElement("svg", {width, height: TOP + inputs.length * down},
    svgElement("text", {x: LEFT - 8, y: TOP - 6, "text-anchor": "end"}, "step"), ...cells,
    ...inputs.map((input, row) => row % Math.ceil(14 / down) === 0 &&
      svgElement("text", {x: LEFT - 8, y: TOP + (row + 0.5) * down + 4, "text-anchor": "end"},
        nameOfInput(input, inputs).slice(-14))));
}

/** @type {(page: import("../types.js").Page, all: Steps[]) => HTMLElement | false} */
export function ranksCard(page, all) {
  if (all.length < 2) return false;
  const inputs = [...all].sort((a, b) => (a.rank ?? 0) - (b.rank ?? 0)), chart = element("div", {class: "chart-plot"});
  /** @type {[string, (step: Step) => number][]} */
  const measures = [["all but communication", step => step.until - step.from - step.times[COMMUNICATION]],
    ["the whole step", step => step.until - step.from]];
  causesOf(inputs[0]).forEach(({label}, at) => {
    if (inputs.some(({steps}) => steps.some(step => stepOf(step).times[at])))
      measures.push([label, step => step.times[at]]);
  });
  const choice = element("select", {name: "measure", "aria-label": "Measure", onchange: draw},
    ...measures.map(([label]) => element("option", {}, label)));
  function draw() {
    chart.replaceChildren(plot(page, inputs, measures[choice.selectedIndex][1], chart.clientWidth));
  }
  onWidthChange(chart, draw);
  return chartCard("ranks", "Ranks", choice, chart,
    legend([[shade(-1), "less than the median rank"],
      [shade(1), `more, by ${100 * FULL_COLOUR}% of the step or over`]]),
    remark("A rank that is slow in all but communication makes the others wait for it there."));
}
