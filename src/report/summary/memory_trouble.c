// What the summary says of memory that ran out, grows, or lies reserved and unused.
#include "report/summary/composer.h"

// Below this share of the peak for each step, growth would take ten thousand steps to double it.
#define SLOW_GROWTH 1e-4

const struct memory_row *find_memory_row(const struct table *table, struct cell input, struct cell pool,
                                         const struct memory_row *after) {
  for (size_t i = after ? (size_t)(after - memory_row(table, 0)) + 1 : 0; i < table_rows(table); i++)
    if (!cell_compare(memory_row(table, i)->pool, pool) && !cell_compare(memory_row(table, i)->input, input))
      return memory_row(table, i);
  return NULL;
}

static void add_pool(const struct composer *composer, struct cell input, struct cell pool, buffer *text) {
  buffer_format(text, "%.*s", SPAN_FORMAT(pool.type == CELL_TEXT ? pool.text : SPAN("memory")));
  if (table_rows(table_of(composer, INFO)) > 1) buffer_format(text, " of %.*s", SPAN_FORMAT(input.text));
}

static void add_holder_at_failure(const struct composer *composer, const struct failures_row *failure,
                                  buffer *text) {
  const struct memory_row *most = NULL;
  for (const struct memory_row *row = NULL;
       (row = find_memory_row(table_of(composer, MEMORY_SITES), failure->input, failure->pool, row));)
    if (row->site.type == CELL_TEXT &&
        row->at_failure_bytes.integer > (most ? most->at_failure_bytes.integer : 0))
      most = row;
  if (!most) return;
  buffer_format(text, ", %s of it for ", format_bytes(most->at_failure_bytes.integer).text);
  composer->shorten(text, most->site.text);
}

// An allocator gives back its empty segments before it fails, so what it still has unused lies between
// blocks.
static void add_cause(const struct failures_row *failure, buffer *text) {
  if (failure->reserved_bytes.type != CELL_INTEGER) return;
  int64_t unused = MAX(failure->reserved_bytes.integer - failure->live_bytes.integer, 0);
  buffer_format(text, " The device had %s free, and the allocator %s reserved but unused",
                format_bytes(failure->device_free_bytes.integer).text, format_bytes(unused).text);
  bool fits = unused >= failure->requested_bytes.integer - failure->device_free_bytes.integer;
  buffer_add_text(
      text, failure->device_free_bytes.integer >= failure->requested_bytes.integer
                ? "; the request was less than what was free, so a limit on the process may have refused it."
            : fits ? ": enough in all, but not in one piece, so fragmentation is the cause."
                   : ": too little even in one piece.");
}

static void compose_failure(const struct composer *composer) {
  const struct table *failures = table_of(composer, FAILURES);
  if (!table_rows(failures)) return;
  const struct failures_row *last = failures_row(failures, 0);
  buffer *text = finding_list_add_alarm(composer->findings, "out_of_memory", 1);
  buffer_add_text(text, "Memory ran out in ");
  add_pool(composer, last->input, last->pool, text);
  if (last->at_ns.type == CELL_INTEGER)
    buffer_format(text, " at %s", format_duration(last->at_ns.integer).text);
  buffer_format(text, ", on a request for %s", format_bytes(last->requested_bytes.integer).text);
  if (last->site.type == CELL_TEXT) {
    buffer_add_text(text, " from ");
    composer->shorten(text, last->site.text);
  }
  buffer_format(text, ". %s was live", format_bytes(last->live_bytes.integer).text);
  add_holder_at_failure(composer, last, text);
  buffer_add_char(text, '.');
  add_cause(last, text);
  if (last->later_allocations.integer)
    buffer_format(text, " The program went on, with %s more allocation%s.",
                  format_count(last->later_allocations.integer).text,
                  plural(last->later_allocations.integer));
  finding_list_point_to(composer->findings, "-r out-of-memory,memory --by stack");
}

static void compose_growth(const struct composer *composer) {
  const struct growth_row *most = growth_row(table_of(composer, GROWTH), 0);
  const struct memory_row *pool =
      find_memory_row(table_of(composer, MEMORY_POOLS), most->input, most->pool, NULL);
  int64_t rate = most->pool_bytes_per_repeat.integer;
  if (!pool || ratio(rate, pool->peak_bytes.integer) < SLOW_GROWTH) return;
  bool by_steps = span_is(most->repeats_are.text, "steps");
  buffer *text = by_steps ? finding_list_add_alarm(composer->findings, "memory_grows", NOTABLE)
                          : finding_list_add(composer->findings, "memory_grows");
  buffer_add_text(text, "What is live in ");
  add_pool(composer, most->input, most->pool, text);
  buffer_format(text, " grows by %s %s, over the last %s.", format_bytes(rate).text,
                by_steps ? "with each step" : "each time its allocations repeat",
                format_count(most->repeats.integer).text);
  if (most->site.type == CELL_TEXT) {
    buffer_add_text(text, " The most is kept by ");
    composer->shorten(text, most->site.text);
    buffer_format(text, ": %s each time.", format_bytes(most->bytes_per_repeat.integer).text);
  }
  finding_list_point_to(composer->findings, "-r growth");
}

// Reserved bytes may date from a peak before the recording, so only growth within it shows fragmentation.
static void compose_reserved(const struct composer *composer) {
  const struct memory_row *pool = memory_row(table_of(composer, MEMORY_POOLS), 0);
  int64_t reserved = pool->reserved_peak_bytes.integer, spare = reserved - pool->peak_bytes.integer;
  if (pool->reserved_peak_bytes.type != CELL_INTEGER || ratio(spare, reserved) < NOTABLE) return;
  bool fragments = ratio(pool->unused_at_growth_bytes.integer, reserved) >= NOTABLE;
  buffer *text = finding_list_add(composer->findings, fragments ? "memory_fragmented" : "memory_reserved");
  buffer_format(text, "The allocator reserved up to %s in ", format_bytes(reserved).text);
  add_pool(composer, pool->input, pool->pool, text);
  buffer_format(text, ", and %s of that was unused even at the peak.",
                format_share(ratio(spare, reserved)).text);
  if (fragments)
    buffer_format(
        text, " When it last grew, it had %s unused that did not fit the request, which is fragmentation.",
        format_bytes(pool->unused_at_growth_bytes.integer).text);
  else if (pool->unused_at_growth_bytes.type == CELL_NULL)
    buffer_add_text(text, " It had all that before the recording began, perhaps for an earlier peak.");
}

void compose_memory_trouble(const struct composer *composer) {
  composer->answers[GROWTH].hidden = true;
  compose_failure(composer);
  compose_growth(composer);
  compose_reserved(composer);
}
