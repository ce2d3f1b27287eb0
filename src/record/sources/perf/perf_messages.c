// Turning what perf says into errors and notes.
#include "record/sources/perf/perf.h"

#include "record/sources/perf/options.h"
#include "record/sources/perf/sampler.h"

#define LIST_EVENTS "`perf list` shows the events there are; cpu-clock works everywhere"

extern const char embedded_perf_check_sh[];

static const struct sampler_cause causes[] = {
    {"event syntax error", LIST_EVENTS},
    {"not supported", LIST_EVENTS},
    {"doesn't support sampling", LIST_EVENTS},
    {"No such process", "check that the process still runs"},
    {"perf_event_mlock_kb", "allow perf more locked memory: sudo sysctl kernel.perf_event_mlock_kb=8192"},
    {"Too many", "raise the limit on open files (ulimit -n), or record fewer events"},
    {"enable system wide", "this event belongs to no process: record it with --all-cpus"},
    {"Function not implemented",
     "use a kernel built with CONFIG_PERF_EVENTS, outside any sandbox that hides it"},
    {0},
};

static struct span line_with(struct span log, const char *clue) {
  while (log.size) {
    struct span line = span_trim(span_take_until(&log, '\n'));
    if (span_contains(line, clue)) return line;
  }
  return SPAN("");
}

// Newer versions wrap the reason in lines that say only that an event did not open. Every version may first
// report on the trial events with which it probes the kernel.
static bool is_padding(struct span line) {
  return !line.size || span_is(line, "Error:") || span_starts_with(line, "[ perf record") ||
         span_starts_with(line, "Failure to open ") || span_starts_with(line, "perf_event_open(...");
}

// Its first few lines as one, without progress lines and the usage text.
static void add_complaint(buffer *out, struct span log) {
  enum { MOST_LINES = 3 };
  for (int lines = 0; log.size && lines < MOST_LINES;) {
    struct span line = span_trim(span_take_until(&log, '\n'));
    if (span_starts_with(line, "Usage:") || span_starts_with(line, "Run 'perf list'")) break;
    if (is_padding(line)) continue;
    span_take_prefix(&line, "\\___ ");
    buffer_format(out, "%s%.*s", lines++ ? " " : "", SPAN_FORMAT(line));
  }
}

// What helps depends on who the user is on the device. `level` is the perf_event_paranoid that the recording
// needs, or empty if that setting is not what refused it.
static bool explain_refusal(struct source_run *run, struct span refusal, const char *level,
                            struct error *error) {
  AUTO_BUFFER fix = {0};
  const char *remark = run->plan->pids.count ? ", which is the only way for another user's process" : "";
  bool asked = device_call(run->device, embedded_perf_check_sh,
                           WORDS("perf_fix_refusal", level, level, remark), &fix, error);
  if (span_ends_with(refusal, ":")) refusal.size--;
  error_set(error, "the kernel does not allow this recording (%.*s)", SPAN_FORMAT(refusal));
  return asked && FAIL_FIX(error, "%.*s", SPAN_FORMAT(span_trim(buffer_span(&fix))));
}

// On a full disk perf may not have been able to log the fact.
bool perf_explain_full_disk(struct source_run *run, struct span log, struct error *error) {
  struct error ignored;
  if (!span_contains(log, "No space left") && !span_contains(log, "quota exceeded") &&
      !device_call(run->device, "", WORDS("device_is_full", run->device->folder), NULL, &ignored))
    return false;
  error_set(error, "perf ran out of disk space in %s", run->device->folder);
  error_set_fix(error,
                "free some space, set SONDE_RUN_ROOT to a folder on another disk, or lower --frequency");
  return true;
}

bool perf_explain_failure(struct source_run *run, struct span log, int status, struct error *error) {
  struct span setting = line_with(log, "perf_event_paranoid setting is"),
              forbidden = line_with(log, "No permission to enable");
  if (forbidden.size) return explain_refusal(run, forbidden, "", error);
  if (setting.size) return explain_refusal(run, setting, run->plan->all_cpus ? "0" : "1", error);
  if (perf_explain_full_disk(run, log, error)) return false;
  AUTO_BUFFER complaint = {0};
  add_complaint(&complaint, log);
  return sampler_fail(run, buffer_span(&complaint), status, causes, error);
}

void perf_note_warnings(struct span log, note_list *notes) {
  struct span throttled = line_with(log, "Maximum frequency rate");
  span_take_prefix(&throttled, "warning: ");
  NOTE(notes, frequency_lowered, throttled.size > 0,
       "perf sampled less often than asked: %.*s The limit is kernel.perf_event_max_sample_rate",
       SPAN_FORMAT(throttled));
  // Newer versions go on without an event that they cannot open.
  struct span dropped = line_with(log, "which will be removed");
  NOTE(notes, event_dropped, dropped.size > 0, "perf did not sample every event: %.*s", SPAN_FORMAT(dropped));
}

// Asks of the command, and not of the plan, which `sonde restore` does not have.
static bool ran_with(const struct source_run *run, const char *name) {
  ARRAY_EACH (word, run->entry.command)
    if (span_starts_with(span_of(*word), "--event=") && strstr(*word, name)) return true;
  return false;
}

// Modifiers follow the last colon or slash, in any order: "cycles:Pu", "cpu_core/cycles/u".
static bool is_user_only(const char *event) {
  const char *modifiers = event;
  for (const char *c = event; *c; c++)
    if (*c == ':' || *c == '/') modifiers = c + 1;
  return modifiers != event && strchr(modifiers, 'u') && !modifiers[strspn(modifiers, "uhpPGHISDWeb")];
}

static bool asked_for_user_only(const struct source_run *run) {
  ARRAY_EACH (word, run->entry.command)
    if (span_starts_with(span_of(*word), "--event=") && is_user_only(*word)) return true;
  return ran_with(run, ":u");
}

// Newer versions fall back to task-clock unless they record whole CPUs.
void perf_note_events(struct source_run *run, const struct trace *trace) {
  static const char *const clocks[] = {"cpu-clock", "task-clock"};
  const note_list *notes = &run->entry.notes;
  if (notes_find(notes, NOTE_event_fell_back) || notes_find(notes, NOTE_event_replaced) ||
      notes_find(notes, NOTE_kernel_not_sampled))
    return;
  const char *fallback = NULL;
  bool user_only = false;
  ARRAY_EACH (event, trace->events) {
    for (size_t i = 0; i < COUNT_OF(clocks); i++)
      if (span_starts_with(trace_span(trace, event->name), clocks[i]) && !ran_with(run, clocks[i]))
        fallback = clocks[i];
    user_only |= is_user_only(trace_text(trace, event->name));
  }
  if (fallback)
    sampler_note_fallback(run, fallback, sampling_of(run->plan)->events.count && ran_with(run, "cycles"));
  NOTE(&run->entry.notes, kernel_not_sampled, user_only && !asked_for_user_only(run),
       "time in the kernel was not sampled. To allow it: sudo sysctl kernel.perf_event_paranoid=1");
}
