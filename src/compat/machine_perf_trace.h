// The conversions behind `sonde compat machine-perf-trace`. None opens a file, and errors give the cause
// alone.
#pragma once

#include "read/pypto/machine.h"

// The first two take a machine that has a tick rate.

// Appends the lanes as a trace in compact JSON.
void machine_put_trace(const struct pypto_machine *machine, buffer *trace);
// Appends a table for each round. Post-process takes in the first device task alone unless
// `all_device_tasks`.
void machine_put_tables(const struct pypto_machine *machine, bool all_device_tasks, buffer *tables,
                        note_list *notes);

// Appends `other`, a trace in JSON, as compact JSON with the events of `trace` in front of its own. Those
// that it already has are not repeated.
bool machine_merge_traces(buffer *trace, buffer *other, buffer *merged, struct error *error);
// Appends the machine trace that a device's log holds in pieces, as compact JSON.
bool machine_parse_log(struct span log, buffer *lanes, note_list *notes, struct error *error);
