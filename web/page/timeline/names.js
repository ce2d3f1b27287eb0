// Names, cut to fit in a slice.

/** @type {(name: string) => string} without a C++ function's result, template arguments and parameters */
export function shortName(name) {
  if (!/^void |::|>\(|\*, /.test(name)) return name;
  const text = name.replace(/^void /, "").replaceAll("(anonymous namespace)::", "");
  let short = "";
  let depth = 0;
  for (let i = 0; i < text.length; i++) {
    const opens = text[i] === "<" || text[i] === "(";
    if (depth > 0) {
      if (opens) depth++;
      else if (text[i] === ")" || (text[i] === ">" && text[i - 1] !== "-")) depth--;
    } else if (opens && /[\w>]/.test(text[i - 1] ?? "") && !short.endsWith("operator")) {
      depth = 1;
      if (text[i] === "<") short += "<…>";
    } else {
      short += text[i];
    }
  }
  return depth === 0 ? short : text;
}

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
