// What the flame graph says about boxes and matches.
import {formatAmount, formatChange} from "../charts/parts.js";
import {formatShare} from "../units.js";

/** @typedef {import("../charts/parts.js").Unit} Unit */

/** @type {(totals: number[], unit: Unit) => string} */
function change([before, after], unit) {
  const share = `${after < before ? "−" : "+"}${formatShare(Math.abs(after - before) / before)}`;
  const how = before && after ? share : after ? "added" : "removed";
  return Math.abs(after - before) < 1e-3 ? "no change" : `${formatChange(after - before, unit)} (${how})`;
}

/** @type {(totals: number[], all: number, unit: Unit) => string} */
export function describeTotals(totals, all, unit) {
  if (totals.length === 1) return `${formatAmount(totals[0], unit)} (${formatShare(totals[0] / (all || 1))})`;
  return `${totals.map(total => formatAmount(total, unit)).join(" → ")}, ${change(totals, unit)}`;
}
