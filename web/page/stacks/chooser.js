// What the flame graph and the call tree share: the choice of metric, tracks and range, and the search.
import {element} from "../dom.js";
import {readSelection, writeSelection} from "../selection.js";
import {openSource} from "../timeline/source.js";
import {trackChoice} from "../timeline/track_choice.js";
import {counted} from "../units.js";
import {makeStrip} from "./strip.js";

/** @typedef {import("./types.js").Metric} Metric */
/** @typedef {import("./types.js").Weighed} Weighed */

/** @type {Record<string, string>} */
const MEANINGS = {
  "device": "Time of device work, under what launched it",
  "elapsed": "Elapsed time, running or waiting, of all threads but idle ones",
  "host": "Time on the host's threads",
  "device-cycles": "Cycles, not time",
  "device-activity": "Cycles of units that work at once, added up: activity, not time",
  "peak-bytes": "Bytes held at each pool's peak",
  "allocated-bytes": "Bytes allocated in all",
  "leaked-bytes": "Bytes never released",
};

/** @type {(metric: Metric) => string} */
function meaningOf({name, words, isCounter}) {
  if (isCounter) return "One counter's cycles, not time";
  return Object.hasOwn(MEANINGS, name) ? MEANINGS[name] : `Samples of ${words}`;
}

/** @type {(weighed: Weighed) => string} what may make a figure inexact */
export const caveatsOf = ({metric, isEstimate}) => [
  isEstimate && "Estimated: to stay small, this file has only a sample of when each stack ran. sonde view is exact.",
  metric.shortened &&
    `${counted(metric.shortened, "light stack")} lost their inner callers to (light calls), ` +
    "so those can have more in total.",
].filter(Boolean).join(" ");

/** @type {(weighed: Weighed, isSelected: boolean) => string} */
function caption(weighed, isSelected) {
  const {graphs: {metricsLeftOut, perStep}, metric} = weighed;
  return [
    `${meaningOf(metric)}${perStep ? ", per step and without what lies outside steps" : ""}.`,
    metric.steps.length > 1 && "Colour is change, callees included.",
    isSelected && !metric.activity && "It has no times or tracks, so the selection does not apply.",
    caveatsOf(weighed),
    metricsLeftOut && `${counted(metricsLeftOut, "more metric")} did not fit; --metric opens on any.`,
  ].filter(Boolean).join(" ");
}

/** @type {(metrics: Metric[]) => HTMLSelectElement} */
function metricChoice(metrics) {
  /** @type {(isCounter: boolean) => HTMLElement[]} */
  const options = isCounter =>
    metrics.filter(metric => metric.isCounter === isCounter)
      .map(({name, words}) => element("option", {value: name}, words));
  return element("select", {"aria-label": "Metric", name: "metric", hidden: metrics.length < 2}, ...options(false),
    options(true).length > 0 && element("optgroup", {label: "Counters"}, ...options(true)));
}

export class Chooser {
  #question = "";
  /** @type {Promise<Weighed> | undefined} */
  #answer;

  /**
   * @param {HTMLElement} root of the view, which is busy while stacks are on their way
   * @param {import("../types.js").Page} page
   * @param {import("./types.js").Stacks} stacks
   * @param {(weighed: Weighed) => void} draw gets the same object until the stacks change
   */
  constructor(root, page, stacks, draw) {
    this.root = root;
    this.page = page;
    this.stacks = stacks;
    this.draw = draw;
    this.metrics = metricChoice(stacks.graphs.metrics);
    this.metrics.onchange = () => this.change({metric: this.metrics.value});
    this.tracks = element("span");
    this.field = element("input", {type: "search", placeholder: "Search names ( / )", "aria-label": "Search names"});
    this.field.oninput = () => this.change({frames: this.field.value || null});
    this.strip = makeStrip(stacks.graphs.end, range => this.select({range}));
    this.about = element("p", {class: "chart-remark"});
  }

  /** @param {import("../dom.js").Child[]} controls the view's own */
  header(...controls) {
    return element("header", {class: "stacks-header"},
      element("div", {class: "toolbar"}, this.metrics, this.tracks, this.field, ...controls), this.strip.node,
      this.about);
  }

  /** @param {Record<string, string | null>} values */
  change(values) {
    this.page.remember(values);
    this.update();
  }

  /** @param {Partial<import("../selection.js").Selection>} parts */
  select(parts) {
    this.page.advance(writeSelection({...readSelection(this.page), ...parts}));
    this.update();
  }

  /** @param {Metric} metric @param {number[]} origins */
  async #showTracks(metric, origins) {
    const source = metric.activity && await openSource(this.page);
    if (this.tracks.contains(document.activeElement)) return;
    this.tracks.replaceChildren(source &&
      trackChoice(source.layout, origins, chosen => this.select({origins: chosen})) || "");
  }

  async update() {
    const {page, stacks} = this, selection = readSelection(page), [first] = stacks.graphs.metrics;
    const metric = stacks.graphs.metrics.find(each => each.name === page.recall("metric")) ?? first;
    const question = JSON.stringify([metric.name, selection]), query = page.recall("frames") ?? "";
    if (question !== this.#question) this.#answer = stacks.weigh(metric, selection);
    this.#question = question;
    this.metrics.value = metric.name;
    if (this.field.value !== query) this.field.value = query;
    this.strip.show(metric.activity, selection.range);
    this.root.setAttribute("aria-busy", "true");
    this.#showTracks(metric, selection.origins);
    const weighed = await this.#answer?.catch(() => { this.#question = ""; }); // the page has said why
    if (!weighed || question !== this.#question) return;
    this.about.textContent = caption(weighed, selection.range !== null || selection.origins.length > 0);
    this.draw(weighed);
    this.root.setAttribute("aria-busy", "false");
  }
}
