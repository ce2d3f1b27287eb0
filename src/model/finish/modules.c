// A module's slice has its own name in its facts, and its path is those of the slices around it. A backward
// slice belongs to the module of its forward operator, and is given that path here, so that exports keep it.
#include "model/finish/modules.h"

#include "base/sort.h"
#include "base/threads.h"

enum { PATH_LIMIT = 2000 }; // bytes. Deeper modules count as their ancestors

struct placer {
  struct trace *trace;
  struct placing *placings;
  uint32_t *facts;   // by slice: its row, plus one
  struct keys steps; // from a path, by a name
  u32_array paths;
  u32_array usual_paths; // by name: where that module ran outside backward passes
};

static struct facts *facts_of(const struct placer *placer, uint32_t slice) {
  return placer->facts[slice] ? &placer->trace->facts.items[placer->facts[slice] - 1] : NULL;
}

static string_id path_below(struct placer *placer, string_id path, string_id name) {
  struct strings *strings = &placer->trace->strings;
  if (!path || strings_span(strings, path).size > PATH_LIMIT) return path ? path : name;
  uint32_t step = keys_add(&placer->steps, path, name);
  if (step == placer->paths.count)
    ARRAY_PUSH(placer->paths,
               strings_format(strings, "%s/%s", strings_text(strings, path), strings_text(strings, name)));
  return placer->paths.items[step];
}

// Checkpointing runs a module again inside a backward pass, without those that were around it.
static void enter_module(struct placer *placer, struct placing *placing, string_id name, bool in_backward) {
  ARRAY_EXTEND(placer->usual_paths, (size_t)name + 1, 0);
  string_id *usual = &placer->usual_paths.items[name];
  bool is_outermost_rerun = in_backward && !placing->recomputed;
  placing->module = is_outermost_rerun ? (*usual ? *usual : name) : path_below(placer, placing->module, name);
  placing->recomputed = in_backward;
  if (!in_backward && !*usual) *usual = placing->module;
}

static void place_slices(struct placer *placer) {
  ARRAY_EACH (id, placer->trace->order) {
    uint32_t parent = placer->trace->slices.items[*id].parent;
    struct placing placing = parent == NONE ? (struct placing){0} : placer->placings[parent];
    const struct facts *facts = facts_of(placer, *id);
    if (facts && facts->phase == PHASE_BACKWARD) {
      placing.recomputed = false;
      if (facts->module) placing.module = facts->module;
    } else if (facts && facts->module) {
      enter_module(placer, &placing, facts->module, placing.phase == PHASE_BACKWARD);
    }
    if (facts) placing.phase = MAX(placing.phase, facts->phase);
    placer->placings[*id] = placing;
  }
}

static void link_to_forward(struct placer *placer) {
  struct trace *trace = placer->trace;
  const struct sequence_mark *marks = trace->pending.sequences.items;
  AUTO_FREE sort_array order = {0};
  for (uint32_t i = 0; i < trace->pending.sequences.count; i++)
    ARRAY_PUSH(order, (struct sort_item){trace->slices.items[marks[i].slice].start, .row = i});
  sort_items(order.items, order.count);
  AUTO(keys_free) struct keys numbers = {0};
  AUTO_FREE u32_array modules = {0}; // of the last forward operator with each number
  ARRAY_EACH (item, order) {
    const struct sequence_mark *mark = &marks[item->row];
    uint32_t group = trace->tracks.items[trace->slices.items[mark->slice].track].group;
    uint32_t number = keys_add(&numbers, (uint64_t)mark->number, group);
    ARRAY_EXTEND(modules, (size_t)number + 1, 0);
    const struct placing *placing = &placer->placings[mark->slice];
    struct facts *facts = facts_of(placer, mark->slice);
    if (!mark->is_backward && (placing->phase != PHASE_BACKWARD || placing->recomputed))
      modules.items[number] = placing->module;
    else if (mark->is_backward && facts)
      facts->module = modules.items[number];
  }
}

// The first pass finds where forward operators ran, the second where those that were run again did.
struct placing *find_placings(struct trace *trace, unsigned threads) {
  struct placer placer = {trace};
  bool has_modules = false, has_reruns = false;
  ARRAY_EACH (facts, trace->facts) {
    if ((!facts->module && !facts->phase) || class_is_work(trace->slices.items[facts->slice].class)) continue;
    if (!placer.facts) placer.facts = threads_allocate(threads, trace->slices.count, sizeof *placer.facts);
    placer.facts[facts->slice] = (uint32_t)(facts - trace->facts.items) + 1;
    has_modules |= facts->module != 0;
  }
  if (!placer.facts) return NULL;
  placer.placings = threads_allocate(threads, trace->slices.count, sizeof *placer.placings);
  place_slices(&placer);
  for (size_t i = 0; has_modules && i < trace->slices.count; i++) has_reruns |= placer.placings[i].recomputed;
  if (has_reruns) place_slices(&placer);
  if (has_modules) {
    link_to_forward(&placer);
    place_slices(&placer);
  }
  free(placer.facts);
  keys_free(&placer.steps);
  ARRAY_FREE(placer.paths);
  ARRAY_FREE(placer.usual_paths);
  return placer.placings;
}

struct span module_class(struct span path) {
  const char *slash = path.size ? memrchr(path.data, '/', path.size) : NULL;
  struct span name = slash ? span_between(slash + 1, path.data + path.size) : path;
  size_t end = name.size;
  while (end && is_digit(name.data[end - 1])) end--;
  return end > 1 && end < name.size && name.data[end - 1] == '_' ? (struct span){name.data, end - 1} : name;
}

static void take_placing(struct facts *facts, struct placing placing) {
  facts->module = placing.module;
  facts->phase = placing.phase;
  facts->recomputed = placing.recomputed;
}

void finish_modules(struct trace *trace, const struct placing *placings) {
  if (!placings) return;
  ARRAY_EACH (work, trace->work) {
    if (work->launch == NONE) continue;
    struct placing placing = placings[work->launch];
    if (work->caller != NONE) placing.phase = MAX(placing.phase, PHASE_BACKWARD);
    take_placing(&work->facts, placing);
  }
  ARRAY_EACH (call, trace->host_calls) take_placing(&call->facts, placings[call->facts.slice]);
}

static void add_names(struct strings *strings, const char *const *names) {
  while (*++names) strings_add_text(strings, *names);
}

void name_work_keys(struct trace *trace) {
  AUTO_FREE bool *is_named = NEW(bool, strings_count(&trace->strings));
  add_names(&trace->strings, phase_names);
  add_names(&trace->strings, work_kind_names);
  ARRAY_EACH (work, trace->work) {
    if (is_named[work->facts.module]) continue;
    is_named[work->facts.module] = true;
    AUTO_FREE char *name = span_copy(module_class(trace_span(trace, work->facts.module)));
    strings_add_text(&trace->strings, name);
  }
}
