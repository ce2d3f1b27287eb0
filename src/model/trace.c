#include "model/trace.h"

uint32_t trace_add_group(struct trace *trace, struct group group) {
  ARRAY_PUSH(trace->groups, group);
  return (uint32_t)trace->groups.count - 1;
}

uint32_t trace_add_track(struct trace *trace, struct track track) {
  ARRAY_PUSH(trace->tracks, track);
  return (uint32_t)trace->tracks.count - 1;
}

uint32_t trace_add_event(struct trace *trace, struct event event) {
  for (uint32_t id = 0; id < trace->events.count; id++)
    if (trace->events.items[id].name == event.name) return id;
  if (trace->events.count == EVENT_LIMIT) return NONE;
  ARRAY_PUSH(trace->events, event);
  return (uint32_t)trace->events.count - 1;
}

void trace_free(struct trace *trace) {
  strings_free(&trace->strings);
  ARRAY_FREE(trace->clock);
  notes_free(&trace->notes);
  ARRAY_FREE(trace->groups);
  ARRAY_FREE(trace->tracks);
  ARRAY_FREE(trace->events);
  ARRAY_FREE(trace->samples);
  stacks_free(&trace->stacks);
  *trace = (struct trace){0};
}
