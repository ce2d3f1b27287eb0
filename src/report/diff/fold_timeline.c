// The figures of steps, device work and slices, step by step.
#include "model/self_time.h"
#include "report/device/work.h"
#include "report/diff/figures.h"

static void fold_steps(struct partial *partial, const struct trace *trace, size_t key UNUSED) {
  if (!trace->steps.count) return;
  AUTO(figures_close) struct figures figures = figures_open(partial, trace);
  figures_add_steps(&figures, 0);
  int64_t name = partial_text(partial, SPAN("step"));
  for (uint32_t i = 0; i < trace->steps.count; i++)
    if (figures_repeat(&figures, i) != OUTSIDE)
      FIGURES_ADD(&figures, 0, figures_repeat(&figures, i), name, 0, 1, trace->steps.items[i].duration);
}

const struct report diff_steps_report = {.name = "diff-steps",
                                         .title = "Step time",
                                         .needs = NEED_WORK,
                                         .shape = FIGURES_SHAPE,
                                         .is_sound = figures_are_sound,
                                         .fold = fold_steps};

// Hidden work counts: an input of which the selection leaves nothing has a figure, and it is zero.
static bool has_work(const struct trace *trace) {
  ARRAY_EACH (slice, trace->slices)
    if (trace_is_work(trace, slice)) return true;
  ARRAY_EACH (aggregate, trace->aggregates)
    if (aggregate_is_work(trace, aggregate)) return true;
  return false;
}

static int64_t work_name(struct figures *figures, size_t key, const struct work *work, string_id kernel,
                         enum slice_class class) {
  string_id name = work_key(figures->trace, work, kernel, key);
  return !name && key == BY_CATEGORY ? partial_text(figures->partial, span_of(class_name(class)))
                                     : figures_name(figures, name);
}

static void fold_work(struct partial *partial, const struct trace *trace, size_t key) {
  if (!has_work(trace)) return;
  AUTO(figures_close) struct figures figures = figures_open(partial, trace);
  figures_add_steps(&figures, 0);
  ARRAY_EACH (work, trace->work) {
    const struct slice *slice = &trace->slices.items[work->facts.slice];
    FIGURES_ADD(&figures, 0, figures_repeat(&figures, work->step),
                work_name(&figures, key, work, slice->name, slice->class), 0, 1, slice->duration);
  }
  ARRAY_EACH (sum, trace->aggregates)
    if (aggregate_is_work(trace, sum))
      FIGURES_ADD(&figures, 0, OUTSIDE,
                  work_name(&figures, key, &(struct work){.facts = no_facts(0)}, sum->name, sum->class), 0,
                  sum->count, sum->total);
}

const struct report diff_work_report = {.name = "diff-work",
                                        .title = "Device work",
                                        WORK_KEYS,
                                        .needs = NEED_WORK,
                                        .shape = FIGURES_SHAPE,
                                        .is_sound = figures_are_sound,
                                        .fold = fold_work};

static int64_t side_group(struct figures *figures, uint32_t track, int64_t groups[2]) {
  enum side side = trace_group_of(figures->trace, track)->side;
  if (!groups[side]) {
    groups[side] = partial_text(figures->partial, span_of(side_name(side)));
    figures_add_steps(figures, groups[side]);
  }
  return groups[side];
}

static void fold_slices(struct partial *partial, const struct trace *trace, size_t key UNUSED) {
  AUTO(figures_close) struct figures figures = figures_open(partial, trace);
  AUTO_FREE int64_t *self = self_times(trace, SHOWN_SLICES_TAKE);
  int64_t groups[2] = {0};
  size_t next_work = 0; // work is in the order of its slices
  ARRAY_EACH (id, trace->order) {
    const struct slice *slice = &trace->slices.items[*id];
    int64_t group = side_group(&figures, slice->track, groups);
    if (!slice_is_shown(slice) || slice->class == CLASS_BOOKKEEPING) continue;
    bool is_work = next_work < trace->work.count && trace->work.items[next_work].facts.slice == *id;
    uint32_t step = is_work ? trace->work.items[next_work++].step : trace_step_at(trace, slice->start);
    FIGURES_ADD(&figures, group, figures_repeat(&figures, step), figures_name(&figures, slice->name), 0, 1,
                self[*id]);
  }
  ARRAY_EACH (sum, trace->aggregates)
    FIGURES_ADD(&figures, side_group(&figures, sum->track, groups), OUTSIDE,
                figures_name(&figures, sum->name), 0, sum->count, sum->self);
}

const struct report diff_slices_report = {.name = "diff-slices",
                                          .title = "Self time of slices",
                                          .needs = NEED_WORK,
                                          .shape = FIGURES_SHAPE,
                                          .is_sound = figures_are_sound,
                                          .fold = fold_slices};
