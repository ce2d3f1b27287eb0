// The table of operators, and the models of those that memory bounds, whose FLOPs are only nominal.
#include "read/names/costs/operators.h"

#include <math.h>

double scalar_at(const struct operand *operand, size_t index) {
  const struct numbers *list = &operand->scalar;
  return list->count == 1 ? list->items[0] : index < list->count ? list->items[index] : NAN;
}

static double bytes_of_first(const struct operand *operands, size_t count) {
  double bytes = 0;
  for (size_t i = 0; i < count; i++) bytes += bytes_of(&operands[i]);
  return bytes;
}

static bool is_wider(enum dtype type, enum dtype other) {
  return dtype_is_integer(type) != dtype_is_integer(other) ? dtype_is_integer(other)
                                                           : dtype_size(type) > dtype_size(other);
}

// `a` is the number of inputs, since a result can follow them, and `b` the result's type if it is fixed.
// `c` is the bytes of a mask that is written with each element.
static struct cost elementwise_cost(const struct operator_model *model, const struct operand *operands) {
  struct numbers output = {0}; // from the last dimension backward
  struct cost cost = {0, 0, operands->type};
  bool has_type = false;
  for (const struct operand *input = operands; input < operands + model->a; input++) {
    if (!input->is_tensor && input->dims.count) return NO_COST;
    if (!input->is_tensor || !input->dims.count) continue;
    cost.bytes += bytes_of(input);
    if (!has_type || is_wider(input->type, cost.type)) cost.type = input->type;
    has_type = true;
    for (size_t i = 0; i < input->dims.count; i++) {
      double size = input->dims.items[input->dims.count - 1 - i];
      if (i == output.count) output.items[output.count++] = size;
      if (size != 1) output.items[i] = size;
    }
  }
  if (!cost.type) return NO_COST;
  cost.flops = numbers_product(&output, 0);
  cost.bytes += cost.flops * (dtype_size(model->b ? (enum dtype)model->b : cost.type) + model->c);
  return cost;
}

// `a` is the number of tensors that it touches, each once.
static struct cost moving_cost(const struct operator_model *model, const struct operand *operands) {
  if (!operands[0].is_tensor || !operands[model->a - 1].is_tensor) return NO_COST;
  return (struct cost){0, bytes_of_first(operands, (size_t)model->a), operands->type};
}

static struct cost reduction_cost(const struct operator_model *model, const struct operand *operands) {
  const struct operand *input = operands, *axes = &operands[model->a];
  if (!input->is_tensor) return NO_COST;
  if (axes->is_tensor) // max and min of two tensors
    return elementwise_cost(&(struct operator_model){.a = 2}, operands);
  struct numbers left = input->dims;
  for (size_t i = 0; i < axes->scalar.count; i++) {
    double axis = axes->scalar.items[i] + (axes->scalar.items[i] < 0 ? (double)left.count : 0);
    if (axis >= 0 && axis < (double)left.count) left.items[(size_t)axis] = 1;
  }
  double outputs = axes->scalar.count ? numbers_product(&left, 0) : 1;
  return (struct cost){elements_of(input), bytes_of(input) + outputs * dtype_size(input->type), input->type};
}

// `a` is the FLOPs for each element. It reads its first `b` arguments, and writes a result like the first.
static struct cost normalization_cost(const struct operator_model *model, const struct operand *operands) {
  if (!operands->is_tensor) return NO_COST;
  double elements = elements_of(operands);
  return (struct cost){model->a * elements,
                       bytes_of_first(operands, (size_t)model->b) + elements * dtype_size(operands->type),
                       operands->type};
}

// It also writes the place of each greatest element, in 8 bytes.
static struct cost max_pool_cost(const struct operator_model *model UNUSED, const struct operand *operands) {
  enum { WINDOW = 1, STRIDE, PADDING, DILATION, ROUNDS_UP, AXES = 2 };
  const struct operand *input = operands,
                       *stride = &operands[operands[STRIDE].scalar.count ? STRIDE : WINDOW];
  if (!input->is_tensor || input->dims.count <= AXES) return NO_COST;
  struct numbers output = input->dims;
  double window = 1;
  for (size_t axis = 0; axis < AXES; axis++) {
    double *size = &output.items[output.count - AXES + axis], width = scalar_at(&operands[WINDOW], axis);
    double steps = (*size + 2 * scalar_at(&operands[PADDING], axis) -
                    scalar_at(&operands[DILATION], axis) * (width - 1) - 1) /
                   scalar_at(stride, axis);
    *size = (scalar_at(&operands[ROUNDS_UP], 0) == 1 ? ceil(steps) : floor(steps)) + 1;
    window *= width;
  }
  double outputs = numbers_product(&output, 0);
  return (struct cost){outputs * window, bytes_of(input) + outputs * (dtype_size(input->type) + 8),
                       input->type};
}

// Inductor's kernels list their results among their arguments. So, in effect, do those that write a tensor
// like an input which they need not read.
static struct cost all_tensors_cost(const struct operator_model *model UNUSED,
                                    const struct operand *operands) {
  double bytes = bytes_of_first(operands, ARGUMENT_LIMIT);
  return bytes > 0 ? (struct cost){-1, bytes, operands->type} : NO_COST;
}

// clang-format off
static const struct operator_model models[] = {
  {"mm bmm _int_mm ", KIND_MATMUL, product_cost, 0},
  {"addmm baddbmm _addmm_activation ", KIND_MATMUL, product_cost, 1},
  {"_scaled_mm ", KIND_MATMUL, scaled_product_cost},
  {"_grouped_mm _scaled_grouped_mm ", KIND_MATMUL, grouped_product_cost},
  {"matmul linear mv addmv dot einsum ", KIND_MATMUL},

  {"cudnn_convolution ", KIND_CONVOLUTION, convolution_cost, 2, 3},
  {"cudnn_convolution_transpose ", KIND_CONVOLUTION, convolution_cost, 2, 4},
  {"miopen_convolution miopen_depthwise_convolution ", KIND_CONVOLUTION, convolution_cost, 3, 4},
  {"miopen_convolution_transpose ", KIND_CONVOLUTION, convolution_cost, 3, 5},
  {"_conv_depthwise2d ", KIND_CONVOLUTION, convolution_cost, 5, 4},
  {"convolution ", KIND_CONVOLUTION, general_convolution_cost},
  {"convolution_backward ", KIND_CONVOLUTION, convolution_backward_cost},

  {"_flash_attention_forward ", KIND_ATTENTION, attention_cost, POSITIONS_FIRST, 8},
  {"_flash_attention_backward ", KIND_ATTENTION, attention_backward_cost, POSITIONS_FIRST, 11},
  {"_efficient_attention_forward ", KIND_ATTENTION, attention_cost, POSITIONS_FIRST, 9},
  {"_efficient_attention_backward ", KIND_ATTENTION, attention_backward_cost, POSITIONS_FIRST, 14},
  {"_cudnn_attention_forward ", KIND_ATTENTION, attention_cost, HEADS_FIRST, 10},
  {"_cudnn_attention_backward _scaled_dot_product_cudnn_attention_backward ",
   KIND_ATTENTION, attention_backward_cost, HEADS_FIRST, 14},
  {"_scaled_dot_product_flash_attention _scaled_dot_product_flash_attention_for_cpu ",
   KIND_ATTENTION, attention_cost, HEADS_FIRST, 4},
  {"_scaled_dot_product_efficient_attention _scaled_dot_product_cudnn_attention ",
   KIND_ATTENTION, attention_cost, HEADS_FIRST, 6},
  {"_scaled_dot_product_flash_attention_backward _scaled_dot_product_efficient_attention_backward ",
   KIND_ATTENTION, attention_backward_cost, HEADS_FIRST, 11},
  {"_scaled_dot_product_flash_attention_for_cpu_backward ", KIND_ATTENTION, attention_backward_cost, HEADS_FIRST, 7},
  {"flash_attn::_flash_attn_forward aiter::mha_fwd aiter::fmha_v3_fwd ", KIND_ATTENTION, attention_cost, POSITIONS_FIRST, 5},
  {"flash_attn::_flash_attn_backward ", KIND_ATTENTION, attention_backward_cost, POSITIONS_FIRST, 10},
  {"aiter::mha_bwd ", KIND_ATTENTION, attention_backward_cost, POSITIONS_FIRST, 8},

  {"neg abs exp log sqrt rsqrt reciprocal sin cos erf round floor ceil sign sgn bitwise_not relu gelu silu sigmoid tanh "
   "elu mish softplus leaky_relu hardtanh hardswish hardsigmoid threshold ", KIND_ELEMENTWISE, elementwise_cost, 1},
  {"add sub mul div pow remainder maximum minimum clamp_min clamp_max masked_fill bitwise_and bitwise_or "
   "threshold_backward gelu_backward silu_backward sigmoid_backward tanh_backward mish_backward softplus_backward "
   "leaky_relu_backward hardtanh_backward hardswish_backward hardsigmoid_backward native_dropout_backward "
   "_masked_scale ", KIND_ELEMENTWISE, elementwise_cost, 2},
  {"clamp where addcmul addcdiv lerp ", KIND_ELEMENTWISE, elementwise_cost, 3},
  {"eq ne lt le gt ge logical_and logical_or ", KIND_ELEMENTWISE, elementwise_cost, 2, DTYPE_BOOL},
  {"native_dropout _fused_dropout ", KIND_ELEMENTWISE, elementwise_cost, 1, DTYPE_UNKNOWN, 1},
  {"fill zero ", KIND_ELEMENTWISE, moving_cost, 1},
  {"copy ", KIND_COPY, moving_cost, 2},
  {"cat stack index index_select gather scatter index_put embedding clone constant_pad_nd ", KIND_COPY},

  {"sum mean prod max min amax amin argmax argmin all any var std ", KIND_REDUCTION, reduction_cost, 1},
  {"linalg_vector_norm norm ", KIND_REDUCTION, reduction_cost, 2},
  {"max_pool2d_with_indices ", KIND_REDUCTION, max_pool_cost},
  {"max_pool2d_with_indices_backward ", KIND_REDUCTION, all_tensors_cost},
  {"_softmax _log_softmax ", KIND_NORMALIZATION, normalization_cost, 5, 1},
  {"_softmax_backward_data _log_softmax_backward_data ", KIND_NORMALIZATION, normalization_cost, 4, 2},
  {"native_layer_norm native_batch_norm native_group_norm cudnn_batch_norm miopen_batch_norm _fused_rms_norm ",
   KIND_NORMALIZATION, normalization_cost, 5, 5},
  {"native_layer_norm_backward native_batch_norm_backward native_group_norm_backward cudnn_batch_norm_backward "
   "miopen_batch_norm_backward _fused_rms_norm_backward ", KIND_NORMALIZATION, normalization_cost, 9, 7},
};
static const struct operator_model inductor_kernel = {"", KIND_UNKNOWN, all_tensors_cost};
// clang-format on

const struct operator_model *operator_model_named(struct span name) {
  if (span_starts_with(name, "triton_")) return &inductor_kernel;
  if (!span_take_prefix(&name, "aten::") && !span_contains(name, "::")) return NULL;
  if (span_ends_with(name, "_")) name.size--;
  for (size_t i = 0; i < COUNT_OF(models); i++)
    for (struct span names = span_of(models[i].names); names.size;)
      if (span_equal(span_take_until(&names, ' '), name)) return &models[i];
  return NULL;
}

// A scalar that was not recorded has made it NAN.
static int64_t figure_of(double amount) { return amount >= 0 && amount < 0x1p62 ? llround(amount) : UNKNOWN; }

void operator_estimate(const struct operator_model *model, const struct recorded_arguments *recorded,
                       struct facts *facts) {
  struct signature signature;
  if (!model->cost || !signature_parse(&signature, recorded)) return;
  struct cost cost = model->cost(model, signature.operands);
  if (figure_of(cost.bytes) == UNKNOWN) return;
  facts->flops = figure_of(cost.flops);
  facts->bytes = figure_of(cost.bytes);
  facts->dtype = (uint8_t)cost.type;
}
