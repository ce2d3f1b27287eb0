#include "read/xspace/hlo_costs.h"

#include "abi/xspace.h"
#include "base/numbers.h"
#include "read/names/costs/signature.h"
#include "wire/proto_read.h"

static struct span part_of(struct span message, uint32_t number) { return proto_find(message, number).bytes; }

void hlo_index_add(struct hlo_index *index, struct span computation) {
  struct span product = {0};
  struct proto_field field;
  for (struct cursor message = proto_message(computation); proto_next(&message, &field);) {
    if (field.number != HLO_COMPUTATION_INSTRUCTION) continue;
    if (keys_add(&index->instruction_ids, proto_find(field.bytes, HLO_INSTRUCTION_ID).value, 0) ==
        index->instructions.count)
      ARRAY_PUSH(index->instructions, field.bytes);
    if (span_is(part_of(field.bytes, HLO_INSTRUCTION_OPCODE), "dot")) product = field.bytes;
  }
  if (keys_add(&index->computation_ids, proto_find(computation, HLO_COMPUTATION_ID).value, 0) ==
      index->products.count)
    ARRAY_PUSH(index->products, product);
}

void hlo_index_free(struct hlo_index *index) {
  keys_free(&index->instruction_ids);
  keys_free(&index->computation_ids);
  ARRAY_FREE(index->instructions);
  ARRAY_FREE(index->products);
}

// Packed or not. The caller frees it.
static u64_array list_of(struct span bytes, uint32_t number) {
  u64_array list = {0};
  proto_gather(&list, bytes, number, PROTO_VARINT);
  return list;
}

static enum dtype dtype_of(uint64_t type) {
  static const uint8_t types[] = {[1] = DTYPE_BOOL,
                                  DTYPE_INT8,
                                  DTYPE_INT16,
                                  DTYPE_INT32,
                                  DTYPE_INT64,
                                  DTYPE_INT8,
                                  DTYPE_INT16,
                                  DTYPE_INT32,
                                  DTYPE_INT64,
                                  DTYPE_FLOAT16,
                                  DTYPE_FLOAT32,
                                  DTYPE_FLOAT64,
                                  [15] = DTYPE_COMPLEX64,
                                  DTYPE_BFLOAT16,
                                  [18] = DTYPE_COMPLEX128,
                                  DTYPE_FLOAT8,
                                  DTYPE_FLOAT8,
                                  [23] = DTYPE_FLOAT8,
                                  DTYPE_FLOAT8,
                                  DTYPE_FLOAT8,
                                  [28] = DTYPE_FLOAT8,
                                  DTYPE_FLOAT8};
  return type < COUNT_OF(types) ? types[type] : DTYPE_UNKNOWN;
}

// A library call returns a tuple of its result and its scratch space.
static struct operand tensor_of(struct span instruction) {
  struct span shape = part_of(instruction, HLO_INSTRUCTION_SHAPE);
  if (proto_find(shape, HLO_SHAPE_TYPE).value == HLO_TYPE_TUPLE) {
    struct proto_field field = {0};
    struct cursor members = proto_message(shape);
    while (proto_next(&members, &field) && field.number != HLO_SHAPE_MEMBER) continue;
    shape = field.number == HLO_SHAPE_MEMBER ? field.bytes : SPAN("");
  }
  AUTO_FREE u64_array dims = list_of(shape, HLO_SHAPE_DIMENSION);
  struct operand tensor = {.type = dtype_of(proto_find(shape, HLO_SHAPE_TYPE).value)};
  tensor.is_tensor = tensor.type && dims.count <= RANK_LIMIT;
  for (size_t i = 0; tensor.is_tensor && i < dims.count; i++)
    tensor.dims.items[tensor.dims.count++] = (double)dims.items[i];
  tensor.stored = numbers_product(&tensor.dims, 0);
  return tensor;
}

static struct operand operand_of(const struct hlo_index *index, const u64_array *ids, size_t place) {
  uint32_t row = place < ids->count ? keys_find(&index->instruction_ids, ids->items[place], 0) : NONE;
  return row == NONE ? (struct operand){0} : tensor_of(index->instructions.items[row]);
}

// The settings of a library's product list its contracting dimensions as strings.
static u64_array contracting_in_settings(struct span settings) {
  u64_array axes = {0};
  const char *key =
      settings.size ? memmem(settings.data, settings.size, "\"lhs_contracting_dimensions\"", 28) : NULL;
  struct span rest = key ? span_between(key, settings.data + settings.size) : SPAN("");
  span_take_until(&rest, '[');
  for (struct span list = span_take_until(&rest, ']'); list.size;) {
    struct span item = span_trim(span_take_until(&list, ','));
    int64_t axis;
    if (span_take_prefix(&item, "\"")) item = span_take_until(&item, '"');
    if (span_to_int(item, &axis)) ARRAY_PUSH(axes, (uint64_t)axis);
  }
  return axes;
}

static void set_flops(struct hlo_cost *cost, enum work_kind kind, const struct operand *first, double flops) {
  if (!first->is_tensor || !(flops >= 0)) return;
  *cost = (struct hlo_cost){saturating_round(flops), cost->bytes, first->type, kind};
}

static void add_product(const struct hlo_index *index, struct span product, u64_array axes,
                        struct hlo_cost *cost) {
  AUTO_FREE u64_array ids = list_of(product, HLO_INSTRUCTION_OPERANDS);
  struct operand left = operand_of(index, &ids, 0);
  double flops = 2 * tensor_of(product).stored;
  ARRAY_EACH (axis, axes) flops *= *axis < left.dims.count ? left.dims.items[*axis] : -1;
  if (axes.count) set_flops(cost, KIND_MATMUL, &left, flops);
  ARRAY_FREE(axes);
}

static void add_convolution(const struct hlo_index *index, struct span instruction, const u64_array *ids,
                            struct hlo_cost *cost) {
  struct operand filter = operand_of(index, ids, 1);
  uint64_t axis = proto_find(part_of(instruction, HLO_INSTRUCTION_CONVOLUTION), HLO_FILTER_OUTPUT_AXIS).value;
  if (axis < filter.dims.count)
    set_flops(cost, KIND_CONVOLUTION, &filter,
              2 * tensor_of(instruction).stored * filter.stored / filter.dims.items[axis]);
}

static struct span dot_in(const struct hlo_index *index, struct span instruction) {
  struct span opcode = part_of(instruction, HLO_INSTRUCTION_OPCODE);
  if (span_is(opcode, "dot")) return instruction;
  AUTO_FREE u64_array called = list_of(instruction, HLO_INSTRUCTION_CALLED);
  uint32_t row = span_is(opcode, "fusion") && called.count
                     ? keys_find(&index->computation_ids, called.items[0], 0)
                     : NONE;
  return row == NONE ? SPAN("") : index->products.items[row];
}

// Only products have a cost. Another fusion may read just a slice of an operand, so its shapes overstate it.
struct hlo_cost hlo_cost_of(const struct hlo_index *index, struct span instruction) {
  struct hlo_cost cost = {UNKNOWN, UNKNOWN};
  struct span target = part_of(instruction, HLO_INSTRUCTION_TARGET), dot = dot_in(index, instruction);
  if (!target.size && !dot.size) return cost;
  AUTO_FREE u64_array ids = list_of(instruction, HLO_INSTRUCTION_OPERANDS);
  if (dot.size)
    add_product(index, dot, list_of(part_of(dot, HLO_INSTRUCTION_DOT), HLO_LEFT_CONTRACTING), &cost);
  else if (span_is(target, "__cublas$gemm") || span_starts_with(target, "__cublas$lt$matmul"))
    add_product(index, instruction, contracting_in_settings(part_of(instruction, HLO_INSTRUCTION_SETTINGS)),
                &cost);
  else if (span_is(target, "__cudnn$convForward") || span_is(target, "__cudnn$convBiasActivationForward"))
    add_convolution(index, instruction, &ids, &cost);
  if (cost.flops == UNKNOWN) return cost;
  struct operand tensor = tensor_of(instruction);
  double bytes = tensor.stored * dtype_size(tensor.type);
  for (size_t i = 0; i < ids.count; i++) {
    tensor = operand_of(index, &ids, i);
    bytes += tensor.stored * dtype_size(tensor.type);
  }
  cost.bytes = saturating_round(bytes);
  return cost;
}
