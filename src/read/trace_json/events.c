// Events by phase, on a worker.
#include "base/hash.h"
#include "read/trace_json/reading.h"

void events_begin(void *reading, void *opaque) {
  struct json_batch *batch = opaque;
  ARRAY_EACH (place, batch->used_places)
    batch->places.items[*place].uses = batch->places.items[*place].listed = 0;
  if (batch_reset(&batch->batch)) {
    keys_clear(&batch->place_keys);
    keys_clear(&batch->counter_keys);
    batch->places.count = batch->costs.count = 0;
    batch->categories.count = batch->names.count = batch->collectives.count = 0;
    keys_clear(&batch->signatures);
  }
  batch->needs = ((const struct reading *)reading)->needs;
  batch->used_places.count = batch->metadata.count = batch_part(batch)->events.count = 0;
  keys_clear(&batch_part(batch)->event_names);
  batch->has_exact_times = batch->has_quoted_times = false;
  batch->least_ranks = 0;
  batch->last_category = 0;
  batch->last_place = NONE;
  batch->cut = ((const struct reading *)reading)->cut;
  batch->outline = (struct block_outline){0};
  event_forget_joints(&batch->event);
  argument_list_forget_joints(&batch->arguments);
}

// Most labels are short enough to be their own key.
static inline uint64_t label_key(struct json_batch *batch, struct span label) {
  if (label.size > 7) return UINT64_C(0xFF) << 56 | batch_text(batch, label);
  uint64_t key = (uint64_t)label.size << 56;
  if (label.size >= 4)
    return key | load_u32(label.data) |
           (uint64_t)load_u32(label.data + label.size - 4) << 8 * (label.size - 4);
  for (size_t i = 0; i < label.size; i++) key |= (uint64_t)(uint8_t)label.data[i] << 8 * i;
  return key;
}

static inline uint32_t place_at(struct json_batch *batch, struct span pid, struct span tid) {
  const struct key key = {label_key(batch, pid), label_key(batch, tid)}, *keys = batch->place_keys.list.items;
  uint32_t id = batch->last_place;
  if (id != NONE && keys[id].a == key.a && keys[id].b == key.b) return id;
  id = batch->last_place = keys_add(&batch->place_keys, key.a, key.b);
  if (id == batch->places.count)
    ARRAY_PUSH(batch->places, (struct local_place){batch_text(batch, pid), batch_text(batch, tid)});
  if (!batch->places.items[id].listed) ARRAY_PUSH(batch->used_places, id);
  batch->places.items[id].listed = true;
  return id;
}

static uint32_t place_of_event(struct json_batch *batch) {
  return place_at(batch, event_text(&batch->event, MEMBER_PID), event_text(&batch->event, MEMBER_TID));
}

// "id", or the one member of "id2". A local one holds only within its process.
static struct span id_of_event(const struct json_event *event, bool *is_local) {
  *is_local = false;
  if (!event_has(event, MEMBER_ID2)) return event_text(event, MEMBER_ID);
  *is_local = span_contains(event_text(event, MEMBER_ID2), "\"local\"");
  struct span id = event_text(event, MEMBER_ID2);
  span_take_until(&id, ':');
  id = span_trim(span_take_until(&id, '}'));
  return span_take_prefix(&id, "\"") ? span_take_until(&id, '"') : id;
}

// Each async id is a place of its own. One that is global can change process, so it belongs to none.
static uint32_t async_place(struct json_batch *batch, bool matched_by_name) {
  const struct json_event *event = &batch->event;
  bool is_local;
  struct span id = id_of_event(event, &is_local),
              name = matched_by_name ? event_text(event, MEMBER_NAME) : SPAN("");
  batch->scratch.count = 0;
  buffer_format(&batch->scratch, "\n%.*s\n%.*s\n%.*s\n%.*s", SPAN_FORMAT(event_text(event, MEMBER_CAT)),
                SPAN_FORMAT(event_text(event, MEMBER_SCOPE)), SPAN_FORMAT(id), SPAN_FORMAT(name));
  uint32_t place =
      place_at(batch, is_local ? event_text(event, MEMBER_PID) : SPAN("Async"), buffer_span(&batch->scratch));
  batch->places.items[place].uses |= PLACE_IS_ASYNC;
  return place;
}

static bool refuse_time(struct json_batch *batch, struct span text) {
  NOTE(&batch_part(batch)->notes, time_invalid, 1,
       "events whose time is missing or unusable were left out, such as '%.*s' with '%.*s'",
       SPAN_FORMAT(event_text(&batch->event, MEMBER_NAME)), SPAN_FORMAT(text));
  return false;
}

static inline bool take_time(struct json_batch *batch, enum member member, int64_t *time) {
  struct span text = event_text(&batch->event, member);
  return microseconds_parse(text, time) || refuse_time(batch, text);
}

static inline void add_slice(struct json_batch *batch, uint32_t place, char phase) {
  struct slice *slice = trace_next_slice(batch_part(batch));
  slice->track = place;
  if (!take_time(batch, MEMBER_TS, &slice->start)) return;
  if (phase == 'B')
    slice->flags = SLICE_UNFINISHED;
  else if (phase == 'X' && !event_has(&batch->event, MEMBER_DUR))
    slice->flags = SLICE_UNFINISHED | SLICE_NEVER_ENDS;
  else if (phase == 'X' && !take_time(batch, MEMBER_DUR, &slice->duration))
    return;
  if (slice->duration < 0 || slice_end(slice) > TIME_LIMIT) {
    NOTE(&batch_part(batch)->notes, duration_invalid, 1,
         "slices with a negative or impossible length, such as '%.*s', were given none",
         SPAN_FORMAT(event_text(&batch->event, MEMBER_NAME)));
    slice->duration = 0;
  }
  unsigned uses = add_slice_event(batch, slice);
  batch->places.items[place].uses |= uses;
}

static void add_end(struct json_batch *batch, uint32_t place, bool async) {
  struct trace *part = batch_part(batch);
  struct end_mark end = {0, place, (uint32_t)part->slices.count, (uint32_t)part->arguments.count,
                         .prefers_neighbour = async};
  if (!take_time(batch, MEMBER_TS, &end.time)) return;
  if (batch->needs & NEED_ARGUMENTS) add_arguments(batch);
  end.argument_count = (uint32_t)part->arguments.count - end.first_argument;
  extent_cover(&part->extent, end.time, end.time);
  ARRAY_PUSH(part->pending.ends, end);
}

static void add_flow_point(struct json_batch *batch, char phase) {
  const struct json_event *event = &batch->event;
  // Sonde's own flows are exact links on their slices. The events are there for viewers.
  if (!(batch->needs & NEED_WORK) || event_has(event, MEMBER_SONDE)) return;
  struct flow_point point = {.phase = phase == 's' ? POINT_START : POINT_STEP};
  if (phase == 'f') point.phase = span_is(event_text(event, MEMBER_BP), "e") ? POINT_END : POINT_END_AT_NEXT;
  if (!take_time(batch, MEMBER_TS, &point.time) || (batch->cut && !cut_keeps_time(batch->cut, point.time)))
    return;
  bool is_local;
  struct span id = id_of_event(event, &is_local);
  uint64_t space =
      hash_pair(hash_span(event_text(event, MEMBER_CAT)), hash_span(event_text(event, MEMBER_NAME)));
  if (is_local) space ^= hash_span(event_text(event, MEMBER_PID));
  uint64_t number;
  point.key = link_key(space, whole_number_parse(id, &number) ? number : hash_span(id));
  point.track = place_of_event(batch);
  ARRAY_PUSH(batch_part(batch)->pending.flow_points, point);
}

// torch_npu puts the number of an accelerator among a counter's values.
static bool identifies_series(struct span key) { return span_is(key, "acc_id"); }

static void name_counter(struct json_batch *batch) {
  const struct json_event *event = &batch->event;
  bool is_local;
  struct span id = id_of_event(event, &is_local);
  batch->scratch.count = 0;
  buffer_add(&batch->scratch, event_text(event, MEMBER_NAME));
  ARRAY_EACH (argument, batch_arguments(batch)->members)
    if (identifies_series(batch_span(batch, argument->key))) id = argument->value.text;
  if (id.size) {
    buffer_add_char(&batch->scratch, ' ');
    buffer_add(&batch->scratch, id);
  }
}

static void add_counter_points(struct json_batch *batch) {
  struct trace *part = batch_part(batch);
  struct counter_point point;
  if (!take_time(batch, MEMBER_TS, &point.time)) return;
  extent_cover(&part->extent, point.time, point.time);
  // Sonde's own counters of pools only repeat its allocations.
  if (!(batch->needs & NEED_SERIES) || event_has(&batch->event, MEMBER_SONDE)) return;
  name_counter(batch);
  size_t name_size = batch->scratch.count;
  string_id pid = batch_text(batch, event_text(&batch->event, MEMBER_PID));
  int64_t lost = batch_arguments(batch)->json.failed_at != NULL;
  ARRAY_EACH (argument, batch_arguments(batch)->members) {
    struct span key = batch_span(batch, argument->key);
    bool is_number = json_to_double(argument->value, &point.value);
    lost += !is_number;
    if (!is_number || identifies_series(key)) continue;
    batch->scratch.count = name_size;
    if (key.size && !span_is(key, "value") && !span_equal(key, event_text(&batch->event, MEMBER_NAME))) {
      buffer_add_char(&batch->scratch, ' ');
      buffer_add(&batch->scratch, key);
    }
    point.counter = keys_add(&batch->counter_keys, pid, batch_text(batch, buffer_span(&batch->scratch)));
    trace_add_counter_point(part, point);
  }
  NOTE(&part->notes, counter_not_number, lost, "counter values that are not numbers were left out");
}

static void add_metadata(struct json_batch *batch) {
  static const struct {
    const char *event, *argument;
  } kinds[] = {[PROCESS_NAME] = {"process_name", "name"},
               [PROCESS_LABELS] = {"process_labels", "labels"},
               [PROCESS_ORDER] = {"process_sort_index", "sort_index"},
               [THREAD_NAME] = {"thread_name", "name"},
               [THREAD_ORDER] = {"thread_sort_index", "sort_index"}};
  const struct json_event *event = &batch->event;
  struct metadata metadata = {.number = UNKNOWN};
  while (metadata.kind < COUNT_OF(kinds) &&
         !span_is(event_text(event, MEMBER_NAME), kinds[metadata.kind].event))
    metadata.kind++;
  if (metadata.kind == COUNT_OF(kinds)) return;
  span_to_int(event_text(event, MEMBER_SORT_INDEX), &metadata.number); // rocprof has it beside the name
  ARRAY_EACH (argument, batch_arguments(batch)->members) {
    struct span value = argument->value.text;
    if (!span_is(batch_span(batch, argument->key), kinds[metadata.kind].argument)) continue;
    if (metadata.kind == PROCESS_ORDER || metadata.kind == THREAD_ORDER)
      span_to_int(value, &metadata.number);
    else
      metadata.text = batch_text(batch, event_has(event, MEMBER_SONDE) ? value : span_trim(value));
  }
  metadata.place = place_of_event(batch);
  metadata.own = batch_text(batch, event_text(event, MEMBER_SONDE));
  ARRAY_PUSH(batch->metadata, metadata);
}

// Until the table of stack frames has been read, `stack` is the string that names one.
static void add_sample(struct json_batch *batch) {
  struct trace *part = batch_part(batch);
  struct sample sample = {
      .weight = 1, .stack = batch_text(batch, event_text(&batch->event, MEMBER_SF)), .cpu = NO_CPU};
  struct event event = {batch_text(batch, event_text(&batch->event, MEMBER_NAME))};
  if (!take_time(batch, MEMBER_TS, &sample.time)) return;
  apply_own_sample(batch, &sample, &event);
  sample.event = (uint16_t)trace_add_event(part, event);
  sample.track = place_of_event(batch);
  batch->places.items[sample.track].uses |= PLACE_HAS_SLICES;
  if (sample_has_time(&sample)) extent_cover(&part->extent, sample.time, sample.time);
  ARRAY_PUSH(part->samples, sample);
}

static void note_skipped(struct json_batch *batch) {
  note_list *notes = &batch_part(batch)->notes;
  struct span phase = event_text(&batch->event, MEMBER_PH);
  NOTE(notes, phase_skipped, phase.size > 0,
       "events of phases that hold no timing, such as '%.*s', were left out", SPAN_FORMAT(phase));
  NOTE(notes, phase_missing, !phase.size && batch->event.present, "events with no \"ph\" were left out");
}

// Sonde's own drawings of cycles and of threads' states, which must not come back as slices.
static inline bool is_layout(const struct json_event *event) {
  return event_has(event, MEMBER_SONDE) && span_is(event_text(event, MEMBER_SONDE), "layout");
}

void events_parse(void *reading UNUSED, void *opaque, struct json *json) {
  struct json_batch *batch = opaque;
  event_parse(json, &batch->event);
  batch->has_listed_arguments = false;
  if (json->failed_at || is_layout(&batch->event)) return;
  batch->has_quoted_times |=
      event_has(&batch->event, MEMBER_TS) && batch->event.values[MEMBER_TS].type == JSON_STRING;
  struct span text = event_text(&batch->event, MEMBER_PH);
  char phase = (char)(text.size == 1 ? text.data[0] : 0);
  switch (phase) {
  case 'X':
  case 'B':
  case 'i':
  case 'I': add_slice(batch, place_of_event(batch), phase); break;
  case 'E': add_end(batch, place_of_event(batch), false); break;
  case 'b':
  case 'S': add_slice(batch, async_place(batch, phase == 'S'), 'B'); break;
  case 'n':
  case 'T':
  case 'p': add_slice(batch, async_place(batch, phase != 'n'), 'i'); break;
  case 'e':
  case 'F': add_end(batch, async_place(batch, phase == 'F'), true); break;
  case 's':
  case 't':
  case 'f': add_flow_point(batch, phase); break;
  case 'C': add_counter_points(batch); break;
  case 'M': add_metadata(batch); break;
  default:
    if (phase == 'P' && event_has(&batch->event, MEMBER_SF))
      add_sample(batch);
    else
      note_skipped(batch);
  }
  json->oddities |= batch->oddities;
  batch->oddities = 0;
}

void events_release(void *opaque) {
  struct json_batch *batch = opaque;
  batch_free(&batch->batch);
  argument_list_free(&batch->arguments);
  buffer_free(&batch->scratch);
  keys_free(&batch->place_keys);
  keys_free(&batch->counter_keys);
  ARRAY_FREE(batch->places);
  ARRAY_FREE(batch->categories);
  ARRAY_FREE(batch->names);
  ARRAY_FREE(batch->collectives);
  ARRAY_FREE(batch->costs);
  keys_free(&batch->signatures);
  ARRAY_FREE(batch->used_places);
  ARRAY_FREE(batch->metadata);
}
