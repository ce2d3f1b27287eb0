// The first pass: every record except samples.

#include "base/numbers.h"
#include "base/units.h"
#include "read/perf/detached.h"
#include "read/perf/records.h"

// Overflows and perf's closing total count the same samples, so they are never added together.
struct losses {
  int64_t overflowed, dropped_by_hardware, closing_total;
  int64_t of_waits; // within the closing total
  bool has_closing_total;
};

struct survey {
  struct perf_recording *recording;
  struct perf_records records;
  struct perf_chunk *chunk;
  // Records that perf makes up have no time. They describe the state at the start of their chunk.
  uint64_t chunk_start, latest_change;
  struct losses losses;
  process_steps steps;
};

static bool lacks_time(const struct perf_attr *attr) {
  return !(attr->flags & ATTR_SAMPLE_ID_ALL) || !(attr->sample_type & SAMPLE_TIME);
}

static bool is_untimed(const struct perf_attrs *attrs) {
  ARRAY_EACH (attr, attrs->list)
    if (lacks_time(attr)) return true;
  return false;
}

static struct perf_trailer trailer_of(const struct survey *survey, const struct perf_record *record) {
  return perf_trailer_decode(&survey->chunk->attrs, record, survey->chunk->swapped);
}

static struct change begin_change(const struct survey *survey, const struct perf_record *record,
                                  enum change_kind kind, struct cursor *body) {
  struct perf_trailer trailer = trailer_of(survey, record);
  *body =
      cursor_over((struct span){record->body.data, record->body.size - trailer.size}, survey->chunk->swapped);
  uint64_t moment = trailer.time ? trailer.time : survey->chunk_start;
  return (struct change){kind, survey->chunk->untimed ? survey->records.position : moment};
}

static bool add_change(struct survey *survey, const struct change *change, const struct cursor *body) {
  if (body->failed) return false;
  ARRAY_PUSH(survey->recording->history.changes, *change);
  survey->latest_change = MAX(survey->latest_change, change->moment);
  return true;
}

// What perf makes up has no time, and is not a step that the process took.
static void add_step(struct survey *survey, const struct perf_record *record, struct process_step step) {
  step.time = trailer_of(survey, record).time;
  if (step.time) ARRAY_PUSH(survey->steps, step);
}

static void add_thread_event(struct survey *survey, enum thread_event_kind kind, uint64_t time, uint32_t pid,
                             uint32_t tid) {
  if (survey->recording->has_switches && (time || kind == THREAD_LISTED))
    ARRAY_PUSH(survey->recording->thread_events,
               (struct thread_event){time_clamp(saturating_signed(time)), pid, tid, kind});
}

static bool apply_switch(struct survey *survey, const struct perf_record *record) {
  struct perf_trailer trailer = trailer_of(survey, record);
  enum thread_event_kind kind = !(record->misc & MISC_SWITCH_OUT) ? THREAD_SWITCHED_IN
                                : record->misc & MISC_PREEMPTED   ? THREAD_PREEMPTED
                                                                  : THREAD_SWITCHED_OUT;
  add_thread_event(survey, kind, trailer.time, trailer.pid, trailer.tid);
  return true;
}

// Once the kernel has marked a mapping as having a build id for one recording, the mark stays on for the
// others, which get a device and an inode. perf inject adds real ids that no event asked for, though.
static bool is_marked_wrongly(const struct perf_attrs *attrs, struct cursor field) {
  enum { MAJOR_LIMIT = 1 << 12, MINOR_LIMIT = 1 << 20 };
  if (attrs->ask_for_build_ids) return false;
  uint32_t major = cursor_u32(&field), minor = cursor_u32(&field);
  cursor_u64(&field);
  uint64_t generation = cursor_u64(&field);
  return major < MAJOR_LIMIT && minor < MINOR_LIMIT && generation <= UINT32_MAX;
}

static void take_file_identity(const struct survey *survey, struct cursor *body, uint16_t misc,
                               struct binary_identity *identity) {
  struct cursor field = cursor_over(cursor_bytes(body, 24), body->swapped);
  bool marked = misc & MISC_MAPPING_BUILD_ID;
  bool wrongly = marked && !body->failed && is_marked_wrongly(&survey->chunk->attrs, field);
  NOTE(&survey->recording->trace->notes, build_id_mark_ignored, wrongly,
       "mappings were marked as having build ids but hold inodes, as happens while another profiler "
       "asks for them. They were read as inodes");
  if (marked && !wrongly) {
    struct span size = cursor_bytes(&field, 4);
    identity->build_id = build_id_of(cursor_bytes(&field, size.size ? (uint8_t)size.data[0] : 0));
    return;
  }
  cursor_u64(&field); // the device, which overlay file systems report differently to stat
  identity->inode = cursor_u64(&field);
  identity->inode_generation = cursor_u64(&field);
}

static bool apply_mmap(struct survey *survey, const struct perf_record *record) {
  enum cpu_mode mode = record->misc & MISC_MODE;
  struct cursor body;
  struct change change =
      begin_change(survey, record, mode == MODE_KERNEL ? CHANGE_KERNEL_MAPPING : CHANGE_MAPPING, &body);
  struct perf_mmap mmap = {.in_kernel = mode == MODE_KERNEL, .pid = cursor_u32(&body)};
  cursor_u32(&body);
  mmap.start = cursor_u64(&body);
  mmap.length = cursor_u64(&body);
  mmap.offset = cursor_u64(&body);
  mmap.protection = record->misc & MISC_DATA_MAPPING ? 0 : PROTECTION_EXECUTE;
  if (record->type == RECORD_MMAP2) {
    take_file_identity(survey, &body, record->misc, &mmap.identity);
    mmap.protection = cursor_u32(&body);
    mmap.flags = cursor_u32(&body);
  }
  mmap.path = cursor_text(&body);
  uint64_t time = trailer_of(survey, record).time;
  mmap.time = saturating_signed(time ? time : survey->records.part->first_time);
  change.pid = mmap.pid;
  add_step(survey, record, (struct process_step){STEP_MAPPING, mmap.pid});
  NOTE(&survey->recording->trace->notes, maps_incomplete, (record->misc & MISC_MAPS_TIMED_OUT) != 0,
       "perf ran out of time listing the mappings of process %u, so some samples have no module. Raise its "
       "--proc-map-timeout",
       mmap.pid);
  if (body.failed || mode > MODE_USER) return !body.failed;
  return !perf_add_mapping(survey->recording, &mmap, &change.mapping) || add_change(survey, &change, &body);
}

static bool apply_comm(struct survey *survey, const struct perf_record *record) {
  struct cursor body;
  struct change change = begin_change(survey, record, CHANGE_NAME, &body);
  change.pid = cursor_u32(&body);
  change.tid = cursor_u32(&body);
  change.name = strings_add(&survey->recording->trace->strings, cursor_text(&body));
  if (record->misc & MISC_EXEC && !body.failed)
    add_step(survey, record, (struct process_step){STEP_EXEC, change.pid, .program = change.name});
  if (!trailer_of(survey, record).time) add_thread_event(survey, THREAD_LISTED, 0, change.pid, change.tid);
  return add_change(survey, &change, &body);
}

static bool apply_exit(struct survey *survey, const struct perf_record *record) {
  struct cursor body = cursor_over(record->body, survey->chunk->swapped);
  uint32_t pid = cursor_u32(&body);
  cursor_u32(&body);
  uint32_t tid = cursor_u32(&body);
  if (body.failed) return false;
  if (tid == pid) add_step(survey, record, (struct process_step){STEP_EXIT, pid});
  add_thread_event(survey, THREAD_EXITED, trailer_of(survey, record).time, pid, tid);
  return true;
}

static bool apply_fork(struct survey *survey, const struct perf_record *record) {
  struct cursor body;
  struct change change = begin_change(survey, record, CHANGE_FORK, &body);
  change.pid = cursor_u32(&body);
  change.parent_pid = cursor_u32(&body);
  change.tid = cursor_u32(&body);
  change.parent_tid = cursor_u32(&body);
  change.synthesized = record->misc & MISC_SYNTHESIZED_FORK || change.moment == survey->chunk_start;
  if (!change.synthesized) add_thread_event(survey, THREAD_BORN, change.moment, change.pid, change.tid);
  return add_change(survey, &change, &body);
}

static bool apply_kernel_symbol(struct survey *survey, const struct perf_record *record) {
  struct cursor body;
  struct change change = begin_change(survey, record, CHANGE_KERNEL_MAPPING, &body);
  uint64_t start = cursor_u64(&body), length = cursor_u32(&body);
  cursor_u16(&body);
  bool removed = cursor_u16(&body) & 1;
  if (removed || !length) return !body.failed;
  uint32_t module =
      symbolizer_add_named(&survey->recording->symbolizer, MODULE_KERNEL_FUNCTION, cursor_text(&body));
  change.mapping = (struct mapping){start, start + length - 1, start, module};
  return add_change(survey, &change, &body);
}

static bool apply_deferred_chain(struct survey *survey, const struct perf_record *record) {
  struct perf_recording *recording = survey->recording;
  struct cursor body = cursor_over(record->body, survey->chunk->swapped);
  uint64_t cookie = cursor_u64(&body);
  struct span chain = cursor_array(&body, cursor_u64(&body), 8);
  if (keys_add(&recording->deferred_keys, trailer_of(survey, record).tid, cookie) ==
      recording->deferred_chains.count)
    ARRAY_PUSH(recording->deferred_chains, arena_copy(&recording->deferred_bytes, chain));
  return !body.failed;
}

static bool apply_loss(struct survey *survey, const struct perf_record *record) {
  struct losses *losses = &survey->losses;
  struct cursor body = cursor_over(record->body, survey->chunk->swapped);
  if (record->type == RECORD_LOST) {
    cursor_u64(&body);
    add_thread_event(survey, THREAD_LOSS, trailer_of(survey, record).time, 0, 0);
  }
  int64_t count = saturating_signed(cursor_u64(&body)), *total = &losses->overflowed;
  if (record->type == RECORD_LOST_SAMPLES && record->misc & MISC_FILTERED_BY_BPF) {
    NOTE(&survey->recording->trace->notes, samples_filtered, count,
         "a BPF filter dropped samples on purpose");
    return !body.failed;
  }
  if (record->type == RECORD_LOST_SAMPLES) {
    bool closing = !trailer_of(survey, record).time && !survey->chunk->untimed;
    total = closing ? &losses->closing_total : &losses->dropped_by_hardware;
    losses->has_closing_total |= closing;
    const struct perf_attr *attr = trailer_of(survey, record).attr;
    if (closing && attr && perf_attr_may_be_waits(&survey->chunk->attrs, attr))
      losses->of_waits = saturating_add(losses->of_waits, count);
  }
  *total = saturating_add(*total, count);
  return !body.failed;
}

static bool apply_attr(struct survey *survey, const struct perf_record *record) {
  struct cursor body = cursor_over(record->body, survey->chunk->swapped), sizes = body;
  cursor_u32(&sizes);
  struct span attr = cursor_bytes(&body, cursor_u32(&sizes));
  if (body.failed || !attr.size) return false;
  perf_attrs_add(&survey->chunk->attrs, attr, cursor_rest(&body), body.swapped);
  survey->chunk->untimed |= lacks_time(&ARRAY_LAST(survey->chunk->attrs.list));
  survey->recording->has_switches |= (ARRAY_LAST(survey->chunk->attrs.list).flags & ATTR_SWITCHES) != 0;
  return true;
}

static bool apply_event_name(struct survey *survey, const struct perf_record *record) {
  enum { UPDATE_NAME = 2 };
  struct cursor body = cursor_over(record->body, survey->chunk->swapped);
  struct attr_name name = {NAME_TRACEPOINT_TABLE, .subject = NAMES_CONFIG};
  if (record->type == RECORD_EVENT_UPDATE) {
    if (cursor_u64(&body) != UPDATE_NAME) return true;
    name = (struct attr_name){NAME_UPDATE, .subject = NAMES_ID};
  }
  name.value = cursor_u64(&body);
  name.name = strings_add(&survey->recording->trace->strings, cursor_text(&body));
  ARRAY_PUSH(survey->chunk->attrs.names, name);
  return !body.failed;
}

static bool is_unknown(uint32_t type) {
  return !type || (type >= RECORD_KERNEL_LIMIT && type < RECORD_ATTR) ||
         (type >= RECORD_PERF_LIMIT && type < RECORD_SIMPLEPERF_FIRST);
}

static void apply_other(struct survey *survey, const struct perf_record *record) {
  struct perf_recording *recording = survey->recording;
  struct cursor body = cursor_over(record->body, survey->chunk->swapped);
  if (record->type == RECORD_BUILD_ID) perf_apply_build_id(recording, record->misc, body);
  if (record->type == RECORD_TRACING_DATA) perf_apply_tracing_data(recording, survey->chunk, record->body);
  if (record->type == RECORD_SIMPLEPERF_TRACING_DATA)
    perf_apply_tracing_data(recording, survey->chunk, cursor_bytes(&body, cursor_u32(&body)));
  if (record->type == RECORD_FEATURE) {
    uint64_t feature = cursor_u64(&body);
    perf_apply_feature(recording, survey->chunk, feature, cursor_rest(&body));
  }
  if (record->type >= RECORD_SIMPLEPERF_FIRST) simpleperf_apply_record(recording, survey->chunk, record);
  NOTE(&recording->trace->notes, throttled, record->type == RECORD_THROTTLE,
       "the kernel paused sampling because it took too much time, so busy periods are under-counted. "
       "Record at a lower frequency");
  NOTE(&recording->trace->notes, hardware_trace_skipped, record->type == RECORD_AUXTRACE,
       "hardware trace data (Intel PT, CoreSight, SPE) is not decoded; perf inject --itrace turns it "
       "into samples");
  NOTE(&recording->trace->notes, record_unknown, is_unknown(record->type),
       "records of a type that Sonde does not know (%u) were skipped", record->type);
}

// False when the record is too short for its type.
static bool apply(struct survey *survey, const struct perf_record *record) {
  switch (record->type) {
  case RECORD_MMAP:
  case RECORD_MMAP2: return apply_mmap(survey, record);
  case RECORD_COMM: return apply_comm(survey, record);
  case RECORD_EXIT: return apply_exit(survey, record);
  case RECORD_FORK: return apply_fork(survey, record);
  case RECORD_SWITCH:
  case RECORD_SWITCH_CPU_WIDE: return apply_switch(survey, record);
  case RECORD_KSYMBOL: return apply_kernel_symbol(survey, record);
  case RECORD_DEFERRED_CHAIN: return apply_deferred_chain(survey, record);
  case RECORD_LOST:
  case RECORD_LOST_SAMPLES: return apply_loss(survey, record);
  case RECORD_ATTR: return apply_attr(survey, record);
  case RECORD_EVENT_TYPE:
  case RECORD_EVENT_UPDATE: return apply_event_name(survey, record);
  default: apply_other(survey, record); return true;
  }
}

static bool any_attr_has(const struct perf_attrs *attrs, uint64_t flag) {
  ARRAY_EACH (attr, attrs->list)
    if (attr->flags & flag) return true;
  return false;
}

static void enter_chunk(struct survey *survey) {
  const struct perf_part *part = survey->records.part;
  // One processor's first sample may be later than another's, so the new state starts a little early,
  // but never before the changes that led to it.
  uint64_t early = part->first_time - MIN(part->first_time, SECOND / 10);
  if (survey->chunk) survey->chunk_start = MAX(early, survey->latest_change);
  survey->chunk = part->chunk;
  survey->chunk->untimed = is_untimed(&survey->chunk->attrs);
  survey->recording->has_switches |= any_attr_has(&survey->chunk->attrs, ATTR_SWITCHES);
}

static void note_losses(struct survey *survey) {
  const struct losses *losses = &survey->losses;
  struct perf_recording *recording = survey->recording;
  int64_t lost = losses->has_closing_total ? MAX(losses->closing_total, losses->overflowed)
                                           : saturating_add(losses->overflowed, losses->dropped_by_hardware);
  lost -= losses->of_waits;
  NOTE(&recording->trace->notes, wait_stacks_lost, losses->of_waits,
       "the stacks of some waits were lost while recording");
  recording->trace->lost_samples = saturating_add(recording->trace->lost_samples, lost);
  NOTE(
      &recording->trace->notes, samples_lost, lost,
      "%s samples were lost while recording (%s of all). Record at a lower frequency, or with larger buffers",
      format_count(lost).text,
      format_share((double)lost / ((double)lost + (double)recording->sample_records)).text);
}

static void note_detached(struct survey *survey) {
  if (!survey->chunk || !any_attr_has(&survey->chunk->attrs, ATTR_MAPPINGS)) return;
  bool has_gaps = survey->losses.overflowed || survey->losses.closing_total ||
                  any_attr_has(&survey->chunk->attrs, ATTR_WRITE_BACKWARD);
  perf_note_detached(&survey->steps, has_gaps, survey->recording->trace);
}

bool perf_survey(struct perf_recording *recording, struct error *error) {
  struct survey survey = {.recording = recording};
  perf_records_open(&survey.records, recording->parts.items, recording->parts.count, &recording->trace->notes,
                    recording->options->progress);
  for (struct perf_record record; perf_records_next(&survey.records, &record);) {
    if (survey.records.part->chunk != survey.chunk) enter_chunk(&survey);
    if (record.type != RECORD_SAMPLE && !apply(&survey, &record))
      NOTE(&recording->trace->notes, record_damaged, 1, "records that cannot be decoded were skipped");
  }
  recording->sample_records = survey.records.samples;
  note_losses(&survey);
  note_detached(&survey);
  ARRAY_FREE(survey.steps);
  simpleperf_map_generated_code(recording);
  perf_history_build(&recording->history);
  return perf_records_close(&survey.records, error);
}
