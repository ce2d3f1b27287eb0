// The flame graph's data, for one profile or for two. The heaviest stacks are kept, as many as fit.
#include "base/sort.h"
#include "read/names/vendors.h"
#include "wire/json_write.h"
#include "write/flame_graph/flame_graph.h"
#include "write/html/comparison.h"
#include "write/html/section.h"
#include "write/html/values.h"
#include "write/short_name.h"

enum { SIZE_LIMIT = 800000, METRIC_LIMIT = 64 };
enum { FINEST_SHARE = 1000000 }; // lighter stacks than one part in this many are not even sorted

struct flame {
  const struct profile *profile;
  buffer metrics, names;
  struct keys name_keys;
};

// One graph's figures. A comparison has two sides, and anything else only the first.
struct weights {
  const struct metric *metrics;
  int64_t *const *totals;
  size_t sides;
  const int64_t *steps; // by side: what the page divides by
};

static size_t size_of(const struct flame *flame) { return flame->metrics.count + flame->names.count; }

static int64_t weight_of(const struct weights *weights, size_t stack) {
  int64_t most = 0;
  for (size_t side = 0; side < weights->sides; side++) {
    int64_t total = weights->totals[side][stack];
    most = MAX(most, total / weights->steps[side] + (total % weights->steps[side] > 0));
  }
  return most;
}

static uint32_t name_index(struct flame *flame, uint32_t stack) {
  size_t known = flame->name_keys.list.count;
  enum box_kind kind = flame_box_kind(flame->profile, stack);
  uint32_t index = keys_add(&flame->name_keys, stacks_top(&flame->profile->stacks, stack)->function, kind);
  if (index < known) return index;
  static const char *const kinds[] = {[BOX_ROOT] = "root",
                                      [BOX_PROGRAM] = "program",
                                      [BOX_KERNEL] = "kernel",
                                      [BOX_SCOPE] = "scope",
                                      [BOX_DEVICE] = "device"};
  AUTO_BUFFER label = {0};
  short_name(&label, profile_name(flame->profile, stack));
  json_put_open(&flame->names, NULL, '{');
  page_put_name(&flame->names, buffer_span(&label), profile_name(flame->profile, stack));
  AUTO_BUFFER source = {0};
  profile_add_source(&source, flame->profile, stack);
  if (source.count) page_put_label(&flame->names, "source", buffer_span(&source));
  if (kind != BOX_PROGRAM) json_put_text_member(&flame->names, "kind", span_of(kinds[kind]));
  buffer_add_char(&flame->names, '}');
  return index;
}

// Each box is its caller's number (0 is the root), its name, and each side's total and self weight. A caller
// weighs no less than its callees and has a lower id, so it comes first.
static void put_boxes(struct flame *flame, const struct weights *weights, size_t size_limit) {
  const struct stacks *stacks = &flame->profile->stacks;
  int64_t least = weight_of(weights, stacks->list.count) / FINEST_SHARE, left_out = 0, kept = 0;
  AUTO_FREE sort_array order = {0};
  for (uint32_t stack = 0; stack < stacks->list.count; stack++) {
    int64_t weight = weight_of(weights, stack);
    left_out += weight > 0;
    if (weight > least) ARRAY_PUSH(order, (struct sort_item){-weight, 0, stack});
  }
  sort_items(order.items, order.count);
  AUTO_FREE uint32_t *numbers = NEW(uint32_t, stacks->list.count);
  buffer *json = &flame->metrics;
  json_put_open(json, "boxes", '[');
  ARRAY_EACH (item, order) {
    if (size_of(flame) > size_limit) break;
    uint32_t stack = item->row, caller = stacks->list.items[stack].caller;
    if (caller != NONE && !numbers[caller]) continue;
    numbers[stack] = (uint32_t)++kept;
    PAGE_PUT_INTS(json, caller == NONE ? 0 : numbers[caller], name_index(flame, stack));
    for (size_t side = 0; side < weights->sides; side++)
      PAGE_PUT_INTS(json, weights->totals[side][stack], metric_value(&weights->metrics[side], stack, false));
  }
  buffer_add_char(json, ']');
  json_put_int_member(json, "leftOut", left_out - kept);
}

static const char *unit_of(const struct metric *metric) {
  if (metric->is_time) return "ns";
  return metric->kind == METRIC_OF_BYTES ? "bytes" : metric->kind == METRIC_OF_EVENTS ? "events" : "cycles";
}

static void put_graph(struct flame *flame, const struct weights *weights, size_t size_limit) {
  buffer *json = &flame->metrics;
  json_put_open(json, NULL, '{');
  page_put_label(json, "name", strings_span(&flame->profile->strings, weights->metrics->name));
  page_put_label(json, "words",
                 event_in_plain_words(strings_span(&flame->profile->strings, weights->metrics->name)));
  json_put_text_member(json, "unit", span_of(unit_of(weights->metrics)));
  json_put_bool_member(json, "isCounter", weights->metrics->kind == METRIC_OF_FIGURES);
  json_put_open(json, "totals", '[');
  for (size_t side = 0; side < weights->sides; side++)
    PAGE_PUT_INTS(json, weights->totals[side][flame->profile->stacks.list.count]);
  buffer_add_char(json, ']');
  json_put_open(json, "steps", '[');
  page_put_ints(json, weights->steps, weights->sides);
  buffer_add_char(json, ']');
  put_boxes(flame, weights, size_limit);
  buffer_add_char(json, '}');
}

static void put_metric(struct flame *flame, const struct metric *metric, bool count, size_t size_limit) {
  struct metric counted = {metric->name};
  for (uint32_t stack = 0; count && stack < flame->profile->stacks.list.count; stack++)
    metric_add(&counted, stack, metric_value(metric, stack, true), 0);
  if (count) metric = &counted;
  AUTO_FREE int64_t *totals = profile_totals(flame->profile, metric, false);
  put_graph(flame, &(struct weights){metric, &totals, 1, &(int64_t){1}}, size_limit);
  ARRAY_FREE(counted.amounts);
}

static struct flame begin(const struct profile *profile) {
  struct flame flame = {profile};
  buffer_add_char(&flame.metrics, '[');
  buffer_add_char(&flame.names, '[');
  return flame;
}

// Leaves the section's object open.
static void finish(buffer *json, struct flame *flame) {
  buffer_add_text(json, "{\"metrics\":");
  buffer_add(json, buffer_span(&flame->metrics));
  buffer_add_text(json, "],\"names\":");
  buffer_add(json, buffer_span(&flame->names));
  buffer_add_char(json, ']');
  buffer_free(&flame->metrics);
  buffer_free(&flame->names);
  keys_free(&flame->name_keys);
}

// The metric that is shown first comes last, and has whatever room the others left: at least half.
static void put_profile(buffer *json, const struct profile *profile, const struct metric *first, bool count) {
  struct flame flame = begin(profile);
  size_t others = MIN(profile->metrics.count, METRIC_LIMIT) - 1, done = 0;
  ARRAY_EACH (metric, profile->metrics)
    if (metric != first && done < others) put_metric(&flame, metric, count, SIZE_LIMIT / 2 * ++done / others);
  put_metric(&flame, first, count, SIZE_LIMIT);
  finish(json, &flame);
  json_put_int_member(json, "metricsLeftOut", (int64_t)(profile->metrics.count - others - 1));
  buffer_add_char(json, '}');
}

static bool put_flame(buffer *json, const struct page_content *content) {
  AUTO(profile_free) struct profile profile;
  struct error error;
  bool any = profile_build(&profile, content->timeline,
                           content->options->by_line ? PROFILE_BY_LINE : PROFILE_BY_FUNCTION, &error);
  if (any) {
    const struct metric *first = profile_choose(&profile, content->options, &error);
    NOTE(content->options->notes, metric_unknown, !first,
         "the input has no metric '%s', so the flame graph opens on another", content->options->metric);
    if (!first) first = profile_choose(&profile, &(struct write_options){0}, &error);
    put_profile(json, &profile, first, content->options->count);
  }
  return any;
}

const struct page_section flame_section = {"flame", put_flame};

static bool put_flame_diff(buffer *json, const struct page_content *content) {
  const struct profile_diff *diff = content->comparison->stacks;
  if (!diff) return false;
  struct flame flame = begin(&diff->profile);
  put_graph(&flame, &(struct weights){diff->profile.metrics.items, diff->totals, RUN_SIDES, diff->steps},
            SIZE_LIMIT);
  finish(json, &flame);
  json_put_bool_member(json, "perStep", diff->per_step);
  buffer_add_char(json, '}');
  return true;
}

const struct page_section flame_diff_section = {"flame", put_flame_diff};
