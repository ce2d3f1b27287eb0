// The swimlanes, as a view of the page.
import {Controller} from "./controller.js";
import {buildFrame} from "./frame.js";
import {KEYS, watchKeys} from "./keys.js";
import {withShortInputs} from "./lanes.js";
import {download, openInPerfetto} from "./perfetto.js";
import {watchPointer} from "./pointer.js";
import {everything, zoom} from "./scene.js";
import {openSource} from "./source.js";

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

/** @type {(root: HTMLElement, opened: import("./types.js").Source, page: import("../types.js").Page) => Controller} */
function start(root, opened, page) {
  const source = {...opened, layout: withShortInputs(opened.layout)};
  const controller = new Controller(buildFrame(root, source), source, page);
  watchControls(controller);
  watchPointer(controller.frame.canvas, controller);
  watchKeys(root, controller);
  controller.restore();
  return controller;
}

/** @type {import("../types.js").View} */
export const timelineView = {
  section: "timeline",
  title: "Timeline",
  keys: KEYS,
  mount(root, data, page) {
    root.setAttribute("aria-busy", "true");
    const started = openSource(data, page).then(source => start(root, source, page));
    return () => started.then(controller => controller.restore());
  },
};
