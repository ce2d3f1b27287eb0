#include "report/costs/exchanges.h"

#include "base/sort.h"

// Kernels' names mislead, since one kernel can serve several collectives. So they come last.
static const struct collective_kind *kind_of(const struct trace *trace, const struct facts *facts) {
  const string_id names[] = {facts->collective, facts->category, facts->op};
  for (size_t i = 0; i < COUNT_OF(names); i++) {
    const struct collective_kind *kind = collective_kind_of(trace_span(trace, names[i]));
    if (kind) return kind;
  }
  struct span scope = trace_span(trace, facts->scope);
  AUTO_BUFFER kernel = {0};
  qualified_name(&kernel, trace_span(trace, trace->slices.items[facts->slice].name));
  return collective_kind_of(span_contains(scope, "ccl:") ? scope : buffer_span(&kernel));
}

struct finder {
  const struct trace *trace;
  exchange_list found;
  sort_array order;
  struct keys names; // of those whose kind is known
  exchange_list kinds;
};

static void add(struct finder *finder, const struct facts *facts, uint32_t work, uint32_t step,
                int64_t asked) {
  const struct trace *trace = finder->trace;
  uint32_t known =
      keys_add(&finder->names, (uint64_t)facts->collective << 32 | trace->slices.items[facts->slice].name,
               hash_pair((uint64_t)facts->op << 32 | facts->scope, facts->category));
  if (known == finder->kinds.count)
    ARRAY_PUSH(finder->kinds,
               (struct exchange){.kind = kind_of(trace, facts), .id = work_is_collective(trace, facts)});
  ARRAY_PUSH(finder->order, (struct sort_item){asked, .row = (uint32_t)finder->found.count});
  ARRAY_PUSH(finder->found, (struct exchange){*facts, work, finder->kinds.items[known].kind,
                                              step == NONE ? UNKNOWN : trace->steps.items[step].number,
                                              .id = finder->kinds.items[known].id});
}

static void find_on_host(struct finder *finder) {
  const struct trace *trace = finder->trace;
  for (uint32_t id = 0; id < trace->slices.count; id++) {
    const struct slice *slice = &trace->slices.items[id];
    if (slice->class != CLASS_COMMUNICATION || !slice_is_shown(slice) ||
        trace_group_of(trace, slice->track)->side != SIDE_HOST)
      continue;
    const struct facts *given = trace_facts(trace, id);
    struct facts facts = given ? *given : no_facts(id);
    add(finder, &facts, NONE, trace_step_at(trace, slice->start), slice->start);
  }
}

// The pieces of an all-to-all differ in size from rank to rank.
static uint64_t series_of(const struct trace *trace, const struct exchange *exchange) {
  const struct facts *facts = &exchange->facts;
  struct span name = exchange->kind ? span_of(exchange->kind->name)
                                    : trace_span(trace, trace->slices.items[facts->slice].name);
  return hash_pair(
      hash_pair(hash_span(name), hash_span(trace_span(trace, facts->peers))),
      hash_pair((uint64_t)exchange->step, span_is(name, "all_to_all") ? 0 : (uint64_t)facts->message_bytes));
}

exchange_list find_exchanges(const struct trace *trace) {
  struct finder finder = {trace};
  for (uint32_t i = 0; i < trace->work.count; i++) {
    const struct work *work = &trace->work.items[i];
    const struct slice *slice = &trace->slices.items[work->facts.slice];
    if (slice->class == CLASS_COMMUNICATION)
      add(&finder, &work->facts, i, work->step, work->launch == NONE ? slice->start : work->launch_start);
  }
  if (!finder.found.count) find_on_host(&finder);
  sort_items(finder.order.items, finder.order.count);
  exchange_list sorted = {0};
  AUTO(keys_free) struct keys series = {0};
  AUTO_FREE u64_array counts = {0};
  ARRAY_EACH (item, finder.order) {
    struct exchange exchange = finder.found.items[item->row];
    if (exchange.id) {
      exchange.series = series_of(trace, &exchange);
      uint32_t row = keys_add(&series, exchange.series,
                              trace_group_of(trace, trace->slices.items[exchange.facts.slice].track)->device);
      ARRAY_EXTEND(counts, (size_t)row + 1, 0);
      exchange.id = hash_pair(exchange.series, ++counts.items[row]);
    }
    ARRAY_PUSH(sorted, exchange);
  }
  ARRAY_FREE(finder.found);
  ARRAY_FREE(finder.order);
  ARRAY_FREE(finder.kinds);
  keys_free(&finder.names);
  return sorted;
}
