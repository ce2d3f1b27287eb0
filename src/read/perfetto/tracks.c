// Processes, threads and the tree of tracks. The model has two levels, so a track joins the process above
// it, or else a group named after the top of its tree.
#include <inttypes.h>

#include "read/perfetto/reading.h"

enum { ANCESTOR_LIMIT = 100 };

uint32_t group_for(struct reading *reading, uint64_t machine, int64_t pid) {
  uint32_t index = keys_add(&reading->processes, machine, (uint64_t)pid);
  if (index == reading->process_groups.count)
    ARRAY_PUSH(reading->process_groups,
               trace_add_group(reading->trace, (struct group){.pid = pid, .order = index}));
  return reading->process_groups.items[index];
}

uint32_t thread_for(struct reading *reading, uint64_t machine, int64_t pid, int64_t tid) {
  uint32_t group = group_for(reading, machine, pid),
           index = keys_add(&reading->threads, group, (uint64_t)tid);
  if (index == reading->thread_tracks.count)
    ARRAY_PUSH(reading->thread_tracks, trace_add_track(reading->trace, (struct track){group, .tid = tid}));
  return reading->thread_tracks.items[index];
}

struct described *described_for(struct reading *reading, uint64_t uuid) {
  uint32_t index = keys_add(&reading->uuids, uuid, 0);
  if (index == reading->described.count)
    ARRAY_PUSH(reading->described,
               (struct described){.group = NONE, .track = NONE, .counter = NONE, .multiplier = 1});
  return &reading->described.items[index];
}

uint32_t track_for(struct reading *reading, uint64_t uuid) {
  struct described *described = described_for(reading, uuid);
  if (described->track == NONE)
    described->track = trace_add_track(reading->trace, (struct track){NONE, .tid = UNKNOWN});
  return described->track;
}

static void rename_if_given(struct reading *reading, string_id *name, struct span text) {
  if (text.size) *name = add_text(reading, text);
}

static struct span first_text(struct span message, uint32_t number) {
  struct proto_field field;
  EACH_FIELD (field, message)
    if (field.number == number) return field.bytes;
  return SPAN("");
}

uint32_t read_process(struct reading *reading, const struct packet *packet, struct span process) {
  uint32_t group = group_for(reading, packet->machine, (int32_t)proto_find(process, PROCESS_PID).value);
  string_id *name = &reading->trace->groups.items[group].name;
  if (!*name) rename_if_given(reading, name, first_text(process, PROCESS_COMMAND));
  rename_if_given(reading, name, proto_find(process, PROCESS_NAME).bytes);
  return group;
}

uint32_t read_thread(struct reading *reading, const struct packet *packet, struct span thread) {
  uint32_t track = thread_for(reading, packet->machine, (int32_t)proto_find(thread, THREAD_PID).value,
                              (int64_t)proto_find(thread, THREAD_TID).value);
  rename_if_given(reading, &reading->trace->tracks.items[track].name, proto_find(thread, THREAD_NAME).bytes);
  struct proto_field reference = proto_find(thread, THREAD_REFERENCE_US);
  if (reference.number) packet->sequence->running_us = (int64_t)reference.value;
  return packet->sequence->thread = track;
}

// A tree lists the whole machine, so its names are kept aside for those who turn out to have events.
static void keep_name(struct reading *reading, uint64_t machine, bool of_thread, uint64_t id,
                      struct span name) {
  if (!name.size) return;
  uint32_t index = keys_add(&reading->listed_keys, machine << 1 | of_thread, id);
  ARRAY_EXTEND(reading->listed_names, (size_t)index + 1, 0);
  reading->listed_names.items[index] = add_text(reading, name);
}

void read_process_tree(struct reading *reading, const struct packet *packet, struct span tree) {
  struct proto_field field;
  EACH_FIELD (field, tree) {
    bool of_thread = field.number == TREE_THREAD;
    if (!of_thread && field.number != TREE_PROCESS) continue;
    uint64_t id = proto_find(field.bytes, TREE_ID).value;
    keep_name(reading, packet->machine, of_thread, id,
              first_text(field.bytes, of_thread ? TREE_THREAD_NAME : TREE_COMMAND));
    system_list_thread(reading, packet->machine, id,
                       of_thread ? proto_find(field.bytes, TREE_THREAD_PROCESS).value : id);
  }
}

// The track of events that came before their descriptor becomes the thread's, unless that has one.
static void adopt_track(struct reading *reading, const struct packet *packet, struct span thread,
                        uint32_t track) {
  uint32_t group = group_for(reading, packet->machine, (int32_t)proto_find(thread, THREAD_PID).value);
  uint64_t tid = proto_find(thread, THREAD_TID).value;
  if (keys_add(&reading->threads, group, tid) < reading->thread_tracks.count) return;
  ARRAY_PUSH(reading->thread_tracks, track);
  reading->trace->tracks.items[track] = (struct track){group, .tid = (int64_t)tid};
}

static void describe_thread(struct reading *reading, const struct packet *packet, struct described *described,
                            struct span bytes) {
  if (described->track != NONE && !described->is_thread)
    adopt_track(reading, packet, bytes, described->track);
  uint32_t thread = read_thread(reading, packet, bytes);
  struct track *tracks = reading->trace->tracks.items;
  described->is_thread = true;
  described->group = tracks[thread].group;
  if (described->track == NONE) described->track = thread;
  tracks[described->track].tid = tracks[thread].tid;
  if (tracks[thread].name) described->name = tracks[thread].name;
}

void read_track_descriptor(struct reading *reading, const struct packet *packet, struct span descriptor) {
  struct described *described = described_for(reading, proto_find(descriptor, TRACK_UUID).value);
  struct proto_field field;
  EACH_FIELD (field, descriptor) switch (field.number) {
    case TRACK_NAME:
    case TRACK_STATIC_NAME:
    case TRACK_ATRACE_NAME: rename_if_given(reading, &described->name, field.bytes); break;
    case TRACK_PARENT: described->parent = field.value; break;
    case TRACK_RANK: described->rank = (int32_t)field.value; break;
    case TRACK_PROCESS: described->group = read_process(reading, packet, field.bytes); break;
    case TRACK_THREAD: describe_thread(reading, packet, described, field.bytes); break;
    case TRACK_COUNTER:
      described->incremental = proto_find(field.bytes, COUNTER_INCREMENTAL).value;
      described->multiplier = MAX((int64_t)proto_find(field.bytes, COUNTER_MULTIPLIER).value, 1);
      if (!described->name && proto_find(field.bytes, COUNTER_TYPE).value == COUNTER_THREAD_TIME)
        described->name = add_text(reading, SPAN("thread_time"));
      break;
    default: break;
    }
}

// The nearest that is a process or a thread, or else the top.
static struct described *owner_of(struct reading *reading, struct described *described) {
  for (int i = 0; i < ANCESTOR_LIMIT && described->group == NONE && described->parent; i++) {
    uint32_t parent = keys_find(&reading->uuids, described->parent, 0);
    if (parent == NONE) break;
    described = &reading->described.items[parent];
  }
  return described;
}

static void settle_described(struct reading *reading, struct described *described) {
  struct trace *trace = reading->trace;
  struct described *owner = owner_of(reading, described);
  if (owner->group == NONE && owner != described && owner->name)
    owner->group = trace_add_group(trace, (struct group){owner->name, .pid = UNKNOWN, .order = INT32_MAX});
  uint32_t group = owner->group != NONE ? owner->group : group_for(reading, 0, UNKNOWN);
  if (described->track != NONE) {
    struct track *track = &trace->tracks.items[described->track];
    track->group = group;
    track->order = described->rank;
    if (described->name) track->name = described->name;
  }
  if (described->counter == NONE) return;
  // Every thread has a counter of one name, so the thread's id tells them apart.
  const char *name = described->name ? trace_text(trace, described->name) : "Counter";
  trace->counters.items[described->counter] =
      (struct counter){group, owner->is_thread && owner != described
                                  ? strings_format(&trace->strings, "%s (thread %" PRId64 ")", name,
                                                   trace->tracks.items[owner->track].tid)
                                  : strings_add_text(&trace->strings, name)};
}

static string_id listed_name(const struct reading *reading, uint64_t machine, bool of_thread, uint64_t id) {
  uint32_t index = keys_find(&reading->listed_keys, machine << 1 | of_thread, id);
  return index == NONE ? 0 : reading->listed_names.items[index];
}

static void name_the_rest(struct reading *reading) {
  struct trace *trace = reading->trace;
  AUTO_FREE uint64_t *machines = NEW(uint64_t, trace->groups.count);
  for (size_t i = 0; i < reading->process_groups.count; i++) {
    struct key key = reading->processes.list.items[i];
    struct group *group = &trace->groups.items[reading->process_groups.items[i]];
    machines[reading->process_groups.items[i]] = key.a;
    if (!group->name) group->name = listed_name(reading, key.a, false, key.b);
    uint32_t main = keys_find(&reading->threads, reading->process_groups.items[i], key.b);
    if (!group->name && main != NONE && trace->states.count)
      group->name = trace->tracks.items[reading->thread_tracks.items[main]].name;
    if (!group->name)
      group->name = group->pid == UNKNOWN ? add_text(reading, SPAN("Global"))
                                          : strings_format(&trace->strings, "Process %" PRId64, group->pid);
  }
  ARRAY_EACH (id, reading->thread_tracks) {
    struct track *track = &trace->tracks.items[*id];
    const struct group *group = &trace->groups.items[track->group];
    if (!track->name) track->name = listed_name(reading, machines[track->group], true, (uint64_t)track->tid);
    if (!track->name)
      track->name = track->tid == group->pid ? group->name
                                             : strings_format(&trace->strings, "Thread %" PRId64, track->tid);
  }
}

void settle_tracks(struct reading *reading) {
  ARRAY_EACH (described, reading->described)
    if (described->track != NONE || described->counter != NONE) settle_described(reading, described);
  name_the_rest(reading);
}
