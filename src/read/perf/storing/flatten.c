#include "read/perf/storing/flatten.h"

#include <inttypes.h>
#include <unistd.h>

#include "base/files.h"
#include "read/perf/header.h"
#include "read/perf/records.h"
#include "read/perf/stacks/command_lines.h"

// Offsets in the file's header, and in an attr.
enum { DATA_SIZE_AT = 48, FEATURES_AT = 72, SAMPLE_TYPE_AT = 24, FLAGS_AT = 40, USER_REGISTERS_AT = 80 };
// Even records that do not shrink fit in one compressed record. perf unpacks each into a buffer of the stated
// size.
enum { PACKED_STEP = 60000, UNPACKED_BUFFER = 1 << 18, ZSTD_LEVEL = 3, WRITE_STEP = 1 << 20 };

struct flattener {
  struct perf_recording recording;
  const struct perf_part *part;
  struct perf_header header;
  struct flattened *result;
  struct output *output;
  uint64_t written;
  ZSTD_CCtx *zstd; // NULL for a file with no features, which cannot say that it is compressed
  buffer records, bytes;
  struct unwound unwound;
  struct keys commands; // by process and name: those that have been found
};

static void put_u64(buffer *out, uint64_t value) { buffer_add(out, (struct span){(const char *)&value, 8}); }
static void store_u64(char *at, uint64_t value) { memcpy(at, &value, 8); }

static uint64_t record_header(uint32_t type, uint16_t misc, size_t size) {
  return type | (uint64_t)misc << 32 | (uint64_t)size << 48;
}

static void put_record(buffer *out, const struct perf_record *record) {
  put_u64(out, record_header(record->type, record->misc, RECORD_HEADER_SIZE + record->body.size));
  buffer_add(out, record->body);
}

// Moves the gathered records to the file's bytes.
static void pack_records(struct flattener *flattener) {
  buffer *out = &flattener->bytes;
  struct span rest = buffer_span(&flattener->records);
  flattener->records.count = 0;
  if (!flattener->zstd) buffer_add(out, rest);
  for (; flattener->zstd && rest.size; rest = span_after(rest, PACKED_STEP)) {
    char *record = buffer_room(out, UINT16_MAX);
    ZSTD_inBuffer in = {rest.data, MIN(rest.size, PACKED_STEP), 0};
    ZSTD_outBuffer packed = {record, UINT16_MAX, RECORD_HEADER_SIZE};
    if (ZSTD_compressStream2(flattener->zstd, &packed, &in, ZSTD_e_flush) != 0) memory_exhausted();
    store_u64(record, record_header(RECORD_COMPRESSED, 0, packed.pos));
    out->count += packed.pos;
  }
}

static bool write_bytes(struct flattener *flattener, struct error *error) {
  struct span bytes = buffer_span(&flattener->bytes);
  flattener->written += bytes.size;
  flattener->bytes.count = 0;
  return output_write(flattener->output, bytes, error);
}

static void find_command_line(struct flattener *flattener, const struct perf_sample *sample,
                              struct thread_identity thread) {
  uint64_t process = (uint64_t)thread.pid << 32 | thread.space;
  if (thread.tid != thread.pid || keys_find(&flattener->commands, process, thread.name) != NONE) return;
  AUTO_BUFFER line = {0};
  if (!command_line_in_stack(&flattener->unwound.state, &line)) return;
  keys_add(&flattener->commands, process, thread.name);
  buffer_format(&flattener->result->command_lines, "%u\t%" PRIu64 "\t%s\n", thread.pid, sample->time,
                buffer_text(&line));
}

static void put_user_chain(struct flattener *flattener, const struct perf_sample *sample) {
  struct unwound *unwound = &flattener->unwound;
  struct thread_identity thread =
      perf_thread_at(&flattener->recording.history, sample->pid, sample->tid, sample->time, &ALWAYS_VALID);
  perf_unwind(&flattener->recording, sample, thread.space, sample->time, unwound);
  put_u64(&flattener->records, CONTEXT_USER);
  if (!unwound->frames.count && sample->mode == MODE_USER) put_u64(&flattener->records, sample->ip);
  ARRAY_EACH (frame, unwound->frames) put_u64(&flattener->records, frame->address);
  if (unwound->chain_end)
    put_u64(&flattener->records, unwound->chain_end);
  else
    find_command_line(flattener, sample, thread);
}

// The chain grows, the registers and the copy go, and every other field stays.
static void put_sample(struct flattener *flattener, const struct perf_record *record) {
  buffer *out = &flattener->records;
  struct perf_sample sample;
  if (!perf_sample_decode(&flattener->part->chunk->attrs, record, false, &sample)) {
    NOTE(&flattener->result->notes, sample_damaged, 1,
         "samples that are too short, or that belong to no event, were skipped");
    return;
  }
  if (!(sample.attr->sample_type & SAMPLE_STACK_USER)) {
    put_record(out, record);
    return;
  }
  const char *chain_end = sample.chain.data + sample.chain.size;
  size_t start = out->count,
         chain = start + RECORD_HEADER_SIZE + (size_t)(sample.chain.data - record->body.data);
  put_u64(out, 0);
  buffer_add(out, span_between(record->body.data, chain_end));
  if (perf_sample_has_copy(&sample)) put_user_chain(flattener, &sample);
  store_u64(out->items + chain - 8, (out->count - chain) / 8);
  buffer_add(out, span_between(chain_end, sample.user_state.data));
  buffer_add(out, span_between(sample.user_state.data + sample.user_state.size,
                               record->body.data + record->body.size));
  store_u64(out->items + start, record_header(RECORD_SAMPLE, record->misc, out->count - start));
}

// As perf does, it compresses only the kernel's records.
static bool put_next(struct flattener *flattener, struct perf_record record, struct error *error) {
  if (record.type == RECORD_AUXTRACE) return FAIL(error, "it holds a hardware trace");
  if (record.type == RECORD_SAMPLE) {
    for (struct perf_record sample; perf_run_next(&record.body, false, &sample);)
      put_sample(flattener, &sample);
  } else if (record.type < RECORD_ATTR) {
    if (record.type == RECORD_MMAP2 || record.type == RECORD_FORK)
      flattener->result->has_new_mappings |=
          perf_trailer_decode(&flattener->part->chunk->attrs, &record, false).time > 0;
    put_record(&flattener->records, &record);
  } else {
    pack_records(flattener);
    put_record(&flattener->bytes, &record);
  }
  if (flattener->records.count >= PACKED_STEP) pack_records(flattener);
  return flattener->bytes.count < WRITE_STEP || write_bytes(flattener, error);
}

static bool put_data(struct flattener *flattener, struct error *error) {
  struct perf_records records;
  perf_records_open(&records, flattener->part, 1, &flattener->result->notes, NULL);
  bool ok = true;
  for (struct perf_record record; ok && perf_records_next(&records, &record);)
    ok = put_next(flattener, record, error);
  pack_records(flattener);
  return perf_records_close(&records, error) && ok && write_bytes(flattener, error);
}

static bool patch_attrs(const struct perf_header *header, buffer *head, struct error *error) {
  if (header->is_pipe || header->swapped || !perf_section_fits(header->attrs, head->count) ||
      header->attr_entry_size < USER_REGISTERS_AT + 8)
    return FAIL(error, "it is not laid out as perf record's files are");
  for (uint64_t at = 0; at + header->attr_entry_size <= header->attrs.size; at += header->attr_entry_size) {
    char *attr = head->items + header->attrs.offset + at;
    uint64_t fields = load_u64(attr + SAMPLE_TYPE_AT);
    if (!(fields & SAMPLE_STACK_USER)) continue;
    if (!(fields & SAMPLE_CALLCHAIN)) return FAIL(error, "an event has copies of stacks, but no call chains");
    store_u64(attr + SAMPLE_TYPE_AT, fields & ~(uint64_t)(SAMPLE_REGS_USER | SAMPLE_STACK_USER));
    store_u64(attr + FLAGS_AT, load_u64(attr + FLAGS_AT) & ~(uint64_t)ATTR_NO_USER_CHAIN);
    store_u64(attr + USER_REGISTERS_AT, 0);
  }
  return true;
}

// A table of sections follows the data, and then come their contents.
static void put_features(struct flattener *flattener, struct window *window, const struct perf_header *now) {
  static const uint32_t compression[] = {0, 1, ZSTD_LEVEL, 1, UNPACKED_BUFFER}; // version, zstd, level, ratio
  const struct perf_header *before = &flattener->header;
  uint64_t entry = before->data.offset + before->data.size, offset = flattener->written;
  for (unsigned feature = 0; feature < FEATURE_LIMIT; feature++)
    offset += perf_has_feature(now, feature) ? 16 : 0;
  AUTO_BUFFER contents = {0};
  for (unsigned feature = 0; feature < FEATURE_LIMIT; feature++) {
    if (!perf_has_feature(now, feature)) continue;
    struct cursor listed = cursor_over(window_get(window, entry, 16), false);
    struct perf_section section = perf_take_section(&listed);
    entry += perf_has_feature(before, feature) ? 16 : 0;
    struct span body = feature == FEATURE_COMPRESSED
                           ? (struct span){(const char *)compression, sizeof compression}
                           : window_get(window, section.offset, section.size);
    put_u64(&flattener->bytes, offset + contents.count);
    put_u64(&flattener->bytes, body.size);
    buffer_add(&contents, body);
  }
  buffer_add(&flattener->bytes, buffer_span(&contents));
}

// A file that perf never finished stays so.
static bool finish_file(struct flattener *flattener, struct window *window, buffer *head,
                        struct error *error) {
  struct perf_header now = flattener->header;
  now.features[0] |= UINT64_C(1) << FEATURE_COMPRESSED;
  store_u64(head->items + DATA_SIZE_AT, flattener->zstd ? flattener->written - head->count : 0);
  if (flattener->zstd) {
    put_features(flattener, window, &now);
    store_u64(head->items + FEATURES_AT, now.features[0]);
  }
  return write_bytes(flattener, error) &&
         (pwrite(flattener->output->descriptor, head->items, FILE_HEADER_SIZE, 0) == FILE_HEADER_SIZE ||
          FAIL_SYSTEM(error, "%s: cannot write it", flattener->output->name));
}

static bool rewrite(struct flattener *flattener, struct error *error) {
  struct window window = {flattener->part->blob, 16 << 10};
  AUTO_BUFFER head = {0};
  buffer_add(&head, window_get(&window, 0, flattener->part->start));
  if (!flattener->part->cut && !(flattener->zstd = ZSTD_createCCtx())) memory_exhausted();
  bool ok = (perf_header_parse(buffer_span(&head), &flattener->header) && head.count >= FILE_HEADER_SIZE) ||
            FAIL(error, "it is cut short inside its header");
  ok = ok && patch_attrs(&flattener->header, &head, error);
  if (ok) buffer_add(&flattener->bytes, buffer_span(&head));
  ok = ok && put_data(flattener, error) && finish_file(flattener, &window, &head, error);
  return window_finish(&window, error) && ok;
}

static const struct perf_part *part_of_last_file(const struct perf_recording *recording,
                                                 const struct input *input) {
  AUTO_FREE char *name = memory_format("%s: ", path_name(ARRAY_LAST(input->files)));
  ARRAY_EACH (part, recording->parts)
    if (input->files.count == 1 || strcmp(part->chunk->name, name) == 0) return part;
  return NULL;
}

bool perf_flatten(struct input *input, struct output *output, struct flattened *result, struct error *error) {
  *result = (struct flattened){0};
  AUTO(trace_free) struct trace trace = {0};
  const struct read_options options = {.threads = 1, .is_own_recording = true};
  struct flattener flattener = {.result = result, .output = output};
  bool ok =
      perf_recording_open(&flattener.recording, input, &options, &trace, error) &&
      ((flattener.part = part_of_last_file(&flattener.recording, input)) || FAIL(error, "it cannot be read"));
  notes_free(&trace.notes); // the new file will give the same
  ok = ok && rewrite(&flattener, error);
  notes_merge(&result->notes, &trace.notes);
  result->lacked_files = flattener.unwound.lacked_files;
  perf_recording_free(&flattener.recording);
  ZSTD_freeCCtx(flattener.zstd);
  buffer_free(&flattener.records);
  buffer_free(&flattener.bytes);
  ARRAY_FREE(flattener.unwound.frames);
  keys_free(&flattener.commands);
  return ok;
}

void flattened_free(struct flattened *result) {
  notes_free(&result->notes);
  buffer_free(&result->command_lines);
}

bool perf_file_has_stack_copies(const char *path) {
  AUTO(trace_free) struct trace trace = {0};
  AUTO(input_free) struct input input = {0};
  text_list_add(&input.files, path);
  struct perf_recording recording = {&trace, &(struct read_options){0}};
  symbolizer_open(&recording.symbolizer, &trace);
  bool has = perf_open_files(&recording, &input, &(struct error){0}) && perf_has_stack_copies(&recording);
  perf_recording_free(&recording);
  return has;
}
