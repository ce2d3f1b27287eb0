// What the readers of other samplers' files share. Most of those hold sums of samples, with no times.
#pragma once

#include "read/reader.h"
#include "wire/json.h"

// All of the input's one file.
bool sampler_read_file(struct input *input, const struct read_options *options, struct trace *trace,
                       buffer *bytes, struct error *error);
// A thread of the one process.
uint32_t sampler_add_track(struct trace *trace, string_id name);
// `count` samples that weigh this much together. Nothing is added for no weight.
void sampler_add_sum(struct trace *trace, uint32_t track, uint32_t event, uint32_t stack, int64_t count,
                     int64_t weight);
// Nanoseconds in a unit such as "milliseconds", or 0 if it is no time.
int64_t sampler_time_unit(struct span unit);

// Fills `values` with the object's members of those names, which end with NULL. An absent one is zeroed.
void json_take_members(struct json *json, const char *const *names, struct json_value *values);
// For the array that comes next.
#define EACH_ELEMENT_OF(json)                                                                                \
  if (json_enter(json, '['))                                                                                 \
    while (json_next_element(json))
// Fails, with the fix, if the parser has.
bool sampler_check_json(const struct json *json, struct error *error);

static inline int64_t json_int_or(struct json_value value, int64_t otherwise) {
  int64_t number;
  return json_to_int(value, &number) ? number : otherwise;
}

static inline double json_real_or(struct json_value value, double otherwise) {
  double number;
  return json_to_double(value, &number) ? number : otherwise;
}

static inline struct span json_text_of(struct json_value value) {
  return value.type == JSON_STRING ? value.text : SPAN("");
}

// A parser for an array that json_value skipped. For anything else it has nothing to give.
static inline struct json json_array_of(struct json_value value) {
  return json_over(value.type == JSON_ARRAY ? value.text : (struct span){0});
}
