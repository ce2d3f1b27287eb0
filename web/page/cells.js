// The values in a report's table: how they read, and how they compare.
import {formatBytes, formatCount, formatDuration, formatScaled, formatShare} from "./units.js";

/**
 * @typedef {object} Column
 * @property {string} name
 * @property {"text" | "name" | "path" | "section" | "number" | "count" | "time" | "bytes" | "share" | "flop-rate" |
 *   "byte-rate"} kind
 * @property {string} [heading] without one, the column is not shown
 * @property {boolean} [isDepth] the rows are a tree
 */

/** @typedef {null | number | string | [string, string] | {digits: string}} Cell a pair is a short name and the whole */

/** @type {(column: Column) => boolean} */
export const isNumeric = column => !["text", "name", "path", "section"].includes(column.kind);

/** @type {(cell: Cell) => null | number | bigint | string} */
export function valueOf(cell) {
  if (Array.isArray(cell)) return cell[1];
  return cell !== null && typeof cell === "object" ? BigInt(cell.digits) : cell;
}

/** @type {(cell: Cell, column: Column) => string} */
export function readable(cell, column) {
  const value = Array.isArray(cell) ? cell[0] : valueOf(cell);
  if (value === null) return column.kind === "name" ? "(none)" : "–";
  if (typeof value === "string") return value;
  switch (column.kind) {
    case "number": return String(value);
    case "time": return formatDuration(Number(value));
    case "bytes": return formatBytes(Number(value));
    case "share": return formatShare(Number(value));
    case "flop-rate": return formatScaled(Number(value), "FLOP/s");
    case "byte-rate": return formatScaled(Number(value), "B/s");
    default: return formatCount(value);
  }
}

/** @type {(cell: Cell, column: Column) => string} with nothing rounded or shortened */
export function exact(cell, column) {
  const value = valueOf(cell);
  if (value === null || typeof value === "string") return value ?? "";
  if (column.kind === "time") return `${formatCount(value)} ns`;
  return column.kind === "bytes" ? `${formatCount(value)} B` : String(value);
}

const collator = new Intl.Collator("en", {numeric: true});

/** @type {(a: Cell, b: Cell, descending: boolean) => number} Empty cells come last either way. */
export function compareCells(a, b, descending) {
  const [left, right] = [a, b].map(cell => Array.isArray(cell) ? cell[0] : valueOf(cell));
  if (left === null || right === null) return Number(left === null) - Number(right === null);
  const order = typeof left === "string" ? collator.compare(left, String(right)) : left < right ? -1
    : Number(left > right);
  return descending ? -order : order;
}
