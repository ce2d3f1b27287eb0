// What every search and filter takes for a match. src/write/html/timeline/pattern.h has the same rules.
//
// A query is a part of a name in any case, or in double quotes the whole. An ellipsis stands for anything, so that a
// name can be pasted as it is shown.

/** @typedef {{text: string, parts: string[], isWhole: boolean}} Query */

/** @type {(name: string) => string} a query for just that */
export const exactly = name => `"${name}"`;

/** @type {(typed: string) => Query} */
export function parseQuery(typed) {
  const isWhole = /^".+"$/s.test(typed);
  // Tables tell names apart by adding " (…word…)" or " #2", which no name holds.
  const bare = typed.includes("…") ? typed.replace(/ #\d+$/, "").replace(/ \((….*…)\)$/s, "$1") : typed;
  const text = (isWhole ? typed.slice(1, -1) : bare).toLowerCase();
  return {text, parts: text.split("…"), isWhole};
}

/** @type {(query: Query, form: string) => boolean} */
function formMatches({text, parts, isWhole}, form) {
  const lower = form.toLowerCase();
  if (isWhole) return lower === text;
  let at = 0;
  return text !== "" && parts.every(part => (at = lower.indexOf(part, at)) >= 0 && (at += part.length) >= 0);
}

/** @type {(query: Query, forms: (string | undefined)[]) => boolean} the forms of one name, such as short and whole */
export const nameMatches = (query, forms) => forms.some(form => form !== undefined && (formMatches(query, form) ||
  (form.includes("(anonymous") && formMatches(query, form.replaceAll("(anonymous namespace)::", "")))));

/** @type {(query: Query, value: string) => boolean} A number or a truth value only matches whole. */
export const valueMatches = (query, value) =>
  /^([\d+\-.e]*|true|false)$/.test(value) ? query.text !== "" && value === query.text : formMatches(query, value);
