#include "symbols/scripts.h"

#include "model/stack_rewrite.h"

// What follows the last `separator`, which is removed with it. Nothing if there is none.
static struct span take_last(struct span *text, char separator) {
  const char *found = memrchr(text->data, separator, text->size);
  if (!found) return SPAN("");
  struct span last = span_between(found + 1, text->data + text->size);
  *text = span_between(text->data, found);
  return last;
}

// Every package has these names, so they keep their folder.
static struct span short_file_name(struct span file) {
  struct span folder = file, name = take_last(&folder, '/');
  if (span_starts_with(name, "__") || span_starts_with(name, "index.")) {
    struct span package = take_last(&folder, '/');
    if (package.size) return span_between(package.data, file.data + file.size);
  }
  return name.size ? name : file;
}

struct frame script_frame(struct strings *strings, struct span function, struct span file, uint32_t line) {
  span_take_prefix(&file, "file://");
  struct frame frame = {.module = NONE, .file = strings_add(strings, file), .line = line};
  if (!function.size) function = SPAN("(anonymous)");
  struct span name = short_file_name(file);
  if (!file.size)
    frame.function = strings_add(strings, function);
  else if (line)
    frame.function =
        strings_format(strings, "%.*s (%.*s:%u)", SPAN_FORMAT(function), SPAN_FORMAT(name), line);
  else
    frame.function = strings_format(strings, "%.*s (%.*s)", SPAN_FORMAT(function), SPAN_FORMAT(name));
  return frame;
}

bool jit_symbol_is_python(struct span symbol) { return span_starts_with(symbol, "py::"); }

// "py::Model.forward:/app/model.py"
static struct frame python_frame(struct strings *strings, struct span symbol) {
  span_take_prefix(&symbol, "py::");
  struct span function = span_take_until(&symbol, ':');
  return script_frame(strings, function, symbol, 0);
}

static bool take_v8_kind(struct span *symbol) {
  static const char *const kinds[] = {
      "JS:", "LazyCompile:", "Function:", "InterpretedFunction:", "Script:", "Eval:"};
  for (size_t i = 0; i < COUNT_OF(kinds); i++)
    if (span_take_prefix(symbol, kinds[i])) return true;
  return false;
}

// "*parse /app/main.js:12:15". The first character is the tier of the compiler, and all tiers are one
// function.
static struct frame v8_frame(struct strings *strings, struct span symbol) {
  while (symbol.size && strchr("~^+*'", *symbol.data)) symbol = span_after(symbol, 1);
  struct span function = symbol;
  int64_t column, line;
  if (!span_to_int(take_last(&function, ':'), &column) || !span_to_int(take_last(&function, ':'), &line))
    return script_frame(strings, span_trim(symbol), SPAN(""), 0);
  // Both the name and the path can hold spaces.
  const char *path = memmem(function.data, function.size, " /", 2);
  if (!path) path = memmem(function.data, function.size, " file:", 6);
  if (!path) path = memrchr(function.data, ' ', function.size);
  if (!path) return script_frame(strings, SPAN(""), function, (uint32_t)line);
  return script_frame(strings, span_between(function.data, path),
                      span_between(path + 1, function.data + function.size), (uint32_t)line);
}

bool script_name_frame(struct strings *strings, struct span symbol, struct frame *frame) {
  bool is_python = jit_symbol_is_python(symbol);
  if (!is_python && !take_v8_kind(&symbol)) return false;
  struct frame named = is_python ? python_frame(strings, symbol) : v8_frame(strings, symbol);
  *frame = (struct frame){frame->address, named.function, frame->module, named.file, named.line};
  return true;
}

struct folder {
  struct trace *trace;
  const bool *is_python;
  bool *is_interpreter; // by module
  u32_array frames;
};

// A trampoline does nothing but call the interpreter.
static void find_interpreters(struct folder *folder) {
  const struct stacks *stacks = &folder->trace->stacks;
  ARRAY_EACH (stack, stacks->list) {
    const struct frame *frame = &stacks->frames.items[stack->frame];
    if (stack->caller != NONE && folder->is_python[stacks->list.items[stack->caller].frame] &&
        !folder->is_python[stack->frame] && frame->module != NONE &&
        span_starts_with(trace_span(folder->trace, frame->function), "_PyEval_EvalFrame"))
      folder->is_interpreter[frame->module] = true;
  }
}

// The thread's first frame stays, and so does `main`, so that the stack still shows where it began.
static uint32_t fold_stack(void *context, const struct stacks *old, uint32_t stack) {
  struct folder *folder = context;
  struct stacks *stacks = &folder->trace->stacks;
  stacks_unfold(old, stack, &folder->frames);
  bool has_python = false;
  ARRAY_EACH (frame, folder->frames) has_python |= folder->is_python[*frame];
  size_t kept = 0;
  ARRAY_EACH (id, folder->frames) {
    const struct frame *frame = &stacks->frames.items[*id];
    if (!has_python || frame->module == NONE || !folder->is_interpreter[frame->module] ||
        id == &ARRAY_LAST(folder->frames) || span_is(trace_span(folder->trace, frame->function), "main"))
      folder->frames.items[kept++] = *id;
  }
  return stacks_add_all(stacks, folder->frames.items, kept);
}

void fold_interpreter_frames(struct trace *trace, const bool *is_python) {
  AUTO_FREE bool *is_interpreter = NEW(bool, trace->stacks.modules.count);
  struct folder folder = {trace, is_python, is_interpreter};
  find_interpreters(&folder);
  trace_rewrite_stacks(trace, fold_stack, &folder);
  ARRAY_FREE(folder.frames);
}
