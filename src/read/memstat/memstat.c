// Turning a report's rows into allocations.
#include <inttypes.h>

#include "base/numbers.h"
#include "base/search.h"
#include "read/memstat/scan.h"
#include "read/reader.h"

// In the order of their totals in a row.
static const char *const modes[] = {"device", "host", "managed"};
enum { MODE_COUNT = COUNT_OF(modes) };

// What a listed leak has in common with the row that allocated it.
struct block {
  int64_t index, bytes;
  string_id site;
  uint32_t mode;
};

struct leak {
  struct block block;
  uint32_t matched; // in the first of several equal leaks: how many of them have found their row
  bool has_row;
};

struct reading {
  struct memstat_scan scan;
  struct trace *trace;
  string_id pools[MODE_COUNT];
  int64_t totals[MODE_COUNT]; // after the last operation, or UNKNOWN
  int64_t time;
  i64_array indexes; // by allocation
  ARRAY(struct leak) leaks;
  bool lost_leak;
};

static void note_value(struct reading *reading, const struct memstat_row *row, enum memstat_field field,
                       enum note_code code, const char *verdict) {
  struct span index = row->fields[MEMSTAT_INDEX], value = row->fields[field];
  index.size = MIN(index.size, 40);
  value.size = MIN(value.size, 40);
  notes_add(&reading->trace->notes, code, 1, "%s %.*s has %s \"%.*s\", %s",
            row->is_leak ? "the leak of row" : "row", SPAN_FORMAT(index), memstat_field_names[field],
            SPAN_FORMAT(value), verdict);
}

static bool accept_number(struct reading *reading, const struct memstat_row *row, enum memstat_field field,
                          enum memstat_number kind) {
  if (kind == MEMSTAT_LOCALISED)
    note_value(
        reading, row, field, NOTE_memstat_number_localised,
        "written in the program's locale. Its separators were interpreted, which for times is a guess");
  if (kind == MEMSTAT_NO_NUMBER)
    note_value(reading, row, field, NOTE_memstat_value_invalid,
               "which is not a usable number, and was left out");
  return kind != MEMSTAT_NO_NUMBER;
}

static int64_t count_of(struct reading *reading, const struct memstat_row *row, enum memstat_field field) {
  int64_t count;
  return accept_number(reading, row, field, memstat_parse_count(row->fields[field], &count)) ? count
                                                                                             : UNKNOWN;
}

static bool refuse_word(struct reading *reading, const struct memstat_row *row, enum memstat_field field) {
  note_value(reading, row, field, NOTE_memstat_value_invalid,
             "which rocSPARSE does not write; it was skipped");
  return false;
}

static bool parse_block(struct reading *reading, const struct memstat_row *row, struct block *block) {
  block->mode = 0;
  while (block->mode < MODE_COUNT && !span_is(row->fields[MEMSTAT_MODE], modes[block->mode])) block->mode++;
  if (block->mode == MODE_COUNT) return refuse_word(reading, row, MEMSTAT_MODE);
  block->index = count_of(reading, row, MEMSTAT_INDEX);
  block->bytes = count_of(reading, row, MEMSTAT_BYTES);
  block->site = strings_add(&reading->trace->strings, row->fields[MEMSTAT_TAG]);
  return block->bytes != UNKNOWN;
}

// Times never go back, so that ordering by time keeps the order of the file.
static void advance_time(struct reading *reading, const struct memstat_row *row) {
  int64_t time;
  enum memstat_number kind = memstat_parse_time(row->fields[MEMSTAT_TIME], reading->time, &time);
  if (!accept_number(reading, row, MEMSTAT_TIME, kind)) return;
  if (time < reading->time)
    note_value(reading, row, MEMSTAT_TIME, NOTE_time_invalid,
               "which goes back; it got the time of the row before");
  reading->time = MAX(reading->time, time);
}

static void advance_totals(struct reading *reading, const struct memstat_row *row, uint32_t changed,
                           int64_t change) {
  for (uint32_t mode = 0; mode < MODE_COUNT; mode++) {
    int64_t before = reading->totals[mode], total = count_of(reading, row, MEMSTAT_DEVICE_TOTAL + mode);
    reading->totals[mode] = total;
    if (reading->scan.follows_gap || before == UNKNOWN || total == UNKNOWN) continue;
    if (total - before != (mode == changed ? change : 0))
      note_value(reading, row, MEMSTAT_DEVICE_TOTAL + mode, NOTE_memstat_totals_differ,
                 "which does not follow from the row before. Threads that allocate at once can cause this");
  }
}

static bool add_operation(struct reading *reading, const struct memstat_row *row) {
  bool release = span_is(row->fields[MEMSTAT_OP], "free");
  if (!release && !span_is(row->fields[MEMSTAT_OP], "malloc")) return refuse_word(reading, row, MEMSTAT_OP);
  struct block block;
  if (!parse_block(reading, row, &block)) return false;
  int64_t change = release ? -block.bytes : block.bytes;
  advance_time(reading, row);
  advance_totals(reading, row, block.mode, change);
  extent_cover(&reading->trace->extent, 0, reading->time);
  ARRAY_PUSH(reading->indexes, block.index);
  ARRAY_PUSH(reading->trace->allocations, (struct allocation){.time = reading->time,
                                                              .stack = NONE,
                                                              .bytes = change,
                                                              .total = reading->totals[block.mode],
                                                              .pool = reading->pools[block.mode],
                                                              .site = block.site,
                                                              .release = release});
  return true;
}

static void visit(void *context, const struct memstat_row *row) {
  struct reading *reading = context;
  struct leak leak = {0};
  if (!row->is_leak) {
    if (add_operation(reading, row)) return;
    for (size_t mode = 0; mode < MODE_COUNT; mode++) reading->totals[mode] = UNKNOWN;
  } else if (parse_block(reading, row, &leak.block)) {
    ARRAY_PUSH(reading->leaks, leak);
  } else {
    reading->lost_leak = true;
  }
}

// Also compares leaks, which begin with their block.
static int compare_blocks(const void *left, const void *right) {
  const struct block *a = left, *b = right;
  if (a->index != b->index) return COMPARE(a->index, b->index);
  if (a->bytes != b->bytes) return COMPARE(a->bytes, b->bytes);
  return a->site != b->site ? COMPARE(a->site, b->site) : COMPARE(a->mode, b->mode);
}

// Whether the block is a listed leak that no earlier row has claimed.
static bool claim_leak(struct reading *reading, const struct block *block) {
  struct leak *leaks = reading->leaks.items;
  size_t count = reading->leaks.count, first = COUNT_LEADING(i, count, compare_blocks(&leaks[i], block) < 0);
  size_t next = first < count ? first + leaks[first].matched : count;
  if (next == count || compare_blocks(&leaks[next], block) != 0) return false;
  leaks[first].matched++;
  leaks[next].has_row = true;
  return true;
}

static void mark_leaks(struct reading *reading) {
  ARRAY_SORT(reading->leaks, compare_blocks);
  for (size_t i = 0; reading->leaks.count && i < reading->indexes.count; i++) {
    struct allocation *allocation = &reading->trace->allocations.items[i];
    struct block block = {reading->indexes.items[i], allocation->bytes, allocation->site};
    while (reading->pools[block.mode] != allocation->pool) block.mode++;
    allocation->leaked = !allocation->release && claim_leak(reading, &block);
  }
}

// Such a block is known only to be live at the end, where the last total already counts it.
static void add_leak_without_row(struct reading *reading, const struct block *block, int64_t leaked_in_pool) {
  struct trace *trace = reading->trace;
  NOTE(&trace->notes, memstat_leak_without_row, 1,
       "a leak from %s is listed, but the row that allocated it is missing; it was put at the end",
       trace_text(trace, block->site));
  extent_cover(&trace->extent, 0, reading->time);
  ARRAY_PUSH(trace->allocations,
             (struct allocation){.time = reading->time,
                                 .stack = NONE,
                                 .bytes = block->bytes,
                                 .total = MAX(reading->totals[block->mode], leaked_in_pool),
                                 .pool = reading->pools[block->mode],
                                 .site = block->site,
                                 .leaked = true});
}

static void settle_leaks(struct reading *reading) {
  struct trace *trace = reading->trace;
  int64_t leaked[MODE_COUNT] = {0};
  mark_leaks(reading);
  ARRAY_EACH (leak, reading->leaks)
    leaked[leak->block.mode] = saturating_add(leaked[leak->block.mode], leak->block.bytes);
  ARRAY_EACH (leak, reading->leaks)
    if (!leak->has_row) add_leak_without_row(reading, &leak->block, leaked[leak->block.mode]);
  trace->leak_check = reading->lost_leak ? LEAKS_UNKNOWN : reading->scan.leak_check;
  for (size_t mode = 0; trace->leak_check == LEAKS_LISTED && mode < MODE_COUNT; mode++) {
    if (reading->totals[mode] == UNKNOWN || reading->totals[mode] == leaked[mode]) continue;
    NOTE(&trace->notes, memstat_leaks_differ, 1,
         "the last row has %" PRId64 " bytes live in %s memory, but the listed leaks there have %" PRId64,
         reading->totals[mode], modes[mode], leaked[mode]);
  }
}

static bool read_report(struct input *input, const struct read_options *options, struct trace *trace,
                        struct error *error) {
  struct stream *stream;
  if (!input_open(input, 0, options->progress, &stream, error)) return false;
  struct reading reading = {.scan = {&reading, visit, &trace->notes}, .trace = trace};
  for (size_t mode = 0; mode < MODE_COUNT; mode++)
    reading.pools[mode] = strings_add_text(&trace->strings, modes[mode]);
  bool ok = memstat_scan(&reading.scan, stream, error);
  input_close(stream, trace);
  if (ok) settle_leaks(&reading);
  ARRAY_FREE(reading.indexes);
  ARRAY_FREE(reading.leaks);
  return ok;
}

const struct reader memstat_reader = {.name = "memstat",
                                      .description = "rocSPARSE's report of allocations and leaks",
                                      .recognises = memstat_recognises,
                                      .read = read_report};
