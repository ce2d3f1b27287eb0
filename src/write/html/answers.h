// Reports as the page holds them. web/page/table.js describes the JSON.
#pragma once

#include "report/reports.h"
#include "write/html/section.h"

extern const struct page_section overview_section, reports_section, notes_section;

// Folds a timeline's traces, with times from each one's own start as `sonde report` has them.
void page_fold(answer_list *answers, const struct timeline *timeline, unsigned threads);
// Makes the tables.
void page_finish(answer_list *answers, const struct timeline *timeline);

struct table_limits {
  size_t rows;  // in each of the table's sections
  size_t bytes; // in all, and about
};

// Appends an element, with the rows that the terminal would show. It says how many rows the limits left out.
void page_put_table(buffer *json, const struct answer *answer, struct table_limits limits,
                    bool several_inputs);
// What JSON takes in the page, where each "<" is escaped.
size_t page_size_of(struct span json);
