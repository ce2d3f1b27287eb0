// The arguments of one call of a PyTorch operator, as its profiler records them.
#pragma once

#include "model/schema/work.h"
#include "wire/json.h"

enum { RANK_LIMIT = 12, ARGUMENT_LIMIT = 32 };

// A list of numbers: a tensor's dimensions, or a scalar argument's items.
struct numbers {
  size_t count;
  double items[RANK_LIMIT];
};

struct operand {
  bool is_tensor; // of a known type. A number that is passed as a tensor has no dimensions
  enum dtype type;
  struct numbers dims;
  double stored;         // its elements, with each broadcast dimension taken as 1
  struct numbers scalar; // empty where none was recorded
};

struct signature {
  size_t count;
  struct operand operands[ARGUMENT_LIMIT]; // zeroed past `count`
};

// The members "Input Dims", "Input type", "Concrete Inputs" and "Input Strides". Any may be absent.
struct recorded_arguments {
  struct json_value dims, types, scalars, strides;
};

// False if there are no dimensions or no types, or if they are past the limits.
bool signature_parse(struct signature *signature, const struct recorded_arguments *recorded);
// By the name that PyTorch, its collectives or HCCL give it.
enum dtype dtype_named(struct span name);
double numbers_product(const struct numbers *numbers, size_t first);
