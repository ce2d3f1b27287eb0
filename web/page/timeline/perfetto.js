// A span of time as a trace: saved, or handed to Perfetto's page.
import {element} from "../dom.js";

/** @typedef {Promise<{bytes: ArrayBuffer, name: string}>} Trace */

const PERFETTO = "https://ui.perfetto.dev";
const PING_EVERY = 100;
const PATIENCE = 30000;

/** @type {(trace: Trace) => Promise<void>} */
export async function download(trace) {
  const {bytes, name} = await trace;
  const href = URL.createObjectURL(new Blob([bytes]));
  element("a", {href, download: name}).click();
  setTimeout(() => URL.revokeObjectURL(href), PATIENCE);
}

/** @type {(tab: Window) => Promise<void>} Messages are lost until it has loaded, which it shows by answering. */
function untilListening(tab) {
  return new Promise((resolve, reject) => {
    const deadline = Date.now() + PATIENCE;
    /** @type {(settle: () => void) => void} */
    const finish = settle => {
      clearInterval(timer);
      removeEventListener("message", onMessage);
      settle();
    };
    /** @type {(event: MessageEvent) => void} */
    const onMessage = event => {
      // After two clicks, the first tab can answer while the second still loads.
      if (event.source === tab && event.origin === PERFETTO && event.data === "PONG") finish(resolve);
    };
    const timer = setInterval(() => {
      // Until then the tab has another origin, and a ping addressed to Perfetto's would be logged as an error.
      if (!tab.closed && Date.now() < deadline) tab.postMessage("PING", "*");
      else finish(() => reject(new Error("Perfetto's page did not answer. It needs a network; Download does not.")));
    }, PING_EVERY);
    addEventListener("message", onMessage);
  });
}

/** @type {(makeTrace: () => Trace) => Promise<void>} Call it in the click itself, or the browser refuses the tab. */
export async function openInPerfetto(makeTrace) {
  const tab = window.open(PERFETTO);
  if (!tab) throw new Error("The browser blocked Perfetto's tab. Allow pop-ups for this page, or use Download.");
  const [{bytes, name}] = await Promise.all([makeTrace(), untilListening(tab)]);
  tab.postMessage({perfetto: {buffer: bytes, title: document.title, fileName: name}}, PERFETTO);
}
