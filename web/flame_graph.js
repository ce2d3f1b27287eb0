// Zoom and search for the flame graph that src/write/flame_graph/flame_graph.c draws.
(() => {
  'use strict';
  const MARGIN = 12;
  const CHARACTER_WIDTH = 7;
  const SEARCH_WIDTH = 280;
  const HELP = 'Click a box to zoom. Press / to search and Escape to reset.';

  /**
   * @typedef {object} Box
   * @property {SVGElement} element
   * @property {number} start
   * @property {number} value
   * @property {number} depth
   * @property {string} label
   * @property {string} name
   * @property {string} figures
   */

  /** @param {SVGElement} element @returns {Box} */
  function readBox(element) {
    const [name, figures] = (element.children[0].textContent ?? '').split('\n');
    const {start, value, depth, label} = element.dataset;
    return {element, start: Number(start), value: Number(value), depth: Number(depth), label: label ?? '', name,
      figures};
  }

  const picture = document.documentElement;
  const details = /** @type {Element} */ (document.querySelector('#details'));
  const boxes = Array.from(document.querySelectorAll('#boxes > g'), (g) => readBox(/** @type {SVGElement} */ (g)));
  const searchFrame = document.createElementNS('http://www.w3.org/2000/svg', 'foreignObject');
  const input = /** @type {HTMLInputElement} */ (document.createElementNS('http://www.w3.org/1999/xhtml', 'input'));
  let focus = boxes[0];
  let status = HELP;

  /** @param {string} label @param {number} width @returns {string} */
  function fit(label, width) {
    const room = Math.floor((width - 6) / CHARACTER_WIDTH);
    if (room < 3) return '';
    if (label.length <= room) return label;
    if (room < 12) return `${label.slice(0, room - 1)}…`; // too little for both ends to say anything
    const tail = Math.floor(room / 3);
    return `${label.slice(0, room - tail - 1)}…${label.slice(-tail)}`;
  }

  /** @param {Box} outer @param {Box} inner @returns {boolean} */
  function contains(outer, inner) {
    return outer.depth <= inner.depth && outer.start <= inner.start && inner.start < outer.start + outer.value;
  }

  /** @returns {void} */
  function layOut() {
    const full = Math.max(picture.clientWidth, 600) - 2 * MARGIN;
    searchFrame.setAttribute('x', String(MARGIN + full - SEARCH_WIDTH));
    for (const box of boxes) {
      const caller = box !== focus && contains(box, focus);
      const shown = caller || contains(focus, box);
      box.element.style.display = shown ? '' : 'none';
      if (!shown) continue;
      const x = MARGIN + (caller ? 0 : ((box.start - focus.start) / focus.value) * full);
      const width = caller ? full : (box.value / focus.value) * full;
      const [, rect, text] = Array.from(box.element.children);
      box.element.classList.toggle('caller', caller);
      rect.setAttribute('x', x.toFixed(2));
      rect.setAttribute('width', width.toFixed(2));
      text.setAttribute('x', (x + 3).toFixed(2));
      text.textContent = fit(box.label, width);
    }
  }

  /** Text that is no regular expression is searched for as it is. @param {string} query
   * @returns {(name: string) => boolean} */
  function matcher(query) {
    const literal = query.toLowerCase();
    try {
      const pattern = new RegExp(query, 'i');
      return (name) => name.toLowerCase().includes(literal) || pattern.test(name);
    } catch {
      return (name) => name.toLowerCase().includes(literal);
    }
  }

  /** @returns {void} */
  function search() {
    const matches = matcher(input.value);
    let matched = 0;
    let countedUntil = 0; // callers come first, so a match inside a match is not counted again
    for (const box of boxes) {
      const match = input.value !== '' && box.depth > 0 && matches(box.name);
      box.element.classList.toggle('match', match);
      if (!match || box.start < countedUntil) continue;
      matched += box.value;
      countedUntil = box.start + box.value;
    }
    status = input.value ? `Matches: ${((100 * matched) / boxes[0].value).toFixed(1)}%` : HELP;
    details.textContent = status;
  }

  /** @param {Box} box @returns {void} */
  function zoom(box) {
    focus = box;
    layOut();
  }

  /** @param {KeyboardEvent} event @returns {void} */
  function onKey(event) {
    if (event.key === 'Escape') {
      input.value = '';
      input.blur();
      search();
      zoom(boxes[0]);
    } else if (event.key === '/' && event.target !== input) {
      event.preventDefault();
      input.focus();
    }
  }

  /** A tall graph opens at its base, where the wide boxes are, with its header still in view. @returns {void} */
  function pinHeader() {
    const header = document.createElementNS('http://www.w3.org/2000/svg', 'g');
    const backing = document.createElementNS('http://www.w3.org/2000/svg', 'rect');
    const top = boxes.reduce((least, box) => Math.min(least, Number(box.element.children[1].getAttribute('y'))),
      Infinity);
    backing.setAttribute('class', 'paper');
    backing.setAttribute('width', '100%');
    backing.setAttribute('height', String(top));
    header.append(backing, ...Array.from(picture.querySelectorAll(':scope > :is(text, rect):not(#paper, #details)')),
      searchFrame);
    picture.append(header);
    window.addEventListener('scroll', () => header.setAttribute('transform', `translate(0 ${window.scrollY})`));
    window.scrollTo(0, Number(picture.getAttribute('height')));
  }

  for (const [name, value] of Object.entries({y: 10, width: SEARCH_WIDTH, height: 30})) {
    searchFrame.setAttribute(name, String(value));
  }
  input.placeholder = 'Search (text or regular expression)';
  input.setAttribute('aria-label', 'Search');
  input.addEventListener('input', search);
  searchFrame.append(input);
  pinHeader();
  picture.setAttribute('width', '100%');
  for (const box of boxes) {
    box.element.addEventListener('click', () => zoom(box));
    box.element.addEventListener('mouseenter', () => (details.textContent = `${box.figures}  ${box.name}`));
    box.element.addEventListener('mouseleave', () => (details.textContent = status));
  }
  window.addEventListener('keydown', onKey);
  window.addEventListener('resize', layOut);
  details.textContent = status;
  if (focus.value > 0) layOut();
})();
