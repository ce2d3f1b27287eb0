// What a writer's packets share: interned tables, defaults and running values.
#include "read/perfetto/reading.h"

struct sequence *sequence_for(struct reading *reading, uint64_t machine, uint64_t id, bool *is_new) {
  uint32_t index = keys_add(&reading->sequence_keys, machine, id);
  *is_new = index == reading->sequences.count;
  if (*is_new)
    ARRAY_PUSH(reading->sequences, (struct sequence){.thread = NONE, .generation = ++reading->generations});
  return &reading->sequences.items[index];
}

void sequence_clear(struct reading *reading, struct sequence *sequence) {
  keys_free(&sequence->entry_keys);
  ARRAY_FREE(sequence->entries);
  *sequence =
      (struct sequence){.valid = true, .thread = sequence->thread, .generation = ++reading->generations};
}

void sequence_set_defaults(struct reading *reading, struct sequence *sequence, struct span defaults) {
  struct span events = proto_find(defaults, DEFAULTS_TRACK_EVENT).bytes;
  struct span samples = proto_find(defaults, DEFAULTS_PERF_SAMPLE).bytes;
  sequence->default_clock = (uint32_t)proto_find(defaults, PACKET_CLOCK).value;
  sequence->default_track = proto_find(events, EVENT_TRACK).value;
  sequence->event_defaults = strings_add(&reading->messages, events);
  sequence->timebase = strings_add(&reading->messages, proto_find(samples, SAMPLE_DEFAULTS_TIMEBASE).bytes);
}

// Entries are kept as they came, since one may refer to another that follows it.
void sequence_intern(struct reading *reading, struct sequence *sequence, struct span data) {
  struct proto_field table;
  EACH_FIELD (table, data) {
    if (table.number == INTERNED_ANNOTATION_STRING && !(reading->needs & NEED_ARGUMENTS) &&
        reading->own.inside)
      continue;
    uint32_t index = keys_add(&sequence->entry_keys, table.number, proto_find(table.bytes, ENTRY_ID).value);
    ARRAY_EXTEND(sequence->entries, (size_t)index + 1, 0);
    sequence->entries.items[index] = (struct interned){strings_add(&reading->messages, table.bytes), NONE};
  }
}

struct interned *sequence_entry(struct reading *reading, struct sequence *sequence, uint32_t table,
                                uint64_t id) {
  uint32_t index = keys_find(&sequence->entry_keys, table, id);
  if (index != NONE) return &sequence->entries.items[index];
  NOTE(&reading->trace->notes, interned_missing, id != 0,
       "names or stacks are used that the trace does not define, and were left empty");
  return NULL;
}

string_id sequence_text(struct reading *reading, struct sequence *sequence, uint32_t table, uint64_t id) {
  struct interned *entry = sequence_entry(reading, sequence, table, id);
  if (entry && entry->meaning == NONE)
    entry->meaning =
        add_text(reading, proto_find(strings_span(&reading->messages, entry->message), ENTRY_TEXT).bytes);
  return entry ? entry->meaning : 0;
}

double *running_total(struct reading *reading, uint64_t owner, uint64_t id) {
  uint32_t index = keys_add(&reading->totals, owner, id);
  ARRAY_EXTEND(reading->total_values, (size_t)index + 1, 0);
  return &reading->total_values.items[index];
}
