// Copying from the device what is needed to name the code that a recording hit.
#pragma once

#include "model/trace.h"
#include "record/source.h"

struct symbol_store {
  struct source_run *run;
  struct strings seen; // what has been tried, whether or not it could be stored
};

// Stores what the trace's modules need. What the device cannot give is noted; this fails only when the
// capture cannot be written.
bool symbol_store_add(struct symbol_store *store, const struct trace *trace, struct error *error);
void symbol_store_free(struct symbol_store *store);
