// Light or dark: the system's choice, until the reader makes one.
import {recall, remember} from "./address.js";
import {isDark} from "./colours.js";

const systemDark = matchMedia("(prefers-color-scheme: dark)");

export function applyTheme() {
  const chosen = recall("theme");
  document.documentElement.dataset.theme = (chosen ? chosen === "dark" : systemDark.matches) ? "dark" : "light";
}

export function switchTheme() {
  remember({theme: isDark() !== systemDark.matches ? null : isDark() ? "light" : "dark"});
}

/** @type {(listener: () => void) => void} */
export const watchTheme = listener => systemDark.addEventListener("change", listener);
