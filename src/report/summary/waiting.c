// What the summary says about elapsed time, and about where threads waited.
#include "report/summary/composer.h"

static void add_division(const struct elapsed_row *row, size_t inputs, buffer *text) {
  int64_t elapsed = row->elapsed_ns.integer;
  bool several = row->threads.integer > 1;
  buffer_format(text, "Of the %s that elapsed%s, %s ran for %s", format_duration(elapsed).text,
                inputs > 1 ? " in all inputs" : "", several ? "some thread" : "the thread",
                format_share(ratio(row->running_ns.integer, elapsed)).text);
  if (ratio(row->runnable_ns.integer, elapsed) >= 0.001)
    buffer_format(text, ", %s for a CPU for %s,", several ? "the ready ones waited" : "waited",
                  format_share(ratio(row->runnable_ns.integer, elapsed)).text);
  buffer_format(text, " and %sslept for %s.", several ? "all " : "",
                format_share(ratio(row->waiting_ns.integer, elapsed)).text);
}

static void add_wait(const struct composer *composer, const struct waits_row *wait, buffer *text) {
  if (wait->name.type == CELL_TEXT)
    composer->shorten(text, wait->name.text);
  else
    buffer_add_text(text, "A library");
  buffer_format(text, " waited for %s", format_duration(wait->total_ns.integer).text);
  if (wait->waited_in.type == CELL_TEXT) {
    buffer_add_text(text, " in ");
    composer->shorten(text, wait->waited_in.text);
  }
  if (wait->threads.integer > 1)
    buffer_format(text, ", added up over %s threads", format_count(wait->threads.integer).text);
  buffer_add_char(text, '.');
}

static bool has_stack(const struct waits_row *wait) {
  return wait->name.type == CELL_TEXT || wait->waited_in.type == CELL_TEXT;
}

static void add_leading_wait(const struct composer *composer, buffer *text) {
  const struct waits_row *wait = waits_row(table_of(composer, WAITS), 0);
  if (has_stack(wait))
    add_wait(composer, wait, text);
  else
    buffer_format(text, "The waits that matter most have no stacks, because %.*s.",
                  SPAN_FORMAT(wait->why_no_stack.text));
  finding_list_point_to(composer->findings, has_stack(wait) ? "-r waits" : "-r threads");
}

// A host that waits for a device is told of in the device's terms.
void compose_waiting(const struct composer *composer) {
  const struct elapsed_row *row = elapsed_row(table_of(composer, ELAPSED), 0);
  const struct waits_row *wait = waits_row(table_of(composer, WAITS), 0);
  int64_t elapsed = row->elapsed_ns.integer;
  double waiting = ratio(row->waiting_ns.integer, elapsed),
         starved = ratio(row->runnable_ns.integer, elapsed);
  bool is_material = elapsed >= 10 * MATERIAL, has_device = table_rows(table_of(composer, DEVICES)) > 0;
  bool mostly_waits = is_material && waiting > 0.5 && !has_device;
  bool is_costly = is_material && has_stack(wait) && ratio(wait->cost_ns.integer, elapsed) >= NOTABLE;
  composer->answers[ELAPSED].hidden = true;
  composer->answers[WAITS].hidden |= !(mostly_waits && has_stack(wait)) && !is_costly;
  struct table *waits = &composer->answers[WAITS].table;
  for (size_t i = 1; i < table_rows(waits); i++)
    waits->quiet.items[i] = waits_row(waits, i)->weighted_share.real < 0.01;
  if (!elapsed) return;
  if (mostly_waits) {
    buffer *text = finding_list_add_alarm(composer->findings, "mostly_waiting", waiting);
    buffer_format(text, "For %s of the time no thread ran, so faster code would gain little. ",
                  format_share(waiting).text);
    add_leading_wait(composer, text);
  }
  if (is_material && starved > 0.25) {
    buffer_format(finding_list_add_alarm(composer->findings, "short_of_cpus", starved),
                  "For %s of the time no thread ran though one was ready: other programs, or a CPU quota, "
                  "had the processors.",
                  format_share(starved).text);
    finding_list_point_to(composer->findings, "-r threads");
  }
  add_division(row, table_rows(table_of(composer, INFO)),
               finding_list_add(composer->findings, "elapsed_time"));
  if (is_costly && !mostly_waits)
    add_leading_wait(composer, finding_list_add(composer->findings, "leading_wait"));
}
