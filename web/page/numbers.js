// Arithmetic that several views need.

/** @type {(value: number, least: number, most: number) => number} */
export const clamp = (value, least, most) => Math.min(Math.max(value, least), most);

/** @type {(count: number, isBefore: (index: number) => boolean) => number} the first index that is not before */
export function bisect(count, isBefore) {
  let low = 0;
  for (let high = count; low < high;) {
    const middle = (low + high) >>> 1;
    if (isBefore(middle)) low = middle + 1;
    else high = middle;
  }
  return low;
}
