// What a step's time is divided into, in the order of src/write/html/devices/steps.c.
import {colourAt, themeColour} from "../colours.js";

/** @typedef {import("./types.js").Steps} Steps */

export const COMMUNICATION = 1;

/** @type {(steps: Steps) => {label: string, colour: string}[]} */
export const causesOf = ({device}) => [
  {label: device === undefined ? "operators" : "compute", colour: colourAt(3)},
  {label: "communication alone", colour: colourAt(0)},
  {label: "copies", colour: colourAt(8)},
  {label: "waiting for data", colour: colourAt(1)},
  {label: "waiting for the host", colour: colourAt(2)},
  {label: device === undefined ? "outside operators" : "other idle time", colour: themeColour("chart-grey")},
];

/** @type {(step: number[]) => {number: number, from: number, until: number, times: number[]}} */
export const stepOf = ([number, from, until, ...times]) => ({number, from, until, times});

/** @type {(steps: Steps, all: Steps[]) => string} */
export function nameOfInput({rank, input}, all) {
  if (rank !== undefined && all.filter(each => each.rank === rank).length === 1) return `rank ${rank}`;
  const last = input.split("/").at(-1) ?? "";
  return all.filter(each => each.input.endsWith(last)).length === 1 ? last : input;
}
