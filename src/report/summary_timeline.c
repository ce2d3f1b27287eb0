// What the summary says about slices and device work.
#include "base/sort.h"
#include "base/units.h"
#include "report/summary_parts.h"

// Below this share of the time, a thing is not worth a sentence.
#define NOTABLE 0.1

struct composing {
  struct answer *answers;
  name_shortener *shorten;
  buffer *lines;
};

static double ratio(int64_t part, int64_t whole) { return whole > 0 ? (double)part / (double)whole : 0; }

static struct cell top(const struct composing *composing, size_t part, const char *column) {
  const struct table *table = &composing->answers[part].table;
  return table_rows(table) ? table_cell(table, 0, column) : (struct cell){CELL_NULL};
}

static void add_imbalance(const struct table *devices, buffer *lines) {
  double least = 1, most = 0;
  for (size_t row = 0; row < table_rows(devices); row++) {
    least = MIN(least, table_cell(devices, row, "utilization").real);
    most = MAX(most, table_cell(devices, row, "utilization").real);
  }
  if (most - least >= NOTABLE)
    buffer_format(lines, "They differ, from %s busy to %s.\n", format_share(least).text,
                  format_share(most).text);
}

static void add_utilization(const struct composing *composing) {
  const struct table *devices = &composing->answers[DEVICES].table, *info = &composing->answers[INFO].table;
  int64_t count = (int64_t)table_rows(devices), busy = column_sum(devices, "busy_ns"),
          span = column_sum(devices, "span_ns");
  if (!span) return;
  if (count == 1)
    composing->shorten(composing->lines, top(composing, DEVICES, "device").text);
  else
    buffer_format(composing->lines, "On average, each of %s devices", format_count(count).text);
  buffer_format(composing->lines, " was busy for %s, %s of the %s from its first work to its last.\n",
                format_duration(busy / count).text, format_share(ratio(busy, span)).text,
                format_duration(span / count).text);
  add_imbalance(devices, composing->lines);
  int64_t recorded = column_sum(info, "span_ns") / (int64_t)table_rows(info);
  if (span / count < recorded / 2)
    buffer_format(composing->lines, "The rest of the %s recorded lies before or after that work.\n",
                  format_duration(recorded).text);
}

static void add_kinds_of_work(const struct composing *composing) {
  const struct table *devices = &composing->answers[DEVICES].table;
  int64_t busy = column_sum(devices, "busy_ns"), memory = column_sum(devices, "memory_ns"),
          compute = column_sum(devices, "compute_ns"),
          communication = column_sum(devices, "communication_ns");
  if (ratio(memory, busy) > 0.5 && memory > compute)
    buffer_format(composing->lines, "The busy time goes on moving data (%s), not on computing (%s).\n",
                  format_share(ratio(memory, busy)).text, format_share(ratio(compute, busy)).text);
  if (ratio(communication, busy) < NOTABLE) return;
  double exposed = ratio(column_sum(devices, "exposed_communication_ns"), communication);
  buffer_format(composing->lines, "Communication takes %s of the busy time, and most of it (%s) is %s.\n",
                format_share(ratio(communication, busy)).text, format_share(MAX(exposed, 1 - exposed)).text,
                exposed > 0.5 ? "not hidden behind compute" : "hidden behind compute");
}

static void add_idleness(const struct composing *composing) {
  const struct table *gaps = &composing->answers[GAPS].table;
  int64_t idle = column_sum(gaps, "total_ns"), waiting = 0;
  if (ratio(idle, column_sum(&composing->answers[DEVICES].table, "span_ns")) < NOTABLE) return;
  for (size_t row = 0; row < table_rows(gaps); row++)
    if (span_is(table_cell(gaps, row, "cause").text, "host_wait"))
      waiting = saturating_add(waiting, table_cell(gaps, row, "total_ns").integer);
  if (ratio(waiting, idle) > 0.5)
    buffer_format(
        composing->lines,
        "%s of the idle time is spent waiting for the host; -r gaps --by host-slice says on what.\n",
        format_share(ratio(waiting, idle)).text);
}

// Ops say more than kernels when most work has one, and they are not just the kernels over again.
static bool ops_tell(const struct composing *composing) {
  const struct table *ops = &composing->answers[WORK_OPS].table;
  for (size_t row = 0; row < table_rows(ops); row++)
    if (table_cell(ops, row, "name").type == CELL_NULL && (!row || table_cell(ops, row, "share").real > 0.5))
      return false;
  return table_rows(ops) &&
         cell_compare(top(composing, WORK_OPS, "name"), top(composing, WORK_KERNELS, "name")) != 0;
}

// Work that its producer gives no category goes by its class, which the sentences cover.
static bool categories_tell(const struct composing *composing) {
  struct cell name = top(composing, WORK_CATEGORIES, "name");
  return name.type == CELL_TEXT && class_named(name.text) == CLASS_COUNT;
}

// A compiler tells the uses of one op apart by a number after a dot.
static struct span without_number(struct span name) {
  size_t end = name.size;
  while (end && is_digit(name.data[end - 1])) end--;
  return end > 1 && end < name.size && name.data[end - 1] == '.' ? (struct span){name.data, end - 1} : name;
}

static void add_namesakes(const struct table *work, buffer *lines) {
  struct span stem = without_number(table_cell(work, 0, "name").text);
  double share = 0;
  int64_t count = 0;
  for (size_t row = 1; row < table_rows(work); row++) {
    if (!span_equal(without_number(table_cell(work, row, "name").text), stem)) continue;
    share += table_cell(work, row, "share").real;
    count++;
  }
  if (share >= NOTABLE)
    buffer_format(lines, "Counting %s other%s with the same name but for the number, it is %s.\n",
                  format_count(count).text, count == 1 ? "" : "s",
                  format_share(share + table_cell(work, 0, "share").real).text);
}

static void add_leader(const struct composing *composing, size_t part) {
  if (top(composing, part, "share").type == CELL_NULL || top(composing, part, "name").type == CELL_NULL)
    return;
  int64_t kernels = top(composing, part, "kernels").integer;
  composing->shorten(composing->lines, top(composing, part, "name").text);
  buffer_format(composing->lines, " leads with %s of the %s of work",
                format_share(top(composing, part, "share").real).text,
                format_duration(column_sum(&composing->answers[part].table, "total_ns")).text);
  if (kernels > 1)
    buffer_format(composing->lines, ", spread over %s kernel names", format_count(kernels).text);
  buffer_add_text(composing->lines, ".\n");
  add_namesakes(&composing->answers[part].table, composing->lines);
}

struct spread {
  int64_t least, median, most;
};

// Of two in the middle the greater is taken, since a recording often ends in a stub of a step.
static struct spread spread_of(const struct table *table, const char *column) {
  size_t count = table_rows(table);
  AUTO_FREE struct sort_item *items = NEW(struct sort_item, count);
  for (size_t row = 0; row < count; row++) items[row].key = table_cell(table, row, column).integer;
  sort_items(items, count);
  return (struct spread){items[0].key, items[count / 2].key, items[count - 1].key};
}

static void add_steps(const struct composing *composing) {
  const struct table *steps = &composing->answers[STEPS].table;
  int64_t count = 0;
  for (size_t row = 0; row < table_rows(steps); row++)
    count += !row || cell_compare(table_cell(steps, row, "step"), table_cell(steps, row - 1, "step")) != 0;
  if (count < 2) return;
  struct spread marked = spread_of(steps, "duration_ns");
  buffer_format(composing->lines, "%s steps take from %s to %s, with a median of %s",
                format_count(count).text, format_duration(marked.least).text,
                format_duration(marked.most).text, format_duration(marked.median).text);
  int64_t on_device = spread_of(steps, "device_duration_ns").median;
  if (on_device) buffer_format(composing->lines, " (%s for their work)", format_duration(on_device).text);
  buffer_add_text(composing->lines, ".\n");
}

static void add_longest_slice(const struct composing *composing) {
  const struct table *slices = &composing->answers[SLICES].table;
  size_t row = 0;
  while (row < table_rows(slices) && slices->quiet.items[row]) row++;
  composing->answers[SLICES].hidden = row == table_rows(slices);
  if (row == table_rows(slices) || !table_cell(slices, row, "self_ns").integer ||
      table_cell(slices, row, "name").type == CELL_NULL)
    return;
  int64_t count = table_cell(slices, row, "count").integer;
  composing->shorten(composing->lines, table_cell(slices, row, "name").text);
  buffer_format(composing->lines, " has the most self time: %s in %s slice%s.\n",
                format_duration(table_cell(slices, row, "self_ns").integer).text, format_count(count).text,
                count == 1 ? "" : "s");
}

static void compose_work(const struct composing *composing) {
  struct answer *answers = composing->answers;
  size_t leader = ops_tell(composing)          ? WORK_OPS
                  : categories_tell(composing) ? WORK_CATEGORIES
                                               : WORK_KERNELS;
  answers[WORK_OPS].hidden = leader != WORK_OPS;
  answers[WORK_CATEGORIES].hidden = leader != WORK_CATEGORIES;
  add_utilization(composing);
  add_leader(composing, leader);
  add_kinds_of_work(composing);
  add_idleness(composing);
}

void compose_timeline(struct answer *answers, name_shortener *shorten, buffer *lines) {
  const struct composing composing = {answers, shorten, lines};
  answers[GAPS].hidden = answers[STEPS].hidden = true;
  if (table_rows(&answers[WORK_KERNELS].table)) {
    answers[SLICES].hidden = true;
    answers[INFO].hidden |= table_rows(&answers[DEVICES].table) >= table_rows(&answers[INFO].table);
    if (has_only_cores(&answers[DEVICES].table))
      compose_cores(answers, shorten, lines);
    else
      compose_work(&composing);
  } else {
    add_longest_slice(&composing);
  }
  add_steps(&composing);
}
