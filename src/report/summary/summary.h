// The default summary: which reports fit the data, and the findings that lead them.
#pragma once

#include "report/reports.h"
#include "report/summary/findings.h"

// Asks for every report that the summary might show, in the order in which it would.
void summary_request(answer_list *answers);
// Skips the tables that the input cannot fill. Among several inputs, its work would still count in them.
void summary_expect_one_input(answer_list *answers);

// Given the finished answers and the inputs' notes, hides the answers that say nothing here, and appends a
// line that describes the inputs and the findings, most important first.
void summary_compose(answer_list *answers, const note_list *notes, name_shortener *shorten, buffer *headline,
                     finding_list *findings);

// Every `applies` that the summary uses, under the name that stored summaries know it by. Ends with no name.
extern const struct summary_condition {
  const char *name;
  bool (*holds)(const struct trace *trace);
} summary_conditions[];
