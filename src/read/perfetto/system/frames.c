// Android's frame timeline: when each frame was expected, when it came, and why it was late.
#include "read/names/android.h"
#include "read/perfetto/system/system.h"

// A frame that only waited behind others in the queue is late by a steady amount, and no jank.
static enum frame_outcome outcome_of(uint64_t jank) {
  if (jank & JANK_DROPPED) return FRAME_DROPPED;
  if (jank & JANK_APP) return FRAME_APP_LATE;
  if (jank & JANK_COMPOSITOR) return FRAME_COMPOSITOR_LATE;
  return jank & ~(uint64_t)(JANK_NONE | JANK_QUEUED) ? FRAME_OTHERWISE_LATE : FRAME_ON_TIME;
}

static uint32_t begin_frame(struct reading *reading, const struct packet *packet,
                            const struct proto_field *start) {
  static const char *const names[] = FRAME_NAMES;
  struct trace *trace = reading->trace;
  bool is_surface = start->number >= FRAME_EXPECTED_SURFACE;
  bool is_actual = start->number == FRAME_ACTUAL_DISPLAY || start->number == FRAME_ACTUAL_SURFACE;
  struct span layer = is_surface ? proto_find(start->bytes, SURFACE_LAYER).bytes : SPAN(DISPLAY_LAYER);
  uint32_t pid = (uint32_t)proto_find(start->bytes, is_surface ? SURFACE_PID : DISPLAY_PID).value;
  uint32_t track =
      named_track(reading, group_for(reading, packet->machine, pid),
                  strings_format(&trace->strings, "%s%.*s",
                                 is_actual ? FRAMES_TRACK : "Expected frames: ", SPAN_FORMAT(layer)));
  uint64_t jank = proto_find(start->bytes, is_surface ? SURFACE_JANK : DISPLAY_JANK).value;
  uint32_t slice =
      begin_slice(trace, packet->time,
                  strings_add_text(&trace->strings, is_actual ? names[outcome_of(jank)] : "Expected frame"),
                  track, SLICE_ASYNC);
  if (!is_actual) trace->slices.items[slice].class = CLASS_BOOKKEEPING; // a deadline, in which nothing ran
  if (!(reading->needs & NEED_ARGUMENTS)) return slice;
  size_t first = trace->arguments.count;
  trace_add_int_argument(trace, "token", (int64_t)proto_find(start->bytes, FRAME_TOKEN).value);
  trace_add_int_argument(trace, "jank_type", is_actual ? (int64_t)jank : UNKNOWN);
  trace_describe_slice(trace, slice, 0, first);
  return slice;
}

void read_frame_event(struct reading *reading, const struct packet *packet, struct span event) {
  struct system_trace *system = system_of(reading);
  struct proto_field field;
  EACH_FIELD (field, event) {
    if (field.number > FRAME_END || packet->time == UNKNOWN) continue;
    uint32_t *open = open_slice_at(system, ~packet->machine, proto_find(field.bytes, FRAME_COOKIE).value);
    if (field.number == FRAME_END && *open != NONE) end_slice(reading->trace, *open, packet->time);
    *open = field.number == FRAME_END ? NONE : begin_frame(reading, packet, &field);
  }
}
