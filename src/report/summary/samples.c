// What the summary says about samples.
#include "base/units.h"
#include "read/names/runtimes.h"
#include "read/names/vendors.h"
#include "report/summary/composer.h"

enum { ENOUGH_SAMPLES = 100 };
#define NOTABLE_LOSS 0.02
#define BROKEN_SHARE 0.2

// Whether no one row has nearly everything.
static bool is_spread(const struct table *table) {
  return table_rows(table) > 1 && hot_row(table, 0)->self_share.real < 0.9;
}

static bool is_mostly_unnamed(const struct table *functions) {
  double named = 0, all = 0;
  for (size_t row = 0; row < table_rows(functions); row++) {
    struct span name = hot_row(functions, row)->name.text;
    double share = hot_row(functions, row)->self_share.real;
    all += share;
    if (!function_is_unnamed(name)) named += share;
  }
  return named < all / 2;
}

static void add_sampled_time(const struct table *events, finding_list *findings) {
  if (table_rows(events) != 1 || !events_row(events, 0)->time_ns.integer) return;
  struct span event = events_row(events, 0)->event.text;
  bool on_cpu = event_is_cpu_clock(event);
  buffer_format(finding_list_add(findings, "sampled_time"), "The samples stand for %s%s.",
                format_duration(events_row(events, 0)->time_ns.integer).text, on_cpu ? " of CPU time" : "");
}

// Sentences are about the event with the most samples.
static struct cell main_event(const struct composer *composer) {
  return events_row(table_of(composer, EVENTS), 0)->event;
}

// NULL past the last. Start with `*row` at 0.
static const struct hot_row *next_row(const struct composer *composer, size_t answer, size_t *row) {
  const struct table *hot = table_of(composer, answer);
  while (*row < table_rows(hot) && cell_compare(hot_row(hot, *row)->event, main_event(composer)) != 0) ++*row;
  return *row < table_rows(hot) ? hot_row(hot, (*row)++) : NULL;
}

#define EACH_HOT_ROW(row, composer, answer) for (size_t at_ = 0; ((row) = next_row(composer, answer, &at_));)

// NULL when there is none.
static const struct hot_row *row_named(const struct composer *composer, size_t answer, const char *name) {
  const struct hot_row *row;
  EACH_HOT_ROW (row, composer, answer)
    if (span_is(row->name.text, name)) break;
  return row;
}

static void add_share(const struct composer *composer, buffer *text, double share) {
  buffer_format(text, "%s of ", format_share(share).text);
  composer->shorten(text, event_in_plain_words(main_event(composer).text));
}

// Returns its share. An idle processor is no place to look for time.
static double add_hottest(const struct composer *composer, size_t answer) {
  const struct hot_row *row;
  EACH_HOT_ROW (row, composer, answer)
    if (!kernel_function_idles(row->name.text)) break;
  if (!row || row->name.type != CELL_TEXT || !row->self_weight.integer) return 0;
  buffer *text = finding_list_add(composer->findings, "hottest_code");
  composer->shorten(text, row->name.text);
  buffer_add_text(text, " leads with ");
  add_share(composer, text, row->self_share.real);
  buffer_add_char(text, '.');
  return row->self_share.real;
}

static void add_idle_share(const struct composer *composer) {
  const struct hot_row *idle = row_named(composer, HOT_COMMS, "swapper");
  if (!idle || idle->self_share.real < NOTABLE) return;
  buffer *text = finding_list_add(composer->findings, "idle_processors");
  add_share(composer, text, idle->self_share.real);
  buffer_add_text(text, " is in the kernel's idle task, swapper.");
}

// Where no function is hot by itself, the smallest that still holds most of the time says where to begin.
static void add_hottest_caller(const struct composer *composer) {
  const struct hot_row *row, *best = NULL;
  EACH_HOT_ROW (row, composer, HOT_FUNCTIONS) {
    struct span name = row->name.text;
    if (row->total_share.real > 0.5 && (!best || row->total_weight.integer < best->total_weight.integer) &&
        !function_is_unnamed(name) && !function_starts_thread(name) &&
        !module_is_system_runtime(row->module.text) && !span_starts_with(row->module.text, "[kernel") &&
        !span_is(name, INCOMPLETE_STACK))
      best = row;
  }
  if (!best || best->total_share.real - best->self_share.real < NOTABLE) return;
  buffer *text = finding_list_add(composer->findings, "hottest_caller");
  composer->shorten(text, best->name.text);
  buffer_format(text, " takes %s with what it calls.", format_share(best->total_share.real).text);
  finding_list_point_to(composer->findings, "-r hot --sort total");
}

// Totals would mislead, so people are not shown them.
static bool add_broken_stacks(const struct composer *composer) {
  const struct hot_row *row = row_named(composer, HOT_FUNCTIONS, INCOMPLETE_STACK);
  if (!row || row->total_share.real <= BROKEN_SHARE || row->total_samples.integer < ENOUGH_SAMPLES / 5)
    return false;
  buffer *text = finding_list_add_alarm(composer->findings, "broken_stacks", row->total_share.real / 2);
  add_share(composer, text, row->total_share.real);
  buffer_add_text(text,
                  " has incomplete stacks, so totals and callers are too low. Only self times are shown.");
  finding_list_point_to(composer->findings, "-r notes");
  for (size_t answer = HOT_FUNCTIONS; answer <= HOT_MODULES; answer++)
    composer->answers[answer].table.columns.items[COLUMN_OF(struct hot_row, total_share)].heading = NULL;
  return true;
}

// Returns its share, if it is the one that runs Python's code and has not named the functions.
static double unnamed_python_share(const struct composer *composer, int *version) {
  const struct hot_row *row, *evaluator = row_named(composer, HOT_FUNCTIONS, PYTHON_EVALUATOR);
  double share = 0;
  if (!evaluator) return 0;
  EACH_HOT_ROW (row, composer, HOT_FUNCTIONS) {
    if (module_is_generated(row->module.text) && span_ends_with(row->name.text, ".py)")) return 0;
    if (cell_compare(row->module, evaluator->module) == 0 || module_is_python_builtin(row->module.text))
      share += row->self_share.real;
  }
  *version = python_minor_version(evaluator->module.text);
  return share;
}

void compose_python(const struct composer *composer) {
  enum { FIRST_WITH_TRAMPOLINES = 12 };
  int version = 0;
  double share = unnamed_python_share(composer, &version);
  if (share <= 0.5) return;
  buffer *text = finding_list_add(composer->findings, "python_interpreter");
  struct summary_finding *finding = &ARRAY_LAST(*composer->findings);
  finding->is_closing = true;
  add_share(composer, text, share);
  buffer_add_text(text, " is in Python's interpreter. ");
  if (version && version < FIRST_WITH_TRAMPOLINES) {
    buffer_format(
        text,
        "From Python 3.12 on, sonde record --python names your functions. This is 3.%d, for which py-spy "
        "does, in a file that Sonde reads:",
        version);
    buffer_add_text(&finding->command, "py-spy record -f raw -o stacks.folded --");
  } else {
    buffer_add_text(text, "To see your functions, at the price of slower calls:");
    buffer_add_text(&finding->command, "sonde record --python --");
  }
}

static void add_doubts(const struct table *info, finding_list *findings) {
  int64_t kept = COLUMN_SUM(info, info, samples), lost = COLUMN_SUM(info, info, lost_samples);
  double share = ratio(lost, saturating_add(kept, lost));
  if (share >= NOTABLE_LOSS) {
    buffer_format(finding_list_add_alarm(findings, "lost_samples", share),
                  "%s of the samples (%s) were lost while recording, so busy periods may be under-counted.",
                  format_share(share).text, format_count(lost).text);
    finding_list_point_to(findings, "-r notes");
  }
  if (kept && kept < ENOUGH_SAMPLES)
    buffer_format(finding_list_add(findings, "few_samples"),
                  "With only %s sample%s, shares are rough. Record for longer, or sample more often.",
                  format_count(kept).text, plural(kept));
}

void compose_samples(const struct composer *composer) {
  struct answer *answers = composer->answers;
  const struct table *events = &answers[EVENTS].table;
  bool unnamed = is_mostly_unnamed(&answers[HOT_FUNCTIONS].table);
  answers[EVENTS].hidden |= table_rows(events) < 2 || !events_row(events, 1)->samples.integer;
  answers[HOT_MODULES].hidden |= !unnamed;
  answers[HOT_COMMS].hidden |= !is_spread(&answers[HOT_COMMS].table);
  add_sampled_time(events, composer->findings);
  add_idle_share(composer);
  bool is_broken = add_broken_stacks(composer);
  double leader = add_hottest(composer, unnamed ? HOT_MODULES : HOT_FUNCTIONS);
  if (!is_broken && !unnamed && leader < 0.5) add_hottest_caller(composer);
  add_doubts(&answers[INFO].table, composer->findings);
  if (!unnamed) return;
  buffer_add_text(finding_list_add(composer->findings, "no_symbols"),
                  "Most samples are in code with no symbols.");
  finding_list_point_to(composer->findings, "-r notes");
}
