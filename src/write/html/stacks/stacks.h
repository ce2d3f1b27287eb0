// What the served page asks about stacks, answered as the JSON that web/page/stacks/types.js describes.
#pragma once

#include "base/buffer.h"
#include "model/timeline.h"

struct stacks_request {
  int64_t metric;      // its `id`
  int64_t from, until; // which is left out
  u32_array tracks;    // numbered through all inputs. None means all
};

// Returns false, with nothing appended, if there is no such metric.
bool stacks_put_range(const struct timeline *timeline, const struct stacks_request *request, buffer *json);
// The lines near those that frames name, and nothing of any other file.
void stacks_put_source(const struct timeline *timeline, struct span path, const text_list *folders,
                       buffer *json);
