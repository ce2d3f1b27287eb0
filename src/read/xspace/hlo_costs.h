// The FLOPs and bytes of a compiled program's instructions, from their shapes.
#pragma once

#include "base/keys.h"
#include "model/schema/work.h"

// One module's messages, by their ids. A zeroed one is empty.
struct hlo_index {
  struct keys instruction_ids, computation_ids;
  ARRAY(struct span) instructions, products; // the second by computation: its dot, or nothing
};

struct hlo_cost {
  int64_t flops, bytes; // or UNKNOWN
  enum dtype type;
  enum work_kind kind;
};

void hlo_index_add(struct hlo_index *index, struct span computation);
void hlo_index_free(struct hlo_index *index);
struct hlo_cost hlo_cost_of(const struct hlo_index *index, struct span instruction);
