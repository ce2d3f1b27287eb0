// A plane's tables: the names of its stats, its kinds of event, and its own stats.
#include "base/numbers.h"
#include "read/xspace/classes.h"

typedef void field_visitor(struct space *space, struct plane *plane, struct span bytes);

// Lines usually lie together, and can then be stepped over at once.
static void visit_fields(struct space *space, struct plane *plane, struct window *window, uint32_t number,
                         field_visitor *visit) {
  struct walk walk = {window, plane->start, plane->end};
  struct file_field field;
  while (walk_next(&walk, &field)) {
    if (field.number == number && field.has_bytes && !field.partial)
      visit(space, plane, walk_bytes(&walk, &field));
    if (field.number == XPLANE_LINE && !plane->lines_are_scattered) walk.at = plane->lines_end;
  }
}

static void add_stat_name(struct space *space, struct plane *plane, struct span entry) {
  struct stat_names *names = &plane->stat_names;
  struct span name = proto_find(proto_find(entry, XMAP_VALUE).bytes, XMETADATA_NAME).bytes;
  uint32_t row = keys_add(&names->ids.keys, proto_find(entry, XMAP_KEY).value, 0);
  ARRAY_EXTEND(names->rows, (size_t)row + 1, 0);
  names->rows.items[row] = (struct stat_name){strings_add(&space->strings, name), xstat_role_named(name)};
}

static void add_kind_stat(struct space *space, struct plane *plane, struct span bytes) {
  struct xstat stat;
  if (!xstat_may_have_role(&plane->stat_names, bytes, space->wanted)) return;
  if (!xstat_decode(&plane->stat_names, bytes, &stat)) {
    xspace_note_damage(space, 1);
    return;
  }
  stat.shared = strings_add(&space->strings, stat.text);
  stat.text = strings_span(&space->strings, stat.shared);
  ARRAY_PUSH(plane->kind_stats, stat);
}

static void add_kind(struct space *space, struct plane *plane, struct span entry) {
  struct event_kind kind = {.first_stat = (uint32_t)plane->kind_stats.count};
  struct span name = {0}, display_name = {0};
  struct proto_field field;
  struct cursor message = proto_message(proto_find(entry, XMAP_VALUE).bytes);
  while (proto_next(&message, &field)) {
    if (field.number == XMETADATA_NAME) name = field.bytes;
    if (field.number == XMETADATA_DISPLAY_NAME) display_name = field.bytes;
    if (field.number == XMETADATA_STAT) add_kind_stat(space, plane, field.bytes);
  }
  xspace_note_damage(space, message.failed);
  kind.stat_count = (uint32_t)plane->kind_stats.count - kind.first_stat;
  kind.name = strings_add(&space->strings, display_name.size ? display_name : name);
  if (space->options->needs & NEED_ARGUMENTS && display_name.size && !span_equal(name, display_name))
    kind.long_name = strings_add(&space->strings, name);
  xspace_classify_kind(&space->strings, plane->type, name, &kind);
  uint32_t row = keys_add(&plane->kind_ids.keys, proto_find(entry, XMAP_KEY).value, 0);
  ARRAY_EXTEND(plane->kinds, (size_t)row + 1, 0);
  plane->kinds.items[row] = kind;
}

static void add_program(struct space *space, struct plane *plane, struct span entry) {
  struct proto_field field;
  struct xstat stat;
  uint64_t program = proto_find(entry, XMAP_KEY).value;
  struct span proto = {0};
  for (struct cursor message = proto_message(proto_find(entry, XMAP_VALUE).bytes);
       proto_next(&message, &field);) {
    if (field.number != XMETADATA_STAT || !xstat_decode(&plane->stat_names, field.bytes, &stat)) continue;
    if (stat.role == ROLE_PROGRAM) program = (uint64_t)xstat_integer(&stat, (int64_t)program);
    if (span_is(strings_span(&space->strings, stat.key), "Hlo Proto")) proto = stat.text;
  }
  space->hlo.with_costs = space->options->needs & NEED_COSTS;
  bool whole = hlo_ops_add(&space->hlo, &space->strings, program, proto);
  NOTE(&space->trace->notes, hlo_damaged, !whole,
       "a program's HLO is malformed, so some of its ops have no scope or source");
}

static int64_t scaled(const struct xstat *stat, double unit) {
  double value;
  return xstat_real(stat, &value) && value > 0 ? saturating_round(value * unit) : 0;
}

static void add_plane_stat(struct space *space, struct plane *plane, struct span bytes) {
  struct xstat stat;
  if (!xstat_decode(&plane->stat_names, bytes, &stat)) return;
  struct span key = strings_span(&space->strings, stat.key);
  struct group *group = &plane->group;
  if (span_is(key, "gpu_device_name") || span_is(key, "device_type_string") ||
      (span_is(key, "device_vendor") && !group->model)) {
    if (stat.text.size) group->model = strings_add(&space->strings, stat.text);
  } else if (span_is(key, "peak_teraflops_per_second")) {
    group->peak_flops = scaled(&stat, 1e12);
  } else if (span_is(key, "peak_hbm_bw_gigabytes_per_second")) {
    group->peak_bandwidth = scaled(&stat, 1e9);
  } else if (span_is(key, "memory_bandwidth")) {
    group->peak_bandwidth = scaled(&stat, 1);
  } else if (span_is(key, "compute_cap_major") || span_is(key, "compute_cap_minor")) {
    *(span_is(key, "compute_cap_major") ? &plane->gpu.major : &plane->gpu.minor) = xstat_integer(&stat, 0);
  } else if (span_is(key, "core_count") || span_is(key, "memory_size")) {
    *(span_is(key, "core_count") ? &plane->gpu.units : &plane->gpu.memory) = xstat_integer(&stat, 0);
  } else if (span_is(key, "process_id") && plane->type == PLANE_HOST) {
    group->pid = xstat_integer(&stat, UNKNOWN);
  } else if (span_is(key, "profile_start_time") && is_wall_time(xstat_integer(&stat, 0))) {
    space->epoch = time_clamp(xstat_integer(&stat, 0));
    space->epoch_is_stated = true;
  }
}

static bool wants_hlo(const struct space *space) {
  unsigned needs = space->options->needs;
  return needs & NEED_ARGUMENTS || (needs & NEED_WORK && space->has_devices);
}

void xspace_load_tables(struct space *space, struct plane *plane, struct window *window) {
  visit_fields(space, plane, window, XPLANE_STAT_METADATA, add_stat_name);
  id_map_seal(&plane->stat_names.ids);
  visit_fields(space, plane, window, XPLANE_STAT, add_plane_stat);
  if (plane->lines_end) visit_fields(space, plane, window, XPLANE_EVENT_METADATA, add_kind);
  id_map_seal(&plane->kind_ids);
  if (wants_hlo(space) && span_is(strings_span(&space->strings, plane->group.name), "/host:metadata"))
    visit_fields(space, plane, window, XPLANE_EVENT_METADATA, add_program);
}
