// Keeps the scene supplied with what is in sight. One question is out at a time, so answers cannot overtake each
// other, and the windows passed through meanwhile are never asked for.
import {lanesBetween} from "./lanes.js";
import {lengthOf, widened, within} from "./scene.js";

/** @typedef {import("./scene.js").Scene} Scene */

// A little more than is in sight, so that a pan or a scroll has something to show at once.
const SPARE_TIME = 0.15;
const SPARE_HEIGHT = 200;

/** @type {(scene: Scene) => import("./types.js").WindowRequest} */
function requestFor(scene) {
  const span = within(scene.layout, widened(scene.window, SPARE_TIME));
  const lanes = [...scene.lanes.pinned,
    ...lanesBetween(scene.lanes, scene.scroll - SPARE_HEIGHT, scene.scroll + scene.height + SPARE_HEIGHT)];
  return {
    ...span,
    pixels: Math.ceil(scene.width * lengthOf(span) / lengthOf(scene.window)),
    tracks: lanes.flatMap(lane => lane.track ? [lane.track.id] : []),
    counters: lanes.flatMap(lane => (lane.counter ?? lane.track?.use)?.id ?? []),
    search: scene.search,
  };
}

/**
 * @param {Scene} scene
 * @param {import("./types.js").Source} source
 * @param {() => void} onAnswer
 * @param {(error: unknown) => void} onError
 * @returns {() => {window: boolean, path: boolean}} asks if need be, and says which answers are awaited
 */
export function startFeed(scene, source, onAnswer, onError) {
  const awaited = {window: false, path: false};
  let asked = "";
  let findPath = scene.layout.hasPath ? source.findPath : undefined;
  /** @type {(kind: keyof awaited, answer: Promise<unknown>) => void} */
  const expect = (kind, answer) => {
    awaited[kind] = true;
    answer.catch(onError).finally(() => {
      awaited[kind] = false;
      onAnswer();
    });
  };
  return () => {
    const request = requestFor(scene);
    const question = JSON.stringify(request);
    if (awaited.window) return awaited;
    if (question !== asked) {
      asked = question;
      expect("window", source.window(request).then(answer => {
        scene.answer = answer;
        scene.dimmed = request.search !== "";
      }));
    } else if (findPath && scene.showPath) {
      // It takes long in a large profile, so the first picture does without it.
      expect("path", findPath().then(() => { asked = ""; }));
      findPath = undefined;
    }
    return awaited;
  };
}
