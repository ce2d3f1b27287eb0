// Where each op of a compiled program came from, according to the program's HLO proto.
#pragma once

#include "read/xspace/hlo_costs.h"

struct hlo_op {
  string_id scope, source, shape;
  struct hlo_cost cost; // if its kind is known
};

// A zeroed one is empty.
struct hlo_ops {
  bool with_costs;
  struct keys keys; // program and op name
  ARRAY(struct hlo_op) ops;
  struct keys modules; // by name
  u64_array programs;  // the first program of each module
};

// False if the proto is malformed; the ops before the fault are kept.
bool hlo_ops_add(struct hlo_ops *hlo, struct strings *strings, uint64_t program, struct span proto);
// For producers that name the module but not the program.
bool hlo_program_named(const struct hlo_ops *hlo, string_id module, uint64_t *program);
// Zeroed when there is none.
struct hlo_op hlo_op_find(const struct hlo_ops *hlo, uint64_t program, string_id name);
void hlo_ops_free(struct hlo_ops *hlo);
