// The op, scope, source and figures of work, from its stats and else from its program's HLO.
#include "read/names/vendors.h"
#include "read/xspace/event.h"

static string_id find_shared(const struct space *space, const struct xevent *event, enum stat_role role) {
  if (!event_has(event, role)) return 0;
  const struct xstat *stat = event->stats[role];
  return stat->shared ? stat->shared : strings_find(&space->strings, stat->text);
}

// A TPU's events are named after their ops; others name the op in a stat.
static bool is_named_after_op(const struct xevent *event) {
  return event->line->type == LINE_WORK && !event_has(event, ROLE_HLO_OP) &&
         (event->line->plane->type == PLANE_TPU || event_has(event, ROLE_HLO_CATEGORY));
}

struct hlo_op xspace_find_hlo_op(const struct space *space, const struct xevent *event) {
  uint64_t program = (uint64_t)event_integer(event, ROLE_PROGRAM, 0);
  string_id name = is_named_after_op(event) ? event->kind->name : find_shared(space, event, ROLE_HLO_OP);
  if (!name || !(event_has(event, ROLE_PROGRAM) ||
                 hlo_program_named(&space->hlo, find_shared(space, event, ROLE_MODULE), &program)))
    return (struct hlo_op){0};
  return hlo_op_find(&space->hlo, program, name);
}

// `tf_op` is "scope:Type". JAX leaves the type empty, and on a GPU gives only a placeholder.
static void use_framework_op(struct worker *worker, struct span text, struct facts *facts) {
  if (!text.size || span_is(text, "XlaModule:")) return;
  const char *colon = memrchr(text.data, ':', text.size);
  if (!facts->scope) facts->scope = worker_text(worker, colon ? span_between(text.data, colon) : text);
  if (!facts->op && colon) facts->op = worker_text(worker, span_between(colon + 1, text.data + text.size));
}

// Details are "key:value" words. ROCm gives a size of 0 when it does not know.
static int64_t bytes_copied(struct span details) {
  while (details.size) {
    struct span word = span_take_until(&details, ' ');
    int64_t size;
    if ((span_take_prefix(&word, "size:") || span_take_prefix(&word, "num_bytes:")) &&
        span_to_int(word, &size))
      return size > 0 ? size : UNKNOWN;
  }
  return UNKNOWN;
}

static int64_t figure(const struct xevent *event, enum stat_role role, int64_t fallback) {
  int64_t value = event_integer(event, role, -1);
  return value < 0 ? fallback : value;
}

// Both halves of an asynchronous op carry its figures, and the first takes a few nanoseconds.
static void add_figures(struct trace *part, const struct xevent *event, struct facts *facts) {
  if (span_ends_with(event_text(event, ROLE_HLO_CATEGORY), "-start")) {
    NOTE(&part->notes, async_figures_once, event_has(event, ROLE_FLOPS) || event_has(event, ROLE_BYTES),
         "the flops and bytes of asynchronous ops count at their -done, and not at their -start too");
    return;
  }
  facts->flops = figure(event, ROLE_FLOPS, UNKNOWN);
  facts->bytes = figure(event, ROLE_BYTES, bytes_copied(event_text(event, ROLE_COPY_DETAILS)));
}

// Which of an op's kernels stands for its call is settled later, in read/names/costs/attribution.c.
static void add_estimate(const struct hlo_op *op, struct facts *facts) {
  facts->kind = (uint8_t)op->cost.kind;
  facts->dtype = (uint8_t)op->cost.type;
  if (!op->cost.kind || facts->flops != UNKNOWN) return;
  facts->flops = op->cost.flops;
  facts->bytes = op->cost.bytes;
  facts->continues_call = true;
}

static void describe_work(struct worker *worker, const struct xevent *event, struct facts *facts) {
  struct hlo_op op = xspace_find_hlo_op(worker->space, event);
  bool by_name =
      is_named_after_op(event) || hlo_op_is_graph(event_text(event, ROLE_HLO_OP), &worker->batch.part.notes);
  facts->op = by_name ? event->name : event_string(worker, event, ROLE_HLO_OP);
  facts->category = event_string(worker, event, ROLE_HLO_CATEGORY);
  facts->scope = event_string(worker, event, ROLE_SCOPE);
  use_framework_op(worker, event_text(event, ROLE_FRAMEWORK_OP), facts);
  if (!facts->scope) facts->scope = worker_shared(worker, op.scope);
  add_figures(&worker->batch.part, event, facts);
  add_estimate(&op, facts);
  if (!(worker->space->options->needs & (NEED_ORIGINS | NEED_COSTS))) return;
  facts->shape = event_string(worker, event, ROLE_SHAPE);
  if (!facts->shape) facts->shape = worker_shared(worker, op.shape);
  if (!(worker->space->options->needs & NEED_ORIGINS)) return;
  facts->source = event_string(worker, event, ROLE_SOURCE);
  if (!facts->source) facts->source = worker_shared(worker, op.source);
}

// What the work launched inside a host's slice can inherit.
static void describe_context(struct worker *worker, const struct xevent *event, struct facts *facts) {
  facts->source = worker_shared(worker, event->kind->source);
  if (worker->batch.part.slices.items[facts->slice].class == CLASS_OPERATOR)
    facts->shape = event_string(worker, event, ROLE_SHAPE);
}

void xspace_add_facts(struct worker *worker, const struct xevent *event, uint32_t slice) {
  struct facts facts = no_facts(slice);
  if (event->line->type == LINE_WORK)
    describe_work(worker, event, &facts);
  else if (event->line->type == LINE_THREAD && worker->space->options->needs & NEED_ORIGINS)
    describe_context(worker, event, &facts);
  if (facts.op || facts.category || facts.scope || facts.source || facts.shape || facts.flops != UNKNOWN ||
      facts.bytes != UNKNOWN)
    trace_add_facts(&worker->batch.part, facts);
}
