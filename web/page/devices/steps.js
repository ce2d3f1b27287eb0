// Each step's time, as a bar that is divided by cause.
import {chartCard, legend, onWidthChange, remark} from "../charts/parts.js";
import {element, svgElement} from "../dom.js";
import {isOnPage, placeOfSpan} from "../places.js";
import {hideTooltip, showTooltip} from "../tooltip.js";
import {counted, formatDuration, formatShare} from "../units.js";
import {causesOf, nameOfInput, stepOf} from "./causes.js";

/** @typedef {import("./types.js").Steps} Steps */
/** @typedef {import("../types.js").Page} Page */

const HEIGHT = 240, LEFT = 60, TOP = 8, BOTTOM = 22, WIDEST_SLOT = 110, KEYBOARD_STEPS = 30;

/** @type {(page: Page, steps: Steps, step: ReturnType<typeof stepOf>, title: string, takesFocus: boolean) =>
 *   import("../dom.js").Attributes} */
export function stepControls(page, steps, step, title, takesFocus) {
  const length = step.until - step.from, place = placeOfSpan(step, steps.input, steps.device);
  /** @type {[string, string][]} */
  const rows = causesOf(steps).flatMap(({label}, at) =>
    step.times[at] ? [[label, `${formatDuration(step.times[at])} (${formatShare(step.times[at] / length)})`]] : []);
  const go = () => isOnPage(page, place) && page.go(place.view, place.values);
  return {role: "button", "aria-label": title, tabindex: takesFocus && 0, onclick: go,
    onkeydown: event => event.key === "Enter" && go(),
    onpointermove: event => showTooltip(event, `${title}: ${formatDuration(length)}`, rows),
    onpointerleave: hideTooltip};
}

/** @type {(page: Page, input: Steps, width: number) => SVGElement} */
function plot(page, input, width) {
  const steps = input.steps.map(stepOf), causes = causesOf(input);
  const most = Math.max(...steps.map(step => step.until - step.from), 1);
  const slot = Math.min((width - LEFT) / steps.length, WIDEST_SLOT), gap = slot > 4 ? slot / 5 : 0;
  const decade = 10 ** Math.floor(Math.log10(most / 2));
  const tick = decade * ([1, 2, 5].find(each => most / (decade * each) <= 6) ?? 10);
  /** @type {(time: number) => number} */
  const y = time => HEIGHT - BOTTOM - time / most * (HEIGHT - TOP - BOTTOM);
  const levels = Array.from({length: Math.floor(most / tick) + 1}, (_, index) => index * tick);
  const bars = steps.map((step, index) => {
    let below = 0;
    const parts = step.times.map((time, at) => time > 0 && svgElement("rect",
      {x: LEFT + index * slot + gap / 2, width: slot - gap, y: y(below += time), height: y(0) - y(time),
        fill: causes[at].colour, "data-time": time}));
    return svgElement("g",
      {class: "step", ...stepControls(page, input, step, `Step ${step.number}`, index < KEYBOARD_STEPS)}, ...parts);
  });
  return svgElement("svg", {width, height: HEIGHT},
    ...levels.flatMap(time => [svgElement("line", {class: "grid", x1: LEFT, x2: width, y1: y(time), y2: y(time)}),
      svgElement("text", {x: LEFT - 6, y: y(time) + 4, "text-anchor": "end"}, time ? formatDuration(time) : "0")]),
    ...bars,
    ...steps.map(({number}, index) => index % Math.ceil(44 / slot) === 0 &&
      svgElement("text", {x: LEFT + (index + 0.5) * slot, y: HEIGHT - 6, "text-anchor": "middle"}, String(number))));
}

/** @type {(input: Steps) => HTMLElement} with each cause's share of all steps */
function shares(input) {
  const causes = causesOf(input);
  const totals = causes.map((_, at) => input.steps.reduce((sum, step) => sum + stepOf(step).times[at], 0));
  const all = totals.reduce((sum, each) => sum + each);
  return legend(causes.flatMap(({label, colour}, at) =>
    totals[at] ? [[colour, `${label} ${formatShare(totals[at] / all)}`]] : []));
}

/** @type {(page: Page, inputs: Steps[]) => HTMLElement | false} */
export function stepsCard(page, inputs) {
  if (!inputs.length) return false;
  const chart = element("div", {class: "chart-plot", style: `height: ${HEIGHT}px`}), about = element("div");
  const choice = element("select", {name: "input", "aria-label": "Input", hidden: inputs.length < 2},
    ...inputs.map(each =>
      element("option", {selected: each.input === page.recall("input")}, nameOfInput(each, inputs))));
  function draw() {
    const input = inputs[choice.selectedIndex];
    if (chart.clientWidth) chart.replaceChildren(plot(page, input, chart.clientWidth));
    about.replaceChildren(shares(input), remark((input.device === undefined ? "On the host. "
      : `On ${input.device}, from the end of the step before to the end of its own work. `) +
      "Click a step to see it on the timeline." +
      (input.leftOut ? ` Left out: the last ${counted(input.leftOut, "step")}.` : "")));
  }
  choice.onchange = () => {
    page.remember({input: inputs[choice.selectedIndex].input});
    draw();
  };
  onWidthChange(chart, draw);
  draw();
  return chartCard("steps", "Steps", choice, chart, about);
}
