// roofline: each operator and shape against what the hardware could do.
#include "base/buffer.h"
#include "base/units.h"
#include "report/costs/pieces.h"
#include "report/reports.h"
#include "report/rows.h"

typedef struct roofline_row output_row;

enum {
  OP,
  SHAPE,
  DTYPE,
  HAS_COST,
  CALLS,
  TOTAL,
  FLOPS,
  BYTES,
  RATED,
  BOTH_RATED,
  IDEAL_PS,
  COMPUTE_PS,
  MEMORY_PS,
  ON_DEVICE,
  KIND
};
// A call this short is mostly the fixed cost of a kernel.
#define LONGEST_LAUNCH_BOUND (10 * MICROSECOND)

static void fold(struct partial *partial, const struct trace *trace, size_t key UNUSED) {
  AUTO_FREE call_sum_list sums = sum_calls(trace, NULL);
  ARRAY_EACH (sum, sums)
    TALLY_ADD(partial->tallies, fold_text(partial, trace, sum->op), fold_text(partial, trace, sum->shape),
              sum->dtype ? partial_text(partial, span_of(dtype_names[sum->dtype])) : 0, sum->has_cost,
              sum->calls, sum->total, sum->flops, sum->bytes, sum->rated, sum->both_rated,
              saturating_round(sum->ideal * 1e3), saturating_round(sum->compute * 1e3),
              saturating_round(sum->memory * 1e3), trace->work.count > 0,
              sum->kind ? partial_text(partial, span_of(work_kind_names[sum->kind])) : 0);
}

static struct cell rate_of(int64_t amount, int64_t time) {
  return amount > 0 && time > 0 ? cell_real((double)amount * 1e9 / (double)time) : cell_int(UNKNOWN);
}

static const char *bound_of(const int64_t *row) {
  if (!row[RATED] || row[BOTH_RATED] != row[TOTAL]) return NULL;
  int64_t calls = MAX(row[CALLS], 1);
  if (row[ON_DEVICE] && row[IDEAL_PS] / calls / 1000 < LEAST_KERNEL_NS &&
      row[TOTAL] / calls <= LONGEST_LAUNCH_BOUND)
    return "launch";
  return row[COMPUTE_PS] > row[MEMORY_PS] ? "compute" : "memory";
}

// For people: "[[8,64],[64],[]]", or torch_npu's "8,64;64;", becomes "8×64, 64".
static struct cell tensors_of(struct span shape, struct table *table) {
  if (!span_starts_with(shape, "[[") && !span_contains(shape, ";")) return cell_text(shape);
  AUTO_BUFFER text = {0};
  for (size_t i = 0; i < shape.size; i++) {
    if (!is_digit(shape.data[i])) continue;
    if (text.count && !is_digit(shape.data[i - 1]))
      buffer_add_text(&text, shape.data[i - 1] == ',' ? "×" : ", ");
    buffer_add_char(&text, shape.data[i]);
  }
  return cell_text(strings_span(&table->texts, strings_add(&table->texts, buffer_span(&text))));
}

static void add_row(const struct partial *partial, const int64_t *row, int64_t all, struct table *table) {
  bool is_rated = row[RATED] > 0 && row[RATED] == row[TOTAL];
  int64_t ideal = is_rated ? saturating_add(row[IDEAL_PS], 500) / 1000 : UNKNOWN;
  TABLE_ADD_ROW(table, .op = partial_cell(partial, row[OP]), .shape = partial_cell(partial, row[SHAPE]),
                .dtype = partial_cell(partial, row[DTYPE]), .count = cell_int(row[CALLS]),
                .total_ns = cell_int(row[TOTAL]), .flops = cell_int(row[FLOPS]),
                .bytes = cell_int(row[BYTES]), .flops_per_s = rate_of(row[FLOPS], row[TOTAL]),
                .bytes_per_s = rate_of(row[BYTES], row[TOTAL]), .bound = cell_text(span_of(bound_of(row))),
                .ideal_ns = cell_int(ideal),
                .headroom_ns = cell_int(is_rated ? MAX(saturating_subtract(row[TOTAL], ideal), 0) : UNKNOWN),
                .peak_share = cell_ratio(ideal, row[TOTAL]), .share = cell_ratio(row[TOTAL], all),
                .kind = partial_cell(partial, row[KIND]),
                .tensors = tensors_of(partial_span(partial, row[SHAPE]), table),
                .compute_ns = cell_int(is_rated && row[COMPUTE_PS] ? row[COMPUTE_PS] / 1000 : UNKNOWN));
}

static void add_remark(struct table *table, int64_t costed, int64_t rated, int64_t all) {
  string_id remark =
      !costed ? strings_add_text(&table->texts, "No operator has a cost. " HOW_TO_RECORD_SHAPES)
              : strings_format(&table->texts, "Costs cover %s of the time outside communication.%s",
                               format_share((double)costed / (double)all).text,
                               rated ? "" : " No peak is known: give --peak-flops and --peak-bandwidth.");
  table->remark = strings_text(&table->texts, remark);
}

static void finish(const struct partial *partial, size_t key UNUSED, struct table *table) {
  TABLE_SET_COLUMNS(table, COLUMN(op, COLUMN_TEXT, "op"), COLUMN(shape, COLUMN_TEXT),
                    COLUMN(tensors, COLUMN_NAME, "shapes"), COLUMN(dtype, COLUMN_TEXT, "type"),
                    COLUMN(count, COLUMN_COUNT, "calls"), COLUMN(total_ns, COLUMN_TIME, "time"),
                    COLUMN(flops, COLUMN_COUNT), COLUMN(bytes, COLUMN_BYTES),
                    COLUMN(flops_per_s, COLUMN_FLOP_RATE, "compute"),
                    COLUMN(bytes_per_s, COLUMN_BYTE_RATE, "bandwidth"), COLUMN(bound, COLUMN_TEXT, "bound"),
                    COLUMN(ideal_ns, COLUMN_TIME), COLUMN(headroom_ns, COLUMN_TIME, "lost"),
                    COLUMN(peak_share, COLUMN_SHARE, "of peak"), COLUMN(share, COLUMN_SHARE),
                    COLUMN(kind, COLUMN_TEXT), COLUMN(compute_ns, COLUMN_TIME));
  int64_t all = 0, costed = 0, rated = 0;
  TALLY_EACH (row, partial->tallies) {
    all = saturating_add(all, row[TOTAL]);
    if (row[HAS_COST]) costed = saturating_add(costed, row[TOTAL]);
    rated = saturating_add(rated, row[RATED]);
  }
  TALLY_EACH (row, partial->tallies) add_row(partial, row, all, table);
  TABLE_SORT(table, DOWN(headroom_ns), DOWN(total_ns), UP(op), UP(shape));
  if (all > 0) add_remark(table, costed, rated, all);
}

const struct report roofline_report = {
    .name = "roofline",
    .description = "each operator and shape against the hardware's peaks",
    .title = "Roofline",
    .needs = NEED_WORK | NEED_COSTS,
    .shape = {{{KEY_TEXT, KEY_TEXT, KEY_TEXT, KEY_NUMBER, VALUE_SUM, VALUE_SUM, VALUE_KNOWN_SUM,
                VALUE_KNOWN_SUM, VALUE_SUM, VALUE_SUM, VALUE_SUM, VALUE_SUM, VALUE_SUM, VALUE_MAX,
                VALUE_TEXT}}},
    .may_be_absent = true,
    .fold = fold,
    .finish = finish,
};
