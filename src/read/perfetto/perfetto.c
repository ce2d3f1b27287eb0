#include "read/names/rocm.h"
#include "read/perfetto/reading.h"
#include "read/reader.h"

enum { READ_SIZE = 1 << 20, PACKETS_JUDGED = 8 };

// The outer field is also XSpace's and pprof's, so the judge is a field that only a packet has.
static bool marks_packet(const struct proto_field *field) {
  if (field->wire == PROTO_VARINT)
    return field->number == PACKET_SEQUENCE || field->number == PACKET_TIMESTAMP;
  if (field->wire != PROTO_BYTES) return false;
  return field->number == PACKET_FTRACE || (field->number > PACKET_FLAGS && payload_name(field->number));
}

// Text can begin with a newline and happen to parse, but has none of these bytes.
static bool is_binary(struct span bytes) {
  for (size_t i = 0; i < bytes.size; i++)
    if ((uint8_t)bytes.data[i] < '\t') return true;
  return false;
}

static bool recognises(struct span head) {
  struct cursor file = proto_message(head);
  struct proto_field outer, field;
  bool marked = false;
  for (int i = 0; i < PACKETS_JUDGED && proto_next_header(&file, &outer); i++) {
    if (outer.number != TRACE_PACKET || outer.wire != PROTO_BYTES) return false;
    bool whole = outer.value <= cursor_left(&file);
    struct cursor packet = proto_message(cursor_bytes(&file, MIN(outer.value, cursor_left(&file))));
    while (proto_next_header(&packet, &field)) {
      marked |= marks_packet(&field) && (whole || head.size >= READER_HEAD_SIZE);
      if (field.wire == PROTO_BYTES) cursor_bytes(&packet, field.value);
    }
    if (whole && packet.failed) return false;
  }
  return marked && is_binary(head);
}

static bool read_stream(struct reading *reading, struct stream *stream, struct error *error) {
  AUTO_BUFFER bytes = {0};
  bool damaged = false;
  reading->error = error;
  for (bool more = true; more && !damaged;) {
    size_t before = bytes.count;
    if (!stream_read(stream, &bytes, READ_SIZE, error)) return false;
    more = bytes.count > before;
    struct span rest = read_packets(reading, buffer_span(&bytes), true, &damaged);
    if (reading->refused) return false;
    if (rest.size < bytes.count) buffer_remove_front(&bytes, bytes.count - rest.size);
  }
  note_list *notes = &reading->trace->notes;
  NOTE(notes, file_damaged, damaged,
       "what follows packet %zu is not a packet; what came before that was read", reading->packets);
  NOTE(notes, cut_short, !damaged && (bytes.count || reading->own.inside),
       "it is cut short after packet %zu; what came before that was read%s", reading->packets,
       reading->own.inside ? ", but launches and other facts about work may be missing" : "");
  if (reading->packets) return true;
  error_set(error, "it is cut short or damaged before the end of its first packet");
  return FAIL_FIX(error, "check that the recording ended normally, and that the copy is whole");
}

static void settle(struct reading *reading) {
  struct trace *trace = reading->trace;
  settle_system(reading);
  settle_tracks(reading);
  settle_flows(reading);
  settle_rocm(reading);
  settle_samples(reading);
  settle_own(reading);
  note_skipped(reading);
  trace->is_monotonic = reading->main_clock == PERFETTO_CLOCK_MONOTONIC;
  NOTE(&trace->notes, no_events, !trace->extent.known && !reading->own.inputs,
       "it holds no events that Sonde reads; record with the linux.ftrace, track_event or linux.perf data "
       "source");
}

static void reading_free(struct reading *reading) {
  ARRAY_EACH (sequence, reading->sequences) {
    keys_free(&sequence->entry_keys);
    ARRAY_FREE(sequence->entries);
  }
  struct keys *keys[] = {&reading->sequence_keys, &reading->clock_keys,  &reading->uuids,
                         &reading->processes,     &reading->threads,     &reading->async_ids,
                         &reading->totals,        &reading->symbol_keys, &reading->skipped_keys,
                         &reading->listed_keys,   &reading->module_keys};
  for (size_t i = 0; i < COUNT_OF(keys); i++) keys_free(keys[i]);
  void *arrays[] = {reading->sequences.items,      reading->clocks.items,        reading->described.items,
                    reading->process_groups.items, reading->thread_tracks.items, reading->async_tracks.items,
                    reading->total_values.items,   reading->flow_stops.items,    reading->symbols.items,
                    reading->numbers.items,        reading->more_numbers.items,  reading->text.items,
                    reading->skipped.items,        reading->listed_names.items,  reading->modules.items,
                    reading->rocm_work.items};
  for (size_t i = 0; i < COUNT_OF(arrays); i++) free(arrays[i]);
  system_free(reading->system);
  stored_ids_free(&reading->own.ids);
  strings_free(&reading->messages);
}

static void add_trace(struct reading *reading) {
  ARRAY_PUSH(reading->contents->traces, (struct trace){0});
  reading->trace = &ARRAY_LAST(reading->contents->traces);
}

void begin_next_trace(struct reading *reading) {
  settle(reading);
  reading_free(reading);
  *reading = (struct reading){reading->contents,
                              reading->input_limit,
                              .needs = reading->needs,
                              .packets = reading->packets,
                              .packed_total = reading->packed_total,
                              .inflated_total = reading->inflated_total,
                              .refused = reading->refused,
                              .error = reading->error,
                              .file_clock = reading->file_clock};
  add_trace(reading);
}

static bool read_perfetto(struct input *input, const struct read_options *options, struct contents *contents,
                          struct error *error) {
  struct stream *stream;
  if (!input_open(input, 0, options->progress, &stream, error)) return false;
  struct reading reading = {contents, input->held, .needs = options->needs};
  add_trace(&reading);
  bool ok = read_stream(&reading, stream, error);
  input_close(stream, reading.trace);
  if (ok) settle(&reading);
  reading_free(&reading);
  ARRAY_FREE(reading.file_clock);
  return ok;
}

const struct reader perfetto_reader = {
    .name = "perfetto",
    .description = "Perfetto's protobuf traces: track events, samples and system traces",
    .recognises = recognises,
    .is_derived = rocprof_has_better_output,
    .list_export = list_own_inputs,
    .read_contents = read_perfetto,
};
