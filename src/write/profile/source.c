#include "write/profile/source.h"

#include "base/files.h"

static string_id add_string(struct source *source, string_id text) {
  return strings_translate(&source->profile->strings, &source->trace->strings, &source->strings, text);
}

static uint32_t add_module(struct source *source, uint32_t id) {
  struct profile *profile = source->profile;
  if (id == NONE) return NONE;
  if (source->modules.items[id] != NONE) return source->modules.items[id];
  struct module module = source->trace->stacks.modules.items[id];
  bool with_addresses = profile->plan.detail == PROFILE_BY_ADDRESS;
  // Without addresses, all that matters about a module is whether it is the kernel.
  if (!with_addresses && !module.kernel) return NONE;
  module.path = with_addresses ? add_string(source, module.path) : 0;
  module.build_id = with_addresses ? add_string(source, module.build_id) : 0;
  uint32_t key = keys_add(&profile->module_keys, module.path, module.build_id);
  if (key == profile->modules.count)
    ARRAY_PUSH(profile->modules, stacks_add_module(&profile->stacks, module));
  return source->modules.items[id] = profile->modules.items[key];
}

uint32_t source_add_frame(struct source *source, uint32_t id) {
  if (source->frames.items[id] != NONE) return source->frames.items[id];
  const struct frame *frame = &source->trace->stacks.frames.items[id];
  struct profile *profile = source->profile;
  struct frame added = {0, add_string(source, frame->function), add_module(source, frame->module)};
  if (profile->plan.detail == PROFILE_BY_ADDRESS)
    added = (struct frame){frame->address, added.function, added.module, add_string(source, frame->file),
                           frame->line,    frame->inlined};
  if (profile->plan.detail == PROFILE_WITH_LINES && frame->line)
    added = (struct frame){0, added.function, added.module, add_string(source, frame->file), frame->line};
  if (profile->plan.detail == PROFILE_BY_LINE && frame->line)
    added.function =
        strings_format(&profile->strings, "%s [%s:%u]", trace_text(source->trace, frame->function),
                       path_name(trace_text(source->trace, frame->file)), frame->line);
  return source->frames.items[id] = stacks_add_frame(&source->profile->stacks, added);
}

static uint32_t add_named(struct source *source, uint32_t caller, string_id name) {
  struct stacks *stacks = &source->profile->stacks;
  return stacks_add(stacks, caller,
                    stacks_add_frame(stacks, (struct frame){0, add_string(source, name), NONE}));
}

uint32_t source_add_stack(struct source *source, uint32_t stack, string_id comm) {
  const struct stack *list = source->trace->stacks.list.items;
  uint32_t known = stack;
  source->path.count = 0;
  for (; known != NONE && source->stacks.items[known].comm != comm; known = list[known].caller)
    ARRAY_PUSH(source->path, known);
  stack = known == NONE ? add_named(source, NONE, comm) : source->stacks.items[known].id;
  for (size_t i = source->path.count; i-- > 0;) {
    stack = stacks_add(&source->profile->stacks, stack,
                       source_add_frame(source, list[source->path.items[i]].frame));
    source->stacks.items[source->path.items[i]] = (struct made_stack){stack, comm};
  }
  return stack;
}

// By the trace's frame: the samples that have it in their stacks. The caller frees it.
static int64_t *count_frames(const struct trace *trace) {
  const struct stacks *stacks = &trace->stacks;
  AUTO_FREE int64_t *below = NEW(int64_t, stacks->list.count + 1);
  int64_t *counts = NEW(int64_t, stacks->frames.count);
  ARRAY_EACH (sample, trace->samples) below[MIN(sample->stack, stacks->list.count)]++;
  ARRAY_EACH (interval, trace->states) below[MIN(interval->stack, stacks->list.count)]++;
  ARRAY_EACH (row, trace->allocations) below[MIN(row->stack, stacks->list.count)]++;
  for (size_t i = stacks->list.count; i-- > 0;) {
    below[MIN(stacks->list.items[i].caller, stacks->list.count)] += below[i];
    counts[stacks->list.items[i].frame] += below[i];
  }
  return counts;
}

static void find_hottest_lines(struct source *source) {
  const struct stacks *stacks = &source->trace->stacks;
  AUTO_FREE int64_t *counts = NULL;
  AUTO(keys_free) struct keys lines = {0};
  AUTO_FREE i64_array sums = {0};
  for (size_t i = 0; i < stacks->frames.count; i++) {
    const struct frame *frame = &stacks->frames.items[i];
    uint32_t own = source->frames.items[i];
    if (own == NONE || !frame->file) continue;
    if (!counts) counts = count_frames(source->trace);
    uint32_t line = keys_add(&lines, own, (uint64_t)frame->file << 32 | frame->line);
    ARRAY_EXTEND(sums, (size_t)line + 1, 0);
    ARRAY_EXTEND(source->profile->hottest_lines, (size_t)own + 1, 0);
    struct hottest_line *hottest = &source->profile->hottest_lines.items[own];
    if ((sums.items[line] += counts[i]) > hottest->samples)
      *hottest = (struct hottest_line){add_string(source, frame->file), frame->line, sums.items[line]};
  }
}

struct source source_open(struct profile *profile, const struct trace *trace) {
  struct source source = {profile, trace};
  ARRAY_EXTEND(source.modules, trace->stacks.modules.count, 0xFF);
  ARRAY_EXTEND(source.frames, trace->stacks.frames.count, 0xFF);
  ARRAY_EXTEND(source.metrics, trace->events.count, 0xFF);
  ARRAY_PREFAULT(source.stacks, trace->stacks.list.count);
  ARRAY_EXTEND(source.stacks, trace->stacks.list.count, 0xFF);
  return source;
}

void source_close(struct source *source) {
  if (source->profile->plan.finds_hottest_lines) find_hottest_lines(source);
  ARRAY_FREE(source->strings);
  ARRAY_FREE(source->modules);
  ARRAY_FREE(source->frames);
  ARRAY_FREE(source->stacks);
  ARRAY_FREE(source->path);
  ARRAY_FREE(source->metrics);
}

void profile_add_source(buffer *out, const struct profile *profile, uint32_t stack) {
  uint32_t frame = profile->stacks.list.items[stack].frame;
  if (frame >= profile->hottest_lines.count) return;
  const struct hottest_line *hottest = &profile->hottest_lines.items[frame];
  buffer_add(out, strings_span(&profile->strings, hottest->file));
  if (hottest->line) buffer_format(out, ":%u", hottest->line);
}
