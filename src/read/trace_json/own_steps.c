// The tables of steps and rounds in Sonde's own files.
#include "read/trace_json/reading.h"

static int64_t length_of(const struct json_node *row, const char *key) {
  return time_clamp(MAX(json_member_int(row, key, 0), 0));
}

void add_own_steps(struct trace *trace, const struct json_node *root) {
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
