// Folded stacks, as py-spy, async-profiler and the FlameGraph scripts write them: "outer;inner COUNT".
#include "base/units.h"
#include "read/samplers/samplers.h"
#include "symbols/scripts.h"

static bool is_remark(struct span line) { return !line.size || span_starts_with(line, "#"); }

// Takes the count off the end. That is all that py-spy writes for samples with no Python frames.
static bool take_count(struct span *line, int64_t *count) {
  const char *at = line->data + line->size;
  while (at > line->data && at[-1] != ' ' && at[-1] != '\t') at--;
  if (!decimal_parse(span_between(at, line->data + line->size), 0, count)) return false;
  *line = span_trim(span_between(line->data, at));
  return true;
}

// Prose can end in a number too, but has a space after its semicolons.
static bool recognises(struct span head) {
  size_t stacks = 0, nested = 0, others = 0;
  if (memchr(head.data, '\0', head.size)) return false;
  for (struct span rest = head; rest.size;) {
    struct span line = span_trim(span_take_until(&rest, '\n'));
    int64_t count;
    if (is_remark(line) || (!rest.size && stacks)) continue;
    bool is_stack = take_count(&line, &count);
    stacks += is_stack;
    others += !is_stack;
    nested +=
        is_stack && span_contains(line, ";") && !span_contains(line, "; ") && !span_ends_with(line, ";");
  }
  return nested && others <= stacks / 10;
}

static bool recognises_name(const char *path) {
  return span_ends_with(span_of(path), ".folded") || span_ends_with(span_of(path), ".collapsed");
}

struct frame_names {
  struct trace *trace;
  struct strings texts; // of frames, as written
  u32_array frames;
  uint32_t kernel;
};

// py-spy writes "function (file.py:12)", with the line that was running.
static bool take_script_frame(struct strings *strings, struct span text, struct frame *frame) {
  const char *file = memmem(text.data, text.size, " (", 2), *colon = memrchr(text.data, ':', text.size);
  int64_t line;
  if (!file || !colon || colon < file || !span_ends_with(text, ")") ||
      !span_to_int(span_between(colon + 1, text.data + text.size - 1), &line) || line < 0 ||
      line > UINT32_MAX)
    return false;
  *frame = script_frame(strings, span_between(text.data, file), span_between(file + 2, colon), 0);
  frame->line = (uint32_t)line;
  return true;
}

// A name may end in a mark for the kernel, an inlined call or generated code.
static struct frame parse_frame(struct frame_names *reader, struct span text) {
  struct trace *trace = reader->trace;
  struct frame frame = {.module = NONE, .inlined = span_ends_with(text, "_[i]")};
  if (span_ends_with(text, "_[k]")) {
    if (reader->kernel == NONE)
      reader->kernel = stacks_add_module(
          &trace->stacks,
          (struct module){strings_add_text(&trace->strings, "[kernel.kallsyms]"), .kernel = true});
    frame.module = reader->kernel;
  }
  if (frame.inlined || frame.module != NONE || span_ends_with(text, "_[j]")) text.size -= strlen("_[k]");
  if (!take_script_frame(&trace->strings, text, &frame))
    frame.function = strings_add(&trace->strings, text.size ? text : SPAN("[unknown]"));
  return frame;
}

static uint32_t parse_stack(struct frame_names *reader, struct span line) {
  struct stacks *stacks = &reader->trace->stacks;
  uint32_t stack = NONE;
  do {
    struct span text = span_take_until(&line, ';');
    string_id id = strings_add(&reader->texts, text);
    ARRAY_EXTEND(reader->frames, (size_t)id + 1, 0xFF);
    if (reader->frames.items[id] == NONE)
      reader->frames.items[id] = stacks_add_frame(stacks, parse_frame(reader, text));
    stack = stacks_add(stacks, stack, reader->frames.items[id]);
  } while (line.size);
  return stack;
}

static bool read_folded(struct input *input, const struct read_options *options, struct trace *trace,
                        struct error *error) {
  AUTO_BUFFER text = {0};
  if (!sampler_read_file(input, options, trace, &text, error)) return false;
  for (size_t i = 0; i + 1 < text.count; i++)
    if (text.items[i] == '\r' && text.items[i + 1] != '\n') text.items[i] = '\n';
  struct frame_names reader = {trace, .kernel = NONE};
  uint32_t track = sampler_add_track(trace, 0),
           event = trace_add_event(trace, (struct event){strings_add_text(&trace->strings, "samples")});
  size_t number = 0;
  for (struct span rest = buffer_span(&text); rest.size;) {
    struct span line = span_trim(span_take_until(&rest, '\n'));
    int64_t count;
    number++;
    if (is_remark(line)) continue;
    if (take_count(&line, &count))
      sampler_add_sum(trace, track, event, parse_stack(&reader, line), count, count);
    else
      NOTE(&trace->notes, stack_lines_skipped, 1,
           "lines that do not end in a count, such as line %zu, were left out", number);
  }
  strings_free(&reader.texts);
  ARRAY_FREE(reader.frames);
  if (trace->samples.count) return true;
  error_set(error, "it holds no stacks");
  return FAIL_FIX(error, "give lines such as \"main;parse 12\"");
}

const struct reader folded_reader = {
    .name = "folded",
    .description = "folded stacks, from py-spy, async-profiler and others",
    .is_often_derived = true,
    .recognises = recognises,
    .recognises_name = recognises_name,
    .read = read_folded,
};
