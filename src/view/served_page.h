// The page as it is served, to any number of threads. A large profile's comes at once, without its sections.
// Each of those is worked out when first asked for, and kept.
#pragma once

#include <pthread.h>

#include "write/html/section.h"

struct served_page {
  const struct timeline *timeline;
  unsigned threads;
  pthread_mutex_t lock; // for the list; each section has its own
  ARRAY(struct kept_section *) kept;
};

void served_page_open(struct served_page *page, const struct timeline *timeline, unsigned threads);
void served_page_put(const struct served_page *page, buffer *html);
// Appends null when the profile has nothing for the section. False when there is none of that name.
// Of the index it reads only the layout, which never changes.
bool served_page_put_section(struct served_page *page, struct span name, struct timeline_index *index,
                             buffer *json);
void served_page_close(struct served_page *page);
