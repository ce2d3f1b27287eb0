// What the summary says of the hardware's peaks, and of what the trace lacks for that.
#include "read/names/costs/operators.h"
#include "report/summary/composer.h"

static void add_peak_share(const struct composer *composer) {
  const struct table *roofline = table_of(composer, ROOFLINE), *devices = table_of(composer, DEVICES);
  const struct pace_row *pace = pace_of(composer);
  int64_t span = pace->span_ns.integer, at_peak = pace->at_peak_ns.integer;
  double covered = 0;
  for (size_t i = 0; i < table_rows(roofline); i++)
    if (roofline_row(roofline, i)->ideal_ns.type != CELL_NULL)
      covered += roofline_row(roofline, i)->share.real;
  if (covered < 0.5 || at_peak <= 0 || !span) return;
  buffer *text = finding_list_add(composer->findings, "peak_share");
  buffer_format(text, "%s, %s device achieved %s, %s of its peak.",
                pace->warms_up.integer ? "After warm-up"
                : pace->steps.integer  ? "Over its steps"
                                       : "From its first work to its last",
                table_rows(devices) > 1 ? "the mean" : "the",
                format_scaled((double)pace->flops.integer * 1e9 / (double)span, "FLOP/s").text,
                format_share(ratio(at_peak, span)).text);
  if (covered < 0.9)
    buffer_format(text, " That leaves out %s of the work, which has no known cost.",
                  format_share(1 - covered).text);
  finding_list_point_to(composer->findings, "-r roofline");
}

// Only where PyTorch's operators matter, and would have costs and modules if those had been recorded.
static void add_advice(const struct composer *composer) {
  const struct table *roofline = table_of(composer, ROOFLINE);
  double known = 0;
  bool has_shapes = false;
  for (size_t i = 0; i < table_rows(roofline); i++) {
    const struct roofline_row *row = roofline_row(roofline, i);
    has_shapes |= row->bytes.type != CELL_NULL;
    if (operator_model_named(row->op.text)) known += row->share.real;
  }
  struct cell modules = gains_row(table_of(composer, GAINS), 0)->has_modules;
  bool lacks_modules = modules.type != CELL_NULL && !modules.integer;
  if (known < NOTABLE || (has_shapes && !lacks_modules)) return;
  buffer_format(finding_list_add(composer->findings, "record_more"),
                "For %s, record with torch.profiler.profile(%s).",
                has_shapes      ? "each module's time"
                : lacks_modules ? "operators' costs and each module's time"
                                : "operators' costs",
                has_shapes      ? "with_stack=True"
                : lacks_modules ? "record_shapes=True, with_stack=True"
                                : "record_shapes=True");
}

void compose_roofline(const struct composer *composer) {
  composer->answers[ROOFLINE].hidden = composer->answers[GAINS].hidden = true;
  add_peak_share(composer);
  add_advice(composer);
}
