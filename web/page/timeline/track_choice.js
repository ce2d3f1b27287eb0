// A menu of the tracks to follow: all, a group, or one thread or stream.
import {element} from "../dom.js";
import {counted} from "../units.js";
import {groupTitle} from "./lanes.js";

const MOST_OPTIONS = 2000;

/** @type {(origins: number[]) => string} */
const spell = origins => [...new Set(origins)].sort((a, b) => a - b).join(".");

/** @type {(group: import("./types.js").Group) => HTMLElement[]} A thread's samples, states and stacks are one
 *   choice. */
function optionsOf(group) {
  const threads = new Map([...group.tracks].reverse().map(track => [track.origin, track.name]));
  const origins = [...new Set(group.tracks.map(track => track.origin))];
  return origins.length === 0 ? [] : [element("option", {value: spell(origins)}, groupTitle(group)),
    ...origins.length > 1 ? origins.map(origin => element("option", {value: origin}, `\u2003${threads.get(origin)}`))
    : []];
}

/** @type {(layout: import("./types.js").Layout, origins: number[], onChoose: (origins: number[]) => void) =>
 *   HTMLElement | false} */
export function trackChoice(layout, origins, onChoose) {
  const options = layout.groups.slice(0, MOST_OPTIONS).flatMap(optionsOf).slice(0, MOST_OPTIONS);
  const choice = element("select", {name: "tracks", "aria-label": "Tracks"},
    element("option", {value: ""}, "All tracks"), ...options);
  choice.value = spell(origins);
  if (choice.selectedIndex < 0)
    choice.append(element("option", {value: spell(origins), selected: true}, counted(origins.length, "track")));
  choice.onchange = () => onChoose(choice.value ? choice.value.split(".").map(Number) : []);
  return choice.length > 2 && choice;
}
