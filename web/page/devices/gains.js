// What the likely fixes would gain, and a form for a change of one's own.
import {bar, caution, chartCard, figureCell, nameCell, remark, shortTable} from "../charts/parts.js";
import {element} from "../dom.js";
import {linkTo, onTimeline} from "../places.js";
import {formatDuration, formatShare} from "../units.js";

/** @typedef {import("./types.js").Outcome} Outcome */
/** @typedef {import("../types.js").Page} Page */

const SWITCHES = [["--at-roofline", "operators at their roofline"], ["--hide-communication", "communication hidden"],
  ["--no-data-loading", "no wait for data"], ["--no-stragglers", "no straggler"]];

/** @type {(outcome: Outcome) => string} */
const changeOf = ({measured, predicted}) => {
  const size = formatShare(Math.abs(predicted - measured) / (measured || 1));
  return size === formatShare(0) ? size : (predicted < measured ? "−" : "+") + size;
};

/** @type {(outcome: Outcome) => string} */
export const describeOutcome = outcome => `${outcome.isWholeRun ? "the run" : "a step"} would take ` +
  `${formatDuration(outcome.predicted)} in place of ${formatDuration(outcome.measured)} (${changeOf(outcome)})`;

/** @type {(words: string[]) => import("../places.js").Place} */
export const placeOfPrediction = words => onTimeline({"what-if": words.join("\n"), folds: null, pins: null});

/** @type {(page: Page, names: string[]) => HTMLElement} */
function form(page, names) {
  /** @type {(name: string, value: number) => HTMLInputElement} */
  const factorField = (name, value) =>
    element("input", {name, type: "number", min: 0.001, step: "any", value, required: true});
  const glob = element("input",
    {name: "glob", list: "what-if-names", placeholder: "*gemm*", "aria-label": "Kernels, operators or slices"});
  const factor = factorField("factor", 2), host = factorField("host", 1);
  const boxes = SWITCHES.map(([name]) => element("input", {type: "checkbox", name}));
  /** @param {Event} event */
  function onsubmit(event) {
    event.preventDefault();
    const words = [...glob.value ? ["--faster", `${glob.value}=${factor.value}`] : [],
      ...boxes.filter(box => box.checked).map(box => box.name)];
    const {view, values} =
      placeOfPrediction(Number(host.value) !== 1 || !words.length ? [...words, "--host-faster", host.value] : words);
    page.go(view, values);
  }
  return element("form", {class: "toolbar", onsubmit}, element("strong", {}, "Your own:"),
    glob, element("datalist", {id: "what-if-names"}, ...names.map(value => element("option", {value}))),
    element("label", {}, factor, " times as fast"), element("label", {}, "the host ", host, " times"),
    ...boxes.map((box, at) => element("label", {}, box, SWITCHES[at][1])),
    element("button", {name: "predict"}, "Predict"));
}

/** @type {(page: Page, gains: Outcome[] | undefined, names: string[]) => HTMLElement | false} `names` are those to
 *   suggest */
export function gainsCard(page, gains, names) {
  if (!gains || (!gains.length && !page.served)) return false;
  const [first] = gains, ranked = [...gains].sort((a, b) => a.predicted - b.predicted);
  /** @type {(outcome: Outcome) => HTMLElement} */
  const makeRow = outcome => element("tr", {},
    nameCell(outcome.description ?? "", `sonde what-if ${outcome.words.join(" ")}`),
    element("td", {}, bar(outcome.measured - outcome.predicted, outcome.measured)), figureCell(changeOf(outcome)),
    figureCell(formatDuration(outcome.predicted)),
    element("td", {class: "figure"}, page.served && linkTo(page, placeOfPrediction(outcome.words), true)));
  return chartCard("gains", "What a fix would gain",
    first && element("span", {class: "muted"},
      `${first.isWholeRun ? "The run" : "A step"} takes ${formatDuration(first.measured)}`),
    ...first?.warnings.map(caution) ?? [],
    first && shortTable([["With", "name"], ["", "bars"], ["Change", "figure"], ["Predicted", "figure"], ["", "figure"]],
      ranked, makeRow, 8),
    page.served ? form(page, names)
    : remark("sonde view draws each predicted timeline, and takes changes of your own."));
}
