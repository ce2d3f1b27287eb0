// What a slice's category, name and arguments say about it, for each producer.
#include "base/hash.h"
#include "read/names/ascend.h"
#include "read/names/collectives.h"
#include "read/names/costs/operators.h"
#include "read/names/frameworks.h"
#include "read/names/vendors.h"
#include "read/ranks.h"
#include "read/trace_json/categories.h"
#include "read/trace_json/operators.h"

enum name_kind {
  NAME_UNSEEN,
  NAME_PLAIN,
  NAME_STEP,
  NAME_MEMORY,
  NAME_BOOKKEEPING,
  NAME_PROGRAM,
  NAME_HOST_COLLECTIVE,
  NAME_COPY,
  NAME_WAIT,
  NAME_COSTED,     // an operator that has a model, where costs are needed
  NAME_PHASE,      // all that it holds is in one phase, and perhaps one module
  NAME_MESSAGE,    // a slice around the launch of a collective, which may state its size
  NAME_QUEUE_WAIT, // MTIA lists it as a runtime call, but among the device's tracks
};

static enum name_kind name_kind_of(struct span name, unsigned needs) {
  if (span_starts_with(name, "ProfilerStep#")) return NAME_STEP;
  if (span_is(name, "[memory]")) return NAME_MEMORY;
  if (span_is(name, "Record Window End") || span_starts_with(name, "Iteration Start: ") ||
      name_is_profiler_frame(name))
    return NAME_BOOKKEEPING;
  if (name_is_program_call(name) || span_is(name, "model_run")) return NAME_PROGRAM;
  if (span_is(name, "record_param_comms") || span_is(name, "c10d::_allgather_base_")) return NAME_MESSAGE;
  if (phase_of_name(name)) return NAME_PHASE;
  if (name_is_host_collective(name)) return NAME_HOST_COLLECTIVE;
  if (span_starts_with(name, "dma_")) return NAME_COPY;
  if (span_is(name, "synchronize")) return NAME_QUEUE_WAIT;
  bool waits = name_is_wait(name) || NAME_ANY(span_is, name, "event_record_and_wait", "event_wait",
                                              "event_record", "synchronizeStream", "synchronizeDevice");
  if (waits) return NAME_WAIT;
  return needs & NEED_COSTS && operator_model_named(name) ? NAME_COSTED : NAME_PLAIN;
}

// The slice being added.
struct slice_draft {
  struct json_batch *batch;
  struct slice *slice;
  uint32_t id;
  enum category category;
  enum name_kind name_kind;
  bool began_facts, has_facts;
  int64_t step;
};

// Most slices have none, so they are cleared only on demand.
static inline struct facts *facts_of(struct slice_draft *draft) {
  if (!draft->began_facts) draft->batch->facts = no_facts(draft->id);
  draft->began_facts = true;
  return &draft->batch->facts;
}

static struct span arguments_of(const struct slice_draft *draft) {
  const struct json_event *event = &draft->batch->event;
  bool is_object = event_has(event, MEMBER_ARGS) && event->values[MEMBER_ARGS].type == JSON_OBJECT;
  return is_object ? event->values[MEMBER_ARGS].text : SPAN("");
}

static struct json_value argument_named(const struct slice_draft *draft, struct span key) {
  return json_find_member(arguments_of(draft), key);
}

// Apart from the name's kind, since it costs as much as all the others and few slices ask.
static inline bool names_collective(const struct slice_draft *draft) {
  enum { UNSEEN, OTHER, COLLECTIVE };
  struct json_batch *batch = draft->batch;
  ARRAY_EXTEND(batch->collectives, (size_t)draft->slice->name + 1, UNSEEN);
  uint8_t *known = &batch->collectives.items[draft->slice->name];
  if (*known == UNSEEN)
    *known = kernel_is_collective(event_text(&batch->event, MEMBER_NAME)) ? COLLECTIVE : OTHER;
  return *known == COLLECTIVE;
}

static inline enum slice_class first_class(const struct slice_draft *draft) {
  switch (draft->category) {
  case CATEGORY_BOOKKEEPING: return CLASS_BOOKKEEPING;
  case CATEGORY_OPERATOR: return CLASS_OPERATOR;
  case CATEGORY_ANNOTATION:
    return draft->name_kind == NAME_HOST_COLLECTIVE ? CLASS_COMMUNICATION : CLASS_ANNOTATION;
  case CATEGORY_DEVICE_ANNOTATION: return CLASS_ANNOTATION;
  case CATEGORY_RUNTIME: return draft->name_kind == NAME_WAIT ? CLASS_SYNC : CLASS_LAUNCH;
  case CATEGORY_COPY: return CLASS_MEMORY;
  case CATEGORY_COLLECTIVE: return CLASS_COMMUNICATION;
  case CATEGORY_SYNC:
  case CATEGORY_DEVICE_SYNC: return CLASS_SYNC;
  case CATEGORY_MTIA:
    if (draft->name_kind == NAME_WAIT) return CLASS_SYNC;
    return draft->name_kind == NAME_COPY ? CLASS_MEMORY : CLASS_COMPUTE;
  case CATEGORY_KERNEL:
    if (names_collective(draft)) return CLASS_COMMUNICATION;
    return argument_named(draft, SPAN("Collective name")).type ? CLASS_COMMUNICATION : CLASS_COMPUTE;
  default: return draft->name_kind == NAME_BOOKKEEPING ? CLASS_BOOKKEEPING : CLASS_OTHER;
  }
}

static void set_fact(struct slice_draft *draft, string_id *fact, struct span text) {
  if (!(draft->batch->needs & NEED_WORK) || !text.size) return;
  *fact = batch_text(draft->batch, text);
  draft->has_facts = true;
}

static void set_figure(struct slice_draft *draft, int64_t *figure, struct span text) {
  int64_t value;
  if (!(draft->batch->needs & NEED_WORK) || !span_to_int(span_without_zero_fraction(text), &value) ||
      value < 0)
    return;
  *figure = value;
  draft->has_facts = true;
}

static void set_source(struct slice_draft *draft, struct span frame) {
  if (source_in_frame(frame, &draft->batch->scratch))
    set_fact(draft, &facts_of(draft)->source, buffer_span(&draft->batch->scratch));
}

static void add_correlation(struct slice_draft *draft, struct span text) {
  uint64_t id;
  if (whole_number_parse(span_without_zero_fraction(text), &id) && id > 0)
    ARRAY_PUSH(batch_part(draft->batch)->pending.links,
               (struct link){link_key(CORRELATION_SPACE, id), draft->id, LAUNCH_BY_SIDE});
}

static void read_collective(struct slice_draft *draft, struct span name) {
  struct span peers = argument_named(draft, SPAN("Process Group Name")).text;
  set_fact(draft, &facts_of(draft)->peers, peers.size ? peers : peers_in_name(name));
  set_fact(draft, &facts_of(draft)->collective, argument_named(draft, SPAN("Collective name")).text);
  if (!(draft->batch->needs & NEED_COSTS)) return;
  add_message(draft->batch, name, arguments_of(draft), facts_of(draft));
  draft->has_facts |= facts_of(draft)->message_bytes != UNKNOWN || facts_of(draft)->bytes != UNKNOWN ||
                      facts_of(draft)->group_size;
}

static void read_launch_arguments(struct slice_draft *draft) {
  add_correlation(draft, argument_named(draft, SPAN("correlation")).text);
  if (draft->category == CATEGORY_DEVICE_SYNC) add_wait_mark(draft->batch, draft->id);
  if (draft->category == CATEGORY_COPY)
    set_figure(draft, &facts_of(draft)->bytes, argument_named(draft, SPAN("bytes")).text);
}

// The frames come innermost first.
static void read_call_stack(struct slice_draft *draft, struct span frames) {
  AUTO_FREE char *copy = span_copy(frames); // they may lie in the scratch buffer
  struct span rest = span_of(copy), innermost = span_take_until(&rest, ';'), frame = innermost;
  while (frame.size && source_is_framework(frame)) frame = span_trim(span_take_until(&rest, ';'));
  set_source(draft, innermost);
  set_source(draft, frame);
}

// A backward operator names the thread of its forward one.
static void read_sequence(struct slice_draft *draft, const struct operator_arguments *arguments) {
  int64_t number, thread = 0;
  if (!json_to_int(arguments->sequence, &number) || number < 0) return;
  json_to_int(arguments->forward_thread, &thread);
  facts_of(draft)->phase = thread ? PHASE_BACKWARD : PHASE_FORWARD;
  ARRAY_PUSH(batch_part(draft->batch)->pending.sequences,
             (struct sequence_mark){number, draft->id, thread != 0});
}

static void read_operator_arguments(struct slice_draft *draft) {
  struct operator_arguments arguments = take_operator_arguments(draft->batch);
  struct facts *facts = facts_of(draft);
  if (draft->name_kind == NAME_COSTED) add_operator_cost(draft->batch, draft->slice->name, &arguments, facts);
  if (draft->batch->needs & NEED_ORIGINS) {
    if (!facts->shape) facts->shape = operator_shape(draft->batch, arguments.recorded.dims);
    if (arguments.call_stack.type) read_call_stack(draft, arguments.call_stack.text);
    read_sequence(draft, &arguments);
  }
  draft->has_facts |=
      facts->bytes != UNKNOWN || (draft->batch->needs & NEED_ORIGINS && (facts->shape || facts->phase));
}

static void read_phase(struct slice_draft *draft, struct span name) {
  facts_of(draft)->phase = (uint8_t)phase_of_name(name);
  set_fact(draft, &facts_of(draft)->module, module_in_name(name));
  draft->has_facts = true;
}

static void read_task_type(struct slice_draft *draft, struct span type) {
  struct span name = event_text(&draft->batch->event, MEMBER_NAME);
  bool lacks_operator = false;
  draft->slice->class = names_collective(draft) ? CLASS_COMMUNICATION
                                                : (uint8_t)ascend_class_of_task(name, type, &lacks_operator);
  NOTE(&batch_part(draft->batch)->notes, task_without_operator, lacks_operator,
       "tasks that belong to no operator, such as '%.*s', are not work, as in the vendor's own tables",
       SPAN_FORMAT(name));
}

static void read_xla_argument(struct slice_draft *draft, struct span key, struct span value) {
  struct facts *facts = facts_of(draft);
  if (span_is(key, "step_num"))
    span_to_int(span_without_zero_fraction(value), &draft->step);
  else if (span_is(key, "name") || (span_is(key, "tf_op") && !facts->scope && !span_is(value, "XlaModule:")))
    set_fact(draft, &facts->scope, value);
  else if (span_is(key, "source"))
    set_fact(draft, &facts->source, value);
  else if (span_is(key, "shape_with_layout"))
    set_fact(draft, &facts->shape, value);
  else if (span_is(key, "model_flops"))
    set_figure(draft, &facts->flops, value);
  else if (span_is(key, "bytes_accessed"))
    set_figure(draft, &facts->bytes, value);
  else if (span_is(key, "hlo_op")) {
    bool in_graph =
        draft->batch->needs & NEED_WORK && hlo_op_is_graph(value, &batch_part(draft->batch)->notes);
    set_fact(draft, &facts->op, in_graph ? event_text(&draft->batch->event, MEMBER_NAME) : value);
    if (draft->slice->class == CLASS_OTHER) draft->slice->class = CLASS_OPERATOR;
  } else if (span_is(key, "hlo_category")) {
    set_fact(draft, &facts->category, value);
    draft->slice->class = (uint8_t)class_of_hlo_category(value, CLASS_COMPUTE);
    draft->slice->purpose = (uint8_t)purpose_of_hlo_category(value);
  }
}

// Ascend writes the greatest 32-bit number where there is none.
static void read_peer(struct slice_draft *draft, struct span text) {
  int64_t rank;
  if (span_to_int(span_without_zero_fraction(text), &rank) && rank < INT32_MAX)
    draft->batch->least_ranks = MAX(draft->batch->least_ranks, rank + 1);
}

static void read_uncategorised_arguments(struct slice_draft *draft) {
  int64_t begin = UNKNOWN, end = UNKNOWN;
  ARRAY_EACH (argument, batch_arguments(draft->batch)->members) {
    struct span key = batch_span(draft->batch, argument->key), value = argument->value.text;
    if (span_is(key, "BeginNs") || span_is(key, "EndNs"))
      span_to_int(span_without_zero_fraction(value), key.data[0] == 'B' ? &begin : &end);
    else if (span_is(key, "Task Type"))
      read_task_type(draft, value);
    else if (span_is(key, "dst rank"))
      read_peer(draft, value);
    else if (span_is(key, "avg ms") && !draft->slice->start)
      draft->slice->class = CLASS_BOOKKEEPING; // clang's totals
    else if (span_is(key, "connection_id") ||
             (span_is(key, "correlation_id") && draft->batch->needs & NEED_WORK))
      add_correlation(draft, value);
    else
      read_xla_argument(draft, key, value);
  }
  if (begin < 0 || end < begin || end > TIME_LIMIT) return;
  draft->slice->start = begin;
  draft->slice->duration = end - begin;
  draft->slice->flags &= (uint8_t) ~(SLICE_UNFINISHED | SLICE_NEVER_ENDS);
  draft->batch->has_exact_times = true;
}

// By c10's DeviceType, as PyTorch's users write them: to them a ROCm GPU is "cuda" too.
static string_id pool_name(struct strings *strings, int64_t type, int64_t device) {
  static const char *const names[] = {"cpu",  "cuda", "mkldnn", "opengl", "opencl", "ideep", "cuda",
                                      "fpga", "maia", "xla",    "vulkan", "metal",  "xpu",   "mps",
                                      "meta", "hpu",  "ve",     "lazy",   "ipu",    "mtia",  "privateuseone"};
  if (type < 0 || type >= (int64_t)COUNT_OF(names))
    return strings_format(strings, "type %d:%d", (int)type, (int)device);
  return type && device >= 0 ? strings_format(strings, "%s:%d", names[type], (int)device)
                             : strings_add_text(strings, names[type]);
}

static void read_allocation(struct slice_draft *draft) {
  struct trace *part = batch_part(draft->batch);
  struct allocation allocation = {draft->slice->start,  UNKNOWN,      UNKNOWN, .has_instant = true,
                                  .instant = draft->id, .stack = NONE};
  int64_t type = 0, device = 0;
  ARRAY_EACH (argument, batch_arguments(draft->batch)->members) {
    struct span key = batch_span(draft->batch, argument->key);
    int64_t value;
    if (!json_to_int(argument->value, &value)) continue;
    if (span_is(key, "Bytes")) allocation.bytes = value;
    if (span_is(key, "Total Allocated")) allocation.total = value;
    if (span_is(key, "Addr")) allocation.address = (uint64_t)value;
    if (span_is(key, "Device Type")) type = value;
    if (span_is(key, "Device Id")) device = value;
  }
  allocation.release = allocation.bytes != UNKNOWN && allocation.bytes < 0;
  allocation.pool = pool_name(&part->strings, type, device);
  if (allocation.bytes != UNKNOWN || allocation.total != UNKNOWN) ARRAY_PUSH(part->allocations, allocation);
}

static inline void read_arguments(struct slice_draft *draft) {
  unsigned needs = draft->batch->needs;
  if (draft->name_kind == NAME_MEMORY) {
    if (needs & NEED_ALLOCATIONS) read_allocation(draft);
  } else if (draft->category == CATEGORY_NONE) {
    read_uncategorised_arguments(draft);
  } else if (draft->category == CATEGORY_OPERATOR &&
             (needs & NEED_ORIGINS || draft->name_kind == NAME_COSTED)) {
    read_operator_arguments(draft);
  }
}

static inline bool is_end_of_launch(enum category category) {
  return category == CATEGORY_RUNTIME || category == CATEGORY_COLLECTIVE ||
         (category >= CATEGORY_KERNEL && category != CATEGORY_DEVICE_ANNOTATION);
}

// Chrome's newer flows are members of their slices.
static void add_bound_flow(struct slice_draft *draft) {
  enum { BIND_SPACE = 2 };
  const struct json_event *event = &draft->batch->event;
  uint64_t key = link_key(BIND_SPACE, hash_span(event_text(event, MEMBER_BIND_ID)));
  for (enum member member = MEMBER_FLOW_IN; member <= MEMBER_FLOW_OUT; member++)
    if (span_is(event_text(event, member), "true"))
      ARRAY_PUSH(batch_part(draft->batch)->pending.links,
                 (struct link){key, draft->id, FLOW_LAUNCH, member == MEMBER_FLOW_OUT});
}

static inline void interpret(struct slice_draft *draft, struct span name) {
  struct json_batch *batch = draft->batch;
  draft->slice->class = (uint8_t)first_class(draft);
  read_arguments(draft);
  if (batch->needs & NEED_WORK && is_end_of_launch(draft->category)) read_launch_arguments(draft);
  if (batch->needs & NEED_WORK && (draft->slice->class == CLASS_COMMUNICATION || names_collective(draft) ||
                                   draft->name_kind == NAME_MESSAGE))
    read_collective(draft, name);
  if (batch->needs & NEED_ORIGINS && draft->category == CATEGORY_PYTHON) set_source(draft, name);
  if (batch->needs & NEED_ORIGINS && draft->name_kind == NAME_PHASE && draft->category < CATEGORY_KERNEL)
    read_phase(draft, name);
  if (batch->needs & NEED_WORK && event_has(&batch->event, MEMBER_BIND_ID)) add_bound_flow(draft);
  if (draft->name_kind == NAME_PROGRAM) draft->slice->flags |= SLICE_PROGRAM;
  if (draft->name_kind == NAME_STEP && draft->category < CATEGORY_KERNEL)
    span_to_int(span_after(name, strlen("ProfilerStep#")), &draft->step);
  if (draft->step == UNKNOWN) return;
  draft->slice->class = CLASS_STEP;
  ARRAY_PUSH(batch_part(batch)->pending.steps, (struct step_mark){draft->id, draft->step});
}

static inline void look_up(struct slice_draft *draft, string_id category, struct span name) {
  struct json_batch *batch = draft->batch;
  ARRAY_EXTEND(batch->categories, (size_t)category + 1, CATEGORY_UNSEEN);
  ARRAY_EXTEND(batch->names, (size_t)draft->slice->name + 1, NAME_UNSEEN);
  uint8_t *known_category = &batch->categories.items[category],
          *known_name = &batch->names.items[draft->slice->name];
  if (*known_category == CATEGORY_UNSEEN)
    *known_category = (uint8_t)category_named(event_text(&batch->event, MEMBER_CAT));
  if (*known_name == NAME_UNSEEN) *known_name = (uint8_t)name_kind_of(name, batch->needs);
  draft->category = *known_category;
  draft->name_kind = *known_name;
  // Sonde's recorder marks modules in the cheapest way, which is as operators.
  if (draft->name_kind == NAME_PHASE && module_in_name(name).size) draft->category = CATEGORY_PYTHON;
  if (draft->name_kind == NAME_QUEUE_WAIT && draft->category == CATEGORY_RUNTIME)
    draft->category = CATEGORY_SYNC;
}

static inline unsigned uses_of(const struct slice_draft *draft) {
  if (draft->category >= CATEGORY_KERNEL) return PLACE_HAS_DEVICE_SLICES;
  if (draft->category >= CATEGORY_OPERATOR) return PLACE_HAS_HOST_SLICES;
  if (draft->category == CATEGORY_SYNC) return PLACE_HAS_WAITS;
  bool on_stream = draft->category == CATEGORY_COLLECTIVE && argument_named(draft, SPAN("stream")).type;
  return on_stream ? PLACE_HAS_DEVICE_SLICES : 0;
}

static bool is_cut_out(const struct slice_draft *draft, struct span name) {
  struct json_batch *batch = draft->batch;
  uint64_t id = 0;
  if (is_end_of_launch(draft->category))
    whole_number_parse(span_without_zero_fraction(argument_named(draft, SPAN("correlation")).text), &id);
  struct cut_candidate candidate = {draft->slice,
                                    draft->category,
                                    name,
                                    (int64_t)(id & INT64_MAX),
                                    draft->name_kind == NAME_STEP || draft->name_kind == NAME_PROGRAM,
                                    draft->name_kind == NAME_MEMORY && batch->cut->needs_allocations};
  if (cut_keeps(batch->cut, &candidate, &batch->outline)) return false;
  extent_cover(&batch_part(batch)->extent, draft->slice->start, slice_end(draft->slice));
  return true;
}

unsigned add_slice_event(struct json_batch *batch, struct slice *slice) {
  struct trace *part = batch_part(batch);
  struct span name = event_text(&batch->event, MEMBER_NAME);
  string_id category =
      strings_add_again(&part->strings, event_text(&batch->event, MEMBER_CAT), &batch->last_category);
  slice->name = batch_text(batch, name);
  uint32_t id = (uint32_t)part->slices.count;
  struct slice_draft draft = {batch, slice, id, .step = UNKNOWN};
  bool own = event_has(&batch->event, MEMBER_SONDE);
  look_up(&draft, category, name);
  if (batch->cut && is_cut_out(&draft, name)) return PLACE_HAS_SLICES | uses_of(&draft);
  if (!own) interpret(&draft, name);
  if (own)
    add_own_slice(batch, *slice);
  else
    trace_keep_slice(part);
  if (draft.has_facts) trace_add_facts(part, batch->facts);
  if (batch->needs & NEED_ARGUMENTS) {
    size_t first = part->arguments.count;
    add_arguments(batch);
    trace_describe_slice(part, id, category, first);
  }
  return PLACE_HAS_SLICES | uses_of(&draft);
}
