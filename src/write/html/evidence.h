// The tables that a finding's command would print, where the page's own reports would give other figures.
#pragma once

#include "report/summary/findings.h"
#include "write/html/section.h"

// Appends the member `tables`, if the finding is about a part of the run or needs another order.
void page_put_evidence(buffer *json, const struct summary_finding *finding,
                       const struct page_content *content);
