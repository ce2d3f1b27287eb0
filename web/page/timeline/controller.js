// Everything that the user can do to the scene, and keeping the screen and the address in step with it.
import {formatCount, formatDuration} from "../units.js";
import {readBookmark, writeBookmark} from "./bookmark.js";
import {startFeed} from "./feed.js";
import {laneAt} from "./hit.js";
import {startLabels} from "./labels.js";
import {ROW_HEIGHT, RULER_HEIGHT, arrange, isUnfolded, topOfRow} from "./lanes.js";
import {acrossRows, besideSlice, memberAt} from "./neighbours.js";
import {paint} from "./paint.js";
import {rangeDetails, sliceDetails} from "./panel.js";
import {bringIntoWindow, everything, lengthOf, setWindow, spanOf, widened, within} from "./scene.js";

/** @typedef {import("./scene.js").Span} Span */
/** @typedef {import("./types.js").Place} Place */

export class Controller {
  /** @type {number | null} */
  pointerX = null;
  #frameRequest = 0;
  /** Each choice waits for the one before, since "next" starts from where that one ends. */
  #choices = Promise.resolve();
  #choicesLeft = 0;

  /**
   * @param {import("./frame.js").Frame} frame
   * @param {import("./types.js").Source} source
   * @param {import("../types.js").Page} page
   */
  constructor(frame, source, page) {
    const {layout} = source;
    this.frame = frame;
    this.source = source;
    this.page = page;
    /** @type {import("./scene.js").Scene} */
    this.scene = {
      layout, lanes: arrange(layout, new Set()), toggled: new Set(), window: everything(layout),
      width: 1, height: 1, scroll: 0, answer: {names: [], rows: [], series: []},
      selected: null, hovered: null, range: null, summedGroup: -1, search: "", dimmed: false, showPath: true,
    };
    this.feed = startFeed(this.scene, source, () => this.redraw(), error => this.complain(error));
    this.updateLabels = startLabels(frame.labels, this.scene, key => this.toggle(key));
  }

  /** @param {unknown} error */
  complain(error) {
    this.frame.problem.textContent = error instanceof Error ? error.message : String(error);
    this.frame.problem.hidden = false;
  }

  redraw() {
    this.frame.root.setAttribute("aria-busy", "true");
    this.#frameRequest ||= requestAnimationFrame(() => {
      this.#frameRequest = 0;
      this.#draw();
    });
  }

  #draw() {
    const {scene, frame} = this;
    if (frame.root.hidden) return;
    frame.canvas.style.height = `${frame.scroller.clientHeight}px`;
    scene.width = Math.max(frame.canvas.clientWidth, 1);
    scene.height = frame.scroller.clientHeight;
    scene.scroll = frame.scroller.scrollTop;
    frame.extent.textContent = `${formatDuration(Math.min(lengthOf(scene.window), scene.layout.end))} in view`;
    const topLane = laneAt(scene, RULER_HEIGHT);
    frame.topGroup.textContent = topLane && (topLane.track ?? topLane.counter) ? topLane.group.name : "";
    frame.path.setAttribute("aria-pressed", String(scene.showPath));
    frame.previous.disabled = frame.next.disabled = scene.search === "";
    this.updateLabels();
    paint(frame.canvas, scene);
    const awaited = this.feed();
    frame.path.setAttribute("aria-busy", String(awaited.path));
    frame.root.setAttribute("aria-busy", String(awaited.window || this.#choicesLeft > 0));
  }

  changed() {
    this.redraw();
    // While a choice is on its way, the scene is half made.
    if (this.#choicesLeft > 0 || this.frame.root.hidden) return;
    this.scene.scroll = this.frame.scroller.scrollTop;
    this.page.remember(writeBookmark(this.scene, this.scene.selected?.id ?? -1));
  }

  /** @param {() => Promise<unknown> | void} choice */
  #choose(choice) {
    this.#choicesLeft++;
    this.redraw();
    this.#choices = this.#choices.then(async () => {
      this.frame.problem.hidden = true;
      await choice();
    }).catch(error => this.complain(error)).then(() => {
      this.#choicesLeft--;
      this.changed();
    });
  }

  /** Takes the scene from the address. */
  restore() {
    const {window, scroll, slice, ...parts} = readBookmark(this.page);
    const {scene, frame} = this;
    Object.assign(scene, parts);
    setWindow(scene, window ?? everything(scene.layout));
    frame.search.value = scene.search;
    this.#arrange();
    this.#choose(async () => {
      scene.selected = null;
      await this.#select(slice).finally(() => this.#count());
      frame.scroller.scrollTop = scroll;
    });
  }

  /** @param {number} pixels */
  scrollBy(pixels) {
    this.frame.scroller.scrollTop += pixels;
  }

  /** @param {Span} span */
  fit(span) {
    if (lengthOf(span) > 0) setWindow(this.scene, widened(span, 0.05));
    else bringIntoWindow(this.scene, span);
    this.changed();
  }

  fitSelection() {
    const {selected, range, layout} = this.scene;
    if (selected) this.#scrollTo(selected);
    this.fit(selected ? spanOf(selected) : range ?? everything(layout));
  }

  togglePath() {
    this.scene.showPath = !this.scene.showPath;
    this.changed();
  }

  #arrange() {
    const {scene, frame} = this;
    scene.lanes = arrange(scene.layout, scene.toggled);
    frame.sheet.style.height = `${scene.lanes.height}px`;
    frame.foldAll.textContent = this.#allFolded() ? "Unfold all" : "Fold all";
  }

  #allFolded() {
    return this.scene.lanes.list.every(lane => !lane.track && lane.folded);
  }

  /** @param {string} key of a lane, to fold or unfold */
  toggle(key) {
    if (!this.scene.toggled.delete(key)) this.scene.toggled.add(key);
    this.#arrange();
    this.changed();
  }

  /** @param {number} index */
  showGroup(index) {
    const key = `g${index}`;
    if (this.scene.toggled.has(key)) this.toggle(key);
    this.frame.scroller.scrollTop = (this.scene.lanes.list.find(lane => lane.key === key)?.top ?? 0) - RULER_HEIGHT;
  }

  toggleAll() {
    this.scene.toggled = new Set(this.#allFolded() ? [] : this.scene.layout.groups.map((_, index) => `g${index}`));
    this.#arrange();
    this.changed();
  }

  /** @param {Place} place */
  #scrollTo(place) {
    const {scene, frame: {scroller}} = this;
    // Its group may be folded, and then its track too.
    for (let folds = 0; folds < 2 && !isUnfolded(scene.lanes, place); folds++) {
      this.toggle(scene.lanes.ofTrack.get(place.track)?.key ?? "");
    }
    const y = topOfRow(scene.lanes, place) - scroller.scrollTop;
    if (y < RULER_HEIGHT || y + ROW_HEIGHT > scroller.clientHeight) this.scrollBy(y - scroller.clientHeight / 2);
  }

  /** @param {import("../dom.js").Child[][]} contents the head and the body; or none, which closes it */
  #fillPanel([head, body]) {
    const {panel, panelHead, panelBody} = this.frame;
    panel.hidden = !head;
    panelHead.replaceChildren(...(head ?? []).flatMap(child => child || []));
    panelBody.replaceChildren(...(body ?? []).flatMap(child => child || []));
    panelBody.scrollTop = 0;
  }

  /** @param {number} id or -1 for none, which leaves the panel to the range */
  async #select(id) {
    const {scene, source} = this;
    const {range, layout} = scene;
    scene.selected = id >= 0 ? await source.slice(id) : null;
    if (scene.selected) return this.#fillPanel(sliceDetails(layout, scene.selected, place => this.goTo(() => place)));
    if (!range) return this.#fillPanel([]);
    const group = scene.summedGroup;
    const sum = await source.sum(range.from, range.until, layout.groups[group]?.tracks.map(track => track.id) ?? []);
    return this.#fillPanel(rangeDetails(layout, {range, group, sum},
      chosen => this.setRange(range, chosen), name => this.search(name)));
  }

  /** @param {import("./hit.js").Mark | null} mark that was clicked @param {number} x */
  pick(mark, x) {
    this.#choose(async () => {
      const slice = mark && mark.count > 1 ? await memberAt(this.scene, this.source, mark, x) : mark;
      if (slice && slice.id < 0) throw new Error("This file has only the outline of those. sonde view has each one.");
      await this.#select(slice?.id ?? -1);
      if (slice) this.#scrollTo(slice);
    });
  }

  /** @param {() => Promise<Place | null | undefined> | Place | undefined} find a slice to select and bring into sight */
  goTo(find) {
    this.#choose(async () => {
      const place = await find();
      if (!place) return;
      const leftPanel = this.frame.panel.contains(document.activeElement);
      await this.#select(place.id);
      bringIntoWindow(this.scene, spanOf(this.scene.selected ?? place));
      this.#scrollTo(place);
      if (leftPanel) this.frame.canvas.focus({preventScroll: true});
    });
  }

  /** @param {boolean} backwards */
  stepAlong(backwards) {
    const {scene, source} = this;
    this.goTo(() => scene.selected ? besideSlice(source, scene.selected, backwards) : acrossRows(scene, false));
  }

  /** @param {boolean} upwards */
  stepAcross(upwards) {
    this.goTo(() => acrossRows(this.scene, upwards));
  }

  /** @param {boolean} outgoing */
  follow(outgoing) {
    this.goTo(() => this.scene.selected?.flows.find(flow => flow.outgoing === outgoing)?.other);
  }

  /** @param {Span | null} range @param {number} group whose tracks to sum, or -1 for all */
  setRange(range, group = this.scene.summedGroup) {
    this.scene.range = range;
    this.scene.summedGroup = group;
    this.#choose(() => this.#select(-1));
  }

  /** The slice if there is one, else the range. */
  clear() {
    this.setRange(this.scene.selected ? this.scene.range : null);
  }

  async #count() {
    const {search} = this.scene;
    const count = search ? (await this.source.search(search, -1, 0, false)).count : 0;
    this.frame.matches.textContent = search && `${formatCount(count)} ${count === 1 ? "match" : "matches"}`;
  }

  /** @param {string} text */
  search(text) {
    this.scene.search = this.frame.search.value = text;
    this.#choose(() => text === this.scene.search ? this.#count() : undefined);
  }

  /** @param {boolean} backwards */
  findNext(backwards) {
    const {scene, source} = this;
    if (scene.search === "") return;
    this.goTo(async () => {
      const {from, until} = within(scene.layout, scene.window);
      return (await source.search(scene.search, scene.selected?.id ?? -1, backwards ? until : from, backwards)).found;
    });
  }

  /** The range if there is one, else the window. */
  trace() {
    const {from, until} = within(this.scene.layout, this.scene.range ?? this.scene.window);
    return this.source.trace(from, until);
  }
}
