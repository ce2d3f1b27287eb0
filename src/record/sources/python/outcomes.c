#include "record/sources/python/outcomes.h"

#include <inttypes.h>

#include "base/units.h"

enum { NOTABLE_SLOWDOWN_PERCENT = 25 };

python_outcomes python_outcomes_parse(struct span lines) {
  python_outcomes outcomes = {0};
  while (lines.size) {
    struct span line = span_take_until(&lines, '\n');
    struct python_outcome outcome = {span_take_until(&line, '\t')};
    outcome.is_alive = span_is(span_take_until(&line, '\t'), "alive");
    outcome.state = span_take_until(&line, '\t');
    outcome.ending = span_take_until(&line, '\t');
    span_to_int(span_take_until(&line, '\t'), &outcome.steps);
    span_to_int(span_take_until(&line, '\t'), &outcome.slowdown_percent);
    outcome.version = span_take_until(&line, '\t');
    outcome.file = span_take_until(&line, '\t');
    outcome.message = line;
    ARRAY_PUSH(outcomes, outcome);
  }
  return outcomes;
}

// How much the lack of a trace tells. Launchers and data loaders import the framework too, and then do
// nothing.
enum weight { BYSTANDER, TOO_SHORT, LOSS };

static enum weight explain_miss(const struct python_outcome *outcome, const struct source_run *run,
                                struct error *why) {
  if (span_is(outcome->ending, "yielded")) {
    error_set(why, "it started a profiler of its own, to which Sonde gave way");
    error_set_fix(why, "read that profiler's trace with sonde report, or turn it off");
    return TOO_SHORT;
  }
  if (span_is(outcome->ending, "memory")) {
    error_set(why, "it grew past --max-growth before it did any work");
    error_set_fix(why, "let it load first, with --delay");
    return TOO_SHORT;
  }
  if (outcome->steps) {
    error_set(why, "it took only %" PRId64 " step%s, within warm-up", outcome->steps, plural(outcome->steps));
    error_set_fix(why, "let it run longer, or lower --skip-steps");
    return TOO_SHORT;
  }
  if (outcome->message.size) {
    error_set(why, "%.*s", SPAN_FORMAT(outcome->message));
    error_set_fix(
        why, "record steps, with --steps; for a program on the CPU, set CUDA_VISIBLE_DEVICES to nothing");
  } else if (run->source == &torch_source && python_skipped_steps(run->plan)) {
    error_set(why, "it took no step of an optimizer");
    error_set_fix(why, "for a program with none, record a window of time, as with --delay 30s --duration 5s");
  } else {
    error_set(why, "it did no work while the window was open");
    error_set_fix(why, run->plan->delay ? "shorten --delay, or lengthen --duration"
                                        : "let it run longer, or give --duration to record from its start");
  }
  return BYSTANDER;
}

static enum weight explain_cause(const struct python_outcome *outcome, const struct source_run *run,
                                 struct error *why) {
  if (python_outcome_is(outcome, "failed")) {
    error_set(why, "its profiler failed, in release %.*s: %.*s", SPAN_FORMAT(outcome->version),
              SPAN_FORMAT(outcome->message));
    error_set_fix(why, "check the device's free space, and that the release is one that the manual lists");
  } else if (python_outcome_is(outcome, "forked")) {
    error_set(why, "it was forked from a process that had started its profiler");
    error_set_fix(why, "have multiprocessing spawn its processes");
  } else if (python_outcome_is(outcome, "recording") || python_outcome_is(outcome, "saving")) {
    error_set(why, "it %s before its trace was written", outcome->is_alive ? "stopped answering" : "died");
    error_set_fix(
        why, "a fatal signal or os._exit leaves no chance to write; record fewer steps, or earlier ones");
  } else {
    return explain_miss(outcome, run, why);
  }
  return LOSS;
}

static enum weight explain(const struct python_outcome *outcome, const struct source_run *run,
                           struct error *why) {
  enum weight weight = explain_cause(outcome, run, why);
  error_set_subject(why, "%s left no trace in process %.*s", run->source->name, SPAN_FORMAT(outcome->pid));
  return weight;
}

static void note_trace(const struct python_outcome *outcome, const struct source_run *run, note_list *notes) {
  struct span ending = outcome->ending;
  NOTE(notes, trace_memory_limit, span_is(ending, "memory"),
       "process %.*s grew past --max-growth, so its trace ends early. If it was still loading, add --delay",
       SPAN_FORMAT(outcome->pid));
  NOTE(notes, trace_yielded, span_is(ending, "yielded"),
       "process %.*s started a profiler of its own, so its trace ends there", SPAN_FORMAT(outcome->pid));
  NOTE(notes, trace_missing, span_is(ending, "failure"), "the trace of process %.*s ends early: %.*s",
       SPAN_FORMAT(outcome->pid), SPAN_FORMAT(outcome->message));
  NOTE(notes, trace_fewer_steps,
       run->source == &torch_source && outcome->steps < python_wanted_steps(run->plan),
       "process %.*s was recorded for %" PRId64 " whole step%s, of the %" PRId64 " asked for",
       SPAN_FORMAT(outcome->pid), outcome->steps, plural(outcome->steps), python_wanted_steps(run->plan));
  NOTE(notes, trace_slowed_program, outcome->slowdown_percent >= NOTABLE_SLOWDOWN_PERCENT,
       "the recorded steps took %" PRId64
       "%% longer than the next ones. Unless the program was still warming up, "
       "that is the profiler's cost for each operator, and the host's share is smaller than it looks",
       outcome->slowdown_percent);
}

void python_outcome_note(const struct python_outcome *outcome, const struct source_run *run,
                         note_list *notes) {
  struct error why;
  if (python_outcome_is(outcome, "saved"))
    note_trace(outcome, run, notes);
  else if (explain(outcome, run, &why) != BYSTANDER)
    NOTE(notes, trace_missing, 1, "%s", why.message);
}

bool python_outcomes_check(const python_outcomes *outcomes, bool is_present, const struct source_run *run,
                           struct error *error) {
  if (!is_present) {
    error_set(error, "no Python ran the hook that records %s", run->source->name);
    error_set_fix(error,
                  "python -I, -E and -S ignore it, and so does a command that replaces PYTHONPATH or enters "
                  "a container; run Sonde inside that");
  } else {
    error_set(error, "the command did not import %s", run->source->name);
    error_set_fix(error, "check that it got that far, and that --with names its framework");
  }
  int heaviest = -1;
  ARRAY_EACH (outcome, *outcomes) {
    if (python_outcome_is(outcome, "saved")) return true;
    struct error why;
    int weight = (int)explain(outcome, run, &why);
    if (weight >= heaviest) *error = why;
    heaviest = MAX(heaviest, weight);
  }
  return false;
}
