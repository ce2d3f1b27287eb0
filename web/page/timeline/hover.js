// The tooltip for what is under the pointer.
import {bisect} from "../numbers.js";
import {hideTooltip, showTooltip} from "../tooltip.js";
import {counted, formatDuration} from "../units.js";
import {laneAt, markAt} from "./hit.js";
import {formatCounter} from "./labels.js";
import {shortName} from "./names.js";
import {formatMoment} from "./ruler.js";
import {timeAt} from "./scene.js";

/** @typedef {import("./scene.js").Scene} Scene */
/** @typedef {{title: string, rows: [string, string][]}} Tip */

/** @type {(mark: import("./hit.js").Mark, sampled: boolean) => Tip} */
function markTip(mark, sampled) {
  const merged = mark.count > 1;
  /** @type {Tip["rows"]} */
  const rows = [["Start", formatMoment(mark.start)]];
  if (mark.duration > 0) rows.unshift([merged ? "Across" : "Duration", formatDuration(mark.duration)]);
  if (merged) rows.unshift([sampled ? "One is in" : "Longest", shortName(mark.name)]);
  if (mark.onPath) rows.push(["Critical path", merged ? "some are on it" : "on it"]);
  return {title: merged ? `${counted(mark.count, sampled ? "sample" : "slice")}, merged` : shortName(mark.name), rows};
}

/** @type {(scene: Scene, counter: import("./types.js").Counter, time: number) => Tip | null} */
function counterTip(scene, counter, time) {
  const series = scene.answer.series.find(each => each.counter === counter.id);
  const index = series ? bisect(series.times.length, i => series.times[i] <= time) - 1 : -1;
  if (!series || index < 0) return null;
  const [least, most, last] = [series.least, series.most, series.last].map(each => formatCounter(counter, each[index]));
  /** @type {Tip["rows"]} */
  const rows = [["Value", last], ["Since", formatMoment(series.times[index])]];
  if (least !== most) rows.push(["Merged points", `${least} to ${most}`]);
  return {title: counter.name, rows};
}

/** @type {(scene: Scene, event: MouseEvent | null) => void} with null, for nothing */
export function hover(scene, event) {
  const lane = event && laneAt(scene, event.offsetY);
  scene.hovered = event && markAt(scene, event.offsetX, event.offsetY);
  const counter = lane?.counter ?? lane?.track?.use;
  const level = event && counter && counterTip(scene, counter, timeAt(scene, event.offsetX));
  const tip = scene.hovered ? markTip(scene.hovered, lane?.track?.sampled ?? false) : level;
  if (scene.hovered && level) tip?.rows.push([level.title, level.rows[0][1]]);
  if (event && tip) showTooltip(event, tip.title, tip.rows);
  else hideTooltip();
}
