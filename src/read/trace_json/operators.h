#pragma once

#include "read/names/costs/signature.h"
#include "read/trace_json/reading.h"

struct operator_arguments {
  struct recorded_arguments recorded;
  struct json_value call_stack, sequence, forward_thread, stated_flops, stated_gigabytes;
};

// Those of the current event.
struct operator_arguments take_operator_arguments(struct json_batch *batch);
// 0 if there are no dimensions.
string_id operator_shape(struct json_batch *batch, struct json_value dims);
// For an operator that has a model. Sets the shape too.
void add_operator_cost(struct json_batch *batch, string_id name, const struct operator_arguments *arguments,
                       struct facts *facts);
// The size, type and group size of a collective, from the object of its slice's arguments.
void add_message(struct json_batch *batch, struct span name, struct span arguments, struct facts *facts);
