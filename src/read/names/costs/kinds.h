// What sort of thing a piece of work is, by the names of its operator and its kernel.
#pragma once

#include "model/trace.h"

struct kind_cache {
  const struct trace *trace;
  ARRAY(uint8_t) kinds; // by string, plus one
};

enum work_kind kind_of_work(struct kind_cache *cache, const struct facts *facts);
void kind_cache_free(struct kind_cache *cache);

bool kernel_uses_tf32(struct span kernel);
// To or from the host, or another device.
bool copy_leaves_device(struct span copy);
