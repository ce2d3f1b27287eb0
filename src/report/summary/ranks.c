// What the summary says about the ranks of a job.
#include "report/summary/composer.h"

static void add_rank(const struct composer *composer, buffer *text) {
  struct cell rank = ranks_row(table_of(composer, RANKS), 0)->rank;
  if (rank.type != CELL_NULL) buffer_format(text, "Rank %lld (", (long long)rank.integer);
  buffer_add(text, ranks_row(table_of(composer, RANKS), 0)->input.text);
  if (rank.type != CELL_NULL) buffer_add_char(text, ')');
}

static void add_straggler(const struct composer *composer, int64_t stragglers) {
  const struct table *ranks = table_of(composer, RANKS);
  double share = ranks_row(ranks, 0)->behind_share.real;
  // Doubled, to lead the other ranks' exposed communication and idle time where it explains most of them.
  buffer *text = finding_list_add_alarm(composer->findings, "straggler", 2 * share);
  add_rank(composer, text);
  buffer_format(
      text,
      " keeps the others waiting: it reaches collectives %s behind the median rank, %s of the step time.",
      format_duration(ranks_row(ranks, 0)->behind_ns.integer).text, format_share(share).text);
  if (stragglers > 1) buffer_format(text, " In all, %s ranks are late.", format_count(stragglers).text);
  if (ranks_row(ranks, 0)->steps.integer == 1 && table_rows(table_of(composer, STEPS)))
    buffer_add_text(
        text,
        " That rests on one step, whose first collective also waits for each rank's profiler to start.");
  finding_list_point_to(composer->findings, "-r ranks");
}

void compose_ranks(const struct composer *composer) {
  const struct table *ranks = table_of(composer, RANKS);
  int64_t stragglers = COLUMN_SUM(ranks, ranks, straggler), compared = 0;
  for (size_t row = 0; row < table_rows(ranks); row++)
    compared += ranks_row(ranks, row)->collectives.integer > 0;
  composer->answers[RANKS].hidden = !stragglers;
  if (stragglers)
    add_straggler(composer, stragglers);
  else if (compared > 1)
    buffer_format(finding_list_add(composer->findings, "no_straggler"),
                  "None of the %s ranks compared is a straggler.", format_count(compared).text);
}
