// The mouse, the trackpad and fingers.
import {clamp} from "../numbers.js";
import {snappedTime} from "./hit.js";
import {hover} from "./hover.js";
import {RULER_HEIGHT} from "./lanes.js";
import {pan, timeAt, zoom} from "./scene.js";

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

/** @type {(controller: Controller, ends: Point[], snaps: boolean) => void} */
function dragRange({scene}, ends, snaps) {
  const times =
    ends.map(({x, y}) => clamp(Math.round(snaps ? snappedTime(scene, x, y) : timeAt(scene, x)), 0, scene.layout.end));
  scene.range = times[0] === times[1] ? null : {from: Math.min(...times), until: Math.max(...times)};
}

/** The first click may open the panel under the pointer, so the second can land anywhere.
 * @type {(controller: Controller, signal: AbortSignal) => void} */
function watchDoubleClicks(controller, signal) {
  const {root, canvas} = controller.frame;
  let beganInLanes = false;
  root.addEventListener("mousedown", event => {
    if (event.detail < 2) beganInLanes = event.target === canvas && event.offsetY >= RULER_HEIGHT;
    else if (beganInLanes) event.preventDefault();
    if (event.detail === 2 && beganInLanes) controller.fitPicked();
  }, {signal});
  root.addEventListener("click", event => {
    if (event.detail < 2 || !beganInLanes) return;
    event.preventDefault();
    event.stopPropagation();
  }, {signal, capture: true});
}

/** @type {(frame: import("./frame.js").Frame) => void} */
function watchGrip({grip, panel, root}) {
  /** @type {(height: number) => void} */
  const resize = height => { panel.style.height = `${clamp(height, 70, root.clientHeight - 140)}px`; };
  grip.onpointerdown = event => grip.setPointerCapture(event.pointerId);
  grip.onpointermove = event =>
    grip.hasPointerCapture(event.pointerId) && resize(panel.getBoundingClientRect().bottom - event.clientY);
  grip.onkeydown = event => {
    if (event.key !== "ArrowUp" && event.key !== "ArrowDown") return;
    event.preventDefault();
    resize(panel.offsetHeight + (event.key === "ArrowUp" ? 2 : -2) * LINE);
  };
}

/** @type {(controller: Controller, signal: AbortSignal) => void} */
export function watchPointer(controller, signal) {
  const {scene, frame: {canvas}} = controller;
  /** @type {Map<number, Point>} */
  const pressed = new Map();
  let gesture = {x: 0, y: 0, moved: false, selects: false, snaps: true, isSecond: false};

  /** @type {(last: Point, now: Point, other?: Point) => void} */
  const drag = (last, now, other) => {
    if (other) {
      zoom(scene, Math.max(Math.abs(now.x - other.x), LINE) / Math.max(Math.abs(last.x - other.x), LINE), other.x);
    } else if (gesture.selects) {
      dragRange(controller, [gesture, now], gesture.snaps);
    } else {
      pan(scene, last.x - now.x);
      controller.scrollBy(last.y - now.y);
    }
  };

  canvas.addEventListener("pointerdown", event => {
    if (event.button !== 0) return;
    canvas.setPointerCapture(event.pointerId);
    pressed.set(event.pointerId, pointOf(event));
    gesture = {...pointOf(event), moved: pressed.size > 1, selects: event.shiftKey || event.offsetY < RULER_HEIGHT,
      snaps: !event.altKey, isSecond: false};
  });
  canvas.addEventListener("mousedown", event => { gesture.isSecond = event.detail > 1; });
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
    if (gesture.selects) controller.select({range: gesture.moved ? scene.range : null});
    else if (!gesture.moved && !gesture.isSecond) controller.pick(gesture.x, gesture.y);
  });
  canvas.addEventListener("pointercancel", event => pressed.delete(event.pointerId));
  canvas.addEventListener("pointerleave", () => {
    controller.pointerX = null;
    hover(scene, null);
    controller.redraw();
  });
  watchDoubleClicks(controller, signal);
  watchGrip(controller.frame);
  controller.frame.scroller.addEventListener("wheel", event => onWheel(controller, event), {passive: false});
}
