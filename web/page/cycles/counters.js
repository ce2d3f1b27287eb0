// What a counter's name most likely means. Arm does not define them: the units are those of its performance estimator.

/** @type {Record<string, string>} */
const UNITS = {ir: "input reader", ce: "convolution engine", ve: "vector engine", tu: "transform unit",
  ow: "output writer"};

/** @type {(name: string) => string} empty if the name gives nothing away */
export function explain(name) {
  const [, unit, operand, from, state] = /^([a-z]+)(?:_src(\d)(?:_([a-z]+))?)?_(active|stall)$/.exec(name) ?? [];
  if (name === "nx_active") return "the accelerator was working";
  if (!Object.hasOwn(UNITS, unit)) return "";
  if (state === "active") return `the ${UNITS[unit]} was working`;
  const input = operand === undefined ? "" : ` for its ${["first", "second"][Number(operand)] ?? "further"} input`;
  return `the ${UNITS[unit]} waited${input}${Object.hasOwn(UNITS, from) ? `, from the ${UNITS[from]}` : ""}`;
}
