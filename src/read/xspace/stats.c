#include "read/xspace/stats.h"

#include "base/numbers.h"

static const struct {
  struct span name;
  enum stat_role role;
} roles[] = {
#define NAMED(literal, role)                                                                                 \
  { {literal, sizeof(literal) - 1}, ROLE_##role }
    NAMED("_a", ASYNC),
    NAMED("_r", ROOT),
    NAMED("step_num", STEP_NUMBER),
    NAMED("correlation_id", CORRELATION),
    NAMED("_pt", PRODUCER_TYPE),
    NAMED("hlo_op", HLO_OP),
    NAMED("hlo_category", HLO_CATEGORY),
    NAMED("memcpy_details", COPY_DETAILS),
    NAMED("Memset_details", COPY_DETAILS),
    NAMED("memset_details", COPY_DETAILS),
    NAMED("memalloc_details", ALLOCATION_DETAILS),
    NAMED("MemFree_details", ALLOCATION_DETAILS),
    NAMED("is_eager", EAGER),
    NAMED("_src", RUNTIME_SOURCE),
    NAMED("_ct", CONSUMER_TYPE),
    NAMED("min_duration_ps", SHORTEST),
    NAMED("self_duration_ps", SELF),
    NAMED("_p", PRODUCER),
    NAMED("_c", CONSUMER),
    NAMED("flow", FLOW),
    NAMED("iter_num", ITERATION),
    NAMED("program_id", PROGRAM),
    NAMED("hlo_module", MODULE),
    NAMED("name", SCOPE),
    NAMED("tf_op", FRAMEWORK_OP),
    NAMED("flops", FLOPS),
    NAMED("bytes_accessed", BYTES),
    NAMED("source", SOURCE),
    NAMED("shape", SHAPE),
    NAMED("shape_with_layout", SHAPE),
    NAMED("allocator_name", ALLOCATOR),
    NAMED("index_on_host", DEVICE_INDEX),
    NAMED("bytes_allocated", POOL_TOTAL),
    NAMED("allocation_bytes", BLOCK_BYTES),
    NAMED("requested_bytes", REQUESTED_BYTES),
    NAMED("addr", ADDRESS),
};

enum stat_role xstat_role_named(struct span name) {
  for (size_t i = 0; i < COUNT_OF(roles); i++)
    if (span_equal(roles[i].name, name)) return roles[i].role;
  return ROLE_NONE;
}

void id_map_seal(struct id_map *map) {
  size_t count = map->keys.list.count;
  for (uint32_t row = 0; row < count; row++) {
    uint64_t id = map->keys.list.items[row].a;
    if (id >= 4 * count + 64) continue;
    ARRAY_EXTEND(map->dense, id + 1, 0xFF);
    map->dense.items[id] = row;
  }
}

uint32_t id_map_search(const struct id_map *map, uint64_t id) { return keys_find(&map->keys, id, 0); }

void id_map_free(struct id_map *map) {
  keys_free(&map->keys);
  ARRAY_FREE(map->dense);
}

// A reference to nothing stays a number.
static void follow_reference(const struct stat_names *names, struct xstat *stat) {
  uint32_t row = id_map_find(&names->ids, stat->bits);
  if (row == NONE) return;
  stat->type = STAT_TEXT;
  stat->shared = names->rows.items[row].name;
  stat->text = strings_span(names->strings, stat->shared);
}

bool xstat_decode(const struct stat_names *names, struct span bytes, struct xstat *stat) {
  static const enum stat_type types[] = {
      [XSTAT_DOUBLE] = STAT_REAL, [XSTAT_UINT64] = STAT_UNSIGNED, [XSTAT_INT64] = STAT_SIGNED,
      [XSTAT_STRING] = STAT_TEXT, [XSTAT_BYTES] = STAT_BYTES,     [XSTAT_REF] = STAT_UNSIGNED};
  struct proto_field field, value = {0};
  struct cursor message = proto_message(bytes);
  uint64_t id = 0;
  while (proto_next(&message, &field))
    if (field.number == XSTAT_METADATA_ID)
      id = field.value;
    else if (field.number < COUNT_OF(types))
      value = field;
  uint32_t row = id_map_find(&names->ids, id);
  struct stat_name name = row == NONE ? (struct stat_name){0} : names->rows.items[row];
  *stat = (struct xstat){id, name.name, name.role, types[value.number], 0, value.value, value.bytes};
  if (value.number == XSTAT_REF) follow_reference(names, stat);
  return !message.failed;
}

int64_t xstat_integer(const struct xstat *stat, int64_t fallback) {
  int64_t value;
  if (stat->type == STAT_SIGNED || stat->type == STAT_UNSIGNED) return (int64_t)stat->bits;
  if (stat->type == STAT_REAL) return saturating_round(proto_as_double(stat->bits));
  return stat->type == STAT_TEXT && span_to_int(stat->text, &value) ? value : fallback;
}

bool xstat_real(const struct xstat *stat, double *value) {
  *value = stat->type == STAT_SIGNED     ? (double)(int64_t)stat->bits
           : stat->type == STAT_UNSIGNED ? (double)stat->bits
                                         : proto_as_double(stat->bits);
  return stat->type == STAT_SIGNED || stat->type == STAT_UNSIGNED || stat->type == STAT_REAL;
}
