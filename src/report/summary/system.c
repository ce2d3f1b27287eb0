// What the summary says about a trace of a whole machine: who used its CPUs, and which frames were late.
#include "read/names/android.h"
#include "report/summary/composer.h"

static void add_thread(const struct threads_row *row, buffer *text) {
  buffer_format(text, "%.*s", SPAN_FORMAT(row->thread.text));
  if (row->pid.type == CELL_INTEGER && cell_compare(row->thread, row->process))
    buffer_format(text, " of %.*s", SPAN_FORMAT(row->process.text));
}

static void compose_threads(const struct composer *composer) {
  const struct table *threads = table_of(composer, THREADS);
  if (!table_rows(threads)) return;
  const struct threads_row *busiest = threads_row(threads, 0), *starved = busiest;
  for (size_t i = 1; i < table_rows(threads); i++)
    if (threads_row(threads, i)->runnable_ns.integer > starved->runnable_ns.integer)
      starved = threads_row(threads, i);
  buffer *text = finding_list_add(composer->findings, "busiest_thread");
  buffer_format(text, "%s thread%s ran for %s in all. ", format_count((int64_t)table_rows(threads)).text,
                plural((int64_t)table_rows(threads)),
                format_duration(COLUMN_SUM(threads, threads, running_ns)).text);
  add_thread(busiest, text);
  buffer_format(text, " ran the longest, for %s.", format_duration(busiest->running_ns.integer).text);
  if (starved->runnable_ns.integer < MATERIAL) return;
  buffer_add_char(text, ' ');
  add_thread(starved, text);
  bool sees_wakings = !notes_find(composer->notes, NOTE_wakings_missing);
  buffer_format(text, " %s, for %s.",
                sees_wakings ? "waited the longest for a CPU" : "was preempted the longest",
                format_duration(starved->runnable_ns.integer).text);
  if (!sees_wakings) buffer_add_text(text, " To see waits for a CPU after a sleep too, record sched_waking.");
}

// The display's own frames are made of the layers' frames, and would count twice.
static void compose_frames(const struct composer *composer) {
  const struct table *layers = table_of(composer, FRAMES);
  const struct frames_row *worst = NULL;
  int64_t frames = 0, janky = 0, app_late = 0;
  for (size_t i = 0; i < table_rows(layers); i++) {
    const struct frames_row *layer = frames_row(layers, i);
    if (span_is(layer->layer.text, DISPLAY_LAYER)) continue;
    worst = worst ? worst : layer;
    frames = saturating_add(frames, layer->frames.integer);
    janky = saturating_add(janky, layer->janky.integer);
    app_late = saturating_add(app_late, layer->app_late.integer);
  }
  if (!janky) return;
  buffer *text = finding_list_add_alarm(composer->findings, "janky_frames", ratio(janky, frames));
  buffer_format(
      text, "%s of %s frames were late or dropped, %s of them because the app was late. The most were in ",
      format_count(janky).text, format_count(frames).text, format_count(app_late).text);
  composer->shorten(text, worst->layer.text);
  buffer_format(text, ": %s of %s.", format_count(worst->janky.integer).text,
                format_count(worst->frames.integer).text);
}

void compose_system(const struct composer *composer) {
  compose_frames(composer);
  compose_threads(composer);
}
