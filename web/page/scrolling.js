// The keys that scroll. A view scrolls by itself, so a browser would only move it once the focus is inside.

const LINE = 40;

/** @type {Record<string, (node: Element) => number>} */
const DISTANCES = {
  "ArrowDown": () => LINE,
  "ArrowUp": () => -LINE,
  "PageDown": node => node.clientHeight - LINE,
  "PageUp": node => LINE - node.clientHeight,
  "End": node => node.scrollHeight,
  "Home": node => -node.scrollHeight,
};

/** Scrolls the part of a view that is marked `data-scrolls`, or else the view. Says whether the key was for that.
 * @type {(event: KeyboardEvent, root: HTMLElement, withArrows: boolean) => boolean} */
export function scrollByKey({key, target}, root, withArrows) {
  if (!Object.hasOwn(DISTANCES, key) || (key.startsWith("Arrow") && !withArrows)) return false;
  const own = target instanceof Element ? target.closest("[data-scrolls]") : null;
  const node = [own, ...root.querySelectorAll("[data-scrolls]"),
    root].find(each => each && each.scrollHeight > each.clientHeight + 1);
  node?.scrollBy(0, DISTANCES[key](node));
  return Boolean(node);
}
