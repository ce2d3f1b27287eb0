// The parts of the page's data. Each is one JSON value, which the view of the same name in web/page shows.
#pragma once

#include "write/writer.h"

struct page_content {
  const struct timeline *timeline;
  const struct write_options *options;
  bool served;                              // so detail can be left for the server to give
  bool sections_come_late;                  // the page only names them, and asks the server for each
  struct timeline_index *index;             // the server's, which saves opening another; or NULL
  const struct page_comparison *comparison; // NULL for a profile. A comparison has nothing else
};

struct page_section {
  const char *name;
  // Appends the value. Returns false, with nothing appended, when the profile has nothing for this section.
  bool (*put)(buffer *json, const struct page_content *content);
};

// Those that are drawn. Each keeps to a size, and says what it left out to do so.
extern const struct page_section flame_section, devices_section, memory_section, cycles_section,
    comparison_section, flame_diff_section, timeline_section;
