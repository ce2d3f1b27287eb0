// The view, kept after the # of the page's address so that it can be shared.

const read = () => new URLSearchParams(location.hash.slice(1));
let parts = read();
let pendingWrite = 0;

/** @type {(values: Record<string, string | null>) => void} */
function change(values) {
  for (const [key, value] of Object.entries(values)) {
    if (value === null) parts.delete(key);
    else parts.set(key, value);
  }
}

// In full, since in a notebook's frame a relative address would be the notebook's.
const address = () => `${location.href.split("#")[0]}#${parts}`;
const write = () => history.replaceState(null, "", address());

/** @type {(key: string) => string | null} */
export const recall = key => parts.get(key);

/** @type {(values: Record<string, string | null>) => void} Browsers refuse a flood of changes, so those are thinned. */
export function remember(values) {
  change(values);
  if (pendingWrite) return;
  write();
  pendingWrite = setTimeout(() => {
    pendingWrite = 0;
    write();
  }, 250);
}

/** @type {(values: Record<string, string | null>) => void} as a step that Back undoes */
export function advance(values) {
  const before = `${parts}`;
  write();
  change(values);
  if (`${parts}` !== before) history.pushState(null, "", address());
}

/** @type {(listener: () => void) => void} for Back, Forward and an edited address */
export function watchAddress(listener) {
  addEventListener("popstate", () => {
    parts = read();
    listener();
  });
}
