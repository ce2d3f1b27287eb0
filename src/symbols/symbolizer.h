// From addresses to named frames, for any reader. It adds the modules that its processes had mapped, turns
// each address into a frame, and has all frames named at the end.
#pragma once

#include "model/trace.h"
#include "symbols/kernel.h"
#include "symbols/unwind.h"

#define KERNEL_NAME "[kernel.kallsyms]"

// What a frame's address counts from.
enum addressing { ADDRESS_IN_FILE, ADDRESS_IN_MAPPING, ADDRESS_ABSOLUTE };

// What the recording says about a path, apart from its mappings.
struct recorded_file {
  struct build_id build_id;
  bool has_symbols; // the recording holds them, and gives the rest
  struct symbol_table symbols;
  enum addressing addressing;
  uint64_t to_symbol_address;
};

enum module_kind {
  MODULE_UNKNOWN,
  MODULE_FILE,
  MODULE_JIT,
  MODULE_KERNEL,
  MODULE_KERNEL_MODULE,
  MODULE_KERNEL_FUNCTION, // a BPF program or trampoline, named after itself
};

struct mapped_module {
  enum module_kind kind;
  string_id path;
  uint32_t pid; // whose JIT map names it
  struct binary_identity identity;
  uint64_t origin;   // where its frames' addresses are absolute, the one that is shown as offset 0
  uint32_t in_trace; // NONE until a frame lies in it
  int64_t first_mapped, last_mapped;

  bool opened, has_nameless_frames;
  u64_array hit; // the addresses of its frames
  struct binary binary;
  struct unwind_rules rules;
  buffer jit_text;
  struct symbol_table jit_symbols;
};

struct symbolizer {
  struct trace *trace;
  struct symbol_search search;
  struct keys file_keys, module_keys;
  ARRAY(struct recorded_file) files;
  ARRAY(struct mapped_module) list;
  u32_array by_trace_module;

  struct kernel_identity kernel_identity;
  buffer embedded_kallsyms;
  struct kernel_symbols kernel;
  bool kernel_loaded;
};

// The first three modules always exist.
enum { UNKNOWN_MODULE, KERNEL_MODULE, GUEST_KERNEL_MODULE };

void symbolizer_open(struct symbolizer *symbolizer, struct trace *trace);
// Valid until the next call.
struct recorded_file *symbolizer_file(struct symbolizer *symbolizer, struct span path);
// Returns its id, which is that of an earlier one if they are the same.
uint32_t symbolizer_add(struct symbolizer *symbolizer, struct mapped_module module);
uint32_t symbolizer_add_named(struct symbolizer *symbolizer, enum module_kind kind, struct span name);
// The trace's frame for an address in a module.
uint32_t symbolizer_frame(struct symbolizer *symbolizer, uint32_t module, uint64_t address);
// Finds the module's file or JIT map, the first time.
struct mapped_module *symbolizer_load(struct symbolizer *symbolizer, uint32_t module);
void symbolizer_free(struct symbolizer *symbolizer);

// naming.c
// Loads them the first time.
const struct kernel_symbols *symbolizer_kernel(struct symbolizer *symbolizer);
// Fills each module's `hit`, and has its binary work out those addresses' lines.
void symbolizer_resolve(struct symbolizer *symbolizer, unsigned threads);
// Does that, names every frame of the trace, and adds inlined frames to its stacks. Notes the modules that
// have no symbols.
void symbolizer_name_frames(struct symbolizer *symbolizer, unsigned threads, bool folds_interpreter);
