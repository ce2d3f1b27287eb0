// One input's collectives, under names that the other ranks give theirs too.
#pragma once

#include "read/names/collectives.h"

struct exchange {
  struct facts facts;
  uint32_t work;                      // its row, or NONE on the host
  const struct collective_kind *kind; // or NULL
  int64_t step;                       // its number, or UNKNOWN
  uint64_t series, id; // of those that are alike in one step, and of this one. 0 for a send or a receive
};

typedef ARRAY(struct exchange) exchange_list;

// In the order of launch. The host's count only where devices have none, since both would show the same.
exchange_list find_exchanges(const struct trace *trace);
