#include "read/trace_json/ascend.h"

#include "base/keys.h"

void ascend_set_parts_aside(struct trace *trace) {
  AUTO(keys_free) struct keys collectives = {0};
  ARRAY_EACH (link, trace->pending.links)
    if (trace->slices.items[link->slice].class == CLASS_COMMUNICATION) keys_add(&collectives, link->key, 0);
  ARRAY_EACH (link, trace->pending.links) {
    struct slice *slice = &trace->slices.items[link->slice];
    if (slice->class > CLASS_COMMUNICATION && keys_find(&collectives, link->key, 0) != NONE)
      slice->class = CLASS_OTHER;
  }
}
