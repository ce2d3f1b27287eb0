// The driver's debug database, which ties each stripe to the operators that it runs. A zeroed one is empty.
#pragma once

#include "base/buffer.h"
#include "read/nx/spirv.h"

// In the file's order, which alone tells them apart.
enum nx_table {
  NX_OPERATORS,
  NX_OTHER_OPERATORS,
  NX_FUSED,
  NX_CHAINS,
  NX_CASCADES,
  NX_STRIPES,
  NX_STRIPE_NUMBERS,
  NX_TABLE_COUNT,
};

struct nx_database {
  struct span headers[NX_TABLE_COUNT];
  struct strings ids;
  struct keys row_keys; // table and id
  ARRAY(struct span) rows;
  struct strings listed_stripes; // those whose number is their id
};

struct nx_chain {
  buffer operators;      // their types, joined by ", "
  struct strings labels; // each once
  size_t broken_links, odd_labels;
};

// The text must outlast the database.
void nx_database_parse(struct nx_database *database, struct span text);
void nx_database_free(struct nx_database *database);
// Gives the ids of a stripe's chain and cascade, each empty when it is not known.
void nx_database_place(const struct nx_database *database, uint32_t stripe, struct span *chain,
                       struct span *cascade);
struct nx_chain nx_database_chain(const struct nx_database *database, struct span id,
                                  const struct nx_names *names);
void nx_chain_free(struct nx_chain *chain);
