// How each kind of core spent its device's span.
import {chartCard, legend, percentOf, remark} from "../charts/parts.js";
import {colourAt, themeColour} from "../colours.js";
import {element} from "../dom.js";
import {recordOf} from "../table.js";
import {formatShare} from "../units.js";

/** @typedef {import("../table.js").Report} Report */

const WAITS = [["dependency", "waiting for a dependency"], ["scheduler", "waiting for the scheduler"]];

/** @type {(report: Report | undefined) => Record<string, any>[]} */
const recordsOf = report => report?.rows.map(row => recordOf(report, row)) ?? [];

/** @type {(cores: Record<string, any>, gaps: Record<string, any>[], showInput: boolean) => HTMLElement} */
function coreRow({input, device, unit, units, span_ns, unit_busy_ns}, gaps, showInput) {
  const own = gaps.filter(gap => gap.input === input && gap.device === device && gap.name === unit);
  const all = units * span_ns;
  const times = [unit_busy_ns, ...WAITS.map(([cause]) => own.find(gap => gap.cause === cause)?.total_ns ?? 0)];
  const parts = ["busy", ...WAITS.map(([, label]) => label), "otherwise idle"].map((label, at) => ({
    label, time: times[at] ?? times.reduce((rest, time) => rest - time, all),
    colour: at < times.length ? colourAt([3, 1, 2][at]) : themeColour("chart-grey"),
  })).filter(({time}) => time > 0);
  return element("section", {}, element("h3", {}, `${showInput ? `${input}: ` : ""}${device}, ${units} × ${unit}`),
    element("div", {class: "divided"},
      ...parts.map(({time, colour}) => element("i", {style: `width: ${percentOf(time, all)}; background: ${colour}`}))),
    legend(parts.map(({label, time, colour}) => [colour, `${label} ${formatShare(time / all)}`])));
}

/** @type {(devices: Report | undefined, gaps: Report | undefined) => HTMLElement | false} the gaps by unit */
export function coresCard(devices, gaps) {
  const kinds = recordsOf(devices).filter(row => row.unit && row.span_ns > 0), waits = recordsOf(gaps);
  return kinds.length > 0 && chartCard("cores", "Cores", null,
    ...kinds.map(cores => coreRow(cores, waits, kinds.some(({input}) => input !== cores.input))),
    remark("Shares of the device's span, over all cores of a kind."));
}
