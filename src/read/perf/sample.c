#include "read/perf/sample.h"

// In bytes, of those among `fields` that are present. Each takes eight.
static size_t size_of_fields(uint64_t present, uint64_t fields) {
  return 8 * (size_t)__builtin_popcountll(present & fields);
}

static uint64_t u64_at(struct span body, size_t offset, bool swapped) {
  struct cursor cursor = cursor_over(span_after(body, offset), swapped);
  return cursor_u64(&cursor);
}

// Without IDENTIFIER, all events keep their id in the same place, so the first can say where.
static const struct perf_attr *owner_of(const struct perf_attrs *attrs, const struct perf_record *record,
                                        bool swapped) {
  uint64_t fields = attrs->list.items[0].sample_type;
  if (!(fields & (SAMPLE_IDENTIFIER | SAMPLE_ID))) return attrs->list.items;
  size_t offset;
  if (record->type == RECORD_SAMPLE)
    offset = fields & SAMPLE_IDENTIFIER
                 ? 0
                 : size_of_fields(fields, SAMPLE_IP | SAMPLE_TID | SAMPLE_TIME | SAMPLE_ADDR);
  else
    offset = record->body.size - 8 -
             (fields & SAMPLE_IDENTIFIER ? 0 : size_of_fields(fields, SAMPLE_CPU | SAMPLE_STREAM_ID));
  return perf_attrs_by_id(attrs, u64_at(record->body, offset, swapped));
}

static struct span take_counters(struct cursor *cursor, uint64_t format) {
  const char *start = cursor->at;
  uint64_t members = format & READ_GROUP ? cursor_u64(cursor) : 1;
  cursor_bytes(cursor, size_of_fields(format, READ_ENABLED | READ_RUNNING));
  cursor_array(cursor, members, 8 + size_of_fields(format, READ_ID | READ_LOST));
  return span_between(start, cursor->at);
}

static struct span take_branches(struct cursor *cursor, uint64_t type) {
  uint64_t count = cursor_u64(cursor);
  if (type & BRANCH_HW_INDEX) cursor_u64(cursor);
  struct span entries = cursor_array(cursor, count, BRANCH_ENTRY_SIZE);
  if (type & BRANCH_COUNTERS) cursor_array(cursor, count, 8);
  return type & BRANCH_CALL_STACK ? entries : SPAN("");
}

static struct span take_registers(struct cursor *cursor, uint64_t mask) {
  enum { ABI_NONE, ABI_32, ABI_64 };
  uint64_t abi = cursor_u64(cursor);
  struct span values = cursor_bytes(cursor, abi == ABI_NONE ? 0 : size_of_fields(mask, UINT64_MAX));
  return abi == ABI_64 ? values : SPAN("");
}

static struct span take_stack(struct cursor *cursor) {
  struct span copy = cursor_bytes(cursor, cursor_u64(cursor));
  uint64_t valid = copy.size ? cursor_u64(cursor) : 0;
  return (struct span){copy.data, MIN(copy.size, valid)};
}

// Newer perfs report a wait from a BPF program, so the record's own fields are of whichever task ran that.
// The real ones are in its raw data.
static bool take_wait(struct cursor raw, struct perf_sample *sample) {
  sample->mode = MODE_USER;
  sample->pid = cursor_u32(&raw);
  sample->tid = cursor_u32(&raw);
  sample->period = cursor_u64(&raw);
  sample->chain = cursor_array(&raw, cursor_u64(&raw), 8);
  sample->ip = u64_at(sample->chain, 8, raw.swapped); // after the marker
  return !raw.failed;
}

// The caller has checked that it is there.
static inline uint64_t take_word(const char **at, bool swapped) {
  uint64_t word = load_u64(*at);
  *at += 8;
  return swapped ? __builtin_bswap64(word) : word;
}

// Two numbers of 32 bits, with the first in the low half.
static inline uint64_t take_pair(const char **at, bool swapped) {
  uint64_t word = take_word(at, swapped);
  return swapped ? word << 32 | word >> 32 : word;
}

// The order on disk is not that of the bits.
static void take_fixed_fields(const char *at, bool swapped, struct perf_sample *sample) {
  uint64_t fields = sample->attr->sample_type;
  if (fields & SAMPLE_IDENTIFIER) at += 8;
  sample->ip = fields & SAMPLE_IP ? take_word(&at, swapped) : 0;
  uint64_t thread = fields & SAMPLE_TID ? take_pair(&at, swapped) : UINT64_MAX;
  sample->pid = (uint32_t)thread;
  sample->tid = (uint32_t)(thread >> 32);
  sample->time = fields & SAMPLE_TIME ? take_word(&at, swapped) : 0;
  if (fields & SAMPLE_ADDR) at += 8;
  if (fields & SAMPLE_ID) at += 8;
  if (fields & SAMPLE_STREAM_ID) at += 8;
  sample->cpu = fields & SAMPLE_CPU ? (uint32_t)take_pair(&at, swapped) : NONE;
  sample->period = fields & SAMPLE_PERIOD ? take_word(&at, swapped) : sample->attr->period;
}

// Nothing after the stack is needed.
static bool take_fields_after_chain(struct cursor cursor, struct perf_sample *sample) {
  const struct perf_attr *attr = sample->attr;
  if (attr->sample_type & SAMPLE_RAW) {
    struct span raw = cursor_bytes(&cursor, cursor_u32(&cursor));
    if (attr->is_off_cpu && !take_wait(cursor_over(raw, cursor.swapped), sample)) return false;
  }
  if (attr->sample_type & SAMPLE_BRANCH_STACK) sample->branches = take_branches(&cursor, attr->branch_type);
  const char *start = cursor.at;
  if (attr->sample_type & SAMPLE_REGS_USER) sample->registers = take_registers(&cursor, attr->user_registers);
  if (attr->sample_type & SAMPLE_STACK_USER) sample->stack = take_stack(&cursor);
  sample->user_state = span_between(start, cursor.at);
  return !cursor.failed;
}

bool perf_sample_decode(const struct perf_attrs *attrs, const struct perf_record *record, bool swapped,
                        struct perf_sample *sample) {
  const struct perf_attr *attr = sample->attr =
      attrs->list.count > 1 ? owner_of(attrs, record, swapped) : attrs->list.items;
  if (!attr || record->body.size < attr->fixed_size) return false;
  sample->mode = record->misc & MISC_MODE;
  take_fixed_fields(record->body.data, swapped, sample);
  uint64_t fields = attr->sample_type;
  struct cursor cursor = cursor_over(span_after(record->body, attr->fixed_size), swapped);
  sample->counters = fields & SAMPLE_READ ? take_counters(&cursor, attr->read_format) : SPAN("");
  sample->chain = fields & SAMPLE_CALLCHAIN ? cursor_array(&cursor, cursor_u64(&cursor), 8) : SPAN("");
  sample->branches = sample->registers = sample->stack = SPAN("");
  bool has_more = fields & (SAMPLE_RAW | SAMPLE_BRANCH_STACK | SAMPLE_REGS_USER | SAMPLE_STACK_USER);
  return has_more ? take_fields_after_chain(cursor, sample) : !cursor.failed;
}

struct perf_trailer perf_trailer_decode(const struct perf_attrs *attrs, const struct perf_record *record,
                                        bool swapped) {
  struct perf_trailer trailer = {.tid = NONE};
  if (!attrs->list.count || !(attrs->list.items[0].flags & ATTR_SAMPLE_ID_ALL)) return trailer;
  const struct perf_attr *owner = owner_of(attrs, record, swapped);
  uint64_t fields = (owner ? owner : attrs->list.items)->sample_type;
  size_t size = size_of_fields(fields, SAMPLE_TID | SAMPLE_TIME | SAMPLE_ID | SAMPLE_STREAM_ID | SAMPLE_CPU |
                                           SAMPLE_IDENTIFIER);
  if (size > record->body.size) return trailer;
  struct cursor cursor = cursor_over(span_after(record->body, record->body.size - size), swapped);
  trailer.size = size;
  trailer.attr = owner;
  if (fields & SAMPLE_TID) {
    trailer.pid = cursor_u32(&cursor);
    trailer.tid = cursor_u32(&cursor);
  }
  if (fields & SAMPLE_TIME) trailer.time = cursor_u64(&cursor);
  if (trailer.time == UINT64_MAX) trailer.time = 0;
  return trailer;
}

struct perf_counters perf_counters_open(const struct perf_sample *sample, bool swapped) {
  struct perf_counters counters = {cursor_over(sample->counters, swapped), sample->attr->read_format, 1};
  if (counters.format & READ_GROUP) {
    counters.left = cursor_u64(&counters.cursor);
    cursor_bytes(&counters.cursor, size_of_fields(counters.format, READ_ENABLED | READ_RUNNING));
  }
  return counters;
}

bool perf_counters_next(struct perf_counters *counters, uint64_t *id, uint64_t *total) {
  if (!counters->left) return false;
  counters->left--;
  *total = cursor_u64(&counters->cursor);
  if (!(counters->format & READ_GROUP))
    cursor_bytes(&counters->cursor, size_of_fields(counters->format, READ_ENABLED | READ_RUNNING));
  *id = counters->format & READ_ID ? cursor_u64(&counters->cursor) : 0;
  if (counters->format & READ_LOST) cursor_u64(&counters->cursor);
  return !counters->cursor.failed;
}
