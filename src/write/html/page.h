// The page: one HTML document that holds its code, its styles and its data.
#pragma once

#include "write/html/section.h"

void page_put(buffer *html, const struct page_content *content);
// NULL when there is none.
const struct page_section *page_section_named(struct span name);
