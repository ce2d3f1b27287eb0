#include "report/costs/pieces.h"
#include "report/engine/partial.h"
#include "report/replay/scenario.h"

enum { LEADING_OPS = 3, HOST_FACTOR = 2 };

static void add_leading_ops(struct fixes *fixes, const struct replay *replay) {
  enum { OP, LOST };
  static const struct partial_shape shape = {{{KEY_TEXT, VALUE_SUM}}};
  AUTO(partial_free) struct partial ops;
  partial_open(&ops, &shape);
  ARRAY_EACH (input, replay->inputs) {
    AUTO_FREE call_sum_list sums = sum_calls(input->trace, NULL);
    ARRAY_EACH (sum, sums) {
      int64_t lost = sum->total - saturating_round(call_sum_least(sum, input->trace));
      if (lost > 0) TALLY_ADD(ops.tallies, partial_text(&ops, trace_span(input->trace, sum->op)), lost);
    }
  }
  AUTO_FREE sort_array order = {0};
  TALLY_EACH (row, ops.tallies) ARRAY_PUSH(order, (struct sort_item){-row[LOST], .row = (uint32_t)row[OP]});
  sort_items(order.items, order.count);
  for (size_t i = 0; i < MIN(order.count, LEADING_OPS); i++) {
    const char *op =
        strings_text(&fixes->texts, strings_add(&fixes->texts, partial_span(&ops, order.items[i].row)));
    ARRAY_PUSH(
        fixes->list,
        (struct fix){{.at_roofline = true, .roofline_op = op},
                     strings_text(&fixes->texts, strings_format(&fixes->texts, "%s at its roofline", op))});
  }
}

// Where only the host works, the gain of a faster one needs no replay.
struct fixes likely_fixes(const struct replay *replay) {
  struct fixes fixes = {0};
  bool launches = false, communicates = false, loads = false, has_straggler = false;
  ARRAY_EACH (input, replay->inputs) {
    launches |= input->trace->work.count && input->lanes.count;
    communicates |= input->exchanges.count > 0;
    loads |= input->loads_data && input->lanes.count;
    has_straggler |= input->is_straggler;
  }
  if (has_straggler) ARRAY_PUSH(fixes.list, (struct fix){{.no_stragglers = true}, "no straggler"});
  if (loads) ARRAY_PUSH(fixes.list, (struct fix){{.no_loading = true}, "no data loading"});
  if (communicates)
    ARRAY_PUSH(fixes.list, (struct fix){{.hides_communication = true}, "communication hidden"});
  if (launches) ARRAY_PUSH(fixes.list, (struct fix){{.host_factor = HOST_FACTOR}, "a host twice as fast"});
  add_leading_ops(&fixes, replay);
  return fixes;
}

void fixes_free(struct fixes *fixes) {
  ARRAY_FREE(fixes->list);
  strings_free(&fixes->texts);
}
