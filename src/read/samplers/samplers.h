// What the readers of other samplers' files share. Most of those hold sums of samples, with no times.
#pragma once

#include "read/reader.h"
#include "wire/json_members.h"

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

// Fails, with the fix, if the parser has.
bool sampler_check_json(const struct json *json, struct error *error);
