#include "model/batch.h"

enum { NUMBERING_LIMIT = 1 << 15 };

// Appends the part's rows of one table, and loops over the copies.
#define COPY_EACH(row, table)                                                                                \
  ARRAY_PREFAULT(trace->table, part->table.count);                                                           \
  ARRAY_APPEND(trace->table, part->table.items, part->table.count);                                          \
  for (__typeof__(&*trace->table.items) row =                                                                \
           part->table.count ? &ARRAY_LAST(trace->table) + 1 - part->table.count : NULL;                     \
       row && row <= &ARRAY_LAST(trace->table); row++)

static void commit_slices(struct batch *batch, struct trace *trace) {
  const struct trace *part = &batch->part;
  uint32_t first_slice = (uint32_t)trace->slices.count, first_argument = (uint32_t)trace->arguments.count;
  COPY_EACH (slice, slices) {
    slice->name = batch_string(batch, trace, slice->name);
    slice->track = batch->tracks.items[slice->track];
  }
  if (part->details.count) ARRAY_EXTEND(trace->details, first_slice, 0);
  COPY_EACH (details, details) {
    details->category = batch_string(batch, trace, details->category);
    details->first_argument += first_argument;
  }
  COPY_EACH (argument, arguments) {
    argument->key = batch_string(batch, trace, argument->key);
    if (argument->type >= ARGUMENT_TEXT) argument->text = batch_string(batch, trace, argument->text);
  }
  COPY_EACH (facts, facts) {
    facts->slice += first_slice;
    string_id *texts[] = {&facts->op,    &facts->category,   &facts->scope, &facts->source,
                          &facts->shape, &facts->collective, &facts->peers};
    for (size_t i = 0; i < COUNT_OF(texts); i++) *texts[i] = batch_string(batch, trace, *texts[i]);
  }
}

static void commit_pending(const struct batch *batch, struct trace *trace) {
  const struct trace *part = &batch->part;
  uint32_t first_slice = (uint32_t)trace->slices.count;
  COPY_EACH (end, pending.ends) {
    end->track = batch->tracks.items[end->track];
    end->slices_before += first_slice;
    end->first_argument += (uint32_t)trace->arguments.count;
  }
  trace->pending.has_unfinished |= part->pending.has_unfinished;
  COPY_EACH (link, pending.links) link->slice += first_slice;
  COPY_EACH (point, pending.flow_points) point->track = batch->tracks.items[point->track];
  COPY_EACH (wait, pending.waits) wait->slice += first_slice;
  COPY_EACH (step, pending.steps) step->slice += first_slice;
}

static void commit_series(struct batch *batch, struct trace *trace) {
  const struct trace *part = &batch->part;
  COPY_EACH (aggregate, aggregates) {
    aggregate->name = batch_string(batch, trace, aggregate->name);
    aggregate->track = batch->tracks.items[aggregate->track];
  }
  COPY_EACH (point, counter_points) point->counter = batch->counters.items[point->counter];
  COPY_EACH (allocation, allocations) {
    allocation->instant += (uint32_t)(trace->slices.count - part->slices.count);
    allocation->pool = batch_string(batch, trace, allocation->pool);
    allocation->site = batch_string(batch, trace, allocation->site);
  }
}

void batch_commit(struct batch *batch, struct trace *trace) {
  commit_pending(batch, trace); // first, while the counts are still those from before this batch
  commit_slices(batch, trace);
  commit_series(batch, trace);
  if (batch->part.extent.known)
    extent_cover(&trace->extent, batch->part.extent.start, batch->part.extent.end);
  notes_merge(&trace->notes, &batch->part.notes);
}

bool batch_reset(struct batch *batch) {
  struct trace *part = &batch->part;
  if (strings_count(&part->strings) > NUMBERING_LIMIT || batch->tracks.count > NUMBERING_LIMIT) {
    batch_free(batch);
    return true;
  }
  part->slices.count = part->details.count = part->arguments.count = part->facts.count = 0;
  part->aggregates.count = part->counter_points.count = part->allocations.count = 0;
  part->pending.ends.count = part->pending.links.count = 0;
  part->pending.flow_points.count = part->pending.steps.count = part->pending.waits.count = 0;
  part->pending.has_unfinished = false;
  part->extent = (struct extent){0};
  notes_free(&part->notes);
  return false;
}

void batch_free(struct batch *batch) {
  trace_free(&batch->part);
  ARRAY_FREE(batch->strings);
  ARRAY_FREE(batch->tracks);
  ARRAY_FREE(batch->counters);
}
