// Opening an input's files, and turning it into a finished trace.
#include <pthread.h>
#include <stdio.h>

#include "base/utf8.h"
#include "model/finish/finish.h"
#include "model/finish/modules.h"
#include "read/graphs/captures.h"
#include "read/names/costs/attribution.h"
#include "read/names/interpret.h"
#include "read/ranks.h"
#include "read/reader.h"

bool input_open(struct input *input, size_t file, struct progress *progress, struct stream **stream,
                struct error *error) {
  if (file > 0 || !input->stream) return stream_open(stream, input->files.items[file], progress, error);
  *stream = input->stream;
  input->stream = NULL;
  return true;
}

void input_note_damage(const struct stream *stream, note_list *notes) {
  const char *damage = stream_damage(stream);
  if (damage) NOTE(notes, compression_damaged, 1, "%s; what came before that was read", damage);
}

void input_close(struct stream *stream, struct trace *trace) {
  input_note_damage(stream, &trace->notes);
  stream_close(stream);
}

bool input_open_blob(struct input *input, size_t file, struct trace *trace, struct blob *blob,
                     struct error *error) {
  struct stream *stream;
  if (!input_open(input, file, NULL, &stream, error)) return false;
  bool ok = stream_to_blob(stream, blob, error);
  input_close(stream, trace);
  return ok;
}

static void correct_through_wall(struct trace *trace, const clock_points *correction) {
  if (!correction->count || !trace->clock.count) return;
  clock_points corrected = {0};
  const int64_t times[] = {trace->extent.start, trace->extent.end};
  for (size_t i = 0; i < COUNT_OF(times); i++)
    clock_add_point(&corrected, times[i], clock_convert(correction, clock_convert(&trace->clock, times[i])));
  int64_t offset = trace->clock.items[0].wall - trace->clock.items[0].time;
  ARRAY_EACH (point, *correction)
    clock_add_point(&corrected, time_clamp(point->time) - time_clamp(offset), point->wall);
  ARRAY_FREE(trace->clock);
  trace->clock = corrected;
}

// perf reads the wall time and then its own clock, once. A busy machine can keep it waiting in between.
static void mend_tie(struct trace *trace, int64_t least_offset) {
  enum { USUAL_DELAY_NS = 100000 };
  if (!trace->is_monotonic || trace->clock.count != 1 || !least_offset) return;
  struct clock_point *tie = trace->clock.items;
  int64_t earliest = time_clamp(tie->time + least_offset);
  if (earliest - tie->wall > USUAL_DELAY_NS) tie->wall = earliest;
}

// Whether the trace's own tie to the device's wall time held at every reading, as it does unless that was
// set.
static bool keeps_wall_time(const struct trace *trace, const struct clock_correction *correction) {
  enum { SLACK_NS = 20000000 }; // a reading takes one clock after the other
  if (!trace->clock.count || correction->from_wall.count != correction->from_monotonic.count) return false;
  ARRAY_EACH (point, correction->from_monotonic) {
    int64_t host = clock_convert(&correction->from_wall, clock_convert(&trace->clock, point->time));
    if (llabs(time_clamp(host) - time_clamp(point->wall)) > SLACK_NS) return false;
  }
  return true;
}

// Makes the trace's clock give the recording host's wall time in place of the device's. Going through the
// device's wall time keeps its sources together, since they then share the readings' errors.
static void correct_clock(struct trace *trace, const struct clock_correction *correction) {
  mend_tie(trace, correction->least_offset);
  if (trace->is_monotonic && correction->from_monotonic.count && !keeps_wall_time(trace, correction)) {
    trace->clock.count = 0;
    ARRAY_APPEND(trace->clock, correction->from_monotonic.items, correction->from_monotonic.count);
  } else {
    correct_through_wall(trace, &correction->from_wall);
  }
}

void note_original_warning(note_list *notes, struct span message) {
  static const char lead[] = "the input that this was made from had a warning: ";
  enum { MESSAGE_LIMIT = 2000 };
  span_take_prefix(&message, lead);
  struct note *note = notes_find(notes, NOTE_original_warning);
  if (note && strlen(note->message) <= MESSAGE_LIMIT) {
    AUTO_FREE char *earlier = note->message;
    note->message = memory_format("%s; and %.*s", earlier, SPAN_FORMAT(message));
  }
  NOTE(notes, original_warning, 1, "%s%.*s", lead, SPAN_FORMAT(message));
}

// An export stores what its work took from around the launch, even where that was nothing. A selection
// clipped those slices, so they need not nest as they did.
static void restore_work(struct trace *trace) {
  ARRAY_EACH (work, trace->work) {
    const struct facts *stored = trace_facts(trace, work->facts.slice);
    work->facts = stored ? *stored : no_facts(work->facts.slice);
  }
}

static void finish_input(const struct input *input, const struct read_options *options, struct trace *trace) {
  interpret_names(trace, options);
  if (options->is_graph_capture) add_captured_work(trace);
  trace_finish(trace, &(struct finish_options){options->needs, options->threads, options->step_name,
                                               input->export == EXPORT_LISTED});
  hardware_set_peaks(trace, options->peaks);
  attribute_costs(trace, options->needs);
  if (input->export == EXPORT_LISTED) restore_work(trace);
  correct_clock(trace, &input->correction);
  if (!trace->rank.known) find_rank(input, trace);
  if (!options->is_graph_capture && !input->export && input->reader == reader_named("trace-json"))
    join_graph_captures(input, options, trace);
  if (options->needs & (NEED_COSTS | NEED_ORIGINS) && trace->work.count) name_work_keys(trace);
  notes_keep_relevant(&trace->notes, options->needs);
}

static void name_trace(const struct input *input, struct trace *trace) {
  trace->format = input->reader->name;
  trace->name = strings_add_text(&trace->strings, input->name);
  if (!trace->command.known) trace->command = input->command;
  AUTO(notes_free) note_list from_reading = trace->notes;
  trace->notes = (note_list){0};
  notes_merge(&trace->notes, &input->notes);
  notes_merge(&trace->notes, &from_reading);
}

static void take_trace(struct contents *contents, size_t place, struct trace *trace) {
  if (place < contents->traces.count) {
    *trace = contents->traces.items[place];
    contents->traces.items[place] = (struct trace){0};
  } else {
    trace->leak_check = LEAKS_UNKNOWN;
    NOTE(&trace->notes, cut_short, 1, "the export is cut short or damaged before this input");
  }
}

static bool read_contents(struct input *inputs, size_t count, const struct read_options *options,
                          struct trace *traces, struct error *error) {
  AUTO(contents_free) struct contents contents = {0};
  bool ok = inputs->reader->read_contents(inputs, options, &contents, error);
  for (size_t i = 0; ok && i < count; i++) {
    take_trace(&contents, inputs[i].place, &traces[i]);
    name_trace(&inputs[i], &traces[i]);
  }
  return ok;
}

size_t inputs_in_file(const struct input *inputs, size_t count) {
  size_t same = 1;
  while (same < count && inputs->export_name && inputs[same].export_name &&
         inputs[same].operand == inputs->operand &&
         strcmp(inputs[same].export_name, inputs->export_name) == 0)
    same++;
  return same;
}

static bool holds_anything(const struct trace *trace) {
  return trace->extent.known || trace->slices.count || trace->samples.count || trace->aggregates.count ||
         trace->allocations.count || trace->measures.count || trace->counter_points.count ||
         trace->leak_check;
}

// Reports on nothing would pass for a program that did nothing. An empty part of a capture or a folder is
// only a warning, since the others may hold the answer.
static bool check_holds_anything(const struct input *input, struct trace *trace, struct error *error) {
  if (holds_anything(trace) || input->export || input->captured) return true;
  AUTO_BUFFER causes = {0};
  ARRAY_EACH (each, trace->notes)
    if (each->severity == SEVERITY_WARNING)
      buffer_format(&causes, "%s%s", causes.count ? "; " : ": ", each->message);
  // That an event was counted and never came is a result.
  if (trace->events.count && !causes.count) return true;
  if (!input->named && !input->is_alone) {
    NOTE(&trace->notes, no_events, !causes.count, "it holds no events");
    return true;
  }
  error_set(error, "nothing could be read from it%s",
            causes.count ? buffer_text(&causes) : ": it holds no events");
  return FAIL_FIX(error, "check that the copy is whole, and that the profiler was on while the program ran");
}

static struct reading_state state;
static pthread_mutex_t state_lock = PTHREAD_MUTEX_INITIALIZER;

struct reading_state inputs_state(void) {
  pthread_mutex_lock(&state_lock);
  struct reading_state copy = state;
  pthread_mutex_unlock(&state_lock);
  return copy;
}

static void note_begun(const struct input *input) {
  AUTO_BUFFER shown = {0};
  utf8_add_printable(&shown, span_of(input->name));
  const char *name = buffer_text(&shown);
  pthread_mutex_lock(&state_lock);
  state.has_several |= *state.name && strcmp(state.name, name) != 0;
  snprintf(state.name, sizeof state.name, "%s", name);
  pthread_mutex_unlock(&state_lock);
}

bool inputs_load(struct input *inputs, size_t count, const struct read_options *options, struct trace *traces,
                 struct error *error) {
  const struct reader *reader = inputs->reader;
  note_begun(inputs);
  memset(traces, 0, count * sizeof *traces);
  if (reader->read) name_trace(inputs, traces);
  if (!(reader->read ? reader->read(inputs, options, traces, error)
                     : read_contents(inputs, count, options, traces, error)) ||
      !check_holds_anything(inputs, traces, error))
    return FAIL_IN(error, "%s", inputs->export_name ? inputs->export_name : inputs->name);
  for (size_t i = 0; i < count; i++) finish_input(&inputs[i], options, &traces[i]);
  return true;
}

bool input_load(struct input *input, const struct read_options *options, struct trace *trace,
                struct error *error) {
  return inputs_load(input, 1, options, trace, error);
}

// The sources of a capture are one run, and so are processes that communicate.
struct provenance input_provenance(const struct input *input, const struct trace *trace) {
  struct provenance provenance = input->provenance;
  if (input->export == EXPORT_LISTED) return provenance;
  bool is_part = ((input->captured || input->export_name) && trace->clock.count) || trace->rank.known ||
                 has_collectives(trace);
  provenance.kind = is_part ? 0 : hash_span(span_of(input->reader->name));
  return provenance;
}

void export_list_free(export_list *list) {
  ARRAY_EACH (entry, *list) free(entry->name);
  ARRAY_FREE(*list);
}

void contents_free(struct contents *contents) {
  ARRAY_EACH (trace, contents->traces) trace_free(trace);
  ARRAY_FREE(contents->traces);
  export_list_free(&contents->list);
}

void input_free(struct input *input) {
  free(input->name);
  free(input->symbols);
  free(input->first_found);
  free(input->summary);
  free(input->export_name);
  text_list_free(&input->files);
  text_list_free(&input->graph_captures);
  stream_close(input->stream);
  clock_correction_free(&input->correction);
  notes_free(&input->notes);
}
