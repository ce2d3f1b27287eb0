// Adding a worker's batch to the trace, in file order.
#include "read/trace_json/reading.h"

uint32_t reading_process(struct reading *reading, string_id label) {
  uint32_t id = keys_add(&reading->process_keys, label, 0);
  if (id == reading->processes.count)
    ARRAY_PUSH(reading->processes, (struct process){label, .order = UNKNOWN});
  return id;
}

static void commit_places(struct reading *reading, struct json_batch *batch) {
  ARRAY_EXTEND(batch->batch.ids[TABLE_TRACKS], batch->places.count, 0xFF);
  ARRAY_EACH (used, batch->used_places) {
    const struct local_place *local = &batch->places.items[*used];
    uint32_t *place = &batch->batch.ids[TABLE_TRACKS].items[*used];
    if (*place == NONE) {
      uint32_t process = reading_process(reading, batch_string(&batch->batch, reading->trace, local->pid));
      string_id label = batch_string(&batch->batch, reading->trace, local->tid);
      *place = keys_add(&reading->place_keys, process, label);
      if (*place == reading->places.count)
        ARRAY_PUSH(reading->places, (struct place){process, label, .order = UNKNOWN});
    }
    reading->places.items[*place].uses |= local->uses;
  }
}

static void commit_counters(struct reading *reading, struct json_batch *batch) {
  struct trace *trace = reading->trace;
  ARRAY_EXTEND(batch->batch.ids[TABLE_COUNTERS], batch->counter_keys.list.count, 0xFF);
  ARRAY_EACH (point, batch_part(batch)->counter_points) {
    uint32_t *id = &batch->batch.ids[TABLE_COUNTERS].items[point->counter];
    if (*id != NONE) continue;
    struct key local = batch->counter_keys.list.items[point->counter];
    struct counter counter = {
        reading_process(reading, batch_string(&batch->batch, trace, (string_id)local.a))};
    counter.name = batch_string(&batch->batch, trace, (string_id)local.b);
    *id = keys_add(&reading->counter_keys, counter.group, counter.name);
    if (*id == trace->counters.count) ARRAY_PUSH(trace->counters, counter);
  }
}

static void commit_metadata(struct reading *reading, struct json_batch *batch,
                            const struct metadata *metadata) {
  struct place *place = &reading->places.items[batch->batch.ids[TABLE_TRACKS].items[metadata->place]];
  struct process *process = &reading->processes.items[place->process];
  string_id text = batch_string(&batch->batch, reading->trace, metadata->text);
  string_id own = batch_string(&batch->batch, reading->trace, metadata->own);
  bool of_thread = metadata->kind >= THREAD_NAME;
  if (metadata->number != UNKNOWN) *(of_thread ? &place->order : &process->order) = metadata->number;
  if (own) *(of_thread ? &place->own : &process->own) = own;
  if (metadata->kind == PROCESS_LABELS) process->labels = text;
  if (metadata->kind == PROCESS_NAME) process->name = text;
  if (metadata->kind == THREAD_NAME) place->name = text;
}

// A sample's stack is still the string that names it.
static void commit_events(struct reading *reading, struct json_batch *batch) {
  struct trace *trace = reading->trace, *part = batch_part(batch);
  u32_array *events = &batch->batch.ids[TABLE_EVENTS], *stacks = &batch->batch.ids[TABLE_STACKS];
  events->count = 0;
  ARRAY_EACH (event, part->events)
    ARRAY_PUSH(*events, trace_add_event(trace, (struct event){batch_string(&batch->batch, trace, event->name),
                                                              event->counts_time}));
  size_t kept = 0;
  ARRAY_EACH (sample, part->samples) {
    if (sample->event >= events->count || events->items[sample->event] == NONE) continue;
    ARRAY_EXTEND(*stacks, (size_t)sample->stack + 1, 0);
    stacks->items[sample->stack] = batch_string(&batch->batch, trace, sample->stack);
    part->samples.items[kept++] = *sample;
  }
  NOTE(&trace->notes, too_many_events, (int64_t)(part->samples.count - kept),
       "samples of events past the %dth were left out", EVENT_LIMIT);
  part->samples.count = kept;
}

void events_commit(void *context, void *opaque) {
  struct reading *reading = context;
  struct json_batch *batch = opaque;
  commit_places(reading, batch);
  commit_counters(reading, batch);
  commit_events(reading, batch);
  batch_commit(&batch->batch, reading->trace);
  ARRAY_EACH (metadata, batch->metadata) commit_metadata(reading, batch, metadata);
  if (reading->cut && reading->cut->is_outlining) ARRAY_PUSH(reading->cut->blocks, batch->outline);
  reading->trace->rank.least_size = MAX(reading->trace->rank.least_size, batch->least_ranks);
  reading->has_quoted_times |= batch->has_quoted_times;
  reading->has_exact_times |= batch->has_exact_times;
}
