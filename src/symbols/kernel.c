#include "symbols/kernel.h"

#include "base/files.h"

static bool read_quietly(const char *path, buffer *text) {
  struct error ignored;
  return path && file_read(path, text, &ignored);
}

static bool read_provided(buffer *text, struct span embedded, const struct symbol_search *search) {
  if (search->kallsyms) return read_quietly(search->kallsyms, text);
  buffer_add(text, embedded);
  AUTO_FREE char *copied = embedded.size ? NULL : symbol_search_find(search, "/proc/kallsyms");
  return embedded.size || read_quietly(copied, text);
}

static enum binary_status running_kernel_status(const struct kernel_identity *identity,
                                                const struct symbol_search *search) {
  AUTO_BUFFER notes = {0};
  read_quietly("/sys/kernel/notes", &notes);
  struct build_id running = build_id_in_notes(buffer_span(&notes));
  if (identity->build_id.size && running.size)
    return build_id_equal(&identity->build_id, &running) ? BINARY_FOUND : BINARY_MISSING;
  return search->recorded_here && identity->reference_address ? BINARY_BY_INODE : BINARY_MISSING;
}

void kernel_symbols_load(struct kernel_symbols *symbols, const struct kernel_identity *identity,
                         struct span embedded, const struct symbol_search *search) {
  *symbols = (struct kernel_symbols){.status = BINARY_FOUND};
  if (!read_provided(&symbols->text, embedded, search)) {
    symbols->status = running_kernel_status(identity, search);
    if (symbols->status == BINARY_MISSING || !read_quietly("/proc/kallsyms", &symbols->text)) {
      symbols->status = BINARY_MISSING;
      return;
    }
  }
  struct span text = buffer_span(&symbols->text);
  uint64_t reference = identity->reference_address ? kallsyms_address_of(text, identity->reference) : 0;
  if (reference) symbols->slide = identity->reference_address - reference;
  // With no build id, only the same addresses show that this is the same kernel.
  if (symbols->status == BINARY_BY_INODE && symbols->slide)
    symbols->status = BINARY_MISSING;
  else
    symbol_table_parse_kallsyms(&symbols->table, text);
  symbols->hidden = symbols->status != BINARY_MISSING && !symbols->table.symbols.count;
}

struct span kernel_function_at(const struct kernel_symbols *symbols, uint64_t address, bool in_module) {
  return in_module && symbols->slide ? SPAN("")
                                     : symbol_table_find(&symbols->table, address - symbols->slide);
}

void kernel_symbols_free(struct kernel_symbols *symbols) {
  symbol_table_free(&symbols->table);
  buffer_free(&symbols->text);
}
