// The FLOPs of PyTorch's operators, and the least bytes that they must move, from their arguments.
#pragma once

#include "read/names/costs/signature.h"

// Negative where a model cannot tell.
struct cost {
  double flops, bytes;
  enum dtype type;
};

#define NO_COST ((struct cost){-1, -1})

struct operator_model;
typedef struct cost cost_function(const struct operator_model *model, const struct operand *operands);

struct operator_model {
  const char *names; // with a space after each, and without "aten::" or the "_" of a call in place
  enum work_kind kind;
  cost_function *cost; // NULL where only the kind is known
  int8_t a, b, c;      // what each cost function says, mostly the places of arguments
};

// NULL for an operator that Sonde does not know.
const struct operator_model *operator_model_named(struct span name);
// Sets the flops, bytes and type that can be worked out.
void operator_estimate(const struct operator_model *model, const struct recorded_arguments *recorded,
                       struct facts *facts);

static inline double elements_of(const struct operand *tensor) { return numbers_product(&tensor->dims, 0); }
static inline double bytes_of(const struct operand *tensor) {
  return tensor->is_tensor ? tensor->stored * dtype_size(tensor->type) : 0;
}

// A list of one item stands for all. NAN if it was not recorded.
double scalar_at(const struct operand *operand, size_t index);

// products.c
cost_function product_cost, scaled_product_cost, grouped_product_cost, convolution_cost,
    general_convolution_cost, convolution_backward_cost, attention_cost, attention_backward_cost;
enum attention_layout { HEADS_FIRST = 1, POSITIONS_FIRST };
