// The tables of a trace:
//
//   X(name, row, the trace's member, columns, options...)
//
// The options are the last members of `struct schema_table`. What readers give refers only to earlier
// tables, or to earlier rows of its own. STORED(number, columns) gives a table's number in Perfetto exports,
// and how many of its columns version 1 had from the start. Neither ever changes.
#pragma once

// clang-format off
#define TABLES(X) X(INPUT, struct trace, name, INPUT_COLUMNS, STORED(0, 14)) ARRAY_TABLES(X)
#define ARRAY_TABLES(X) \
  X(GROUPS, struct group, groups, GROUP_COLUMNS, STORED(1, 8), .is_lookup = true) \
  X(TRACKS, struct track, tracks, TRACK_COLUMNS, STORED(2, 7), .is_lookup = true) \
  X(COUNTERS, struct counter, counters, COUNTER_COLUMNS, STORED(3, 2), .is_lookup = true) \
  X(DISPATCHES, struct dispatch, dispatches, DISPATCH_COLUMNS, STORED(8, 6), .is_lookup = true) \
  X(EVENTS, struct event, events, EVENT_COLUMNS, STORED(11, 2), .is_lookup = true, .json_list = "events") \
  X(MODULES, struct module, stacks.modules, MODULE_COLUMNS, STORED(12, 3), .is_lookup = true) \
  X(FRAMES, struct frame, stacks.frames, FRAME_COLUMNS, STORED(13, 3), .is_lookup = true) \
  X(STACKS, struct stack, stacks.list, STACK_COLUMNS, STORED(14, 2), .is_lookup = true) \
  X(SAMPLES, struct sample, samples, SAMPLE_COLUMNS, STORED(15, 7), .is_selected = true) \
  X(STATES, struct state_interval, states, STATE_COLUMNS, STORED(21, 5), .is_selected = true, \
    .json_list = "thread_states") \
  X(SOURCE_FILES, struct source_file, source_files, SOURCE_FILE_COLUMNS) \
  X(COUNTER_POINTS, struct counter_point, counter_points, COUNTER_POINT_COLUMNS, STORED(4, 3), .needs = NEED_SERIES) \
  X(AGGREGATES, struct aggregate, aggregates, AGGREGATE_COLUMNS, STORED(5, 7), .is_selected = true, \
    .json_list = "aggregates") \
  X(ROUNDS, struct round, rounds, ROUND_COLUMNS, STORED(6, 5), .json_list = "rounds") \
  X(STEPS, struct step, steps, STEP_COLUMNS, STORED(16, 3), .needs = NEED_WORK, .json_list = "steps") \
  X(FIGURES, struct figure, figures, FIGURE_COLUMNS, STORED(9, 3)) \
  X(MEASURES, struct measure, measures, MEASURE_COLUMNS, STORED(10, 9)) \
  X(SLICES, struct slice, slices, SLICE_COLUMNS) \
  X(ALLOCATIONS, struct allocation, allocations, ALLOCATION_COLUMNS, STORED(7, 11), .needs = NEED_ALLOCATIONS, \
    .json_list = "allocations") \
  X(STORED_SLICES, struct stored_slice, pending.stored_slices, STORED_SLICE_COLUMNS, STORED(17, 4), \
    .is_pending = true) \
  X(ARGUMENTS, struct argument, arguments, ARGUMENT_COLUMNS, .needs = NEED_ARGUMENTS) \
  X(DETAILS, struct slice_details, details, DETAIL_COLUMNS, .needs = NEED_ARGUMENTS, .is_by_slice = true) \
  X(FACTS, struct facts, facts, FACT_COLUMNS, STORED(18, 10)) \
  X(FLOWS, struct flow, flows, FLOW_COLUMNS, STORED(19, 3), .needs = NEED_WORK, .is_selected = true) \
  X(WORK, struct work, work, WORK_COLUMNS, .needs = NEED_WORK, .is_selected = true) \
  X(HOST_CALLS, struct host_call, host_calls, HOST_CALL_COLUMNS, .needs = NEED_COSTS, .is_selected = true) \
  X(READY, struct moment, ready, MOMENT_COLUMNS, .needs = NEED_WORK, .is_by_slice = true) \
  X(HELD, struct moment, held, MOMENT_COLUMNS, .needs = NEED_WORK, .is_by_slice = true) \
  X(ORDER, uint32_t, order, NO_COLUMNS) \
  X(MARGINS, struct margin, margins, NO_COLUMNS) \
  X(STEP_MARKS, struct step_mark, pending.steps, STEP_MARK_COLUMNS, STORED(20, 2), .needs = NEED_WORK, \
    .is_pending = true) \
  X(END_MARKS, struct end_mark, pending.ends, END_MARK_COLUMNS, .is_pending = true) \
  X(LINKS, struct link, pending.links, LINK_COLUMNS, .is_pending = true) \
  X(FLOW_POINTS, struct flow_point, pending.flow_points, FLOW_POINT_COLUMNS, .is_pending = true) \
  X(SEQUENCE_MARKS, struct sequence_mark, pending.sequences, SEQUENCE_MARK_COLUMNS, .is_pending = true) \
  X(WAIT_MARKS, struct wait_mark, pending.waits, WAIT_MARK_COLUMNS, .is_pending = true)
// clang-format on

#define AS_TABLE_ID(name, ...) TABLE_##name,
enum table_id { TABLES(AS_TABLE_ID) TABLE_COUNT };
