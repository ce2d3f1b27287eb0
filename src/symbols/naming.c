// Giving frames their functions, lines and inlined calls, once all of them are known.
#include <inttypes.h>

#include "base/files.h"
#include "base/units.h"
#include "model/stack_rewrite.h"
#include "symbols/demangle.h"
#include "symbols/scripts.h"
#include "symbols/symbolizer.h"
#include <sys/stat.h>

const struct kernel_symbols *symbolizer_kernel(struct symbolizer *symbolizer) {
  if (symbolizer->kernel_loaded) return &symbolizer->kernel;
  if (!symbolizer->kernel_identity.build_id.size)
    symbolizer->kernel_identity.build_id = symbolizer_file(symbolizer, SPAN(KERNEL_NAME))->build_id;
  kernel_symbols_load(&symbolizer->kernel, &symbolizer->kernel_identity,
                      buffer_span(&symbolizer->embedded_kallsyms), &symbolizer->search);
  symbolizer->kernel_loaded = true;
  return &symbolizer->kernel;
}

static struct span embedded_function_at(struct symbolizer *symbolizer, const struct mapped_module *module,
                                        uint64_t address) {
  struct recorded_file *file = symbolizer_file(symbolizer, trace_span(symbolizer->trace, module->path));
  if (file->symbols.reach.count != file->symbols.symbols.count) symbol_table_seal(&file->symbols);
  return symbol_table_find(&file->symbols, address + file->to_symbol_address);
}

static struct span function_in_binary(struct binary *binary, uint64_t offset) {
  const struct symbol *symbol = binary_symbol_at(binary, offset);
  return symbol ? (struct span){symbol->name, symbol->name_size} : SPAN("");
}

static struct span function_at(struct symbolizer *symbolizer, uint32_t id, uint64_t address) {
  struct mapped_module *module = &symbolizer->list.items[id];
  struct span name = embedded_function_at(symbolizer, module, address);
  // Where simpleperf has no file for a module, it keeps the module's symbols among the kernel's.
  if (!name.size && module->kind == MODULE_KERNEL_MODULE && module->origin)
    name = embedded_function_at(symbolizer, &symbolizer->list.items[KERNEL_MODULE], address);
  if (name.size) return name;
  switch (module->kind) {
  case MODULE_FILE: return function_in_binary(&symbolizer_load(symbolizer, id)->binary, address);
  case MODULE_JIT: return symbol_table_find(&symbolizer_load(symbolizer, id)->jit_symbols, address);
  case MODULE_KERNEL: return kernel_function_at(symbolizer_kernel(symbolizer), address, false);
  case MODULE_KERNEL_MODULE: return kernel_function_at(symbolizer_kernel(symbolizer), address, true);
  default: return trace_span(symbolizer->trace, module->path);
  }
}

static void note_kernel(const struct kernel_symbols *kernel, bool is_module, note_list *notes) {
  NOTE(notes, kernel_symbols_hidden, kernel->hidden,
       "kernel addresses were hidden, so kernel functions have no names. To show them: sudo sysctl "
       "kernel.kptr_restrict=0");
  NOTE(notes, kernel_symbols_missing, kernel->status == BINARY_MISSING,
       "kernel functions have no names. Copy /proc/kallsyms from the device, as root, and give it with "
       "--kallsyms");
  NOTE(notes, kernel_modules_moved, is_module && kernel->slide,
       "the kernel's symbols are from another boot, so functions in its modules have no names");
  NOTE(notes, symbols_unproven, kernel->status == BINARY_BY_INODE,
       "the recording has no build id for the kernel, so this machine's was used: it has the same name "
       "and addresses");
}

static void note_file(const struct mapped_module *module, note_list *notes) {
  const char *path = module->identity.path;
  enum binary_status status = module->binary.status;
  NOTE(notes, build_id_mismatch, status == BINARY_DIFFERS,
       "%s is not the build that was recorded (its build id differs), so its functions are shown as offsets. "
       "Give the recorded one with --symfs",
       path);
  NOTE(notes, symbols_damaged, module->binary.mini_debug_problem != NULL,
       "the packed symbols inside %s (.gnu_debugdata) %s, and were left out", path,
       module->binary.mini_debug_problem);
  NOTE(notes, symbols_damaged, module->binary.lines_damaged, "the source lines stored for %s are damaged",
       path);
  NOTE(notes, debug_info_unreadable, module->binary.debug_info_problem != NULL,
       "the debug information of %s lacks lines or inlined calls: %s", path,
       module->binary.debug_info_problem);
  NOTE(notes, symbols_missing, status == BINARY_MISSING,
       "%s was not found, so its functions are shown as offsets. Give a copy of the device's files with "
       "--symfs",
       path);
  NOTE(notes, binary_unproven, status == BINARY_UNPROVEN,
       "the recording has no build id for %s, so this machine's copy was not used. If it is the same, "
       "pass --symfs /",
       path);
  NOTE(notes, symbols_unproven, status == BINARY_BY_INODE,
       "the recording has no build id for %s, so this machine's copy was used: it is the same inode, "
       "unchanged since",
       path);
  NOTE(notes, binary_stripped,
       module->has_nameless_frames && path[0] == '/' && binary_is_stripped(&module->binary),
       "%s is stripped, so some of its functions are shown as offsets. Install its debug symbols, or give "
       "them with --symfs",
       path);
}

static void note_module(struct symbolizer *symbolizer, const struct mapped_module *module) {
  note_list *notes = &symbolizer->trace->notes;
  if (symbolizer_file(symbolizer, trace_span(symbolizer->trace, module->path))->has_symbols) return;
  if (module->kind == MODULE_FILE) note_file(module, notes);
  bool named_as_kernel =
      !module->has_nameless_frames && symbolizer_file(symbolizer, SPAN(KERNEL_NAME))->has_symbols;
  if (module->kind == MODULE_KERNEL || (module->kind == MODULE_KERNEL_MODULE && !named_as_kernel))
    note_kernel(symbolizer_kernel(symbolizer), module->kind == MODULE_KERNEL_MODULE, notes);
  NOTE(notes, jit_map_missing, module->kind == MODULE_JIT && module->binary.status != BINARY_FOUND,
       "generated code has no names, because its runtime wrote no /tmp/perf-%u.map", module->pid);
}

struct namer {
  struct symbolizer *symbolizer;
  buffer name;
  // By frame, for those that the reader added
  uint32_t *first_inlined;
  bool *is_python;
  u32_array inlined; // runs of frames, outermost first, that each end with NONE
  bool has_python;
};

static string_id text_of(struct trace *trace, const struct line_table *lines, string_id text) {
  return strings_add(&trace->strings, strings_span(&lines->texts, text));
}

// The frame takes the outermost place, and each of the others becomes an inlined frame.
static void place_frame(struct namer *namer, uint32_t id, const struct line_table *table,
                        const struct address_lines *lines) {
  struct trace *trace = namer->symbolizer->trace;
  struct frame *outer = &trace->stacks.frames.items[id];
  const struct source_place *places = table->places.items + lines->first_place;
  outer->file = text_of(trace, table, places->file);
  outer->line = places->line;
  if (lines->places == 1) return;
  struct frame frame = {outer->address, .module = outer->module, .inlined = true};
  namer->first_inlined[id] = (uint32_t)namer->inlined.count;
  for (uint32_t i = 1; i < lines->places; i++) {
    frame.function = places[i].function ? text_of(trace, table, places[i].function)
                                        : strings_add_text(&trace->strings, "[inlined]");
    frame.file = text_of(trace, table, places[i].file);
    frame.line = places[i].line;
    ARRAY_PUSH(namer->inlined, stacks_add_frame(&trace->stacks, frame));
  }
  ARRAY_PUSH(namer->inlined, NONE);
}

static void name_frame(struct namer *namer, uint32_t id) {
  struct symbolizer *symbolizer = namer->symbolizer;
  struct strings *strings = &symbolizer->trace->strings;
  struct frame *frame = &symbolizer->trace->stacks.frames.items[id];
  uint32_t module_id = symbolizer->by_trace_module.items[frame->module];
  struct span function = function_at(symbolizer, module_id, frame->address);
  struct mapped_module *module = &symbolizer->list.items[module_id];
  namer->has_python |= namer->is_python[id] = module->kind == MODULE_JIT && jit_symbol_is_python(function);
  if (module->kind == MODULE_JIT && script_name_frame(strings, function, frame)) return;
  const struct line_table *table = &module->binary.lines;
  const struct address_lines *lines = binary_lines_at(&module->binary, frame->address);
  if (!function.size && lines && lines->places)
    function = strings_span(&table->texts, table->places.items[lines->first_place].function);
  module->has_nameless_frames |= !function.size;
  namer->name.count = 0;
  if (function.size)
    demangle(&namer->name, function);
  else
    buffer_format(&namer->name, "%s+0x%" PRIx64, path_name(module->identity.path),
                  frame->address - module->origin - (lines ? lines->into_function : 0));
  frame->function = strings_add(strings, buffer_span(&namer->name));
  if (lines && lines->places) place_frame(namer, id, table, lines);
}

// Where the recording has a module's symbols, its file is looked for only if the user has given some.
static bool may_have_lines(struct symbolizer *symbolizer, const struct mapped_module *module) {
  const struct recorded_file *file = symbolizer_file(symbolizer, trace_span(symbolizer->trace, module->path));
  return module->kind == MODULE_FILE &&
         (!file->has_symbols || (symbolizer->search.symfs && file->addressing == ADDRESS_IN_FILE));
}

static void resolve_module(void *context, size_t index) {
  struct symbolizer *symbolizer = context;
  if (symbolizer->by_trace_module.items[index] == NONE) return;
  struct mapped_module *module = &symbolizer->list.items[symbolizer->by_trace_module.items[index]];
  binary_resolve(&module->binary, &module->hit);
}

static void add_source_files(struct trace *trace, const struct binary *binary) {
  const struct line_table *lines = &binary->lines;
  ARRAY_EACH (file, lines->files)
    ARRAY_PUSH(trace->source_files, (struct source_file){text_of(trace, lines, file->path),
                                                         text_of(trace, lines, file->digest), file->built});
  struct stat status;
  if (binary->is_trimmed || !binary->file || fstat(binary->file->descriptor, &status) != 0) return;
  AUTO(keys_free) struct keys files = {0};
  ARRAY_EACH (place, lines->places) keys_add(&files, place->file, 0);
  ARRAY_EACH (file, files.list)
    ARRAY_PUSH(trace->source_files, (struct source_file){text_of(trace, lines, (string_id)file->a),
                                                         .built = nanoseconds_of(status.st_mtim)});
}

void symbolizer_resolve(struct symbolizer *symbolizer, unsigned threads) {
  ARRAY_EACH (frame, symbolizer->trace->stacks.frames)
    if (frame->module != NONE)
      ARRAY_PUSH(symbolizer->list.items[symbolizer->by_trace_module.items[frame->module]].hit,
                 frame->address);
  ARRAY_EACH (id, symbolizer->by_trace_module)
    if (*id != NONE && may_have_lines(symbolizer, &symbolizer->list.items[*id]))
      symbolizer_load(symbolizer, *id);
  threads_for_each(threads, symbolizer->by_trace_module.count, resolve_module, symbolizer);
}

void symbolizer_name_frames(struct symbolizer *symbolizer, unsigned threads, bool folds_interpreter) {
  struct trace *trace = symbolizer->trace;
  const size_t count = trace->stacks.frames.count;
  symbolizer_resolve(symbolizer, threads);
  AUTO_FREE uint32_t *first_inlined = indexes_new(count);
  AUTO_FREE bool *is_python = NEW(bool, count);
  struct namer namer = {symbolizer, .first_inlined = first_inlined, .is_python = is_python};
  // The kernel's frames come last, which gives its symbols the most time to load.
  for (int kernel = 0; kernel <= 1; kernel++)
    for (uint32_t id = 0; id < count; id++) {
      const struct frame *frame = &trace->stacks.frames.items[id];
      if (!frame->function && trace->stacks.modules.items[frame->module].kernel == kernel)
        name_frame(&namer, id);
    }
  if (namer.has_python && folds_interpreter) fold_interpreter_frames(trace, is_python);
  if (namer.inlined.count) trace_add_inlined_frames(trace, first_inlined, namer.inlined.items);
  ARRAY_EACH (id, symbolizer->by_trace_module) {
    if (*id == NONE) continue;
    note_module(symbolizer, &symbolizer->list.items[*id]);
    add_source_files(trace, &symbolizer->list.items[*id].binary);
  }
  buffer_free(&namer.name);
  ARRAY_FREE(namer.inlined);
}
