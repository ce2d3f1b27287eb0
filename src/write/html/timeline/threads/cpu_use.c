// How busy each sampled thread was: the share of a processor by a clock's samples, and otherwise events per
// second.
#include <math.h>

#include "base/units.h"
#include "read/names/vendors.h"
#include "write/html/timeline/rows.h"
#include "write/html/timeline/threads/pictures.h"

enum { INTERVALS_IN_PERIOD = 4, MOST_PERIODS = 2000 };

// A series' last point is a zero, at the end of its last period.
static void add_to_period(struct series *series, int64_t end, int64_t period, double value) {
  if (!series->points.count || ARRAY_LAST(series->points).time < end - period)
    ARRAY_PUSH(series->points, (struct point){end - period, 0});
  if (ARRAY_LAST(series->points).time < end) ARRAY_PUSH(series->points, (struct point){end, 0});
  series->points.items[series->points.count - 2].value += value;
}

static void add_span(struct series *series, const struct sample_span *span, int64_t period, double weight) {
  int64_t from = span->start;
  do {
    int64_t end = cell_end(from, period);
    add_to_period(series, end, period,
                  span->end > from ? weight * ratio(MIN(end, span->end) - from, span->end - span->start)
                                   : weight);
    from = end;
  } while (from < span->end);
}

struct series *find_cpu_use(const struct trace *trace, const struct sample_spans *spans) {
  struct series *all = NEW(struct series, trace->tracks.count);
  if (!spans->list.count) return all;
  const struct event *event = &trace->events.items[spans->event];
  int64_t period = MAX(INTERVALS_IN_PERIOD * MIN(spans->interval, TIME_LIMIT / 8),
                       extent_length(trace->extent) / MOST_PERIODS);
  double scale = (event->counts_time ? 1 : (double)SECOND) / (double)period;
  ARRAY_EACH (span, spans->list) {
    const struct sample *sample = &trace->samples.items[span->sample];
    add_span(&all[sample->track], span, period, (double)sample->weight * scale);
  }
  for (struct series *series = all; series < all + trace->tracks.count; series++) {
    series->name = event_in_plain_words(trace_span(trace, event->name));
    series->unit = event->counts_time ? UNIT_SHARE : UNIT_RATE;
    ARRAY_EACH (point, series->points)
      point->value = event->counts_time ? round(MIN(point->value, 1) * 100) / 100 : round(point->value);
  }
  return all;
}
