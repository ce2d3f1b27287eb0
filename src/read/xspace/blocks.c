// The second pass: blocks of events go through the pipeline, and their lines become groups and tracks.
#include "base/pipeline.h"
#include "read/xspace/lines.h"

// Short lines share a job, up to this many.
enum { PIECES_PER_JOB = 2048, READ_STEP = 64 << 10 };

// In the batch, track N is the line of piece N.
struct job {
  struct worker worker;
  struct window window;
  ARRAY(struct piece) pieces;
  u32_array names; // of the pieces' lines, in the batch
};

struct reading {
  struct space *space;
  struct line_cutter cutter; // for fill

  // For commit
  struct keys groups;   // by name; planes with one name are one group
  struct keys tracks;   // by group and line id
  struct keys counters; // by group and name
  u32_array strings;    // the trace's ids for the space's
  uint64_t done;
};

static void reset(struct job *job) {
  struct worker *worker = &job->worker;
  if (batch_reset(&worker->batch)) worker->shared.count = 0;
  worker->batch.ids[TABLE_TRACKS].count = worker->batch.ids[TABLE_COUNTERS].count =
      worker->batch.part.counters.count = 0;
  keys_clear(&worker->counters);
  worker->annotations = 0;
  job->pieces.count = job->names.count = 0;
}

static enum pipeline_fill fill(void *context, void *slot, struct error *error UNUSED) {
  struct reading *reading = context;
  struct job *job = slot;
  reset(job);
  job->worker.space = reading->space;
  job->window.blob = reading->space->blob;
  job->window.step = READ_STEP;
  struct piece piece;
  struct span name;
  for (uint64_t size = 0; size < PIECE_SIZE && job->pieces.count < PIECES_PER_JOB &&
                          line_cutter_next(&reading->cutter, &piece, &name);
       size += piece.size) {
    ARRAY_PUSH(job->pieces, piece);
    ARRAY_PUSH(job->names, worker_text(&job->worker, name));
  }
  return job->pieces.count ? PIPELINE_FILLED : PIPELINE_END;
}

static void work(void *context UNUSED, void *slot) {
  struct job *job = slot;
  for (uint32_t i = 0; i < job->pieces.count; i++) {
    const struct piece *piece = &job->pieces.items[i];
    xspace_add_events(&job->worker, &piece->line, i, window_get(&job->window, piece->offset, piece->size));
  }
  NOTE(
      &job->worker.batch.part.notes, annotations_guessed, job->worker.annotations,
      "XSpace does not mark annotations, so host events not named like the runtime's own are taken for them");
}

static uint32_t group_for(struct reading *reading, const struct plane *plane) {
  struct trace *trace = reading->space->trace;
  uint32_t id = keys_add(&reading->groups, plane->group.name, 0);
  if (id < trace->groups.count) return id;
  struct group group = plane->group;
  group.name = strings_translate(&trace->strings, &reading->space->strings, &reading->strings, group.name);
  group.model = strings_translate(&trace->strings, &reading->space->strings, &reading->strings, group.model);
  struct gpu_description gpu = plane->gpu;
  gpu.model = trace_span(trace, group.model);
  group.hardware = strings_add(&trace->strings, span_of(hardware_identify(&gpu)));
  return trace_add_group(trace, group);
}

// Threads stay in the file's order, and a device's lines go by their ids, with the derived ones last.
static int64_t order_of(const struct line *line, uint32_t track) {
  if (line->type == LINE_THREAD) return track;
  return line->derived ? (int64_t)INT32_MAX + track : line->display_id ? line->display_id : line->id;
}

static uint32_t track_for(struct reading *reading, const struct line *line, string_id name) {
  struct trace *trace = reading->space->trace;
  uint32_t group = group_for(reading, line->plane);
  uint32_t id = keys_add(&reading->tracks, group, (uint64_t)line->id);
  if (id == trace->tracks.count)
    trace_add_track(trace, (struct track){group, name, line->id, order_of(line, id), .derived = line->derived,
                                          .programs = line->type == LINE_PROGRAMS});
  if (!trace->tracks.items[id].name) trace->tracks.items[id].name = name;
  return id;
}

static uint32_t counter_for(struct reading *reading, struct batch *batch, const struct counter *local) {
  struct trace *trace = reading->space->trace;
  struct counter counter = {group_for(reading, &reading->space->planes.items[local->group]),
                            batch_string(batch, trace, local->name)};
  uint32_t id = keys_add(&reading->counters, counter.group, counter.name);
  if (id == trace->counters.count) ARRAY_PUSH(trace->counters, counter);
  return id;
}

static void advance_to(struct reading *reading, uint64_t offset) {
  progress_advance(reading->space->options->progress, offset - reading->done);
  reading->done = offset;
}

static bool commit(void *context, void *slot, struct error *error) {
  struct reading *reading = context;
  struct job *job = slot;
  struct trace *trace = reading->space->trace;
  struct batch *batch = &job->worker.batch;
  if (job->window.failure) return window_finish(&job->window, error);
  for (size_t i = 0; i < job->pieces.count; i++) {
    const struct line *line = &job->pieces.items[i].line;
    string_id name = batch_string(batch, trace, job->names.items[i]);
    ARRAY_PUSH(batch->ids[TABLE_TRACKS], line->type == LINE_COUNTERS ? NONE : track_for(reading, line, name));
  }
  ARRAY_EACH (counter, batch->part.counters)
    ARRAY_PUSH(batch->ids[TABLE_COUNTERS], counter_for(reading, batch, counter));
  batch_commit(batch, trace);
  advance_to(reading, ARRAY_LAST(job->pieces).offset);
  return true;
}

static void release(void *slot) {
  struct job *job = slot;
  struct worker *worker = &job->worker;
  batch_free(&worker->batch);
  ARRAY_FREE(worker->shared);
  ARRAY_FREE(worker->stats);
  ARRAY_FREE(worker->key_uses);
  keys_free(&worker->counters);
  buffer_free(&worker->text);
  buffer_free(&job->window.bytes);
  ARRAY_FREE(job->pieces);
  ARRAY_FREE(job->names);
}

static void set_clock(struct space *space, const struct line_cutter *cutter) {
  if (space->epoch || cutter->wall_lines) clock_add_point(&space->trace->clock, 0, space->epoch);
  if (space->epoch_is_stated || !cutter->wall_lines) return;
  NOTE(&space->trace->notes, clocks_mixed, cutter->relative_lines,
       "some lines count from a start that the file does not give; the earliest other line was taken for it");
}

bool xspace_read_events(struct space *space, struct error *error) {
  struct reading reading = {space, .cutter = {space, {space->blob, READ_STEP}}};
  const struct pipeline pipeline = {&reading, sizeof(struct job), fill, work, commit, release};
  bool ok = pipeline_run(&pipeline, space->options->threads, error);
  ok &= line_cutter_finish(&reading.cutter, error);
  advance_to(&reading, space->blob.size);
  xspace_note_damage(space, reading.cutter.broken_lines);
  set_clock(space, &reading.cutter);
  ARRAY_EACH (track, space->trace->tracks)
    if (!track->name)
      track->name = strings_format(&space->trace->strings, "line %lld", (long long)track->tid);
  keys_free(&reading.groups);
  keys_free(&reading.tracks);
  keys_free(&reading.counters);
  ARRAY_FREE(reading.strings);
  return ok;
}
