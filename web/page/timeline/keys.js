// The keyboard.
import {isTyping} from "../dom.js";
import {hover} from "./hover.js";
import {everything, pan, spanOf, within, xOf, zoom} from "./scene.js";

/** @typedef {import("./controller.js").Controller} Controller */

/** @type {[string, string][]} */
export const KEYS = [
  ["W, S", "Zoom in and out, as Ctrl and the wheel do"],
  ["A, D", "Move left and right, as dragging does"],
  ["F", "Fit the selected slice or range, or else everything"],
  ["0", "Fit everything"],
  ["Arrows", "Select the slice beside, above or below"],
  ["[, ]", "Follow the critical path, or else the nearest flow, back or onward"],
  ["N, Shift+N", "The next match, and the one before"],
  ["M", "Sum the selected slice's time, or else the window. Or drag on the ruler"],
  ["C", "Show or hide the critical path"],
  ["Escape", "Clear the selection"],
];

const FIRST_STEP = 70; // milliseconds of motion that a tap is worth
const DOUBLING = 170;
const CROSSING = 900;

/** @type {(controller: Controller) => number} the pointer, else the selection if in sight, else the middle */
function zoomCentre({scene, pointerX}) {
  const x = pointerX ?? (scene.selected ? xOf(scene, scene.selected.start + scene.selected.duration / 2) : -1);
  return x >= 0 && x <= scene.width ? x : scene.width / 2;
}

/** @type {Record<string, (controller: Controller, elapsed: number) => void>} by place, to suit any keyboard layout */
const MOTIONS = {
  KeyW: (controller, elapsed) => zoom(controller.scene, 2 ** (elapsed / DOUBLING), zoomCentre(controller)),
  KeyS: (controller, elapsed) => zoom(controller.scene, 2 ** (-elapsed / DOUBLING), zoomCentre(controller)),
  KeyA: ({scene}, elapsed) => pan(scene, -scene.width * elapsed / CROSSING),
  KeyD: ({scene}, elapsed) => pan(scene, scene.width * elapsed / CROSSING),
};

/** @type {Record<string, (controller: Controller, scene: import("./scene.js").Scene) => void>} */
const COMMANDS = {
  f: controller => controller.fitSelection(),
  0: (controller, scene) => controller.fit(everything(scene.layout)),
  m: (controller, {selected, layout, window}) =>
    controller.select({range: within(layout, selected ? spanOf(selected) : window)}),
  c: controller => controller.togglePath(),
  n: controller => controller.findNext(false),
  N: controller => controller.findNext(true),
  "[": controller => controller.follow(false),
  "]": controller => controller.follow(true),
  ArrowLeft: controller => controller.stepAlong(true),
  ArrowRight: controller => controller.stepAlong(false),
  ArrowUp: controller => controller.stepAcross(true),
  ArrowDown: controller => controller.stepAcross(false),
  Escape: controller => controller.clear(),
};

/** @type {(root: HTMLElement, controller: Controller, signal: AbortSignal) => void} */
export function watchKeys(root, controller, signal) {
  /** @type {Set<string>} */
  const held = new Set();
  let movedUntil = 0;
  let frame = 0;
  /** @type {(codes: Iterable<string>, elapsed: number) => void} */
  const move = (codes, elapsed) => {
    for (const code of codes) MOTIONS[code](controller, elapsed);
    hover(controller.scene, null);
    controller.changed();
  };
  /** @type {(now: number) => void} */
  const glide = now => {
    if (now > movedUntil) move(held, Math.min(now - movedUntil, FIRST_STEP));
    movedUntil = Math.max(now, movedUntil);
    frame = held.size > 0 ? requestAnimationFrame(glide) : 0;
  };
  addEventListener("keydown", event => {
    const scrollsPanel = event.key.startsWith("Arrow") && root.querySelector(".panel:focus-within");
    if (root.hidden || isTyping(event) || scrollsPanel) return;
    const command = COMMANDS[event.key] ?? COMMANDS[event.key.toLowerCase()];
    if (event.code in MOTIONS) {
      if (!held.has(event.code)) {
        held.add(event.code);
        move([event.code], FIRST_STEP);
        movedUntil = performance.now() + FIRST_STEP;
        frame ||= requestAnimationFrame(glide);
      }
    } else if (command) {
      command(controller, controller.scene);
    } else {
      return;
    }
    event.preventDefault();
  }, {signal});
  addEventListener("keyup", event => held.delete(event.code), {signal});
  addEventListener("blur", () => held.clear(), {signal});
}
