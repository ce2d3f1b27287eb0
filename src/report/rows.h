// The rows of the tables that other code reads, such as the summary. devices_row(table, 2) gives a table's
// third.
#pragma once

#include "model/table.h"

#define SHARED_ROW(report, ...)                                                                              \
  struct report##_row {                                                                                      \
    struct cell __VA_ARGS__;                                                                                 \
  };                                                                                                         \
  static inline const struct report##_row *report##_row(const struct table *table, size_t row) {             \
    return table_typed_row(table, row, sizeof(struct report##_row));                                         \
  }

#define COLUMN_SUM(report, table, member) table_sum(table, COLUMN_OF(struct report##_row, member))

SHARED_ROW(info, input, format, span_ns, tracks, slices, flows, samples, lost_samples)
SHARED_ROW(notes, input, severity, code, count, message)
SHARED_ROW(slices, name, side, class, count, total_ns, self_ns, min_ns, p50_ns, p99_ns, max_ns)
SHARED_ROW(devices, input, device, unit, units, span_ns, busy_ns, idle_ns, compute_ns, memory_ns,
           communication_ns, overlap_ns, exposed_communication_ns, utilization, model, unit_busy_ns)
SHARED_ROW(work, name, count, total_ns, share, flops, bytes, flops_per_s, peak_flops_share, bytes_per_s,
           peak_bytes_share, kernels, cores, waves)
SHARED_ROW(roofline, op, shape, dtype, count, total_ns, flops, bytes, flops_per_s, bytes_per_s, bound,
           ideal_ns, headroom_ns, peak_share, share, kind, compute_ns, tensors)
SHARED_ROW(gains, description, words, gain, measured_ns, is_whole_run, inputs, waiting, has_modules)
SHARED_ROW(gaps, input, device, name, cause, count, total_ns, after_launch_ns)
SHARED_ROW(steps, input, step, start_ns, duration_ns, device_duration_ns, busy_ns, gap_ns, period_ns)
SHARED_ROW(rounds, input, round, start_ns, setup_ns, work_ns, teardown_ns, overhead_ns)
SHARED_ROW(ranks, input, rank, world_size, collectives, late_ns, behind_ns, behind_share, steps, late_steps,
           straggler)
SHARED_ROW(cycles, input, pipeline, dispatch, stripe, chain, cascade, dispatches, cycles, share, counting,
           top_active, top_active_share, top_stall, top_stall_share, operators, labels)
SHARED_ROW(events, event, samples, weight, time_ns)
SHARED_ROW(hot, event, name, self_share, total_share, self_samples, self_weight, total_samples, total_weight,
           module, id, function, command, arguments)
SHARED_ROW(waits, name, waited_in, count, total_ns, share, weighted_share, threads, cost_ns, why_no_stack)
SHARED_ROW(threads, input, process, thread, tid, running_ns, runnable_ns, sleeping_ns, blocked_ns,
           lifetime_ns, waits, pid, command, arguments)
SHARED_ROW(frames, input, process, layer, frames, janky, app_late, compositor_late, dropped, mean_ns, max_ns)
SHARED_ROW(elapsed, elapsed_ns, running_ns, runnable_ns, waiting_ns, threads)
SHARED_ROW(memory, input, pool, site, at_pool_peak_bytes, peak_bytes, peak_at_ns, allocations, frees,
           allocated_bytes, end_bytes, pairing, counted_from, at_failure_bytes, reserved_peak_bytes,
           unused_at_growth_bytes)
SHARED_ROW(failures, input, pool, site, at_ns, requested_bytes, live_bytes, reserved_bytes, device_free_bytes,
           later_allocations)
SHARED_ROW(growth, input, pool, site, bytes_per_repeat, grown_bytes, blocks, repeats, repeats_are,
           pool_bytes_per_repeat)
SHARED_ROW(memory_chart, input, pool, bytes)
SHARED_ROW(pace, span_ns, idle_ns, host_ns, brief_ns, longest_ns, drains, drained_ns, runs, hidden_ns, steps,
           from_ns, until_ns, warms_up, latency_ns, latencies, dispatch_ns, migration_ns, lost_ns, stalled_ns,
           in_graph_ns, unlaunched_ns, times_operators, cuts_gap, stall, first, first_ns, second, second_ns,
           named_ns, flops, at_peak_ns)
