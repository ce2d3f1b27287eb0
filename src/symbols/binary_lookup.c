// What a binary says about an address: its function, its line, and the calls that were inlined there.
#include "symbols/binary.h"

const struct symbol *binary_symbol_at(struct binary *binary, uint64_t offset) {
  uint64_t address;
  if (!binary->file || !elf_file_address_of(binary->file, offset, &address)) return NULL;
  if (!binary->symbols_loaded) {
    elf_file_add_plt_stubs(binary->file, &binary->symbols);
    elf_file_add_symbols(binary->file, &binary->symbols);
    if (binary->debug) elf_file_add_symbols(binary->debug, &binary->symbols);
    symbol_table_seal(&binary->symbols);
    binary->symbols_loaded = true;
  }
  return symbol_table_at(&binary->symbols, address);
}

bool binary_is_stripped(const struct binary *binary) {
  if (!binary->file || binary->debug) return false;
  return binary->is_trimmed ? binary->lines.was_stripped : !elf_file_has(binary->file, ".symtab");
}

static const struct elf_file *file_with_dwarf(const struct binary *binary) {
  const struct elf_file *files[] = {binary->debug, binary->file};
  for (size_t i = 0; i < COUNT_OF(files); i++)
    if (elf_file_has(files[i], ".debug_info") || elf_file_has(files[i], ".zdebug_info")) return files[i];
  return NULL;
}

struct function_bounds {
  struct symbol_table table;
  bool loaded;
};

static uint64_t distance_into_function(const struct binary *binary, struct function_bounds *bounds,
                                       uint64_t address) {
  const struct address_lines *stored = line_table_find(&binary->lines, address);
  if (stored) return stored->into_function;
  if (!bounds->loaded) elf_file_add_function_bounds(binary->file, &bounds->table);
  bounds->loaded = true;
  const struct symbol *function = symbol_table_at(&bounds->table, address);
  return function ? address - function->start : 0;
}

// Debug information that turns up later replaces the lines that a trimmed binary was stored without.
void binary_resolve(struct binary *binary, const u64_array *offsets) {
  if (!binary->file) return;
  struct line_table *lines = &binary->lines;
  const struct elf_file *with_dwarf = file_with_dwarf(binary);
  AUTO(debug_info_close) struct debug_info info = {0};
  if (with_dwarf) debug_info_open(&info, with_dwarf, binary->shared_debug);
  struct function_bounds bounds = {0};
  ARRAY_EACH (offset, *offsets) {
    uint64_t address;
    if (!elf_file_address_of(binary->file, *offset, &address)) continue;
    bool has_symbol = binary_symbol_at(binary, *offset) != NULL;
    if (!with_dwarf && (has_symbol || line_table_find(lines, address))) continue;
    size_t first_place = lines->places.count;
    debug_info_find(&info, address, lines);
    // The symbol names the outermost function.
    if (has_symbol && lines->places.count > first_place) lines->places.items[first_place].function = 0;
    line_table_set(lines, address, has_symbol ? 0 : distance_into_function(binary, &bounds, address),
                   first_place);
  }
  symbol_table_free(&bounds.table);
  binary->debug_info_problem = info.problem;
  lines->had_debug_info |= with_dwarf && !info.problem;
  lines->was_stripped = binary_is_stripped(binary);
}

const struct address_lines *binary_lines_at(const struct binary *binary, uint64_t offset) {
  uint64_t address;
  return binary->file && elf_file_address_of(binary->file, offset, &address)
             ? line_table_find(&binary->lines, address)
             : NULL;
}
