// The top-level "sonde" member: the tables of a trace that are not events.
#include "read/trace_json/reading.h"

static uint32_t track_named(struct reading *reading, const struct json_node *row, const uint32_t *tracks) {
  const struct strings *strings = &reading->trace->strings;
  uint32_t process =
      keys_find(&reading->process_keys, strings_find(strings, json_member_text(row, "pid")), 0);
  uint32_t place =
      keys_find(&reading->place_keys, process, strings_find(strings, json_member_text(row, "tid")));
  return place == NONE ? NONE : tracks[place];
}

static void add_aggregate(struct reading *reading, const struct json_node *row, const uint32_t *tracks) {
  struct trace *trace = reading->trace;
  struct aggregate aggregate = {json_member_string(&trace->strings, row, "name"),
                                track_named(reading, row, tracks),
                                own_class(json_member_text(row, "class")),
                                json_member_int(row, "count", 0),
                                json_member_int(row, "total_ns", -1),
                                json_member_int(row, "self_ns", -1),
                                json_member_int(row, "min_ns", UNKNOWN)};
  bool valid = aggregate.track != NONE && aggregate.count > 0 && aggregate.total >= 0 && aggregate.self >= 0;
  NOTE_WARNING(&trace->notes, "aggregate_damaged", !valid,
               "sums of slices that are incomplete or have no track were left out");
  if (valid) ARRAY_PUSH(trace->aggregates, aggregate);
}

static void add_allocation(struct trace *trace, const struct json_node *row) {
  struct allocation allocation = {.time = time_clamp(json_member_int(row, "time_ns", 0)),
                                  .bytes = json_member_int(row, "bytes", UNKNOWN),
                                  .total = json_member_int(row, "total", UNKNOWN),
                                  .pool = json_member_string(&trace->strings, row, "pool"),
                                  .site = json_member_string(&trace->strings, row, "site"),
                                  .release = json_member(row, "release"),
                                  .summed = json_member(row, "summed"),
                                  .guessed = json_member(row, "guessed"),
                                  .carried = json_member(row, "carried")};
  allocation.leaked = !allocation.release && json_member(row, "leaked");
  span_to_hex(json_member_text(row, "address"), &allocation.address);
  extent_cover(&trace->extent, allocation.time, allocation.time);
  ARRAY_PUSH(trace->allocations, allocation);
}

static void add_memory(struct trace *trace, const struct json_node *root) {
  JSON_EACH (row, json_member(root, "allocations")) add_allocation(trace, row);
  int64_t start = json_member_int(root, "start_ns", UNKNOWN);
  if (start != UNKNOWN) extent_cover(&trace->extent, time_clamp(start), time_clamp(start));
  for (enum leak_check check = LEAKS_UNKNOWN; check <= LEAKS_LISTED; check++)
    if (span_is(json_member_text(root, "leaks"), leak_check_name(check))) trace->leak_check = check;
}

static int64_t length_of(const struct json_node *row, const char *key) {
  return time_clamp(MAX(json_member_int(row, key, 0), 0));
}

static void add_steps(struct trace *trace, const struct json_node *root) {
  JSON_EACH (row, json_member(root, "steps"))
    ARRAY_PUSH(trace->steps,
               (struct step){json_member_int(row, "step", 0), time_clamp(json_member_int(row, "start_ns", 0)),
                             length_of(row, "duration_ns")});
  JSON_EACH (row, json_member(root, "rounds"))
    ARRAY_PUSH(trace->rounds,
               (struct round){json_member_int(row, "round", 0),
                              time_clamp(json_member_int(row, "start_ns", 0)), length_of(row, "setup_ns"),
                              length_of(row, "work_ns"), length_of(row, "teardown_ns")});
}

void apply_own_summary(struct reading *reading, struct span own, const uint32_t *tracks) {
  struct trace *trace = reading->trace;
  struct json_tree tree;
  const struct json_node *root = own_parse(&tree, own);
  trace->lost_samples = MAX(json_member_int(root, "lost_samples", 0), 0);
  JSON_EACH (warning, json_member(root, "warnings"))
    NOTE_WARNING(&trace->notes, "original_warning", 1,
                 "the input that this was made from had a warning: %.*s", SPAN_FORMAT(warning->value.text));
  JSON_EACH (row, json_member(root, "aggregates")) add_aggregate(reading, row, tracks);
  JSON_EACH (row, json_member(root, "dispatches")) add_own_dispatch(trace, row);
  add_memory(trace, root);
  add_steps(trace, root);
  json_tree_free(&tree);
}
