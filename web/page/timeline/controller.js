// Everything that the user can do to the scene, and keeping the screen and the address in step with it.
import {spellSpan} from "../selection.js";
import {formatCount, formatDuration} from "../units.js";
import {readBookmark, writeBookmark} from "./bookmark.js";
import {startFeed} from "./feed.js";
import {PATH_FLOW, orderFlows} from "./flows.js";
import {laneAt, markAt, rowAt} from "./hit.js";
import {startLabels} from "./labels.js";
import {ROW_HEIGHT, arrange, foldsAtFirst, isUnfolded, rowY} from "./lanes.js";
import {acrossRows, besideSlice, findLane, gapAt, memberAt} from "./neighbours.js";
import {paint} from "./paint.js";
import {sliceDetails} from "./panel.js";
import {bringIntoWindow, everything, lengthOf, setWindow, spanOf, timeAt, widened, within} from "./scene.js";
import {selectionDetails} from "./sums.js";

/** @typedef {import("./scene.js").Span} Span */
/** @typedef {import("./types.js").Place} Place */

// Changes of the window that follow one another within this many milliseconds are one step for Back.
const GESTURE = 700;

export class Controller {
  /** @type {number | null} */
  pointerX = null;
  #frameRequest = 0;
  /** Each choice waits for the one before, since "next" starts from where that one ends. */
  #choices = Promise.resolve();
  #choicesLeft = 0;
  #lastWindow = "";
  #lastMoved = -Infinity;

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
      layout, lanes: arrange(layout, new Set(), new Set()), toggled: new Set(), pins: new Set(),
      window: everything(layout),
      width: 1, height: 1, scroll: 0, answer: {names: [], rows: [], series: []},
      selected: null, hovered: null, range: null, origins: [], search: "", dimmed: false, showPath: true,
    };
    this.feed = startFeed(this.scene, source, () => this.redraw(), error => this.complain(error));
    this.updateLabels = startLabels(frame, this.scene, this);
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
    if (frame.root.hidden || !frame.canvas.isConnected) return;
    frame.canvas.style.height = `${frame.scroller.clientHeight}px`;
    scene.width = Math.max(frame.canvas.clientWidth, 1);
    scene.height = frame.scroller.clientHeight;
    scene.scroll = frame.scroller.scrollTop;
    frame.extent.textContent = `${formatDuration(Math.min(lengthOf(scene.window), scene.layout.end))} in view`;
    const topLane = laneAt(scene, scene.lanes.cover);
    frame.topGroup.textContent = topLane && !scene.lanes.pinned.length && (topLane.track ?? topLane.counter)
      ? topLane.group.name : "";
    frame.path.setAttribute("aria-pressed", String(scene.showPath));
    frame.previous.disabled = frame.next.disabled = scene.search === "";
    frame.download.textContent = this.#rangeInSight() ? "Download range" : "Download";
    this.updateLabels();
    paint(frame.canvas, scene);
    const awaited = this.feed();
    frame.path.setAttribute("aria-busy", String(awaited.path));
    frame.root.setAttribute("aria-busy", String(awaited.window || this.#choicesLeft > 0));
  }

  changed() {
    this.redraw();
    // While a choice is on its way, the scene is half made.
    if (this.#choicesLeft > 0 || this.frame.root.hidden || !this.frame.canvas.isConnected) return;
    const {scene, page} = this, window = spellSpan(scene.window);
    const moved = this.#lastWindow !== "" && window !== this.#lastWindow;
    scene.scroll = this.frame.scroller.scrollTop;
    const record = moved && performance.now() - this.#lastMoved > GESTURE ? page.advance : page.remember;
    record(writeBookmark(scene, scene.selected?.id ?? -1));
    this.#lastWindow = window;
    if (moved) this.#lastMoved = performance.now();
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
    const {window, scroll, slice, seek, show, ...parts} = readBookmark(this.page);
    const {scene, frame} = this;
    Object.assign(scene, parts);
    setWindow(scene, window ?? everything(scene.layout));
    this.#lastWindow = "";
    this.#lastMoved = -Infinity;
    frame.search.value = scene.search;
    this.#arrange();
    this.#choose(async () => {
      scene.selected = null;
      await this.#fill(slice).finally(() => this.#count());
      frame.scroller.scrollTop = scroll;
      const lane = show && findLane(scene.layout, show);
      if (lane) this.showGroup(lane.group, lane.track);
    });
    if (!Number.isNaN(seek)) this.#find(seek, false);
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
    scene.lanes = arrange(scene.layout, scene.toggled, scene.pins);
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

  /** @param {string} key of a lane, to pin or unpin */
  pin(key) {
    if (!this.scene.pins.delete(key)) this.scene.pins.add(key);
    this.#arrange();
    this.changed();
  }

  /** @param {number} index @param {number} [track] in that group, to put at the top in place of its heading */
  showGroup(index, track) {
    const {scene} = this, heading = () => scene.lanes.list.find(lane => lane.key === `g${index}`);
    if (heading()?.folded) this.toggle(`g${index}`);
    this.frame.scroller.scrollTop = ((scene.lanes.ofTrack.get(track ?? -1) ?? heading())?.top ?? 0) - scene.lanes.cover;
  }

  toggleAll() {
    const {layout} = this.scene, folds = foldsAtFirst(layout), wanted = !this.#allFolded();
    this.scene.toggled = new Set(layout.groups.flatMap((group, index) => folds(group) === wanted ? [] : `g${index}`));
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
    const {cover, ofTrack} = scene.lanes, y = rowY({...scene, scroll: scroller.scrollTop}, place);
    if (!ofTrack.get(place.track)?.pinned && (y < cover || y + ROW_HEIGHT > scroller.clientHeight))
      this.scrollBy(y - (cover + scroller.clientHeight) / 2);
  }

  /** @param {import("../dom.js").Child[][]} contents the head and the body; or none, which closes it */
  #fillPanel([head, body]) {
    const {panel, panelHead, panelBody} = this.frame;
    panel.hidden = !head;
    panelHead.replaceChildren(...(head ?? []).flatMap(child => child || []));
    panelBody.replaceChildren(...(body ?? []).flatMap(child => child || []));
    panelBody.scrollTop = 0;
  }

  /**
   * @param {number} id of the slice to select, or -1 for none, which leaves the panel to the range and the tracks
   * @param {import("./neighbours.js").Gap} [gap] that the range is
   */
  async #fill(id, gap) {
    const {scene, source} = this;
    scene.selected = id >= 0 ? await source.slice(id) : null;
    if (scene.selected)
      this.#fillPanel(sliceDetails(this.page, scene.layout, scene.selected, place => this.goTo(() => place)));
    else this.#fillPanel(scene.range || scene.origins.length ? await selectionDetails(this, gap) : []);
  }

  /** Selects the slice or the gap that was clicked.
   * @type {(x: number, y: number) => void} */
  pick(x, y) {
    const {scene, source} = this, mark = markAt(scene, x, y), lane = laneAt(scene, y), time = timeAt(scene, x);
    const row = lane?.track && !lane.track.sampled ? rowAt(scene, lane, y) : -1;
    this.#choose(async () => {
      const slice = mark && mark.count > 1 ? await memberAt(scene, source, mark, x) : mark;
      if (slice && slice.id < 0) throw new Error("This file has only the outline of those. sonde view has each one.");
      const gap = !slice && lane?.track && row >= 0 && row < lane.rows ? await gapAt(source, lane.track.id, row, time)
        : undefined;
      if (gap) scene.range = gap.range;
      await this.#fill(slice?.id ?? -1, gap);
      if (slice) this.#scrollTo(slice);
    });
  }

  /** Fits what the last click selected, once that is known. */
  fitPicked() {
    this.#choose(() => this.scene.selected || this.scene.range ? this.fitSelection() : undefined);
  }

  /** @param {() => Promise<Place | null | undefined> | Place | undefined} find a slice to select and bring into
   *   sight */
  goTo(find) {
    this.#choose(async () => {
      const place = await find();
      if (!place) return;
      const leftPanel = this.frame.panel.contains(document.activeElement);
      await this.#fill(place.id);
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

  /** Along the critical path if that is shown, or else to the nearest.
   * @param {boolean} outgoing */
  follow(outgoing) {
    const {scene, source} = this;
    this.goTo(async () => {
      if (!scene.selected) return undefined;
      if (scene.showPath && scene.layout.hasPath) await source.findPath?.();
      const {flows} = await source.slice(scene.selected.id);
      return orderFlows(flows.filter(({kind}) => scene.showPath || kind !== PATH_FLOW))
        .find(flow => flow.outgoing === outgoing)?.other;
    });
  }

  /** @param {Partial<import("../selection.js").Selection>} parts */
  select(parts) {
    Object.assign(this.scene, parts);
    this.#choose(() => this.#fill(-1));
  }

  /** @param {number} origin to add to the selected tracks, or take from them */
  selectTrack(origin) {
    const {origins} = this.scene;
    this.select({origins: origins.includes(origin) ? origins.filter(each => each !== origin) : [...origins, origin]});
  }

  /** The slice if there is one, else the range and the tracks. */
  clear() {
    this.select(this.scene.selected ? {} : {range: null, origins: []});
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

  /** @param {number} time to go from, if no slice is selected @param {boolean} backwards */
  #find(time, backwards) {
    const {scene, source} = this;
    if (scene.search === "") return;
    this.goTo(async () => {
      const {count, ordinal, found} = await source.search(scene.search, scene.selected?.id ?? -1, time, backwards);
      if (found) this.frame.matches.textContent = `${formatCount(ordinal)} of ${formatCount(count)}`;
      return found;
    });
  }

  /** @param {boolean} backwards */
  findNext(backwards) {
    const {from, until} = within(this.scene.layout, this.scene.window);
    this.#find(backwards ? until : from, backwards);
  }

  #rangeInSight() {
    const {range, window} = this.scene;
    return range && range.until > window.from && range.from < window.until ? range : null;
  }

  /** The range if it is in sight, else the window. */
  trace() {
    const {from, until} = within(this.scene.layout, this.#rangeInSight() ?? this.scene.window);
    return this.source.trace(from, until);
  }
}
