// The file as a whole, with samples and what comes before and after the events.
#include <inttypes.h>

#include "base/numbers.h"
#include "write/trace_json/export.h"

static void put_samples(struct json_export *export) {
  const struct trace *trace = export->trace;
  ARRAY_EACH (sample, trace->samples) {
    const struct event *event = &trace->events.items[sample->event];
    event_open(export, "P", trace_span(trace, event->name), pid_of(export, sample->track),
               tid_of(export, sample->track, 0));
    put_time(export->out, "ts", sample->time);
    json_put_int_member(export->out, "sf", (int64_t)stack_id(export, sample->stack));
    json_put_open(export->out, "sonde", '{');
    json_put_int_member(export->out, event->counts_time ? "weight_ns" : "weight", sample->weight);
    put_own_columns(export, TABLE_SAMPLES, sample);
    buffer_add_text(export->out, "}}");
  }
}

// Each thread's go on one more thread.
static void put_states(struct json_export *export) {
  const struct trace *trace = export->trace;
  AUTO_FREE uint32_t *tids = indexes_new(trace->tracks.count);
  ARRAY_EACH (interval, trace->states) {
    uint32_t pid = pid_of(export, interval->track), *tid = &tids[interval->track];
    if (*tid == NONE) {
      *tid = numbering_take(&export->numbering, ID_THREAD, UNKNOWN);
      AUTO_FREE char *name =
          memory_format("%s %u (state)", trace_text(trace, trace->tracks.items[interval->track].name),
                        tid_of(export, interval->track, 0));
      put_layout_name(export, "thread_name", pid, *tid, span_of(name));
    }
    event_open(export, "X", trace_span(trace, interval->label), pid, *tid);
    put_time(export->out, "ts", interval->start);
    put_time(export->out, "dur", interval->duration);
    layout_event_close(export->out);
  }
}

static void put_events(struct json_export *export) {
  AUTO_FREE uint32_t *lanes = NEW(uint32_t, export->trace->slices.count);
  export->lanes = lanes;
  export_json_tracks(export);
  export_json_slices(export);
  export_json_counters(export);
  put_samples(export);
}

static void put_stack_frame(struct json_export *export, uint32_t stack) {
  const struct stacks *stacks = &export->trace->stacks;
  const struct frame *frame = stacks_top(stacks, stack);
  const struct module *module = frame->module == NONE ? NULL : &stacks->modules.items[frame->module];
  uint32_t caller = stacks->list.items[stack].caller;
  buffer_format(export->out, "\n\"%" PRIu64 "\":{", stack_id(export, stack));
  json_put_text_member(export->out, "name", trace_span(export->trace, frame->function));
  if (module) put_known_text(export, "category", module->path);
  if (caller != NONE) buffer_format(export->out, ",\"parent\":\"%" PRIu64 "\"", stack_id(export, caller));
  json_put_open(export->out, "sonde", '{');
  put_own_columns(export, TABLE_FRAMES, frame);
  if (module) put_own_columns(export, TABLE_MODULES, module);
  buffer_add_text(export->out, "}}");
}

static void put_stack_frames(struct json_export *export) {
  bool any = false;
  EACH_INPUT (export)
    for (uint32_t stack = 0; stack < export->trace->stacks.list.count; stack++) {
      if (!export->input->in_use.used[TABLE_STACKS][stack]) continue;
      sink_drain(export->sink);
      buffer_add_text(export->out, any ? "," : ",\n\"stackFrames\":{");
      any = true;
      put_stack_frame(export, stack);
    }
  if (any) buffer_add_char(export->out, '}');
}

// Returns whether it has any rows.
static bool put_list(struct json_export *export, enum table_id table) {
  bool any = false;
  json_put_open(export->out, schema_table(table)->json_list, '[');
  EACH_INPUT (export)
    for (size_t i = 0; i < trace_row_count(export->trace, table); i++) {
      if (!trace_row_is_shown(export->trace, table, i)) continue;
      sink_drain(export->sink);
      buffer_add_text(export->out, any ? ",\n{" : "\n{");
      any = true;
      put_input(export);
      put_own_columns(export, table, trace_row(export->trace, table, i));
      buffer_add_char(export->out, '}');
    }
  buffer_add_char(export->out, ']');
  return any;
}

static void put_own_tables(struct json_export *export, const struct timeline *timeline) {
  int64_t lost = 0;
  enum leak_check leaks = LEAKS_NOT_CHECKED;
  buffer_add_text(export->out, ",\n\"sonde\":{\"version\":1,\"warnings\":[");
  ARRAY_EACH (trace, timeline->traces) {
    put_warnings(export->out, &trace->notes);
    lost = saturating_add(lost, trace->lost_samples);
    if (leaks != LEAKS_UNKNOWN && trace->leak_check != LEAKS_NOT_CHECKED) leaks = trace->leak_check;
  }
  buffer_format(export->out, "],\"lost_samples\":%" PRId64, lost);
  if (leaks != LEAKS_NOT_CHECKED) json_put_text_member(export->out, "leaks", span_of(leak_check_name(leaks)));
  EACH_TABLE (table)
    // No event need lie at the start, from which peaks of memory are timed.
    if (schema_table(table)->json_list && put_list(export, table) && table == TABLE_ALLOCATIONS)
      json_put_int_member(export->out, "start_ns", timeline_extent(timeline).start);
  export_json_dispatches(export);
  buffer_add_char(export->out, '}');
}

// It comes before the events, so that the inputs can be listed without reading those.
static void put_inputs(struct json_export *export, const struct timeline *timeline) {
  json_put_open(export->out, "sonde_inputs", '[');
  EACH_INPUT (export) {
    struct trace input = *export->trace;
    if (export->inputs.count == 1) input.name = 0;
    input.lacks_wall_time = !input.clock.count;
    AUTO_BUFFER source = {0};
    provenance_put(&source, timeline_provenance(timeline, export->trace));
    json_put_open(export->out, NULL, '{');
    put_own_columns(export, TABLE_INPUT, &input);
    json_put_text_member(export->out, "source", buffer_span(&source));
    json_put_open(export->out, "warnings", '[');
    put_warnings(export->out, &input.notes);
    buffer_add_text(export->out, "]}");
  }
  buffer_add_char(export->out, ']');
}

// In PyTorch's form, which other tools know. A file of several inputs is no one rank.
static void put_rank(buffer *out, const struct timeline *timeline) {
  if (timeline->traces.count != 1 || !timeline->traces.items->rank.known) return;
  struct rank rank = timeline->traces.items->rank;
  json_put_open(out, "distributedInfo", '{');
  json_put_int_member(out, "rank", rank.number);
  if (rank.world_size) json_put_int_member(out, "world_size", rank.world_size);
  buffer_add_char(out, '}');
}

static bool write_json(struct sink *sink, const struct timeline *timeline,
                       const struct write_options *options, struct error *error UNUSED) {
  struct json_export export = {sink, &sink->bytes};
  uint64_t flows = 0, stacks = 0;
  ARRAY_EACH (trace, timeline->traces) {
    ARRAY_PUSH(export.inputs, (struct json_input){trace, rows_in_use_find(trace), flows, stacks});
    flows += trace->flows.count;
    stacks += trace->stacks.list.count;
  }
  buffer_add_text(export.out, "{\"displayTimeUnit\":\"ns\"");
  if (timeline->wall_start != UNKNOWN)
    json_put_int_member(export.out, "baseTimeNanoseconds", timeline->wall_start);
  put_rank(export.out, timeline);
  put_inputs(&export, timeline);
  buffer_add_text(export.out, ",\"traceEvents\":[");
  EACH_INPUT (&export) put_events(&export);
  EACH_INPUT (&export) put_states(&export);
  export_json_layout(&export, timeline, options->notes);
  buffer_add_text(export.out, "\n]");
  put_stack_frames(&export);
  put_own_tables(&export, timeline);
  buffer_add_text(export.out, "}\n");
  numbering_free(&export.numbering);
  ARRAY_EACH (input, export.inputs) {
    rows_in_use_free(&input->in_use);
    ARRAY_FREE(input->pids);
    ARRAY_FREE(input->first_tids);
    ARRAY_FREE(input->tids);
  }
  ARRAY_FREE(export.inputs);
  return true;
}

const struct writer trace_json_writer = {
    .name = "json",
    .description = "trace-event JSON, which Sonde reads back whole",
    .extensions = {".json"},
    .needs = NEED_EVERYTHING,
    .write = write_json,
};
