// The second pass. Workers decode blocks of samples and fingerprint their call chains; commits, in file
// order, turn those into the trace's stacks and tracks.
#include "base/numbers.h"
#include "base/pipeline.h"
#include "model/stack_rewrite.h"
#include "read/perf/counter_totals.h"
#include "read/perf/records.h"
#include "read/perf/stacks/known_stacks.h"
#include "read/perf/stacks/unwinding.h"

enum { BLOCK_SIZE = 256 << 10, LOOK_AHEAD = 24 };

// Samples with no other record between them.
struct run {
  size_t offset, size; // in the block's bytes
  uint64_t position;
};

struct decoded {
  struct thread_identity thread;
  int64_t time, weight;
  uint64_t moment, ip;
  uint32_t event, cpu;
  struct fingerprints prints;
  uint32_t offset; // of its record in the block's bytes
  uint8_t mode, chain_end;
  bool has_counters, needs_unwinding, marks_wait;
};

struct block {
  const struct perf_chunk *chunk;
  buffer bytes;
  ARRAY(struct run) runs;
  ARRAY(struct decoded) samples;
  int64_t damaged;
};

struct reading {
  struct perf_recording *recording;

  // For filling
  struct perf_records records;
  struct perf_record waiting;
  bool has_waiting;

  // For committing
  struct counter_totals counters;
  const struct perf_chunk *chunk;
  uint16_t chunk_number; // never 0
  int64_t totals;        // samples with no time
  struct locations locations;
  struct known_stacks known;
  u32_array frames;
  struct unwound unwound;
  ARRAY(struct key) marks; // of one stack, outermost first
};

static enum pipeline_fill fill(void *context, void *job, struct error *error UNUSED) {
  struct reading *reading = context;
  struct block *block = job;
  block->bytes.count = block->runs.count = 0;
  while (block->bytes.count < BLOCK_SIZE &&
         (reading->has_waiting || perf_records_next(&reading->records, &reading->waiting))) {
    const struct perf_record *record = &reading->waiting;
    reading->has_waiting = block->runs.count && reading->records.part->chunk != block->chunk;
    if (reading->has_waiting) break;
    if (record->type != RECORD_SAMPLE) continue;
    block->chunk = reading->records.part->chunk;
    ARRAY_PUSH(block->runs, (struct run){block->bytes.count, record->body.size, reading->records.position});
    buffer_add(&block->bytes, record->body);
  }
  return block->runs.count ? PIPELINE_FILLED : PIPELINE_END;
}

// For the fields that few samples need, and which workers therefore do not keep.
static struct perf_sample decode_again(const struct block *block, const struct decoded *decoded) {
  struct span rest = span_after(buffer_span(&block->bytes), decoded->offset);
  struct perf_record record;
  struct perf_sample sample = {0};
  if (perf_run_next(&rest, block->chunk->swapped, &record))
    perf_sample_decode(&block->chunk->attrs, &record, block->chunk->swapped, &sample);
  return sample;
}

// Deferred chains are found by thread, so where there are any the thread counts too.
static struct key surroundings_of(const struct perf_recording *recording, struct thread_identity thread,
                                  uint64_t moment, struct validity *validity) {
  uint64_t own = perf_history_version(&recording->history, thread.space, moment, validity);
  uint64_t kernel = perf_history_version(&recording->history, KERNEL_SPACE, moment, validity);
  return (struct key){own << 32 | kernel,
                      (uint64_t)thread.space << 32 | (recording->deferred_chains.count ? thread.tid : 0)};
}

static int64_t time_of(const struct perf_sample *sample) {
  return sample->attr->is_off_cpu && sample->time >= TIME_OF_TOTALS
             ? UNKNOWN
             : time_clamp(saturating_signed(sample->time));
}

static void decode_run(const struct perf_recording *recording, struct block *block, const struct run *run) {
  const struct perf_chunk *chunk = block->chunk;
  const bool with_callers = recording->options->needs & NEED_CALLERS, swapped = chunk->swapped;
  const size_t first = block->samples.count;
  struct thread_identity thread = {0};
  struct key surroundings = {0};
  struct validity validity = {0};
  struct last_chain last_chain = {0};
  struct span rest = {block->bytes.items + run->offset, run->size};
  for (struct perf_record record; perf_run_next(&rest, swapped, &record);) {
    struct perf_sample sample;
    if (!perf_sample_decode(&chunk->attrs, &record, swapped, &sample)) {
      block->damaged++;
      continue;
    }
    uint64_t moment = chunk->untimed ? run->position : sample.time;
    if (block->samples.count == first || sample.tid != thread.tid || sample.pid != thread.pid ||
        !validity_holds(validity, moment)) {
      thread = perf_thread_at(&recording->history, sample.pid, sample.tid, moment, &validity);
      surroundings = surroundings_of(recording, thread, moment, &validity);
    }
    uint32_t offset = (uint32_t)(record.body.data - RECORD_HEADER_SIZE - block->bytes.items);
    ARRAY_PUSH(block->samples,
               (struct decoded){thread, time_of(&sample), saturating_signed(sample.period), moment, sample.ip,
                                sample.attr->event, sample.cpu,
                                perf_fingerprints(&sample, swapped, with_callers, surroundings, &last_chain),
                                offset, (uint8_t)sample.mode, perf_chain_end(recording, &sample),
                                sample.counters.size > 0, with_callers && perf_sample_has_copy(&sample),
                                sample.attr->marks_waits});
  }
}

static void work(void *context, void *job) {
  struct block *block = job;
  block->samples.count = 0;
  block->damaged = 0;
  ARRAY_EACH (run, block->runs) decode_run(((const struct reading *)context)->recording, block, run);
}

// Finding a stack from the root down waits for memory at every step. So the stacks at every few depths are
// remembered by their frames, and the search starts at the deepest of those.
static uint32_t stack_of(struct reading *reading, const uint32_t *frames, size_t count) {
  size_t marks = count / MARK_STEP;
  ARRAY_RESERVE(reading->marks, marks);
  struct key *keys = reading->marks.items, key = {0};
  for (size_t i = 0; i < marks; i++) {
    keys[i] = key = fingerprint_with_frames(key, frames + count - (i + 1) * MARK_STEP);
    __builtin_prefetch(known_stacks_entry(&reading->known, key));
  }
  uint32_t stack = NONE;
  while (marks && !known_stacks_find(&reading->known, keys[marks - 1], &stack)) marks--;
  for (size_t depth = marks * MARK_STEP + 1; depth <= count; depth++) {
    stack = stacks_add(&reading->recording->trace->stacks, stack, frames[count - depth]);
    if (depth % MARK_STEP == 0) known_stacks_add(&reading->known, keys[depth / MARK_STEP - 1], stack);
  }
  return stack;
}

// Counters are running totals. Each member of the group gives a sample, weighted by its change.
static void add_counter_samples(struct reading *reading, const struct block *block, struct perf_sample full,
                                struct sample sample) {
  struct perf_counters counters = perf_counters_open(&full, block->chunk->swapped);
  uint64_t id, total;
  for (size_t member = 0; perf_counters_next(&counters, &id, &total); member++) {
    const struct perf_attrs *attrs = &block->chunk->attrs;
    const struct perf_attr *attr = perf_attrs_by_id(attrs, id);
    if (!id)
      attr = (size_t)(full.attr - attrs->list.items) + member < attrs->list.count ? full.attr + member : NULL;
    if (!attr || attr->event == NONE) continue;
    // An inherited counter counts for each thread on its own.
    uint32_t thread = attr->flags & ATTR_INHERIT && !reading->recording->from_simpleperf ? full.tid : 0;
    struct running_counter counter = {id, thread,
                                      full.attr->flags & ATTR_WRITE_BACKWARD ? reading->chunk_number : 0,
                                      (uint16_t)(attr - attrs->list.items)};
    sample.event = (uint16_t)attr->event;
    counter_totals_add(&reading->counters, reading->recording->trace, counter, sample, total);
  }
}

// Gives how the chain ends. In user mode the first frame is the sample's own, which is there already.
static uint8_t add_unwound_frames(struct reading *reading, const struct perf_sample *sample,
                                  const struct decoded *decoded) {
  struct perf_recording *recording = reading->recording;
  struct unwound *unwound = &reading->unwound;
  perf_unwind(recording, sample, decoded->thread.space, decoded->moment, unwound);
  for (size_t i = sample->mode == MODE_USER; i < unwound->frames.count; i++) {
    struct place place = unwound->frames.items[i].place;
    ARRAY_PUSH(reading->frames, symbolizer_frame(&recording->symbolizer, place.module, place.address));
  }
  if (decoded->event != NONE) recording->chain_ends[unwound->chain_end]++;
  return unwound->chain_end;
}

// False if the user part of the chain never arrived.
static bool list_frames(struct reading *reading, const struct block *block, const struct decoded *decoded) {
  struct perf_recording *recording = reading->recording;
  struct perf_sample full = decode_again(block, decoded);
  uint8_t chain_end = recording->options->needs & NEED_CALLERS ? decoded->chain_end : 0;
  if (chain_end) full.chain.size -= 8;
  reading->frames.count = 0;
  bool arrived = locations_add_chain(&reading->locations, recording, &full, block->chunk->swapped,
                                     decoded->thread.space, decoded->moment, &reading->frames);
  if (decoded->needs_unwinding) chain_end = add_unwound_frames(reading, &full, decoded);
  if (chain_end) ARRAY_PUSH(reading->frames, trace_add_incomplete_root(recording->trace));
  NOTE(&recording->trace->notes, deferred_chain_missing, !arrived,
       "samples lack their user callers, because the recording ended before their thread left the kernel");
  return arrived;
}

static uint32_t stack_of_sample(struct reading *reading, const struct block *block,
                                const struct decoded *decoded) {
  struct stacks *stacks = &reading->recording->trace->stacks;
  uint32_t stack, callers;
  if (!(reading->recording->options->needs & NEED_FRAMES)) return NONE;
  if (!decoded->needs_unwinding && known_stacks_find(&reading->known, decoded->prints.whole, &stack))
    return stack;
  if (decoded->needs_unwinding || !known_stacks_find(&reading->known, decoded->prints.callers, &callers)) {
    if (!list_frames(reading, block, decoded) || decoded->needs_unwinding)
      return stack_of(reading, reading->frames.items, reading->frames.count);
    callers = stack_of(reading, reading->frames.items + 1, reading->frames.count - 1);
    known_stacks_add(&reading->known, decoded->prints.callers, callers);
  }
  stack = stacks_add(stacks, callers,
                     locations_frame(&reading->locations, reading->recording, decoded->mode, decoded->ip,
                                     decoded->thread.space, decoded->moment));
  known_stacks_add(&reading->known, decoded->prints.whole, stack);
  return stack;
}

static void commit_sample(struct reading *reading, const struct block *block, const struct decoded *decoded) {
  struct trace *trace = reading->recording->trace;
  struct perf_tracks *tracks = &reading->recording->tracks;
  struct sample sample = {decoded->time,
                          decoded->weight,
                          stack_of_sample(reading, block, decoded),
                          perf_track_of(tracks, &decoded->thread, decoded->moment),
                          .event = (uint16_t)decoded->event,
                          .cpu = (uint16_t)MIN(decoded->cpu, NO_CPU)};
  sample.comm = tracks->last_comm;
  if (decoded->marks_wait)
    ARRAY_PUSH(reading->recording->thread_events,
               (struct thread_event){sample.time, decoded->thread.pid, decoded->thread.tid, THREAD_STACK,
                                     sample.stack});
  if (decoded->event != NONE) reading->recording->chain_ends[decoded->chain_end]++;
  if (sample.time == UNKNOWN)
    reading->totals++;
  else
    extent_cover(&trace->extent, sample.time, sample.time);
  if (decoded->has_counters)
    add_counter_samples(reading, block, decode_again(block, decoded), sample);
  else if (decoded->event != NONE)
    ARRAY_PUSH(trace->samples, sample);
}

static bool commit(void *context, void *job, struct error *error UNUSED) {
  struct reading *reading = context;
  const struct block *block = job;
  if (block->chunk != reading->chunk) reading->chunk_number = reading->chunk_number % UINT16_MAX + 1;
  reading->chunk = block->chunk;
  for (size_t i = 0; i < block->samples.count; i++) {
    const struct fingerprints *coming =
        &block->samples.items[MIN(i + LOOK_AHEAD, block->samples.count - 1)].prints;
    __builtin_prefetch(known_stacks_entry(&reading->known, coming->whole));
    __builtin_prefetch(known_stacks_entry(&reading->known, coming->callers));
    commit_sample(reading, block, &block->samples.items[i]);
  }
  NOTE(&reading->recording->trace->notes, sample_damaged, block->damaged,
       "samples that are too short, or that belong to no event, were skipped");
  return true;
}

static void place_totals(struct trace *trace, int64_t count) {
  extent_cover(&trace->extent, trace->extent.end, trace->extent.end);
  ARRAY_EACH (sample, trace->samples)
    if (sample->time == UNKNOWN) sample->time = trace->extent.end;
  NOTE(&trace->notes, off_cpu_untimed, count,
       "perf kept only totals of off-CPU time, which are placed at the end of the recording");
}

static void release(void *job) {
  struct block *block = job;
  buffer_free(&block->bytes);
  ARRAY_FREE(block->runs);
  ARRAY_FREE(block->samples);
}

static void free_reading(struct reading *reading) {
  ARRAY_FREE(reading->unwound.frames);
  ARRAY_FREE(reading->frames);
  ARRAY_FREE(reading->marks);
  locations_free(&reading->locations);
  free(reading->known.entries);
}

bool perf_read_samples(struct perf_recording *recording, struct error *error) {
  struct reading reading = {.recording = recording};
  locations_open(&reading.locations);
  known_stacks_open(&reading.known, recording->sample_records);
  ARRAY_PREFAULT(recording->trace->samples, recording->sample_records);
  perf_records_open(&reading.records, recording->parts.items, recording->parts.count, NULL,
                    recording->options->progress);
  const struct pipeline pipeline = {&reading, sizeof(struct block), fill, work, commit, release};
  bool ok = pipeline_run(&pipeline, recording->options->threads, error);
  counter_totals_settle(&reading.counters, recording->trace);
  if (reading.totals) place_totals(recording->trace, reading.totals);
  free_reading(&reading);
  return perf_records_close(&reading.records, error) && ok;
}
