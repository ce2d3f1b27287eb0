#include "read/samplers/samplers.h"

#include "base/units.h"

bool sampler_read_file(struct input *input, const struct read_options *options, struct trace *trace,
                       buffer *bytes, struct error *error) {
  struct stream *stream;
  if (!input_open(input, 0, options->progress, &stream, error)) return false;
  bool ok = stream_read_all(stream, bytes, error);
  input_close(stream, trace);
  return ok;
}

uint32_t sampler_add_track(struct trace *trace, string_id name) {
  if (!trace->groups.count)
    trace_add_group(trace, (struct group){strings_add_text(&trace->strings, "process"), SIDE_HOST, UNKNOWN});
  if (!name) name = strings_add_text(&trace->strings, "all threads");
  return trace_add_track(trace, (struct track){0, name, UNKNOWN, (int64_t)trace->tracks.count});
}

void sampler_add_sum(struct trace *trace, uint32_t track, uint32_t event, uint32_t stack, int64_t count,
                     int64_t weight) {
  if (weight < 0) NOTE(&trace->notes, negative_weights, 1, "samples with a negative weight were left out");
  if (weight > 0)
    ARRAY_PUSH(trace->samples, (struct sample){0, weight, stack, track, trace->tracks.items[track].name,
                                               (uint16_t)event, NO_CPU, MAX(count, 1)});
}

int64_t sampler_time_unit(struct span unit) {
  static const struct {
    const char *name;
    int64_t length;
  } units[] = {
      {"nanosecond", 1}, {"microsecond", MICROSECOND}, {"millisecond", MILLISECOND}, {"second", SECOND}};
  for (size_t i = 0; i < COUNT_OF(units); i++)
    if (span_starts_with(unit, units[i].name)) return units[i].length;
  return 0;
}

bool sampler_check_json(const struct json *json, struct error *error) {
  if (!json->failed_at) return true;
  error_set(error, json_ran_out(json) ? "it is cut short" : "it is not valid JSON");
  return FAIL_FIX(error, "copy it again, or check that the profiler ended normally");
}
