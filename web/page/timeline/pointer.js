// The mouse, the trackpad and fingers.
import {clamp} from "../numbers.js";
import {markAt} from "./hit.js";
import {hover} from "./hover.js";
import {RULER_HEIGHT} from "./lanes.js";
import {pan, spanOf, timeAt, zoom} from "./scene.js";

/** @typedef {import("./controller.js").Controller} Controller */
/** @typedef {{x: number, y: number}} Point */

const SLOP = 4; // pixels that a click may move
const LINE = 16;

/** @type {(event: MouseEvent) => Point} */
const pointOf = event => ({x: event.offsetX, y: event.offsetY});

/** @type {(controller: Controller, event: WheelEvent) => void} A pinch on a trackpad comes as Ctrl and the wheel. */
function onWheel(controller, event) {
  const {scene} = controller;
  const [dx, dy] = [event.deltaX, event.deltaY].map(delta => event.deltaMode === 0 ? delta : delta * LINE);
  const {left, top} = controller.frame.canvas.getBoundingClientRect();
  hover(scene, null);
  if (event.ctrlKey || event.metaKey || event.clientY - top < RULER_HEIGHT) {
    zoom(scene, Math.exp(-clamp(dy, -30, 30) / 100), Math.max(0, event.clientX - left));
  } else if (event.shiftKey || Math.abs(dx) > Math.abs(dy)) {
    pan(scene, dx || dy);
  } else {
    return;
  }
  event.preventDefault();
  controller.changed();
}

/** @type {(controller: Controller, from: number, until: number) => void} between two places on the canvas */
function dragRange({scene}, from, until) {
  const times = [from, until].map(x => clamp(Math.round(timeAt(scene, x)), 0, scene.layout.end));
  scene.range = times[0] === times[1] ? null : {from: Math.min(...times), until: Math.max(...times)};
}

/** @type {(canvas: HTMLCanvasElement, controller: Controller) => void} */
export function watchPointer(canvas, controller) {
  const {scene} = controller;
  /** @type {Map<number, Point>} */
  const pressed = new Map();
  let gesture = {x: 0, y: 0, moved: false, selects: false};

  /** @type {(last: Point, now: Point, other?: Point) => void} */
  const drag = (last, now, other) => {
    if (other) {
      zoom(scene, Math.max(Math.abs(now.x - other.x), LINE) / Math.max(Math.abs(last.x - other.x), LINE), other.x);
    } else if (gesture.selects) {
      dragRange(controller, gesture.x, now.x);
    } else {
      pan(scene, last.x - now.x);
      controller.scrollBy(last.y - now.y);
    }
  };

  canvas.addEventListener("pointerdown", event => {
    if (event.button !== 0) return;
    canvas.setPointerCapture(event.pointerId);
    pressed.set(event.pointerId, pointOf(event));
    gesture = {...pointOf(event), moved: pressed.size > 1, selects: event.shiftKey || event.offsetY < RULER_HEIGHT};
  });
  canvas.addEventListener("pointermove", event => {
    const [last, now] = [pressed.get(event.pointerId), pointOf(event)];
    controller.pointerX = now.x;
    hover(scene, last ? null : event);
    if (last && (gesture.moved ||= Math.hypot(now.x - gesture.x, now.y - gesture.y) > SLOP)) {
      drag(last, now, [...pressed].find(([id]) => id !== event.pointerId)?.[1]);
      pressed.set(event.pointerId, now);
      canvas.style.cursor = gesture.selects ? "col-resize" : "grabbing";
      controller.changed();
    } else {
      canvas.style.cursor = now.y < RULER_HEIGHT ? "col-resize" : scene.hovered ? "pointer" : "";
      controller.redraw();
    }
  });
  canvas.addEventListener("pointerup", event => {
    if (!pressed.delete(event.pointerId)) return;
    canvas.style.cursor = "";
    if (gesture.selects) controller.setRange(gesture.moved ? scene.range : null);
    else if (!gesture.moved) controller.pick(markAt(scene, gesture.x, gesture.y), gesture.x);
  });
  canvas.addEventListener("pointercancel", event => pressed.delete(event.pointerId));
  canvas.addEventListener("pointerleave", () => {
    controller.pointerX = null;
    hover(scene, null);
    controller.redraw();
  });
  canvas.addEventListener("dblclick", event => {
    const mark = markAt(scene, event.offsetX, event.offsetY);
    if (mark) controller.fit(spanOf(mark));
  });
  controller.frame.scroller.addEventListener("wheel", event => onWheel(controller, event), {passive: false});
}
