// The one box that follows the pointer.
import {element} from "./dom.js";

const GAP = 14;
const box = element("div", {id: "tooltip", role: "tooltip", hidden: true});

/**
 * @param {{clientX: number, clientY: number}} at
 * @param {string} title
 * @param {[string, string][]} rows labels and values
 */
export function showTooltip(at, title, rows = []) {
  const terms = rows.flatMap(([label, value]) => [element("dt", {}, label), element("dd", {}, value)]);
  box.replaceChildren(element("strong", {}, title), element("dl", {}, ...terms));
  if (!box.isConnected) document.body.append(box);
  box.hidden = false;
  const left = Math.min(at.clientX + GAP, innerWidth - box.offsetWidth - GAP);
  const fitsBelow = at.clientY + GAP + box.offsetHeight < innerHeight;
  const top = fitsBelow ? at.clientY + GAP : at.clientY - GAP - box.offsetHeight;
  box.style.transform = `translate(${Math.max(0, left)}px, ${Math.max(0, top)}px)`;
}

export function hideTooltip() {
  box.hidden = true;
}
