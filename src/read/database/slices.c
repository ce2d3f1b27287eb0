// Turning a database's rows into slices.
#include <strings.h>

#include "read/database/reading.h"
#include "read/names/vendors.h"

static bool is_time(int64_t time) { return time > -TIME_LIMIT && time < TIME_LIMIT; }

bool reading_times(struct database_reading *reading, const struct rows *rows, int64_t start, int64_t end,
                   struct slice *slice) {
  return reading_times_in(reading, strings_text(&reading->database.names, rows->table), start, end, slice);
}

bool reading_times_in(struct database_reading *reading, const char *table, int64_t start, int64_t end,
                      struct slice *slice) {
  if (!is_time(start)) {
    NOTE(&reading->trace->notes, time_invalid, 1,
         "rows whose time is missing or unusable were left out, such as one of %s", table);
    return false;
  }
  bool ends = is_time(end) && end >= start;
  if (!ends)
    NOTE(&reading->trace->notes, duration_invalid, 1,
         "rows with a negative or impossible length, such as one of %s, were given none", table);
  slice->start = start;
  slice->duration = ends ? end - start : 0;
  return true;
}

void reading_add_argument(struct database_reading *reading, struct argument argument) {
  if (reading->needs & NEED_ARGUMENTS) ARRAY_PUSH(reading->trace->arguments, argument);
}

void reading_add_columns(struct database_reading *reading, const struct rows *rows, int first) {
  for (int column = first; column < rows_width(rows); column++) {
    struct argument argument = {.type = ARGUMENT_INT, .integer = rows_int(rows, column)};
    struct span text = rows_text(rows, column);
    double real;
    if (rows_real(rows, column, &real))
      argument = (struct argument){.type = ARGUMENT_REAL, .real = real};
    else if (text.size)
      argument = (struct argument){.type = ARGUMENT_TEXT, .text = reading_text(reading, text)};
    else if (argument.integer == UNKNOWN)
      continue;
    argument.key = strings_add_text(&reading->trace->strings, rows_column_name(rows, column));
    reading_add_argument(reading, argument);
  }
}

uint32_t reading_add_slice(struct database_reading *reading, struct slice slice, const char *category) {
  struct trace *trace = reading->trace;
  if (!slice.name) {
    slice.name = strings_add_text(&trace->strings, "(unnamed)");
    NOTE(&trace->notes, row_unnamed, 1, "rows that have no name are shown as (unnamed)");
  }
  uint32_t id = trace_add_slice(trace, slice);
  if (reading->needs & NEED_ARGUMENTS)
    trace_describe_slice(trace, id, strings_add_text(&trace->strings, category), reading->first_argument);
  reading->first_argument = trace->arguments.count;
  return id;
}

uint64_t reading_launch_key(int64_t process, int64_t id) {
  return id > 0 ? link_key((uint64_t)process, (uint64_t)id) : 0;
}

static void add_link(struct database_reading *reading, uint64_t key, uint32_t slice, bool produces) {
  if (key && reading->needs & NEED_WORK)
    ARRAY_PUSH(reading->trace->pending.links, (struct link){key, slice, FLOW_LAUNCH, produces});
}

void reading_add_work(struct database_reading *reading, struct slice slice, const char *category,
                      uint64_t launch, int64_t bytes) {
  // Work that a call launched has the call's id, even if the call itself was not recorded.
  if (!launch && reading->has_calls) slice.flags |= SLICE_SPONTANEOUS;
  uint32_t id = reading_add_slice(reading, slice, category),
           group = reading->trace->tracks.items[slice.track].group;
  if (pair_map_get(&reading->first_work, group, 0, NONE) == NONE)
    pair_map_set(&reading->first_work, group, 0, id);
  add_link(reading, launch, id, false);
  struct facts facts = no_facts(id);
  facts.bytes = bytes;
  if (bytes >= 0 && reading->needs & NEED_WORK) trace_add_facts(reading->trace, facts);
}

void reading_add_call(struct database_reading *reading, struct slice slice, const char *category,
                      uint64_t launch) {
  slice.class = name_is_wait(trace_span(reading->trace, slice.name)) ? CLASS_SYNC : CLASS_LAUNCH;
  reading->has_calls |= launch != 0;
  add_link(reading, launch, reading_add_slice(reading, slice, category), true);
}

// "ProfilerStep#3", "step 3", "iteration_3" and the like.
static bool names_step(struct span name, int64_t *number) {
  static const char *const words[] = {"ProfilerStep", "step", "iteration", "iter"};
  for (size_t i = 0; i < COUNT_OF(words); i++) {
    size_t size = strlen(words[i]);
    if (name.size <= size || strncasecmp(name.data, words[i], size) != 0) continue;
    struct span rest = span_after(name, size + strspn(name.data + size, " _#:=-"));
    if (span_to_int(rest, number)) return true;
  }
  return false;
}

// PyTorch's emit_nvtx writes "aten::mm, seq = 3, op_id = 7, sizes = [[2, 2]], input_op_ids = [...]". With the
// numbers left in, no two calls would share a name. Returns the shape.
static string_id take_operator(struct database_reading *reading, struct slice *slice) {
  struct strings *strings = &reading->trace->strings;
  const char *text = strings_text(strings, slice->name), *id = strstr(text, ", op_id = "),
             *sequence = strstr(text, ", seq = ");
  const char *end = sequence && (!id || sequence < id) ? sequence : id;
  if (!end) return 0;
  reading_add_argument(
      reading, (struct argument){strings_add_text(strings, "text"), ARGUMENT_TEXT, .text = slice->name});
  slice->name = strings_add(strings, span_between(text, end));
  bool is_operator = sequence || span_contains(span_between(text, end), "::");
  if (is_operator) slice->class = CLASS_OPERATOR;
  const char *sizes = strstr(end, ", sizes = ");
  if (!sizes || !(reading->needs & NEED_ORIGINS)) return 0;
  sizes += strlen(", sizes = ");
  const char *after = strstr(sizes, ", input_op_ids");
  return strings_add(strings, after ? span_between(sizes, after) : span_of(sizes));
}

void reading_add_range(struct database_reading *reading, struct slice slice, const char *category) {
  struct trace *trace = reading->trace;
  slice.class = CLASS_ANNOTATION;
  string_id shape = take_operator(reading, &slice);
  int64_t number;
  bool is_step = (slice.duration || slice.flags & SLICE_UNFINISHED) &&
                 names_step(trace_span(trace, slice.name), &number);
  if (is_step) slice.class = CLASS_STEP;
  struct facts facts = no_facts(reading_add_slice(reading, slice, category));
  facts.shape = shape;
  if (shape) trace_add_facts(trace, facts);
  if (is_step) ARRAY_PUSH(trace->pending.steps, (struct step_mark){facts.slice, number});
}
