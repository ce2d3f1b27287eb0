#include "read/perf/records.h"

#include <inttypes.h>

#include "base/bounds.h"
#include "wire/inflate.h"

enum {
  READ_STEP = 128 << 10,
  INFLATE_STEP = 256 << 10,
  JOINED_LIMIT = 1 << 30,
  TRACING_DATA_LIMIT = 64 << 20
};

#define NOTE_DAMAGE(records, ...) ((records)->notes ? NOTE((records)->notes, __VA_ARGS__) : (void)0)

static void enter_part(struct perf_records *records) {
  if (records->part == records->parts_end) return;
  records->window.blob = (struct blob){records->part->blob.descriptor, records->part->end};
  records->window.step = READ_STEP;
  records->offset = records->reported_offset = records->part->start;
  records->part_was_compressed = false;
}

void perf_records_open(struct perf_records *records, const struct perf_part *parts, size_t count,
                       note_list *notes, struct progress *progress) {
  *records =
      (struct perf_records){.part = parts, .parts_end = parts + count, .notes = notes, .progress = progress};
  enter_part(records);
}

// The size of the record that begins with these bytes, or 0 if none can.
static size_t decode_header(struct span bytes, bool swapped, struct perf_record *record) {
  struct cursor cursor = cursor_over(bytes, swapped);
  record->type = cursor_u32(&cursor);
  record->misc = cursor_u16(&cursor);
  size_t size = cursor_u16(&cursor);
  if (record->type >= RECORD_SIMPLEPERF_FIRST) {
    if (record->type >= RECORD_PLAUSIBLE_LIMIT) return 0;
    size |= (size_t)record->misc << 16;
  }
  return size < RECORD_HEADER_SIZE ? 0 : size;
}

// `bytes` begin with a whole record of this size. Returns how many of them the record now stands for.
static size_t take_body(struct perf_records *records, struct span bytes, size_t size,
                        struct perf_record *record) {
  if (record->type != RECORD_SAMPLE) {
    record->body = (struct span){bytes.data + RECORD_HEADER_SIZE, size - RECORD_HEADER_SIZE};
    records->position++;
    return size;
  }
  struct span rest = bytes;
  const bool swapped = records->part->chunk->swapped;
  for (struct perf_record sample; perf_run_next(&rest, swapped, &sample);) records->samples++;
  record->body = span_between(bytes.data, rest.data);
  return record->body.size;
}

static void forget_inflated(struct perf_records *records) {
  NOTE_DAMAGE(records, cut_short, records->inflated.count > records->inflated_taken,
              "the compressed data ends inside a record, which is lost");
  records->inflated.count = records->inflated_taken = 0;
}

static void break_zstd(struct perf_records *records) {
  NOTE_DAMAGE(records, compression_damaged, 1,
              "%sits compressed records cannot be decoded, so samples are missing. Chunks of perf record -z "
              "decode only together, from the first on",
              records->part->chunk->name);
  records->zstd_broken = true;
  records->zstd_has_more = false;
  records->compressed = SPAN("");
  records->inflated.count = records->inflated_taken = 0;
}

static void inflate_more(struct perf_records *records) {
  buffer_remove_front(&records->inflated, records->inflated_taken);
  records->inflated_taken = 0;
  ZSTD_inBuffer in = {records->compressed.data, records->compressed.size, 0};
  ZSTD_outBuffer out = {buffer_room(&records->inflated, INFLATE_STEP), INFLATE_STEP, 0};
  size_t status = ZSTD_decompressStream(records->zstd, &out, &in);
  records->compressed = span_after(records->compressed, in.pos);
  records->inflated.count += out.pos;
  records->zstd_has_more = records->compressed.size || out.pos == out.size;
  records->packed_total += in.pos;
  records->inflated_total += out.pos;
  if (!records->part->is_trusted &&
      !bounds_check_expansion(records->packed_total, records->inflated_total, &records->failure))
    records->failed = true;
  if (inflate_zstd_failed(status)) break_zstd(records);
}

static bool next_inflated(struct perf_records *records, struct perf_record *record) {
  for (;;) {
    struct span waiting = span_after(buffer_span(&records->inflated), records->inflated_taken);
    size_t size = waiting.size < RECORD_HEADER_SIZE
                      ? SIZE_MAX
                      : decode_header(waiting, records->part->chunk->swapped, record);
    if (size && size <= waiting.size) {
      records->inflated_taken += take_body(records, waiting, size, record);
      return true;
    }
    if (!size) break_zstd(records);
    if (!records->zstd_has_more || records->failed) return false;
    inflate_more(records);
  }
}

static void begin_compressed(struct perf_records *records, const struct perf_record *record) {
  struct cursor body = cursor_over(record->body, records->part->chunk->swapped);
  struct span bytes =
      record->type == RECORD_COMPRESSED2 ? cursor_bytes(&body, cursor_u64(&body)) : record->body;
  NOTE_DAMAGE(records, record_damaged, body.failed, "records that cannot be decoded were skipped");
  if (!records->zstd && !(records->zstd = ZSTD_createDCtx())) memory_exhausted();
  if (!records->part_was_compressed && bytes.size >= 4 && load_u32(bytes.data) == ZSTD_MAGICNUMBER) {
    forget_inflated(records);
    ZSTD_DCtx_reset(records->zstd, ZSTD_reset_session_only);
    records->zstd_broken = false;
  }
  records->part_was_compressed = true;
  records->compressed = bytes;
  records->zstd_has_more = !records->zstd_broken;
}

// Two kinds of record are followed by data that their size leaves out. Tracing data becomes its record's
// body.
static void take_payload(struct perf_records *records, struct perf_record *record) {
  struct cursor body = cursor_over(record->body, records->part->chunk->swapped);
  uint64_t size = record->type == RECORD_AUXTRACE ? cursor_u64(&body) : cursor_u32(&body);
  uint64_t left = records->part->end - records->offset;
  NOTE_DAMAGE(records, cut_short, size > left && !records->part->cut,
              "%sit ends inside a block of trace data", records->part->chunk->name);
  if (record->type == RECORD_TRACING_DATA)
    record->body = window_get(&records->window, records->offset, MIN(size, TRACING_DATA_LIMIT));
  records->offset += MIN(size, left);
}

static bool finish_split(struct perf_records *records, struct perf_record *record) {
  struct span whole = buffer_span(&records->joined);
  size_t size = decode_header(whole, records->part->chunk->swapped, record);
  records->joined.count = 0;
  bool ok = size && size <= whole.size;
  if (ok) take_body(records, whole, size, record);
  NOTE_DAMAGE(records, record_damaged, !ok, "records that cannot be decoded were skipped");
  return ok;
}

// True if there is a record for the caller.
static bool unwrap(struct perf_records *records, struct perf_record *record) {
  switch (record->type) {
  case RECORD_COMPRESSED:
  case RECORD_COMPRESSED2: begin_compressed(records, record); return false;
  case RECORD_TRACING_DATA:
  case RECORD_AUXTRACE: take_payload(records, record); return true;
  case RECORD_SPLIT:
    if (records->joined.count < JOINED_LIMIT) buffer_add(&records->joined, record->body);
    return false;
  case RECORD_SPLIT_END: return finish_split(records, record);
  default: return true;
  }
}

static void report_progress(struct perf_records *records) {
  progress_advance(records->progress, records->offset - records->reported_offset);
  records->reported_offset = records->offset;
}

static void leave_part(struct perf_records *records) {
  const struct perf_part *part = records->part;
  NOTE_DAMAGE(records, cut_short, records->offset < part->end && !part->cut,
              "%sthe last %" PRIu64 " bytes, from byte %" PRIu64
              " on, are not whole records and were left out",
              part->chunk->name, part->end - records->offset, records->offset);
  records->offset = part->end;
  report_progress(records);
  if (!window_finish(&records->window, &records->failure)) records->failed = true;
  if (++records->part == records->parts_end) forget_inflated(records);
  enter_part(records);
}

static bool next_stored(struct perf_records *records, struct perf_record *record) {
  struct span header = window_get(&records->window, records->offset, RECORD_HEADER_SIZE);
  size_t size = decode_header(header, records->part->chunk->swapped, record);
  struct span whole = window_get(&records->window, records->offset, size);
  if (!size || whole.size < size) return false;
  const buffer *held = &records->window.bytes;
  records->offset += take_body(records, span_between(whole.data, held->items + held->count), size, record);
  if (records->offset - records->reported_offset > READ_STEP) report_progress(records);
  return true;
}

bool perf_records_next(struct perf_records *records, struct perf_record *record) {
  while (records->part != records->parts_end && !records->failed) {
    if (records->zstd && next_inflated(records, record)) return true;
    if (!next_stored(records, record))
      leave_part(records);
    else if (record->type < RECORD_ATTR || unwrap(records, record))
      return true;
  }
  return false;
}

bool perf_records_close(struct perf_records *records, struct error *error) {
  if (!window_finish(&records->window, &records->failure)) records->failed = true;
  ZSTD_freeDCtx(records->zstd);
  buffer_free(&records->inflated);
  buffer_free(&records->joined);
  if (records->failed) *error = records->failure;
  return !records->failed;
}
