#include "model/trace.h"

#include <math.h>

#include "base/search.h"

uint32_t trace_add_group(struct trace *trace, struct group group) {
  ARRAY_PUSH(trace->groups, group);
  return (uint32_t)trace->groups.count - 1;
}

uint32_t trace_add_track(struct trace *trace, struct track track) {
  ARRAY_PUSH(trace->tracks, track);
  return (uint32_t)trace->tracks.count - 1;
}

uint32_t trace_add_event(struct trace *trace, struct event event) {
  if (trace->events.count == EVENT_LIMIT) return keys_find(&trace->event_names, event.name, 0);
  uint32_t id = keys_add(&trace->event_names, event.name, 0);
  if (id == trace->events.count) ARRAY_PUSH(trace->events, event);
  return id;
}

void trace_add_counter_point(struct trace *trace, struct counter_point point) {
  if (isfinite(point.value))
    ARRAY_PUSH(trace->counter_points, point);
  else
    NOTE(&trace->notes, counter_not_number, 1, "counter values that are not numbers were left out");
}

void trace_describe_slice(struct trace *trace, uint32_t slice, string_id category, size_t first_argument) {
  ARRAY_EXTEND(trace->details, (size_t)slice + 1, 0);
  trace->details.items[slice] = (struct slice_details){category, (uint32_t)first_argument,
                                                       (uint32_t)(trace->arguments.count - first_argument)};
}

static int compare_facts(const void *slice, const void *facts) {
  return COMPARE(*(const uint32_t *)slice, ((const struct facts *)facts)->slice);
}

const struct facts *trace_facts(const struct trace *trace, uint32_t slice) {
  if (!(trace->slices.items[slice].flags & SLICE_HAS_FACTS) || !trace->facts.count) return NULL;
  // Where every slice has facts, there is nothing to search for.
  if (slice < trace->facts.count && trace->facts.items[slice].slice == slice)
    return &trace->facts.items[slice];
  return bsearch(&slice, trace->facts.items, trace->facts.count, sizeof(struct facts), compare_facts);
}

void trace_add_facts(struct trace *trace, struct facts facts) {
  trace->slices.items[facts.slice].flags |= SLICE_HAS_FACTS;
  ARRAY_PUSH(trace->facts, facts);
}

// A view's tables that are not its own have no capacity.
#define AS_FREE(name, row, member, ...)                                                                      \
  if (trace->member.capacity) ARRAY_FREE(trace->member);

void trace_free(struct trace *trace) {
  ARRAY_TABLES(AS_FREE)
  notes_free(&trace->notes);
  if (!trace->is_view) {
    strings_free(&trace->strings);
    ARRAY_FREE(trace->clock);
    keys_free(&trace->event_names);
    stacks_free(&trace->stacks);
  }
  *trace = (struct trace){0};
}

bool trace_communicates(const struct trace *trace) {
  ARRAY_EACH (work, trace->work)
    if (trace->slices.items[work->facts.slice].class == CLASS_COMMUNICATION) return true;
  return false;
}

size_t trace_first_flow_to(const struct trace *trace, uint32_t slice) {
  return COUNT_LEADING(i, trace->flows.count, trace->flows.items[i].to < slice);
}

const struct step *trace_last_step_begun(const struct trace *trace, int64_t time) {
  size_t begun = COUNT_LEADING(i, trace->steps.count, trace->steps.items[i].start <= time);
  return begun ? &trace->steps.items[begun - 1] : NULL;
}

uint32_t trace_step_at(const struct trace *trace, int64_t time) {
  const struct step *step = trace_last_step_begun(trace, time);
  return step && time - step->start < MAX(step->duration, 1) ? (uint32_t)(step - trace->steps.items) : NONE;
}

void trace_add_int_argument(struct trace *trace, const char *key, int64_t value) {
  if (value == UNKNOWN) return;
  ARRAY_PUSH(trace->arguments,
             (struct argument){strings_add_text(&trace->strings, key), ARGUMENT_INT, .integer = value});
}
