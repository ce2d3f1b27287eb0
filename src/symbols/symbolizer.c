#include "symbols/symbolizer.h"

#include "base/files.h"

uint32_t symbolizer_add(struct symbolizer *symbolizer, struct mapped_module module) {
  // One path can be several files over a recording's life.
  uint64_t version = module.identity.build_id.size ? hash_span(build_id_span(&module.identity.build_id))
                                                   : module.identity.inode ^ module.pid;
  uint32_t id =
      keys_add(&symbolizer->module_keys, (uint64_t)module.kind << 32 | module.path, version ^ module.origin);
  module.identity.path = trace_text(symbolizer->trace, module.path);
  module.in_trace = NONE;
  if (id == symbolizer->list.count) ARRAY_PUSH(symbolizer->list, module);
  struct mapped_module *known = &symbolizer->list.items[id];
  // Only the kernel's own records have the generation, and perf's do not.
  if (!known->identity.inode_generation) known->identity.inode_generation = module.identity.inode_generation;
  known->first_mapped = MIN(known->first_mapped, module.first_mapped);
  known->last_mapped = MAX(known->last_mapped, module.last_mapped);
  return id;
}

uint32_t symbolizer_add_named(struct symbolizer *symbolizer, enum module_kind kind, struct span name) {
  return symbolizer_add(symbolizer,
                        (struct mapped_module){kind, strings_add(&symbolizer->trace->strings, name)});
}

void symbolizer_open(struct symbolizer *symbolizer, struct trace *trace) {
  *symbolizer = (struct symbolizer){.trace = trace};
  symbolizer_add_named(symbolizer, MODULE_UNKNOWN, SPAN("[unknown]"));
  symbolizer_add_named(symbolizer, MODULE_KERNEL, SPAN(KERNEL_NAME));
  symbolizer_add_named(symbolizer, MODULE_UNKNOWN, SPAN("[guest.kernel.kallsyms]"));
}

struct recorded_file *symbolizer_file(struct symbolizer *symbolizer, struct span path) {
  uint32_t id = keys_add(&symbolizer->file_keys, strings_add(&symbolizer->trace->strings, path), 0);
  ARRAY_EXTEND(symbolizer->files, (size_t)id + 1, 0);
  return &symbolizer->files.items[id];
}

static void settle_build_id(struct symbolizer *symbolizer, struct mapped_module *module) {
  if (!module->identity.build_id.size)
    module->identity.build_id =
        symbolizer_file(symbolizer, trace_span(symbolizer->trace, module->path))->build_id;
}

static struct module module_for_trace(struct trace *trace, const struct mapped_module *module) {
  const struct binary_identity *identity = &module->identity;
  AUTO_BUFFER hex = {0};
  buffer_add_hex(&hex, build_id_span(&identity->build_id));
  bool has_only_inode = module->kind == MODULE_FILE && !identity->build_id.size && identity->path[0] == '/';
  return (struct module){.path = module->path,
                         .build_id = strings_add(&trace->strings, buffer_span(&hex)),
                         .kernel = module->kind >= MODULE_KERNEL,
                         .inode = has_only_inode ? identity->inode : 0,
                         .first_mapped = module->first_mapped,
                         .last_mapped = module->last_mapped};
}

uint32_t symbolizer_frame(struct symbolizer *symbolizer, uint32_t module, uint64_t address) {
  struct trace *trace = symbolizer->trace;
  struct mapped_module *hit = &symbolizer->list.items[module];
  if (hit->in_trace == NONE) {
    settle_build_id(symbolizer, hit);
    hit->in_trace = stacks_add_module(&trace->stacks, module_for_trace(trace, hit));
    ARRAY_EXTEND(symbolizer->by_trace_module, (size_t)hit->in_trace + 1, 0xFF);
    symbolizer->by_trace_module.items[hit->in_trace] = module;
  }
  return stacks_add_frame(&trace->stacks, (struct frame){address, .module = hit->in_trace});
}

// A map on this machine belongs to the recording only if it was made here.
static void load_jit_map(struct mapped_module *module, const struct symbol_search *search) {
  AUTO_FREE char *path = memory_format("/tmp/perf-%u.map", module->pid),
                 *copy = symbol_search_find(search, path);
  const char *source = copy;
  if (!copy && search->recorded_here && !search->captured && path_is_file(path)) source = path;
  struct error ignored;
  if (!source || !file_read(source, &module->jit_text, &ignored)) return;
  symbol_table_parse_jit_map(&module->jit_symbols, buffer_span(&module->jit_text));
  module->binary.status = BINARY_FOUND;
}

struct mapped_module *symbolizer_load(struct symbolizer *symbolizer, uint32_t module) {
  struct mapped_module *loaded = &symbolizer->list.items[module];
  if (loaded->opened) return loaded;
  loaded->opened = true;
  settle_build_id(symbolizer, loaded);
  if (loaded->kind == MODULE_FILE) binary_open(&loaded->binary, &loaded->identity, &symbolizer->search);
  if (loaded->kind == MODULE_JIT) load_jit_map(loaded, &symbolizer->search);
  return loaded;
}

void symbolizer_free(struct symbolizer *symbolizer) {
  kernel_symbols_free(&symbolizer->kernel);
  buffer_free(&symbolizer->embedded_kallsyms);
  ARRAY_EACH (file, symbolizer->files) symbol_table_free(&file->symbols);
  ARRAY_EACH (module, symbolizer->list) {
    unwind_rules_free(&module->rules);
    binary_close(&module->binary);
    symbol_table_free(&module->jit_symbols);
    buffer_free(&module->jit_text);
    ARRAY_FREE(module->hit);
  }
  ARRAY_FREE(symbolizer->files);
  ARRAY_FREE(symbolizer->list);
  ARRAY_FREE(symbolizer->by_trace_module);
  keys_free(&symbolizer->file_keys);
  keys_free(&symbolizer->module_keys);
}
