// pprof's profile.proto. The first sample type counts samples; then there is one for each metric.
#include "abi/pprof.h"
#include "base/numbers.h"
#include "wire/proto_write.h"
#include "write/profile/profile.h"

static void put_sample_type(buffer *out, struct profile *profile, string_id name, const char *unit) {
  size_t type = proto_open(out, PPROF_SAMPLE_TYPE);
  proto_put_int(out, PPROF_TYPE_NAME, name);
  proto_put_int(out, PPROF_TYPE_UNIT, strings_add_text(&profile->strings, unit));
  proto_close(out, type);
}

// A location is a frame with those that are inlined into it. Its id is that of the innermost in `tree`, plus
// one.
struct locations {
  struct stacks tree;
  struct keys used;
  u32_array frames;
};

static void put_location_ids(buffer *out, const struct profile *profile, struct locations *locations) {
  const uint32_t *frames = locations->frames.items;
  for (size_t first = 0, end, count = MAX(locations->frames.count - 1, 1); first < count; first = end) {
    for (end = first + 1; end < count && profile->stacks.frames.items[frames[end - 1]].inlined;) end++;
    uint32_t location = stacks_add_all(&locations->tree, frames + first, end - first);
    keys_add(&locations->used, location, 0);
    proto_put_varint(out, (uint64_t)location + 1);
  }
}

// The thread or pool becomes a label, since pprof's views expect stacks of functions.
static void put_sample(buffer *out, struct profile *profile, uint32_t stack, int64_t count, const char *label,
                       struct locations *locations) {
  stacks_unfold(&profile->stacks, stack, &locations->frames);
  size_t sample = proto_open(out, PPROF_SAMPLE), field = proto_open(out, PPROF_SAMPLE_LOCATIONS);
  put_location_ids(out, profile, locations);
  proto_close(out, field);
  field = proto_open(out, PPROF_SAMPLE_VALUES);
  proto_put_varint(out, (uint64_t)count);
  ARRAY_EACH (metric, profile->metrics) proto_put_varint(out, (uint64_t)metric_value(metric, stack, false));
  proto_close(out, field);
  field = proto_open(out, PPROF_SAMPLE_LABEL);
  proto_put_int(out, PPROF_LABEL_KEY, strings_add_text(&profile->strings, label));
  proto_put_int(out, PPROF_LABEL_TEXT, profile->stacks.frames.items[ARRAY_LAST(locations->frames)].function);
  proto_close(out, field);
  proto_close(out, sample);
}

// Figures count the stripes that measures do, elapsed time counts the samples, and blocks at a peak or leaked
// are among those allocated.
static bool counts_again(const struct profile *profile, const struct metric *metric) {
  return metric->kind == METRIC_OF_FIGURES || metric->kind == METRIC_OF_STATES ||
         (metric->kind == METRIC_OF_BYTES &&
          !span_is(strings_span(&profile->strings, metric->name), METRIC_ALLOCATED));
}

static void put_samples(struct sink *sink, struct profile *profile, struct locations *locations) {
  for (uint32_t stack = 0; stack < profile->stacks.list.count; stack++) {
    int64_t count = 0;
    bool has_bytes = false, has_wait = false;
    ARRAY_EACH (metric, profile->metrics) {
      if (!counts_again(profile, metric)) count = saturating_add(count, metric_value(metric, stack, true));
      has_bytes |= metric->kind == METRIC_OF_BYTES && metric_value(metric, stack, false);
      has_wait |= metric->kind == METRIC_OF_STATES && metric_value(metric, stack, false);
    }
    if (count || has_bytes || has_wait)
      put_sample(&sink->bytes, profile, stack, count, has_bytes ? "pool" : "thread", locations);
    sink_drain(sink);
  }
}

// Addresses are file offsets, so every mapping starts at 0.
static void put_mapping(buffer *out, const struct module *module, uint64_t id) {
  size_t mapping = proto_open(out, PPROF_MAPPING);
  proto_put_int(out, PPROF_ID, id);
  proto_put_int(out, PPROF_MAPPING_LIMIT, UINT64_MAX);
  proto_put_int(out, PPROF_MAPPING_FILE, module->path);
  proto_put_int(out, PPROF_MAPPING_BUILD_ID, module->build_id);
  proto_put_int(out, PPROF_MAPPING_HAS_FUNCTIONS, true);
  proto_close(out, mapping);
}

// pprof takes the first mapping for the program.
static void put_mappings(buffer *out, const struct profile *profile) {
  for (int programs = 1; programs >= 0; programs--)
    for (size_t i = 0; i < profile->stacks.modules.count; i++) {
      struct span path = strings_span(&profile->strings, profile->stacks.modules.items[i].path);
      bool program = span_starts_with(path, "/") && !span_contains(path, ".so") &&
                     !profile->stacks.modules.items[i].kernel;
      if (program == programs) put_mapping(out, &profile->stacks.modules.items[i], i + 1);
    }
}

// Functions are numbered from 1, by name and file.
static void put_location(buffer *out, const struct profile *profile, const struct stacks *tree, uint32_t id,
                         struct keys *functions) {
  const struct frame *frame = &profile->stacks.frames.items[tree->list.items[id].frame];
  size_t location = proto_open(out, PPROF_LOCATION);
  proto_put_int(out, PPROF_ID, (uint64_t)id + 1);
  if (frame->module != NONE) proto_put_int(out, PPROF_LOCATION_MAPPING, (uint64_t)frame->module + 1);
  proto_put_int(out, PPROF_LOCATION_ADDRESS, frame->address);
  for (; id != NONE; id = tree->list.items[id].caller) {
    frame = &profile->stacks.frames.items[tree->list.items[id].frame];
    size_t line = proto_open(out, PPROF_LOCATION_LINE);
    proto_put_int(out, PPROF_LINE_FUNCTION, (uint64_t)keys_add(functions, frame->function, frame->file) + 1);
    if (frame->line) proto_put_int(out, PPROF_LINE_NUMBER, frame->line);
    proto_close(out, line);
  }
  proto_close(out, location);
}

static void put_locations(struct sink *sink, const struct profile *profile,
                          const struct locations *locations) {
  buffer *out = &sink->bytes;
  AUTO(keys_free) struct keys functions = {0};
  ARRAY_EACH (used, locations->used.list) {
    put_location(out, profile, &locations->tree, (uint32_t)used->a, &functions);
    sink_drain(sink);
  }
  ARRAY_EACH (named, functions.list) {
    size_t function = proto_open(out, PPROF_FUNCTION);
    proto_put_int(out, PPROF_ID, (uint64_t)(named - functions.list.items) + 1);
    proto_put_int(out, PPROF_FUNCTION_NAME, named->a);
    if (named->b) proto_put_int(out, PPROF_FUNCTION_FILE, named->b);
    proto_close(out, function);
    sink_drain(sink);
  }
}

static const char *unit_of(const struct metric *metric) {
  if (metric->is_time) return "nanoseconds";
  return metric->kind == METRIC_OF_EVENTS ? "count" : metric->kind == METRIC_OF_BYTES ? "bytes" : "cycles";
}

static void put_profile(struct sink *sink, struct profile *profile, const struct timeline *timeline,
                        string_id default_type) {
  buffer *out = &sink->bytes;
  put_sample_type(out, profile, strings_add(&profile->strings, SPAN("samples")), "count");
  ARRAY_EACH (metric, profile->metrics) put_sample_type(out, profile, metric->name, unit_of(metric));
  struct locations locations = {0};
  put_samples(sink, profile, &locations);
  put_mappings(out, profile);
  put_locations(sink, profile, &locations);
  stacks_free(&locations.tree);
  keys_free(&locations.used);
  ARRAY_FREE(locations.frames);
  for (string_id id = 0; id < strings_count(&profile->strings); id++) {
    proto_put_text(out, PPROF_STRING, strings_span(&profile->strings, id));
    sink_drain(sink);
  }
  struct extent extent = timeline_extent(timeline);
  if (timeline->wall_start != UNKNOWN)
    proto_put_int(out, PPROF_TIME, (uint64_t)(timeline->wall_start + extent.start));
  proto_put_int(out, PPROF_DURATION, (uint64_t)extent_length(extent));
  proto_put_int(out, PPROF_DEFAULT_TYPE, default_type);
}

static bool write_pprof(struct sink *sink, const struct timeline *timeline,
                        const struct write_options *options, struct error *error) {
  AUTO(profile_free) struct profile profile;
  struct profile_plan plan = {PROFILE_BY_ADDRESS, options->threads};
  const struct metric *shown =
      profile_build(&profile, timeline, plan, error) ? profile_choose(&profile, options, error) : NULL;
  if (shown)
    put_profile(sink, &profile, timeline,
                options->count ? strings_add(&profile.strings, SPAN("samples")) : shown->name);
  return shown != NULL;
}

const struct writer pprof_writer = {
    .name = "pprof",
    .description = "a profile for go tool pprof",
    .extensions = {".pprof", ".pb.gz"},
    .is_binary = true,
    .always_gzip = true,
    .needs = PROFILE_NEEDS,
    .write = write_pprof,
};
