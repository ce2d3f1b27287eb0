// The range of time and the tracks that the timeline, the flame graph and the call tree all follow.

/** @typedef {{from: number, until: number}} Span */
/** @typedef {{range: Span | null, origins: number[]}} Selection with no origins, every track is selected */

/** @type {(span: Span) => string} */
export const spellSpan = span => `${Math.round(span.from)}_${Math.round(span.until)}`;

/** @type {(text: string | null) => Span | null} */
export function parseSpan(text) {
  const [, from, until] = (/^(-?\d{1,19})_(\d{1,19})$/.exec(text ?? "") ?? []).map(Number);
  return from < until ? {from, until} : null;
}

/** @type {(page: import("./types.js").Page) => Selection} What makes no sense is as if it were not there. */
export function readSelection({recall}) {
  const range = parseSpan(recall("range"));
  return {range: range && range.from >= 0 ? range : null,
    origins: recall("tracks")?.match(/\b\d{1,9}\b/g)?.map(Number) ?? []};
}

/** @type {(selection: Selection) => Record<string, string | null>} as parts of the address */
export const writeSelection = ({range, origins}) =>
  ({range: range && spellSpan(range), tracks: origins.join(".") || null});
