// The operators that multiply matrices. Each product of two numbers, with its addition, is two FLOPs.
#include <math.h>

#include "read/names/costs/operators.h"

static double from_end(const struct operand *tensor, size_t back) {
  return tensor->dims.items[tensor->dims.count - 1 - back];
}

static bool are_matrices(const struct operand *a, const struct operand *b) {
  return a->is_tensor && b->is_tensor && a->dims.count >= 2 && b->dims.count >= 2;
}

// `a` is the left matrix. If that is not 0, an addend comes first, which is not read when beta is 0.
struct cost product_cost(const struct operator_model *model, const struct operand *operands) {
  enum { BETA = 3 };
  const struct operand *left = &operands[model->a], *right = left + 1;
  if (!are_matrices(left, right) || from_end(left, 0) != from_end(right, 1)) return NO_COST;
  double outputs = elements_of(left) / MAX(from_end(left, 0), 1) * from_end(right, 0);
  double addend = model->a && scalar_at(&operands[BETA], 0) != 0 ? bytes_of(operands) : 0;
  double output_size = left->type == DTYPE_INT8 ? 4 : dtype_size(left->type);
  return (struct cost){2 * elements_of(left) * from_end(right, 0),
                       bytes_of(left) + bytes_of(right) + addend + outputs * output_size, left->type};
}

struct cost scaled_product_cost(const struct operator_model *model UNUSED, const struct operand *operands) {
  enum { OUTPUT_TYPE = 6, TORCH_FLOAT32 = 6 };
  const struct operand *left = operands, *right = left + 1;
  if (!are_matrices(left, right)) return NO_COST;
  double outputs = from_end(left, 1) * from_end(right, 0);
  double output_size = scalar_at(&operands[OUTPUT_TYPE], 0) == TORCH_FLOAT32 ? 4 : 2;
  return (struct cost){2 * outputs * from_end(left, 0),
                       bytes_of(left) + bytes_of(right) + outputs * output_size, left->type};
}

// A matrix of two dimensions holds all the groups, end to end.
struct cost grouped_product_cost(const struct operator_model *model UNUSED, const struct operand *operands) {
  enum { OFFSETS = 2, SCALED_OFFSETS = 4 };
  const struct operand *left = operands, *right = left + 1;
  if (!are_matrices(left, right)) return NO_COST;
  bool both_batched = left->dims.count == 3 && right->dims.count == 3;
  const struct operand *offsets = &operands[left->type == DTYPE_FLOAT8 ? SCALED_OFFSETS : OFFSETS];
  double groups = both_batched ? left->dims.items[0] : elements_of(offsets);
  double outputs = from_end(left, 1) * from_end(right, 0);
  double written =
      outputs * (left->dims.count == right->dims.count ? groups : 1) * MAX(dtype_size(left->type), 2);
  return (struct cost){2 * outputs * from_end(left, 0) * (both_batched ? groups : 1),
                       bytes_of(left) + bytes_of(right) + written, left->type};
}

struct convolution {
  const struct operand *input, *weight, *stride, *padding, *dilation;
  const struct operand *output_padding, *groups; // only if it is transposed
};

static double output_positions(const struct convolution *conv, size_t axis) {
  double in = conv->input->dims.items[axis + 2], stride = scalar_at(conv->stride, axis);
  double padding = 2 * scalar_at(conv->padding, axis);
  double reach = scalar_at(conv->dilation, axis) * (conv->weight->dims.items[axis + 2] - 1) + 1;
  return conv->output_padding ? (in - 1) * stride - padding + reach + scalar_at(conv->output_padding, axis)
                              : floor((in + padding - reach) / stride) + 1;
}

static struct cost cost_of_convolution(const struct convolution *conv) {
  const struct operand *input = conv->input, *weight = conv->weight;
  if (!are_matrices(input, weight) || input->dims.count != weight->dims.count) return NO_COST;
  double batch = input->dims.items[0], positions = 1;
  for (size_t axis = 0; axis + 2 < input->dims.count; axis++) positions *= output_positions(conv, axis);
  double channels =
      conv->output_padding ? weight->dims.items[1] * scalar_at(conv->groups, 0) : weight->dims.items[0];
  double applied = conv->output_padding ? numbers_product(&input->dims, 2) : positions;
  return (struct cost){2 * batch * applied * elements_of(weight),
                       bytes_of(input) + bytes_of(weight) +
                           batch * channels * positions * dtype_size(input->type),
                       input->type};
}

// `a` is the padding and `b` the stride. The dilation follows the later, and an output padding lies between
// them.
struct cost convolution_cost(const struct operator_model *model, const struct operand *operands) {
  const struct operand *padding = &operands[model->a], *stride = &operands[model->b],
                       *dilation = MAX(padding, stride) + 1;
  return cost_of_convolution(&(struct convolution){operands, operands + 1, stride, padding, dilation,
                                                   stride == padding + 2 ? padding + 1 : NULL, dilation + 1});
}

struct cost general_convolution_cost(const struct operator_model *model UNUSED,
                                     const struct operand *operands) {
  enum { BIAS = 2, STRIDE, PADDING, DILATION, TRANSPOSED, OUTPUT_PADDING, GROUPS };
  struct cost cost = cost_of_convolution(&(struct convolution){
      operands, operands + 1, &operands[STRIDE], &operands[PADDING], &operands[DILATION],
      scalar_at(&operands[TRANSPOSED], 0) == 1 ? &operands[OUTPUT_PADDING] : NULL, &operands[GROUPS]});
  if (cost.bytes > 0) cost.bytes += bytes_of(&operands[BIAS]);
  return cost;
}

// The gradients of the input and of the weight each cost as much as the forward pass.
struct cost convolution_backward_cost(const struct operator_model *model UNUSED,
                                      const struct operand *operands) {
  enum { TRANSPOSED = 7, MASK = 10 };
  const struct operand *gradient = operands, *input = operands + 1, *weight = operands + 2,
                       *mask = &operands[MASK];
  if (!are_matrices(gradient, input) || !weight->is_tensor || mask->scalar.count != 3) return NO_COST;
  const struct operand *applied = scalar_at(&operands[TRANSPOSED], 0) == 1 ? input : gradient;
  double forward = 2 * input->dims.items[0] * numbers_product(&applied->dims, 2) * elements_of(weight);
  double passes = scalar_at(mask, 0) + scalar_at(mask, 1);
  double moved = elements_of(gradient) + passes * (elements_of(input) + elements_of(weight)) +
                 scalar_at(mask, 2) * gradient->dims.items[1];
  return (struct cost){passes * forward, moved * dtype_size(gradient->type), gradient->type};
}

struct attention {
  double pairs;            // of a query and a key, over all batches and heads
  double depth, out_depth; // of queries and keys; of values
  double read, written;    // bytes
};

// `a` is the layout and `b` says whether it is causal. With three dimensions the sequences are packed, and
// their lengths are not recorded.
static bool measure_attention(const struct operator_model *model, const struct operand *operands,
                              const struct operand *query, struct attention *attention) {
  const struct operand *key = query + 1, *value = query + 2;
  double causal = scalar_at(&operands[model->b], 0);
  for (const struct operand *each = query; each <= value; each++)
    if (!each->is_tensor || each->dims.count != 4 || isnan(causal)) return false;
  size_t position = model->a == HEADS_FIRST ? 2 : 1;
  double queries = query->dims.items[position], keys = key->dims.items[position],
         shorter = MIN(queries, keys);
  double sequences = query->dims.items[0] * query->dims.items[3 - position];
  *attention = (struct attention){sequences * (queries * keys - (causal != 0 ? shorter * shorter / 2 : 0)),
                                  from_end(query, 0), from_end(value, 0),
                                  bytes_of(query) + bytes_of(key) + bytes_of(value),
                                  sequences * queries * from_end(value, 0) * dtype_size(query->type)};
  return true;
}

struct cost attention_cost(const struct operator_model *model, const struct operand *operands) {
  struct attention it;
  if (!measure_attention(model, operands, operands, &it)) return NO_COST;
  return (struct cost){2 * it.pairs * (it.depth + it.out_depth), it.read + it.written, operands->type};
}

struct cost attention_backward_cost(const struct operator_model *model, const struct operand *operands) {
  struct attention it;
  if (!measure_attention(model, operands, operands + 1, &it)) return NO_COST;
  return (struct cost){2 * it.pairs * (3 * it.depth + 2 * it.out_depth), 2 * it.read + bytes_of(operands),
                       operands[1].type};
}
