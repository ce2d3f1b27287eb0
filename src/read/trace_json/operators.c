// What PyTorch's arguments say of an operator or a collective: its shapes, its cost, and its place in
// autograd.
#include "read/trace_json/operators.h"

#include "base/hash.h"
#include "base/numbers.h"
#include "read/names/collectives.h"
#include "read/names/costs/operators.h"

struct operator_arguments take_operator_arguments(struct json_batch *batch) {
  struct operator_arguments found = {0};
  ARRAY_EACH (argument, batch_arguments(batch)->members) {
    struct span key = batch_span(batch, argument->key);
    struct json_value value = argument->value;
    if (span_is(key, "Input Dims") || span_is(key, "Input dims"))
      found.recorded.dims = value;
    else if (span_is(key, "Input type"))
      found.recorded.types = value;
    else if (span_is(key, "Concrete Inputs"))
      found.recorded.scalars = value;
    else if (span_is(key, "Input Strides"))
      found.recorded.strides = value;
    else if (span_is(key, "Call stack"))
      found.call_stack = value;
    else if (span_is(key, "Sequence number"))
      found.sequence = value;
    else if (span_is(key, "Fwd thread id"))
      found.forward_thread = value;
    else if (span_is(key, "kernel_flop"))
      found.stated_flops = value;
    else if (span_is(key, "kernel_num_gb"))
      found.stated_gigabytes = value;
  }
  return found;
}

string_id operator_shape(struct json_batch *batch, struct json_value dims) {
  if (dims.type != JSON_ARRAY) return dims.text.size ? batch_text(batch, dims.text) : 0;
  AUTO(json_close) struct json json = json_over(dims.text);
  batch->scratch.count = 0;
  json_copy_value(&json, &batch->scratch);
  return batch_text(batch, buffer_span(&batch->scratch));
}

// Inductor writes its own figures as numbers or as strings.
static void take_stated(struct json_value value, double unit, int64_t *figure) {
  double amount;
  value.type = value.type == JSON_STRING ? JSON_TOKEN : value.type;
  if (value.type == JSON_TOKEN && json_to_double(value, &amount) && amount > 0)
    *figure = saturating_round(amount * unit);
}

// A model calls each operator with the same few shapes, over and over.
void add_operator_cost(struct json_batch *batch, string_id name, const struct operator_arguments *arguments,
                       struct facts *facts) {
  const struct recorded_arguments *recorded = &arguments->recorded;
  if (!recorded->dims.type) return;
  uint64_t hash = hash_pair(hash_pair(hash_span(recorded->dims.text), hash_span(recorded->types.text)),
                            hash_pair(hash_span(recorded->scalars.text), hash_span(recorded->strides.text)));
  uint32_t index = keys_add(&batch->signatures, name, hash);
  if (index == batch->costs.count) {
    struct facts cost = no_facts(0);
    operator_estimate(operator_model_named(trace_span(batch_part(batch), name)), recorded, &cost);
    cost.shape = operator_shape(batch, recorded->dims);
    ARRAY_PUSH(batch->costs, cost);
  }
  const struct facts *cost = &batch->costs.items[index];
  facts->shape = cost->shape;
  facts->flops = cost->flops;
  facts->bytes = cost->bytes;
  facts->dtype = cost->dtype;
  take_stated(arguments->stated_flops, 1, &facts->flops);
  take_stated(arguments->stated_gigabytes, 1e9, &facts->bytes);
}

static int64_t count_in(struct span arguments, const char *key) {
  int64_t count;
  return span_to_int(span_without_zero_fraction(json_find_member(arguments, span_of(key)).text), &count) &&
                 count >= 0
             ? count
             : UNKNOWN;
}

static void set_message(struct facts *facts, double elements, enum dtype type) {
  facts->dtype = (uint8_t)type;
  if (elements == 0 || (elements > 0 && type))
    facts->message_bytes = saturating_round(elements * dtype_size(type));
}

// A range such as "nccl:all_reduce" has only its input, which is not the size of what is gathered.
static void take_first_tensor(struct json_batch *batch, struct facts *facts) {
  struct signature signature;
  struct operator_arguments found = take_operator_arguments(batch);
  if (signature_parse(&signature, &found.recorded) && signature.operands->is_tensor)
    set_message(facts, elements_of(signature.operands), signature.operands->type);
}

void add_message(struct json_batch *batch, struct span name, struct span arguments, struct facts *facts) {
  struct span stated = json_find_member(arguments, SPAN("Collective name")).text;
  const struct collective_kind *kind = collective_kind_of(stated.size ? stated : name);
  int64_t in = count_in(arguments, "In msg nelems"), out = count_in(arguments, "Out msg nelems");
  int64_t size = count_in(arguments, "Group size"), ascend_count = count_in(arguments, "count");
  enum message_size counted = kind ? kind->size : SIZE_OF_INPUT;
  enum dtype ascend_type = dtype_named(json_find_member(arguments, SPAN("data_type")).text);
  if (ascend_count != UNKNOWN && ascend_type)
    facts->bytes = saturating_round((double)ascend_count * dtype_size(ascend_type));
  facts->group_size = size > 0 && size <= INT32_MAX ? (uint32_t)size : 0;
  if (counted == SIZE_OF_NOTHING)
    facts->message_bytes = 0;
  else if (in != UNKNOWN)
    set_message(facts,
                (double)(counted == SIZE_OF_INPUT    ? in
                         : counted == SIZE_OF_OUTPUT ? out
                                                     : MAX(in, out)),
                dtype_named(json_find_member(arguments, SPAN("dtype")).text));
  else if (ascend_count != UNKNOWN && counted != SIZE_OF_OUTPUT)
    set_message(facts, (double)ascend_count, ascend_type);
  else if (counted != SIZE_OF_OUTPUT || span_starts_with(name, "c10d::"))
    take_first_tensor(batch, facts);
}
