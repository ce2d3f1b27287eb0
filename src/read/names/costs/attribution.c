// An operator's call can launch several pieces of work. The longest gets the call's FLOPs and bytes, and the
// others 0, so that every sum counts them once.
#include "read/names/costs/attribution.h"

#include "read/names/costs/hardware.h"
#include "read/names/costs/kinds.h"

enum { MESSAGE_SEARCH_DEPTH = 8, VENDOR_DEPTH = 3 };

static const struct slice *slice_of(const struct trace *trace, const struct work *work) {
  return &trace->slices.items[work->facts.slice];
}

static void continue_call(struct facts *facts) {
  facts->continues_call = true;
  facts->flops = MIN(facts->flops, 0);
  facts->bytes = MIN(facts->bytes, 0);
}

// A kernel comes before any copy or memset.
static bool outranks(const struct slice *slice, const struct slice *other) {
  return slice->class != other->class ? slice->class > other->class : slice->duration > other->duration;
}

struct call {
  uint32_t lead; // a row of work, plus one
  uint32_t kernels;
  bool crosses_bus; // so the device's memory is not its limit
};

// Calls are known by the rows of their facts. torch_npu's operators launch through the vendor's, whose names
// have no namespace.
static uint32_t call_of(const struct trace *trace, const struct work *work, const uint32_t *rows) {
  uint32_t id = slice_of(trace, work)->class == CLASS_COMMUNICATION ? NONE : work->call;
  for (int depth = 0; id != NONE && !rows[id]; depth++) {
    const struct slice *call = &trace->slices.items[id];
    bool is_vendors = depth < VENDOR_DEPTH &&
                      !memchr(trace_text(trace, call->name), ':', trace_span(trace, call->name).size);
    id = is_vendors ? call->parent : NONE;
  }
  return id == NONE ? NONE : rows[id] - 1;
}

static void share_calls(struct trace *trace) {
  AUTO_FREE uint32_t *rows = NULL; // by slice: its row of facts, plus one, if that has a cost
  for (uint32_t i = 0; i < trace->facts.count; i++) {
    const struct facts *facts = &trace->facts.items[i];
    if (facts->bytes == UNKNOWN || trace->slices.items[facts->slice].class != CLASS_OPERATOR) continue;
    if (!rows) rows = NEW(uint32_t, trace->slices.count);
    rows[facts->slice] = i + 1;
  }
  if (!rows) return;
  AUTO_FREE struct call *calls = NEW(struct call, trace->facts.count);
  for (uint32_t i = 0; i < trace->work.count; i++) {
    const struct slice *slice = slice_of(trace, &trace->work.items[i]);
    uint32_t row = call_of(trace, &trace->work.items[i], rows);
    if (row == NONE) continue;
    struct call *call = &calls[row];
    if (!call->lead || outranks(slice, slice_of(trace, &trace->work.items[call->lead - 1])))
      call->lead = i + 1;
    call->kernels += slice->class == CLASS_COMPUTE;
    call->crosses_bus |= slice->class == CLASS_MEMORY &&
                         (copy_leaves_device(trace_span(trace, slice->name)) ||
                          copy_leaves_device(trace_span(trace, trace->work.items[i].facts.op)));
  }
  for (uint32_t i = 0; i < trace->work.count; i++) {
    struct facts *facts = &trace->work.items[i].facts;
    uint32_t row = call_of(trace, &trace->work.items[i], rows);
    if (row == NONE || calls[row].crosses_bus) continue;
    const struct facts *cost = &trace->facts.items[row];
    trace->work.items[i].costed_op = trace->slices.items[cost->slice].name;
    facts->flops = cost->flops;
    facts->bytes = cost->bytes;
    facts->dtype = cost->dtype;
    facts->shape = cost->shape;
    facts->shares_call = calls[row].kernels > 1;
    if (facts->dtype == DTYPE_FLOAT32 &&
        kernel_uses_tf32(trace_span(trace, slice_of(trace, &trace->work.items[calls[row].lead - 1])->name)))
      facts->dtype = DTYPE_TF32;
    if (calls[row].lead != i + 1) continue_call(facts);
  }
}

struct kernel_runs {
  int64_t count, time;
};

// A compiled op's kernels do not say which call they are of, so its calls are the runs of its most frequent
// one. A reader marks them all as continuing a call, with the op's whole cost.
static void share_compiled_ops(struct trace *trace) {
  AUTO(keys_free) struct keys ops = {0}, kernels = {0};
  AUTO_FREE ARRAY(struct kernel_runs) runs = {0};
  AUTO_FREE u32_array leads = {0}, kernel_counts = {0}, rows = {0};
  for (uint32_t i = 0; i < trace->work.count; i++) {
    const struct facts *facts = &trace->work.items[i].facts;
    if (!facts->continues_call) continue;
    const struct slice *slice = &trace->slices.items[facts->slice];
    uint32_t op = keys_add(&ops, (uint64_t)trace->tracks.items[slice->track].group << 32 | facts->op,
                           hash_pair((uint64_t)facts->flops, (uint64_t)facts->bytes));
    uint32_t kernel = keys_add(&kernels, op, slice->name);
    if (op == leads.count) ARRAY_PUSH(leads, kernel);
    ARRAY_EXTEND(runs, (size_t)kernel + 1, 0);
    runs.items[kernel].count++;
    runs.items[kernel].time += slice->class == CLASS_COMPUTE ? MIN(slice->duration, INT32_MAX) : 0;
    ARRAY_APPEND(rows, ((const uint32_t[]){i, kernel}), 2);
  }
  for (uint32_t kernel = 0; kernel < runs.count; kernel++) {
    uint32_t *lead = &leads.items[kernels.list.items[kernel].a];
    struct kernel_runs own = runs.items[kernel], best = runs.items[*lead];
    ARRAY_EXTEND(kernel_counts, leads.count, 0);
    kernel_counts.items[kernels.list.items[kernel].a] += own.time > 0;
    if (own.time && (!best.time || (own.count != best.count ? own.count > best.count : own.time > best.time)))
      *lead = kernel;
  }
  for (size_t i = 0; i < rows.count; i += 2) {
    struct facts *facts = &trace->work.items[rows.items[i]].facts;
    uint32_t kernel = rows.items[i + 1];
    facts->continues_call = false;
    facts->shares_call = kernel_counts.items[kernels.list.items[kernel].a] > 1;
    if (leads.items[kernels.list.items[kernel].a] != kernel) continue_call(facts);
  }
}

// Older profilers state a collective's size only on the slices around its launch.
static void inherit_message(const struct trace *trace, struct work *work) {
  struct facts *own = &work->facts;
  for (uint32_t id = work->launch, depth = 0; id != NONE && depth < MESSAGE_SEARCH_DEPTH && !own->group_size;
       id = trace->slices.items[id].parent, depth++) {
    const struct facts *around = trace_facts(trace, id);
    if (!around || (own->message_bytes != UNKNOWN && !around->group_size)) continue;
    if (!own->collective) own->collective = around->collective;
    if (around->message_bytes == UNKNOWN) continue;
    own->message_bytes = around->message_bytes;
    own->dtype = around->dtype;
    own->group_size = around->group_size;
  }
}

// A product of floats that beats the peak for them ran as TF32, whatever its kernel is called.
static void find_unnamed_tf32(struct trace *trace) {
  AUTO(keys_free) struct keys kernels = {0};
  for (int pass = 0; pass < 2 && (!pass || kernels.list.count); pass++)
    ARRAY_EACH (work, trace->work) {
      struct facts *facts = &work->facts;
      if (facts->dtype != DTYPE_FLOAT32 || facts->kind > KIND_ATTENTION || facts->flops == UNKNOWN) continue;
      const struct slice *slice = slice_of(trace, work);
      const struct group *group = trace_group_of(trace, slice->track);
      struct facts narrower = *facts;
      narrower.dtype = DTYPE_TF32;
      if (pass && keys_find(&kernels, facts->op, facts->shape) != NONE) facts->dtype = DTYPE_TF32;
      if (!pass && group->hardware_row && hardware_peak_flops(group, &narrower) &&
          hardware_ideal_time(group, facts).compute > (double)slice->duration)
        keys_add(&kernels, facts->op, facts->shape);
    }
}

void attribute_costs(struct trace *trace, unsigned needs) {
  if (!(needs & NEED_COSTS)) return;
  share_compiled_ops(trace);
  share_calls(trace);
  AUTO(kind_cache_free) struct kind_cache kinds = {trace};
  ARRAY_EACH (work, trace->work) {
    if (slice_of(trace, work)->class == CLASS_COMMUNICATION) inherit_message(trace, work);
    if (!work->facts.kind) work->facts.kind = (uint8_t)kind_of_work(&kinds, &work->facts);
  }
  ARRAY_EACH (call, trace->host_calls) call->facts.kind = (uint8_t)kind_of_work(&kinds, &call->facts);
  find_unnamed_tf32(trace);
}
