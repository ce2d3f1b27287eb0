// Which slices have an argument that matches the search. Most searches match no value, which their texts
// alone show.
#include "write/html/timeline/contents.h"

// Those that arguments.c shows. The category, the kind and the phase are so common that only a whole one
// matches.
#define SEARCHED_FACTS(facts)                                                                                \
  {                                                                                                          \
    (facts)->op, (facts)->scope, (facts)->module, (facts)->source, (facts)->shape, (facts)->collective,      \
        (facts)->peers                                                                                       \
  }

struct values {
  bool *texts; // by string
  bool any_text, has_integer, has_real;
  int64_t integer;
  double real;
  int truth;          // 0 or 1, or else -1
  string_id category; // each of these three is 0 for none
  uint8_t kind, phase;
};

static bool has_text(const struct argument *argument) {
  return argument->type == ARGUMENT_TEXT || argument->type == ARGUMENT_JSON;
}

static void find_argument_texts(struct input *input) {
  const struct trace *trace = input->trace;
  AUTO_FREE bool *used = NEW(bool, strings_count(&trace->strings));
  ARRAY_EACH (argument, trace->arguments)
    if (has_text(argument)) used[argument->text] = true;
  for (size_t row = 0; row < trace->facts.count + trace->work.count; row++) {
    const string_id texts[] =
        SEARCHED_FACTS(row < trace->facts.count ? &trace->facts.items[row]
                                                : &trace->work.items[row - trace->facts.count].facts);
    for (size_t i = 0; i < COUNT_OF(texts); i++) used[texts[i]] = true;
  }
  // The empty text says that this has been done.
  used[0] = true;
  for (string_id id = 0; id < strings_count(&trace->strings); id++)
    if (used[id]) ARRAY_PUSH(input->argument_texts, id);
}

static string_id find_category(const struct input *input) {
  const struct trace *trace = input->trace;
  AUTO(keys_free) struct keys seen = {0};
  for (size_t row = 0; row < trace->work.count; row++)
    keys_add(&seen, trace->work.items[row].facts.category, 0);
  ARRAY_EACH (category, seen.list)
    if (pattern_matches_value(input->matcher.pattern, trace_span(trace, (string_id)category->a)))
      return (string_id)category->a;
  return 0;
}

// Its place among the names after the first, or 0.
static uint8_t place_among(struct span text, const char *const *names) {
  for (uint8_t place = 1; names[place]; place++)
    if (span_is(text, names[place])) return place;
  return 0;
}

static struct values find_values(const struct input *input) {
  const struct pattern *pattern = input->matcher.pattern;
  struct span text = buffer_span(&pattern->text);
  struct values values = {NEW(bool, strings_count(&input->trace->strings)), .truth = span_is(text, "true") ? 1
                                                                                     : span_is(text, "false")
                                                                                         ? 0
                                                                                         : -1};
  ARRAY_EACH (id, input->argument_texts)
    values.any_text |= values.texts[*id] =
        *id && pattern_matches_value(pattern, trace_span(input->trace, *id));
  if (pattern->is_whole) {
    values.category = find_category(input);
    values.kind = place_among(text, work_kind_names);
    values.phase = place_among(text, phase_names);
    values.any_text |= values.category || values.kind || values.phase;
  }
  values.has_integer = span_to_int(text, &values.integer);
  AUTO_FREE char *copy = span_copy(text);
  char *end;
  values.real = strtod(copy, &end);
  values.has_real = !*end;
  return values;
}

static bool is_among(const struct values *values, const struct argument *argument) {
  if (has_text(argument)) return values->texts[argument->text];
  if (argument->type == ARGUMENT_BOOL) return argument->integer == values->truth;
  if (argument->type == ARGUMENT_REAL) return values->has_real && argument->real == values->real;
  return argument->type == ARGUMENT_INT && values->has_integer && argument->integer == values->integer;
}

static void match_facts(const struct values *values, const struct facts *facts, uint8_t *bits) {
  const string_id texts[] = SEARCHED_FACTS(facts);
  for (size_t i = 0; i < COUNT_OF(texts); i++)
    if (values->texts[texts[i]]) bit_set(bits, facts->slice);
  if ((values->category && facts->category == values->category) ||
      (values->kind && facts->kind == values->kind) || (values->phase && facts->phase == values->phase))
    bit_set(bits, facts->slice);
}

// Each is a whole number of bytes of bits, so threads share none.
enum { SLICES_IN_PART = 1 << 18 };

struct scan {
  const struct trace *trace;
  const struct values *values;
  uint8_t *bits;
};

static void scan_part(void *context, size_t part) {
  const struct scan scan = *(struct scan *)context;
  const struct trace *trace = scan.trace;
  for (size_t id = part * SLICES_IN_PART, end = MIN(id + SLICES_IN_PART, trace->details.count); id < end;
       id++) {
    const struct slice_details details = trace->details.items[id];
    bool matches = false;
    for (uint32_t i = 0; i < details.argument_count && !matches; i++)
      matches = is_among(scan.values, &trace->arguments.items[details.first_argument + i]);
    if (matches) bit_set(scan.bits, id);
  }
}

static uint8_t *find_slices(const struct trace *trace, const struct values *values) {
  struct scan scan = {trace, values, NEW(uint8_t, trace->slices.count / CHAR_BIT + 1)};
  size_t parts = trace->details.count / SLICES_IN_PART + 1;
  threads_for_each(parts > 1 ? threads_available() : 1, parts, scan_part, &scan);
  ARRAY_EACH (facts, trace->facts) match_facts(values, facts, scan.bits);
  ARRAY_EACH (work, trace->work) match_facts(values, &work->facts, scan.bits);
  return scan.bits;
}

void match_arguments(struct input *input) {
  free(input->matcher.by_argument);
  input->matcher.by_argument = NULL;
  if (!input->matcher.pattern->text.count) return;
  if (!input->argument_texts.count) find_argument_texts(input);
  struct values values = find_values(input);
  if (values.any_text || values.has_real || values.truth >= 0)
    input->matcher.by_argument = find_slices(input->trace, &values);
  free(values.texts);
}
