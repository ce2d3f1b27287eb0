// Whether a total grew by more than the limit, and by more than noise.
#include <ctype.h>

#include "report/diff/parts.h"

enum outcome { NOTHING, WITHIN_LIMIT, WITHIN_NOISE, REGRESSED };

struct finding {
  enum outcome outcome;
  double growth;
  const struct contrast *contrast;
  const struct contrast_section *section;
};

static struct finding judge(const struct contrast *contrast, const struct contrast_section *section,
                            double limit) {
  const struct contrast_row *total = &section->total;
  double change = row_change(total), before = total->sides[BEFORE].mean;
  double growth = before > 0 ? change / before : change > 0 ? INFINITY : 0;
  enum outcome outcome = growth <= limit + 1e-12 ? WITHIN_LIMIT
                         : row_is_noise(total)   ? WITHIN_NOISE
                                                 : REGRESSED;
  return (struct finding){outcome, growth, contrast, section};
}

static void explain(buffer *out, const struct finding *worst, double limit) {
  const struct contrast_row *total = &worst->section->total;
  enum diff_unit unit = worst->section->unit;
  if (worst->outcome == WITHIN_LIMIT)
    buffer_format(out, "no total grew by more than %g%%; the nearest, ", limit * 100);
  size_t start = out->count;
  diff_add_label(out, worst->contrast, worst->section);
  out->items[start] = (char)tolower((unsigned char)out->items[start]);
  buffer_format(out, "%s changed by %s (%s)", worst->outcome == WITHIN_LIMIT ? "," : "",
                diff_change(row_change(total), unit).text, diff_percent(total).text);
  if (worst->outcome == WITHIN_LIMIT) return;
  buffer_format(out, ", which is above %g%%", limit * 100);
  if (isnan(total->noise))
    buffer_add_text(out, "; there are no repeats to tell noise by");
  else if (worst->outcome == REGRESSED)
    buffer_format(out, " and beyond the noise of ±%s", diff_amount(total->noise, unit).text);
  else
    buffer_format(out, " but within the noise of ±%s; more or longer runs would tell",
                  diff_amount(total->noise, unit).text);
}

void diff_judge(struct diff *diff) {
  struct finding worst = {NOTHING};
  const struct contrast *lacking = NULL;
  ARRAY_EACH (contrast, diff->contrasts) {
    bool measured = false;
    ARRAY_EACH (section, contrast->sections) {
      if (!section_counts(section)) continue;
      // What a selection finds only before was more likely renamed than made free.
      measured |= section->total.present[AFTER];
      struct finding found = judge(contrast, section, diff->options.limit);
      if (found.outcome > worst.outcome || (found.outcome == worst.outcome && found.growth > worst.growth))
        worst = found;
    }
    if (!measured && !lacking) lacking = contrast;
  }
  diff->failed = worst.outcome == NOTHING || worst.outcome == REGRESSED || lacking;
  if (lacking && worst.outcome != REGRESSED)
    buffer_format(&diff->verdict,
                  "the two sides have nothing to compare in '%s'; check the inputs, -r and the selection",
                  lacking->subject->name);
  else if (worst.outcome == NOTHING)
    buffer_add_text(&diff->verdict, "there is nothing to compare; check the inputs and the selection");
  else
    explain(&diff->verdict, &worst, diff->options.limit);
}
