// What the reports on memory can take for the holder of a block, and its name.
#pragma once

#include "model/memory_use.h"

// As those reports list their keys.
enum holder_key { HELD_BY_POOL, HELD_BY_SITE, HELD_BY_MODULE, HELD_BY_STACK };
#define HOLDER_KEYS                                                                                          \
  { "pool", "site", "module", "stack" }
#define HOLDER_NEEDS                                                                                         \
  { [HELD_BY_MODULE] = NEED_WORK | NEED_ORIGINS, [HELD_BY_STACK] = NEED_STACKS }

// Numbers holders by the ids of their names in `texts`.
struct named_holders {
  struct holders holders;
  enum holder_key key;
  struct strings *texts;
  u32_array by_string, by_stack;
};

void named_holders_open(struct named_holders *named, const struct trace *trace, enum holder_key key,
                        struct strings *texts);
void named_holders_close(struct named_holders *named);
// Each use's site is an id in `texts`.
memory_use_list memory_use_named(const struct trace *trace, enum holder_key key, struct strings *texts);
