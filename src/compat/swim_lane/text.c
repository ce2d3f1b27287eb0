#include "compat/swim_lane/text.h"

#include "base/numbers.h"
#include "compat/swim_lane/arguments.h"

enum { DECIMALS = 6, MILLION = 1000000 };

void swim_put_position(buffer *out, const struct swim_graph *graph, const struct swim_task *task) {
  bool is_old = graph->topology.operation_bits == 20;
  buffer_add_int(out, (int32_t)(task->key >> 32));
  buffer_add_char(out, '-');
  buffer_add_unsigned(out, is_old ? task->key >> 20 & 0x7FF : task->key >> 16 & 0x3FF);
  buffer_add_char(out, '-');
  buffer_add_unsigned(out, task->key & (is_old ? 0xFFFFF : 0xFFFF));
}

static int64_t leaf_of(const struct swim_task *task) { return task->record ? task->record->leaf : 0; }

static void put_letters(buffer *out, int64_t number) {
  char letters[14];
  char *end = letters + sizeof letters, *first = end;
  uint64_t rest = number < 0 ? -(uint64_t)number : (uint64_t)number;
  do {
    *--first = (char)('a' + rest % 26);
    rest /= 26;
  } while (rest);
  buffer_add(out, span_between(first, end));
}

static struct span semantic_label(const struct swim_graph *graph, const struct swim_task *task) {
  if (graph->topology.is_static) return strings_span(&graph->topology.strings, task->traits->label);
  return strings_span(&graph->program.strings, task->call ? task->call->label : 0);
}

void swim_put_label(buffer *out, const struct swim_graph *graph, const struct swim_task *task) {
  if (!task->traits) return;
  if (graph->label_type != LABEL_SEMANTIC)
    put_letters(out, leaf_of(task));
  else if (!task->record)
    PUT(out, "fake");
  if (graph->label_type == LABEL_BOTH) buffer_add_char(out, ' ');
  if (graph->label_type == LABEL_SEMANTIC || graph->label_type == LABEL_BOTH)
    buffer_add(out, semantic_label(graph, task));
}

static int64_t root_number(const struct swim_graph *graph, const struct swim_task *task) {
  if (!task->traits) return -1;
  if (graph->topology.is_static) return known_or(task->traits->root_index, -1);
  return task->root == NONE ? (int64_t)graph->program.functions.count : task->root;
}

void swim_put_name(buffer *out, const struct swim_graph *graph, const struct swim_task *task) {
  swim_put_position(out, graph, task);
  buffer_add_char(out, '-');
  buffer_add_int(out, root_number(graph, task));
  buffer_add_char(out, '-');
  buffer_add_int(out, task->traits ? known_or(task->traits->subgraph, leaf_of(task)) : -1);
  buffer_add_char(out, '(');
  swim_put_label(out, graph, task);
  buffer_add_char(out, ')');
}

struct span swim_function_name(const struct swim_graph *graph, const struct swim_task *task) {
  if (!task->traits) return SPAN("");
  if (graph->topology.is_static) return strings_span(&graph->topology.strings, task->traits->function);
  uint32_t leaf = pypto_function_of(&graph->program, task->traits->leaf_hash);
  return strings_span(&graph->program.strings, leaf == NONE ? 0 : graph->program.functions.items[leaf].name);
}

int64_t swim_core_number(const struct pypto_core *core) { return core ? saturating_add(core->block, 1) : 0; }

struct span swim_core_type(const struct swim_graph *graph, const struct pypto_core *core) {
  if (!core) return SPAN("Fake Core");
  if (core->unit == UNIT_CUBE) return SPAN("AIC");
  if (core->unit == UNIT_VECTOR) return SPAN("AIV");
  return core->type ? strings_span(&graph->recorded.strings, core->type) : SPAN("Core");
}

void swim_put_core_name(buffer *out, const struct swim_graph *graph, const struct pypto_core *core) {
  buffer_add(out, swim_core_type(graph, core));
  buffer_add_char(out, '_');
  buffer_add_int(out, swim_core_number(core));
}

static void put_decimals(buffer *out, uint32_t millionths) {
  char *point = buffer_room(out, DECIMALS + 1);
  size_t kept = DECIMALS;
  *point = '.';
  for (size_t i = DECIMALS; i > 0; i--, millionths /= 10) point[i] = (char)('0' + millionths % 10);
  while (kept > 1 && point[kept] == '0') kept--;
  out->count += kept + 1;
}

void swim_put_quotient(buffer *out, int64_t value, int64_t unit, int64_t early) {
  int64_t whole = value / unit, rest = value % unit * MILLION;
  int64_t millionths = (rest + (rest < 0 ? -unit : unit) / 2) / unit - early;
  whole = saturating_add(whole, millionths / MILLION);
  millionths %= MILLION;
  // Both parts must have the same sign.
  int64_t carry = (whole < 0 && millionths > 0) - (whole > 0 && millionths < 0);
  whole += carry;
  millionths -= carry * MILLION;
  if (!whole && millionths < 0) buffer_add_char(out, '-');
  buffer_add_int(out, whole);
  put_decimals(out, (uint32_t)llabs(millionths));
}

void swim_mark_float(buffer *out, size_t from) {
  if (!strpbrk(buffer_text(out) + from, ".en")) PUT(out, ".0");
}
