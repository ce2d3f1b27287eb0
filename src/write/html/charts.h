// The sections that the page draws as charts. Each keeps to a size, and says what it left out to do so.
#pragma once

#include "write/html/section.h"

extern const struct page_section flame_section, memory_section, cycles_section, comparison_section,
    flame_diff_section;
