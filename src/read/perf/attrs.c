#include "read/perf/attrs.h"

#include <inttypes.h>

#include "base/buffer.h"

// A big-endian compiler fills each byte of a bit-field from the other end.
static uint64_t reverse_bits_in_bytes(uint64_t bits) {
  bits = (bits & 0x0F0F0F0F0F0F0F0FU) << 4 | (bits >> 4 & 0x0F0F0F0F0F0F0F0FU);
  bits = (bits & 0x3333333333333333U) << 2 | (bits >> 2 & 0x3333333333333333U);
  return (bits & 0x5555555555555555U) << 1 | (bits >> 1 & 0x5555555555555555U);
}

void perf_attrs_add(struct perf_attrs *attrs, struct span bytes, struct span ids, bool swapped) {
  // Fields that an old attr lacks read as zero.
  struct cursor cursor = cursor_over(bytes, swapped);
  struct perf_attr attr = {.type = cursor_u32(&cursor)};
  cursor_u32(&cursor);
  attr.config = cursor_u64(&cursor);
  attr.period = cursor_u64(&cursor);
  attr.sample_type = cursor_u64(&cursor);
  attr.fixed_size = 8 * (size_t)__builtin_popcountll(attr.sample_type & SAMPLE_FIXED_FIELDS);
  attr.read_format = cursor_u64(&cursor);
  attr.flags = cursor_u64(&cursor);
  if (swapped) attr.flags = reverse_bits_in_bytes(__builtin_bswap64(attr.flags));
  cursor_bytes(&cursor, 24);
  attr.branch_type = cursor_u64(&cursor);
  attr.user_registers = cursor_u64(&cursor);
  attr.stack_size = cursor_u32(&cursor);
  attr.clock = (int32_t)cursor_u32(&cursor);
  ARRAY_PUSH(attrs->list, attr);
  if (attr.flags & ATTR_BUILD_ID) attrs->ask_for_build_ids = true;
  for (cursor = cursor_over(ids, swapped); cursor_left(&cursor) >= 8;)
    perf_attrs_add_id(attrs, cursor_u64(&cursor), attrs->list.count - 1);
}

void perf_attrs_add_id(struct perf_attrs *attrs, uint64_t id, uint64_t position) {
  if (position < attrs->list.count && keys_add(&attrs->ids, id, 0) == attrs->owners.count)
    ARRAY_PUSH(attrs->owners, (uint32_t)position);
}

void perf_attrs_free(struct perf_attrs *attrs) {
  ARRAY_FREE(attrs->list);
  keys_free(&attrs->ids);
  ARRAY_FREE(attrs->owners);
  ARRAY_FREE(attrs->names);
}

static bool add_cache_name(buffer *name, uint32_t config) {
  static const char *const caches[] = {"L1-dcache", "L1-icache", "LLC", "dTLB", "iTLB", "branch", "node"};
  static const char *const operations[][2] = {
      {"loads", "load-misses"}, {"stores", "store-misses"}, {"prefetches", "prefetch-misses"}};
  uint32_t cache = config & 0xFF, operation = config >> 8 & 0xFF, result = config >> 16;
  if (cache >= COUNT_OF(caches) || operation >= COUNT_OF(operations) || result > 1) return false;
  buffer_format(name, "%s-%s", caches[cache], operations[operation][result]);
  return true;
}

static void add_base_name(buffer *name, const struct perf_attr *attr) {
  static const char *const hardware[] = {
      "cycles",        "instructions", "cache-references",        "cache-misses",           "branches",
      "branch-misses", "bus-cycles",   "stalled-cycles-frontend", "stalled-cycles-backend", "ref-cycles"};
  static const char *const software[] = {
      "cpu-clock",        "task-clock",   "page-faults",  "context-switches",
      "cpu-migrations",   "minor-faults", "major-faults", "alignment-faults",
      "emulation-faults", "dummy",        "bpf-output",   "cgroup-switches"};
  // Hybrid processors put the kind of core in the top half.
  uint32_t generic = (uint32_t)attr->config;
  bool named = attr->type == TYPE_CACHE && add_cache_name(name, generic);
  if (attr->type == TYPE_HARDWARE && generic < COUNT_OF(hardware)) {
    buffer_add_text(name, hardware[generic]);
    named = true;
  }
  if (named) return;
  if (attr->type == TYPE_SOFTWARE && attr->config < COUNT_OF(software))
    buffer_add_text(name, software[attr->config]);
  else if (attr->type == TYPE_TRACEPOINT)
    buffer_format(name, "tracepoint %" PRIu64, attr->config);
  else if (attr->type == TYPE_RAW)
    buffer_format(name, "raw 0x%" PRIx64, attr->config);
  else
    buffer_format(name, "type %u config 0x%" PRIx64, attr->type, attr->config);
}

static string_id spelled_name(const struct perf_attr *attr, struct strings *strings) {
  AUTO_BUFFER name = {0};
  add_base_name(&name, attr);
  size_t precision = attr->flags >> ATTR_PRECISION_SHIFT & 3;
  bool excludes = attr->flags & (ATTR_EXCLUDE_USER | ATTR_EXCLUDE_KERNEL | ATTR_EXCLUDE_HYPERVISOR);
  if (excludes || precision) buffer_add_char(&name, ':');
  if (excludes && !(attr->flags & ATTR_EXCLUDE_KERNEL)) buffer_add_char(&name, 'k');
  if (excludes && !(attr->flags & ATTR_EXCLUDE_USER)) buffer_add_char(&name, 'u');
  if (excludes && !(attr->flags & ATTR_EXCLUDE_HYPERVISOR)) buffer_add_char(&name, 'h');
  buffer_add_repeated(&name, "p", precision);
  return strings_add(strings, buffer_span(&name));
}

static size_t position_named(const struct perf_attrs *attrs, const struct attr_name *name) {
  if (name->subject == NAMES_POSITION) return name->value;
  if (name->subject == NAMES_ID) {
    const struct perf_attr *attr = perf_attrs_by_id(attrs, name->value);
    return attr ? (size_t)(attr - attrs->list.items) : NONE;
  }
  return NONE;
}

// The old table has no type, so its entries are certain only for tracepoints.
static void name_tracepoints(const struct perf_attrs *attrs, string_id *names) {
  AUTO(keys_free) struct keys configs = {0};
  AUTO_FREE u32_array known = {0}; // by config
  ARRAY_EACH (name, attrs->names) {
    if (name->subject != NAMES_CONFIG || !name->name) continue;
    if (keys_add(&configs, name->value, 0) == known.count) ARRAY_PUSH(known, name->name);
  }
  for (size_t i = 0; i < attrs->list.count; i++) {
    uint32_t row = keys_find(&configs, attrs->list.items[i].config, 0);
    if (!names[i] && attrs->list.items[i].type == TYPE_TRACEPOINT && row != NONE) names[i] = known.items[row];
  }
}

void perf_attrs_names(const struct perf_attrs *attrs, struct strings *strings, string_id *names) {
  AUTO_FREE enum name_source *sources = NEW(enum name_source, attrs->list.count);
  ARRAY_EACH (name, attrs->names) {
    size_t position = position_named(attrs, name);
    if (position >= attrs->list.count || name->source < sources[position]) continue;
    // perf writes this for a tracepoint when it has not yet seen the tracing data.
    if (!name->name || span_starts_with(strings_span(strings, name->name), "unknown tracepoint")) continue;
    sources[position] = name->source;
    names[position] = name->name;
  }
  name_tracepoints(attrs, names);
  for (size_t i = 0; i < attrs->list.count; i++)
    if (!names[i]) names[i] = spelled_name(&attrs->list.items[i], strings);
}
