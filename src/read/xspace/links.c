// The stats that tie an event to others, or make it a step.
#include "read/xspace/event.h"

enum { SPACE_CORRELATION, SPACE_FLOW, SPACE_FIRST_CONTEXT };

static void add_link(struct trace *part, const struct xevent *event, enum stat_role id, uint64_t space,
                     struct link link) {
  if (!event_has(event, id)) return;
  const struct xstat *stat = event->stats[id];
  link.key = link_key(space, (uint64_t)xstat_integer(stat, (int64_t)hash_span(stat->text)));
  ARRAY_PUSH(part->pending.links, link);
}

static uint64_t context_space(const struct xevent *event, enum stat_role type) {
  return SPACE_FIRST_CONTEXT + (uint64_t)(uint32_t)event_integer(event, type, 0);
}

// A flow can pass through events, so it is a chain of points and not a set of pairs.
static void add_flow_point(struct trace *part, const struct xevent *event, uint32_t slice) {
  uint64_t flow = (uint64_t)event_integer(event, ROLE_FLOW, 0), direction = flow & XFLOW_BOTH;
  if (!direction) return;
  ARRAY_PUSH(part->pending.flow_points, (struct flow_point){link_key(SPACE_FLOW, flow >> 2),
                                                            part->slices.items[slice].start, event->track,
                                                            direction == XFLOW_OUT  ? POINT_START
                                                            : direction == XFLOW_IN ? POINT_END
                                                                                    : POINT_STEP});
}

void xspace_add_links(struct trace *part, const struct xevent *event, uint32_t slice) {
  if (event->line->derived) return;
  bool on_host = event->line->plane->type == PLANE_HOST;
  add_link(part, event, ROLE_CORRELATION, SPACE_CORRELATION, (struct link){0, slice, FLOW_LAUNCH, on_host});
  add_link(part, event, ROLE_PRODUCER, context_space(event, ROLE_PRODUCER_TYPE),
           (struct link){0, slice, FLOW_OTHER, true});
  add_link(part, event, ROLE_CONSUMER, context_space(event, ROLE_CONSUMER_TYPE),
           (struct link){0, slice, FLOW_OTHER, false});
  add_flow_point(part, event, slice);
  if (!on_host || part->slices.items[slice].class != CLASS_STEP) return;
  int64_t number = event_integer(event, ROLE_STEP_NUMBER, event_integer(event, ROLE_ITERATION, UNKNOWN));
  ARRAY_PUSH(part->pending.steps, (struct step_mark){slice, number});
}
