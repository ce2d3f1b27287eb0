// The table of reports.
#pragma once

#include "read/names/frameworks.h"
#include "report/engine/report.h"

// In the order in which the help lists them.
// clang-format off
#define REPORTS(X) \
  X(info) X(notes) X(slices) X(work) X(roofline) X(modules) X(tracks) X(devices) X(gaps) X(pauses) X(steps) \
  X(rounds) X(launches) X(collectives) X(ranks) X(critical_path) X(events) X(hot) X(callers) X(callees) \
  X(top_down) X(bottom_up) X(threads) X(waits) X(frames) X(memory) X(growth) X(failures) X(leaks) X(cycles)
// clang-format on

#define AS_REPORT_DECLARATION(name) extern const struct report name##_report;
REPORTS(AS_REPORT_DECLARATION)
extern const struct report *const reports[];
extern const size_t report_count;

// NULL when there is none.
const struct report *report_named(const char *name);
// If `notes` was asked for, adds the reports that have `finish_notes`, hidden.
void answers_request_note_sources(answer_list *answers);
void critical_path_add_notes(struct trace *trace);

// For the summary alone
// `cycles` by chain, with the dispatches of each pipeline added up.
extern const struct report cycles_summary_report;
// How the time for which threads lived divides.
extern const struct report elapsed_report;
// MEMORY_CHART_WIDTH rows for each pool, with the most that it held in each part of the span.
extern const struct report memory_chart_report;
enum { MEMORY_CHART_WIDTH = 56 };
// That of `slices`, which it also uses for helper threads.
// clang-format off
#define SLICES_SHAPE {{{KEY_TEXT, KEY_NUMBER, KEY_NUMBER, VALUE_SUM, VALUE_SUM, VALUE_KNOWN_SUM, VALUE_MIN, VALUE_MAX}, \
                       {KEY_TEXT, KEY_NUMBER, KEY_NUMBER, KEY_NUMBER, VALUE_SUM}}}
// clang-format on
