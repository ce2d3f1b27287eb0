// What draw_swim_lane.py prints, and the contents of its files.
#pragma once

#include "compat/swim_lane/graph.h"
#include "wire/json_tree.h"
#include "wire/sink.h"

void swim_put_summary(buffer *out, const struct swim_graph *graph);
// merged_swimlane.json, and the counter events that end it.
void swim_write_trace(struct sink *sink, const struct swim_graph *graph);
void swim_write_counters(struct sink *sink, const struct swim_graph *graph);
// bubble_analysis.log
void swim_write_bubbles(struct sink *sink, const struct swim_graph *graph);
// execute.json
void swim_write_execution(struct sink *sink, const struct swim_graph *graph);
// pipe_usage.csv. `leaves` is the simulator's array of cycles for each leaf function.
void swim_write_pipe_usage(struct sink *sink, const struct swim_graph *graph, const struct json_node *leaves,
                           note_list *notes);
