// Colours for data. Their hues are those of Okabe and Ito's palette and Paul Tol's, and they differ in lightness too,
// so that readers who confuse red and green can tell them apart. INK can be read on every one.

const LIGHT = ["#77aadd", "#ee8866", "#eedd88", "#44bb99", "#ffaabb", "#99ddff", "#bbcc33", "#e6a532", "#b79ce0"];
const DARK = ["#6699cc", "#dd7a58", "#d9c873", "#3aa888", "#e896a8", "#86c8e8", "#a5b52e", "#d0942a", "#a489cf"];

// A thread's states, which keep their colours whatever it waits in, and the outcomes of Android's frames.
const MEANINGS = [
  {label: /^running$/, light: "#44bb99", dark: "#3aa888"},
  {label: /^waiting for a CPU$/, light: "#77aadd", dark: "#6699cc"},
  {label: /^sleeping($| in )/, light: "#d5d9df", dark: "#8b939e"},
  {label: /^blocked($| in )/, light: "#ee8866", dark: "#dd7a58"},
  {label: /^Expected frame$/, light: "#d5d9df", dark: "#8b939e"},
  {label: /^Frame$/, light: "#44bb99", dark: "#3aa888"},
  {label: /^(Janky frame: app late|Dropped frame)$/, light: "#ee8866", dark: "#dd7a58"},
  {label: /^Janky frame: /, light: "#eedd88", dark: "#d9c873"},
];

export const INK = "#10151c";

export const isDark = () => document.documentElement.dataset.theme === "dark";

/** @type {(index: number) => string} for the members of a short list, such as a legend */
export const colourAt = index => (isDark() ? DARK : LIGHT)[index % LIGHT.length];

/** @type {(name: string) => string} the same in every view and every profile */
export function colourOf(name) {
  const meant = MEANINGS.find(({label}) => label.test(name));
  if (meant) return isDark() ? meant.dark : meant.light;
  let hash = 0x811c9dc5;
  for (let i = 0; i < name.length; i++) hash = Math.imul(hash ^ name.charCodeAt(i), 0x01000193);
  return colourAt((hash ^ hash >>> 15) >>> 0);
}

/** @type {(name: string) => string} a variable of theme.css, for a canvas: themeColour("accent") */
export const themeColour = name => getComputedStyle(document.documentElement).getPropertyValue(`--${name}`).trim();
