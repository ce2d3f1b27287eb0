// Quantities as people read them, spelt as the terminal spells them (src/base/units.c).

/** @type {(value: number, decimals: number) => string} with exact halves going to the even digit, as in printf */
function fixed(value, decimals) {
  const halves = value * 2 ** (decimals + 1);
  if (!Number.isInteger(halves) || halves % 2 === 0) return value.toFixed(decimals);
  return (2 * Math.round(value * 10 ** decimals / 2) / 10 ** decimals).toFixed(decimals);
}

/** @type {(value: number, step: number, prefixes: string[], unit: string) => string} */
function inSteps(value, step, prefixes, unit) {
  let chosen = 0;
  for (; chosen + 1 < prefixes.length && Math.abs(value) >= 999.5; chosen++) value /= step;
  const size = Math.abs(value);
  const decimals = chosen === 0 && Number.isInteger(value) ? 0 : size < 9.995 ? 2 : size < 99.95 ? 1 : 0;
  return `${fixed(value, decimals)} ${prefixes[chosen]}${unit}`.trimEnd();
}

/** @type {(nanoseconds: number) => string} 1.25 ms */
export const formatDuration = nanoseconds => inSteps(nanoseconds, 1000, ["n", "µ", "m", ""], "s");

/** @type {(bytes: number) => string} 3.50 MiB */
export const formatBytes = bytes => inSteps(bytes, 1024, ["", "Ki", "Mi", "Gi", "Ti", "Pi", "Ei"], "B");

/** @type {(value: number, unit?: string) => string} 12.3 GB/s */
export const formatScaled = (value, unit = "") => inSteps(value, 1000, ["", "k", "M", "G", "T", "P", "E"], unit);

/** @type {(count: number | bigint) => string} 1,234,567 */
export const formatCount = count => count.toLocaleString("en-US");

/** @type {(share: number) => string} 45.1% */
export const formatShare = share => `${fixed(share * 100, 1)}%`;

/** @type {(count: number, noun: string) => string} 1,200 rows */
export const counted = (count, noun) => `${formatCount(count)} ${noun}${count === 1 ? "" : "s"}`;
