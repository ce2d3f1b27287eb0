// Names, cut to fit in a slice.

/** @type {Map<string, string[]>} the short form, the whole, and perhaps the demangled */
const forms = new Map();

/** Gives the whole of a name as Sonde writes it, which is a list of its forms if it has several, and remembers those.
 * @type {(name: string | string[]) => string} */
export function learnName(name) {
  if (typeof name === "string") return name;
  forms.set(name[1], name);
  return name[1];
}

/** @type {(name: string) => string[]} */
export const formsOf = name => forms.get(name) ?? [name];

/** @type {(name: string) => string} without a C++ function's result, template arguments and parameters */
export const shortName = name => formsOf(name)[0];

/** @type {(context: CanvasRenderingContext2D, text: string, room: number) => string} */
export function fitText(context, text, room) {
  const NARROWEST_LETTER = 3;
  /** @type {(candidate: string) => boolean} */
  const fits = candidate => candidate.length * NARROWEST_LETTER <= room && context.measureText(candidate).width <= room;
  if (fits(text)) return text;
  // Namespaces go first: they are what neighbours have in common.
  const bare = text.replace(/^(\w+::)+/, "");
  if (fits(bare)) return bare;
  const head = bare.slice(0, room / NARROWEST_LETTER);
  // Generated names often differ only in a number at the end, so that stays if there is room.
  const tail = /[_.#][a-z]*\d[\d_.]*$/i.exec(bare.slice(-12))?.[0] ?? "";
  const end = context.measureText(tail).width < 0.65 * room ? `…${tail.slice(1)}` : "…";
  let count = Math.floor(head.length * room / context.measureText(`${head}…`).width);
  while (count > 1 && !fits(head.slice(0, count) + end)) count--;
  return count > 1 ? head.slice(0, count) + end : "";
}
