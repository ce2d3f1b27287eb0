// Telling the kernels of communication libraries from those that compute.
#pragma once

#include "base/buffer.h"
#include "model/trace.h"

// Appends a kernel's function with its namespaces, and without its result, template arguments or parameters.
// Those can name a communication library's types in a kernel that only computes.
void qualified_name(buffer *out, struct span kernel);
// Whether a glob matches a qualified name, or what follows any of its namespaces.
bool qualified_name_matches(const char *glob, const char *name);
// By the libraries that Sonde knows. A kernel that fuses a collective with arithmetic counts.
bool kernel_is_collective(struct span kernel);
// Communication that ends together on all its ranks, as a transfer between two of them does not.
bool work_is_collective(const struct trace *trace, const struct facts *facts);

enum message_size { SIZE_OF_INPUT, SIZE_OF_OUTPUT, SIZE_OF_LARGER, SIZE_OF_NOTHING };

struct collective_kind {
  const char *word, *name;
  enum message_size size;
  // How often each byte of the message crosses a link, in a group of R: `passes` * (R - 1) / R, or once for 0
  int passes;
};

// By any spelling of its name. NULL if it is none that Sonde knows.
const struct collective_kind *collective_kind_of(struct span name);
