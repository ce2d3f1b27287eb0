// The symbols of the kernel that a recording ran on, which the recording itself does not hold.
#pragma once

#include "base/buffer.h"
#include "base/threads.h"
#include "symbols/binary.h"

struct kernel_identity {
  struct build_id build_id;
  char reference[64];         // a symbol, usually _text,
  uint64_t reference_address; // and where it was. 0 when unknown
};

struct kernel_symbols {
  enum binary_status status;
  bool hidden;    // kptr_restrict zeroed the addresses
  uint64_t slide; // recorded address - address in the table. Not 0 for another boot, whose modules have moved
  buffer text;
  struct symbol_table table;
  _Atomic bool is_unwanted;
  struct task prefetch;
};

// The running kernel takes a while to list its symbols. This starts that in the background, if they are
// likely to be the ones needed. The symbols begin zeroed.
void kernel_symbols_prefetch(struct kernel_symbols *symbols, const struct symbol_search *search);

// `embedded` is kallsyms text that came inside the recording, or empty.
void kernel_symbols_load(struct kernel_symbols *symbols, const struct kernel_identity *identity,
                         struct span embedded, const struct symbol_search *search);
struct span kernel_function_at(const struct kernel_symbols *symbols, uint64_t address, bool in_module);
void kernel_symbols_free(struct kernel_symbols *symbols);
