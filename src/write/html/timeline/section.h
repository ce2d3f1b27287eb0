// The page's section for the swimlanes.
#pragma once

#include "write/html/section.h"

extern const struct page_section timeline_section;
