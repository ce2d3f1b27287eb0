#include "report/costs/pieces.h"

#include "base/numbers.h"

static void add_known(int64_t *sum, int64_t amount) {
  if (amount != UNKNOWN) *sum = saturating_add(MAX(*sum, 0), amount);
}

static void add_piece(struct call_sum *sum, const struct piece *piece) {
  sum->calls += !piece->facts->continues_call;
  sum->total = saturating_add(sum->total, piece->duration);
  if (!piece->has_cost) return;
  add_known(&sum->flops, piece->facts->flops);
  add_known(&sum->bytes, piece->facts->bytes);
  struct ideal_time ideal = hardware_ideal_time(piece->group, piece->facts);
  if (ideal.compute < 0 && ideal.memory < 0) return;
  sum->rated = saturating_add(sum->rated, piece->duration);
  if (ideal.memory >= 0 && (ideal.compute >= 0 || piece->facts->flops <= 0))
    sum->both_rated = saturating_add(sum->both_rated, piece->duration);
  sum->ideal += MAX(ideal.compute, ideal.memory);
  sum->compute += MAX(ideal.compute, 0);
  sum->memory += MAX(ideal.memory, 0);
}

call_sum_list sum_calls(const struct trace *trace, uint32_t *rows) {
  call_sum_list sums = {0};
  AUTO(keys_free) struct keys keys = {0};
  uint32_t last_call = NONE;
  for (size_t i = 0; i < piece_count(trace); i++) {
    struct piece piece = piece_at(trace, i);
    if (rows) rows[i] = NONE;
    if (piece.slice->class == CLASS_COMMUNICATION) continue;
    struct call_sum key = {piece.op, .flops = UNKNOWN, .bytes = UNKNOWN};
    if (piece.has_cost)
      key = (struct call_sum){key.op ? key.op : piece.slice->name,
                              piece.facts->shape,
                              piece.facts->dtype,
                              piece.facts->kind,
                              true,
                              .flops = UNKNOWN,
                              .bytes = UNKNOWN};
    uint32_t row =
        keys_add(&keys, (uint64_t)key.op << 32 | key.shape, (uint64_t)key.dtype << 1 | key.has_cost);
    if (row == sums.count) ARRAY_PUSH(sums, key);
    add_piece(&sums.items[row], &piece);
    // Work comes track by track, so the pieces of a call are neighbours.
    uint32_t call = trace->work.count ? trace->work.items[i].call : NONE;
    sums.items[row].calls -=
        !piece.has_cost && call != NONE && call == last_call && trace->slices.items[call].name == key.op;
    last_call = call;
    if (rows) rows[i] = row;
  }
  return sums;
}

double call_sum_least(const struct call_sum *sum, const struct trace *trace) {
  if (!sum->rated || sum->rated != sum->total) return (double)sum->total;
  return MAX(sum->ideal, trace->work.count ? (double)sum->calls * LEAST_KERNEL_NS : 1);
}
