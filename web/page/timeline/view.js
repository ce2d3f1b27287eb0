// The swimlanes, as a view of the page.
import {describeOutcome} from "../devices/gains.js";
import {element} from "../dom.js";
import {ask} from "../server.js";
import {Controller} from "./controller.js";
import {buildFrame} from "./frame.js";
import {KEYS, watchKeys} from "./keys.js";
import {download, openInPerfetto} from "./perfetto.js";
import {watchPointer} from "./pointer.js";
import {everything, zoom} from "./scene.js";
import {openPrediction, openSource} from "./source.js";

/** @param {Controller} controller */
function watchControls(controller) {
  const {frame, scene} = controller;
  /** @type {(factor: number) => void} */
  const zoomBy = factor => {
    zoom(scene, factor, scene.width / 2);
    controller.changed();
  };
  frame.search.oninput = () => controller.search(frame.search.value);
  frame.search.onkeydown = event => {
    if (event.key === "Enter") controller.findNext(event.shiftKey);
    if (event.key === "Escape") {
      controller.search("");
      frame.canvas.focus({preventScroll: true});
    }
  };
  frame.previous.onclick = () => controller.findNext(true);
  frame.next.onclick = () => controller.findNext(false);
  frame.path.onclick = () => controller.togglePath();
  frame.groups.onchange = () => {
    controller.showGroup(frame.groups.selectedIndex - 1);
    frame.groups.selectedIndex = 0;
    frame.canvas.focus({preventScroll: true});
  };
  frame.foldAll.onclick = () => controller.toggleAll();
  frame.zoomOut.onclick = () => zoomBy(1 / 2);
  frame.zoomIn.onclick = () => zoomBy(2);
  frame.fit.onclick = () => controller.fit(everything(scene.layout));
  frame.close.onclick = () => controller.clear();
  frame.download.onclick = () => download(controller.trace()).catch(error => controller.complain(error));
  frame.perfetto.onclick = () => openInPerfetto(() => controller.trace()).catch(error => controller.complain(error));
  frame.scroller.onscroll = () => controller.changed();
  new ResizeObserver(() => controller.redraw()).observe(frame.scroller);
}

/** @type {(page: import("../types.js").Page, outcome: import("../devices/types.js").Outcome) => HTMLElement} */
const predictionNotice = (page, outcome) => element("p",
  {class: outcome.error ? "notice problem" : "notice prediction"},
  outcome.error ? `No prediction: ${outcome.error}. ` : element("span", {},
    "With ", element("code", {}, outcome.words.join(" ")), `, ${describeOutcome(outcome)}. `,
    ...outcome.warnings.map(text => `Warning: ${text}. `)),
  element("button", {class: "link", name: "real",
    onclick: () => page.go("timeline", {"what-if": null, folds: null, pins: null, slice: null, tracks: null})},
  "Show only the real run"));

/** @type {(root: HTMLElement, page: import("../types.js").Page, words: string, signal: AbortSignal) =>
 *   Promise<Controller | undefined>} */
async function start(root, page, words, signal) {
  root.setAttribute("aria-busy", "true");
  const outcome = words && await ask("prediction", {"what-if": words});
  const source = await (outcome && !outcome.error ? openPrediction(words) : openSource(page));
  if (!source || signal.aborted) return undefined;
  const controller = new Controller(buildFrame(root, source, outcome ? [predictionNotice(page, outcome)] : []), source,
    page);
  watchControls(controller);
  watchPointer(controller, signal);
  watchKeys(root, controller, signal);
  return controller;
}

/** @type {import("../types.js").View} */
export const timelineView = {
  name: "timeline",
  title: "Timeline",
  keys: KEYS,
  takesArrows: true,
  mount(root, _, page) {
    /** @type {{words: string, stopper: AbortController, started: Promise<Controller | undefined>} | undefined} */
    let current;
    // A prediction has other lanes, so the view starts afresh for it.
    function refresh() {
      const words = page.served && page.recall("what-if") || "";
      if (current?.words !== words) {
        current?.stopper.abort();
        const stopper = new AbortController();
        current = {words, stopper, started: start(root, page, words, stopper.signal)};
      }
      current.started.then(controller => controller?.restore());
    }
    refresh();
    return refresh;
  },
};
