// Named address ranges. A zeroed table is empty; add, then seal, then find.
#pragma once

#include "base/arena.h"
#include "base/array.h"

struct symbol {
  uint64_t start, end;
  const char *name; // not owned, and not terminated
  uint32_t name_size;
  uint32_t preference; // among symbols at one address the highest wins, and then the last added
};

struct symbol_table {
  ARRAY(struct symbol) symbols;
  u64_array reach;    // by symbol: the greatest end up to it
  struct arena names; // for whoever adds names that nothing else keeps
  bool later_wins;    // overlaps go to the last added, not to the innermost. For JIT code
};

void symbol_table_add(struct symbol_table *table, uint64_t start, uint64_t size, struct span name,
                      uint32_t preference);
void symbol_table_seal(struct symbol_table *table);
// NULL, or empty, when no symbol holds the address.
const struct symbol *symbol_table_at(const struct symbol_table *table, uint64_t address);
struct span symbol_table_find(const struct symbol_table *table, uint64_t address);
void symbol_table_free(struct symbol_table *table);

// Both keep pointers into `text`, and leave the table sealed.
// /proc/kallsyms. The table stays empty if the addresses are hidden.
void symbol_table_parse_kallsyms(struct symbol_table *table, struct span text);
// /tmp/perf-PID.map
void symbol_table_parse_jit_map(struct symbol_table *table, struct span text);
// The address of one name in kallsyms text, or 0.
uint64_t kallsyms_address_of(struct span text, const char *name);
