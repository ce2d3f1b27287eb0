#include "report/memory/holders.h"

#include "base/buffer.h"
#include "read/names/vendors.h"

// Such as "forward (model.py:12) < main (train.py:40)". Every call of a PyTorch module passes through two
// frames of module.py, which tell no stacks apart.
static string_id name_stack(const struct trace *trace, uint32_t stack, struct strings *texts) {
  enum { NAME_LIMIT = 4 << 10 };
  AUTO_BUFFER name = {0};
  for (; stack != NONE && name.count < NAME_LIMIT; stack = trace->stacks.list.items[stack].caller) {
    const struct frame *frame = stacks_top(&trace->stacks, stack);
    struct span function = trace_span(trace, frame->function);
    if (NAME_ANY(span_is, function, "_call_impl (module.py)", "_wrapped_call_impl (module.py)")) continue;
    bool has_line = frame->line && span_ends_with(function, ")");
    buffer_format(&name, "%s%.*s", name.count ? " < " : "", (int)(function.size - has_line), function.data);
    if (has_line) buffer_format(&name, ":%u)", frame->line);
  }
  return strings_add(texts, buffer_span(&name));
}

static uint32_t holder_of(const struct holders *holders, const struct allocation *row) {
  struct named_holders *named = holders->context;
  const struct trace *trace = holders->trace;
  if (named->key != HELD_BY_STACK || row->stack == NONE)
    return strings_translate(named->texts, &trace->strings, &named->by_string,
                             named->key == HELD_BY_MODULE ? row->module : row->site);
  ARRAY_EXTEND(named->by_stack, trace->stacks.list.count, 0);
  string_id *name = &named->by_stack.items[row->stack];
  if (!*name) *name = name_stack(trace, row->stack, named->texts);
  return *name;
}

void named_holders_open(struct named_holders *named, const struct trace *trace, enum holder_key key,
                        struct strings *texts) {
  *named = (struct named_holders){{holder_of, trace, named}, key, texts};
}

void named_holders_close(struct named_holders *named) {
  ARRAY_FREE(named->by_string);
  ARRAY_FREE(named->by_stack);
}

memory_use_list memory_use_named(const struct trace *trace, enum holder_key key, struct strings *texts) {
  if (key == HELD_BY_POOL) return memory_use_by_pool(trace);
  AUTO(named_holders_close) struct named_holders named;
  named_holders_open(&named, trace, key, texts);
  return memory_use_by(&named.holders);
}
