// The flame graph itself: the canvas, and what the pointer and the keys do on it.
import {onWidthChange} from "../charts/parts.js";
import {element} from "../dom.js";
import {hideTooltip, showTooltip} from "../tooltip.js";
import {ROW, arrange, paint} from "./paint.js";
import {neighbour} from "./tree.js";

/** @typedef {import("../stacks/types.js").Box} Box */
/** @typedef {import("./paint.js").Shape} Shape */

/**
 * @typedef {object} Scene
 * @property {Box} zoomed
 * @property {Set<Box> | null} matches
 * @property {(box: Box) => string} labelOf
 * @property {(box: Box) => [string, string][]} figuresOf
 * @property {(box: Box) => import("../dom.js").Child} linkOf
 */

export class Graph {
  /** @param {(box: Box) => void} zoom */
  constructor(zoom) {
    this.zoom = zoom;
    /** @type {Scene | null} */
    this.scene = null;
    /** @type {Shape[]} */
    this.shapes = [];
    /** @type {Box | null} the box under the pointer, or where the keys have led */
    this.current = null;
    this.canvas = element("canvas",
      {tabindex: 0, role: "application", "aria-label": "Flame graph. Arrow keys move, Enter zooms"});
    this.outline = element("div", {class: "flame-outline", hidden: true});
    this.tooDeep = element("p", {class: "chart-remark", hidden: true}, "Zoom into a low box to see deeper calls.");
    this.status = element("div", {class: "flame-status", role: "status"});
    this.node = element("div", {class: "flame-graph"}, this.canvas, this.outline, this.tooDeep);
    this.canvas.addEventListener("pointermove", event => this.hover(event));
    this.canvas.addEventListener("pointerleave", () => {
      hideTooltip();
      // So that the link below is for the box that was clicked, whatever the pointer crosses on its way there.
      if (this.scene) this.mark(this.scene.zoomed);
    });
    this.canvas.addEventListener("click", event => this.click(event));
    this.canvas.addEventListener("keydown", event => this.press(event));
    onWidthChange(this.node, () => this.scene && this.show(this.scene));
  }

  /** @param {Scene} scene */
  show(scene) {
    const {zoomed, matches} = scene, width = this.node.clientWidth, picture = arrange(zoomed, width);
    const stays = scene.zoomed === this.scene?.zoomed && picture.shapes.some(shape => shape.box === this.current);
    this.scene = scene;
    this.shapes = picture.shapes;
    this.tooDeep.hidden = !picture.cut;
    paint(this.canvas, picture, width, scene.labelOf, box => matches ? !matches.has(box) : box.depth < zoomed.depth);
    this.mark(stays && this.current || zoomed);
  }

  /** @param {Box} box */
  mark(box) {
    if (!this.scene) return;
    const shape = this.shapes.find(each => each.box === box);
    this.current = box;
    this.outline.hidden = !shape;
    if (shape)
      this.outline.style.cssText = `left: ${shape.x}px; top: ${shape.y}px; width: ${shape.width}px; height: ${ROW}px`;
    this.status.replaceChildren(element("strong", {}, this.scene.labelOf(box)),
      ...this.scene.figuresOf(box).map(([label, text]) => element("span", {}, `${label} ${text}`)),
      this.scene.linkOf(box) || "");
  }

  /** @param {MouseEvent} event */
  boxAt({offsetX, offsetY}) {
    return this.shapes.find(({x, y, width}) =>
      offsetY >= y && offsetY < y + ROW && offsetX >= x && offsetX < x + width)?.box;
  }

  /** @param {MouseEvent} event */
  hover(event) {
    const box = this.boxAt(event);
    this.canvas.style.cursor = box ? "pointer" : "";
    if (!box || !this.scene) return hideTooltip();
    if (box !== this.current) this.mark(box);
    showTooltip(event, box.name.name ?? box.name.label, this.scene.figuresOf(box));
  }

  /** @param {MouseEvent} event */
  click(event) {
    const box = this.boxAt(event);
    hideTooltip();
    if (box) this.zoom(box);
  }

  /** @param {KeyboardEvent} event */
  press(event) {
    if (!this.current || !this.scene || event.altKey || event.ctrlKey || event.metaKey) return;
    const {zoomed} = this.scene;
    if (event.key === "Enter") this.zoom(this.current);
    else if (event.key === "Backspace") this.zoom(zoomed.caller ?? zoomed);
    else if (event.key.startsWith("Arrow")) this.moveTo(neighbour(this.current, event.key));
    else return;
    event.preventDefault();
    hideTooltip();
    this.outline.scrollIntoView({block: "nearest"});
  }

  /** @param {Box | undefined} box zoomed into, if it is not drawn */
  moveTo(box) {
    if (box && !this.shapes.some(shape => shape.box === box)) this.zoom(box);
    else if (box) this.mark(box);
  }
}
