// A slice's flows, in the order in which they matter.

/** @typedef {import("./types.js").Details["flows"]} Flows */

// The kind of flow that leads along the critical path.
export const PATH_FLOW = "critical path";

/** @type {(flow: Flows[0]) => number} The predecessor that ended last held the slice back, and the first successor
 *   waited for it. */
const remoteness = ({outgoing, other}) => outgoing ? other.start : -(other.start + other.duration);

/** Predecessors first. A step of the critical path that is also a flow is given once.
 * @type {(flows: Flows) => (Flows[0] & {onPath: boolean})[]} */
export function orderFlows(flows) {
  /** @type {(flow: Flows[0]) => string} */
  const endOf = ({outgoing, other}) => `${outgoing} ${other.id}`;
  const [path, stated] = [true,
    false].map(isPath => new Set(flows.filter(({kind}) => (kind === PATH_FLOW) === isPath).map(endOf)));
  return flows.filter(flow => flow.kind !== PATH_FLOW || !stated.has(endOf(flow)))
    .map(flow => ({...flow, onPath: path.has(endOf(flow))}))
    .sort((a, b) =>
      Number(a.outgoing) - Number(b.outgoing) || Number(b.onPath) - Number(a.onPath) || remoteness(a) - remoteness(b));
}
