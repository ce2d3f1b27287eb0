// threads: how each thread spent its life.
#include "model/thread_times.h"
#include "report/reports.h"
#include "report/rows.h"
#include "report/samples/command_lines.h"

typedef struct threads_row output_row;

enum { INPUT, PID, TID, PROCESS, THREAD, IN_STATE, LIFETIME = IN_STATE + STATE_COUNT, WAITS, COMMAND };

static void fold(struct partial *partial, const struct trace *trace, size_t key UNUSED) {
  AUTO_FREE struct thread_times *all = thread_times_of(trace);
  for (uint32_t i = 0; i < trace->tracks.count; i++) {
    const struct group *group = trace_group_of(trace, i);
    const struct track *track = &trace->tracks.items[i];
    const struct thread_times *times = &all[i];
    if (!times->lifetime) continue;
    TALLY_ADD(partial->tallies, fold_text(partial, trace, trace->name), group->pid, track->tid,
              fold_text(partial, trace, group->name), fold_text(partial, trace, track->name),
              times->in_state[STATE_RUNNING], times->in_state[STATE_RUNNABLE],
              times->in_state[STATE_SLEEPING], times->in_state[STATE_BLOCKED], times->lifetime, times->waits,
              fold_text(partial, trace, group->command));
  }
}

static void finish(const struct partial *partial, size_t key UNUSED, struct table *table) {
  TABLE_SET_COLUMNS(table, COLUMN(input, COLUMN_PATH, "input", .is_input = true),
                    COLUMN(process, COLUMN_TEXT, "process"), COLUMN(thread, COLUMN_TEXT, "thread"),
                    COLUMN(tid, COLUMN_NUMBER, "tid"), COLUMN(running_ns, COLUMN_TIME, "running"),
                    COLUMN(runnable_ns, COLUMN_TIME, "waiting for a CPU"),
                    COLUMN(sleeping_ns, COLUMN_TIME, "sleeping"), COLUMN(blocked_ns, COLUMN_TIME, "blocked"),
                    COLUMN(lifetime_ns, COLUMN_TIME, "lifetime"), COLUMN(waits, COLUMN_COUNT, "waits"),
                    COLUMN(pid, COLUMN_NUMBER), COLUMN(command, COLUMN_TEXT),
                    COLUMN(arguments, COLUMN_TEXT, "what differs in its command"));
  table->when_empty =
      "the input has no context switches; sonde record takes them, as does perf record --switch-events";
  TALLY_EACH (row, partial->tallies)
    TABLE_ADD_ROW(table, .input = partial_cell(partial, row[INPUT]),
                  .process = partial_cell(partial, row[PROCESS]),
                  .thread = partial_cell(partial, row[THREAD]), .tid = cell_int(row[TID]),
                  .running_ns = cell_int(row[IN_STATE + STATE_RUNNING]),
                  .runnable_ns = cell_int(row[IN_STATE + STATE_RUNNABLE]),
                  .sleeping_ns = cell_int(row[IN_STATE + STATE_SLEEPING]),
                  .blocked_ns = cell_int(row[IN_STATE + STATE_BLOCKED]),
                  .lifetime_ns = cell_int(row[LIFETIME]), .waits = cell_int(row[WAITS]),
                  .pid = cell_int(row[PID]), .command = partial_cell(partial, row[COMMAND]));
  TABLE_SORT(table, DOWN(running_ns), UP(input), UP(tid));
  tell_commands_apart(table, COLUMN_OF(output_row, process), COLUMN_OF(output_row, command),
                      COLUMN_OF(output_row, arguments));
}

const struct report threads_report = {
    .name = "threads",
    .description = "how long each thread ran and waited",
    .title = "Threads",
    .needs = NEED_STACKS | NEED_COMMAND_LINES,
    .shape = {{{KEY_INPUT, KEY_NUMBER, KEY_NUMBER, KEY_TEXT, KEY_TEXT, VALUE_SUM, VALUE_SUM, VALUE_SUM,
                VALUE_SUM, VALUE_SUM, VALUE_SUM, VALUE_TEXT}}},
    .may_be_absent = true,
    .fold = fold,
    .finish = finish,
};
