#include "symbols/kernel.h"

#include "base/files.h"
#include "wire/stream.h"

static bool read_quietly(const char *path, buffer *text) {
  struct error ignored;
  return path && file_read(path, text, &ignored);
}

static bool read_provided(buffer *text, struct span embedded, const struct symbol_search *search) {
  if (search->kallsyms) return stream_read_file(search->kallsyms, text, &(struct error){0});
  buffer_add(text, embedded);
  AUTO_FREE char *copied = embedded.size ? NULL : symbol_search_find(search, "/proc/kallsyms");
  return embedded.size || read_quietly(copied, text);
}

static bool read_cached(buffer *text, const struct kernel_identity *identity) {
  AUTO_FREE char *path = identity->build_id.size ? perf_cache_path(&identity->build_id, "/kallsyms") : NULL;
  return path && path_is_file(path) && read_quietly(path, text);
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

// The kernel takes 50 ms or more to print it, so this goes in pieces, and stops once it is unwanted.
static void *read_running_kernel(void *context) {
  enum { PIECE_SIZE = 64 << 10 };
  struct kernel_symbols *symbols = context;
  struct stream *stream;
  struct error ignored;
  if (!stream_open(&stream, "/proc/kallsyms", NULL, &ignored)) return NULL;
  for (size_t had = SIZE_MAX; had != symbols->text.count && !symbols->is_unwanted;) {
    had = symbols->text.count;
    if (!stream_read(stream, &symbols->text, PIECE_SIZE, &ignored)) had = symbols->text.count = 0;
  }
  stream_close(stream);
  if (!symbols->is_unwanted) symbol_table_parse_kallsyms(&symbols->table, buffer_span(&symbols->text));
  return NULL;
}

void kernel_symbols_prefetch(struct kernel_symbols *symbols, const struct symbol_search *search) {
  AUTO_FREE char *copied = symbol_search_find(search, "/proc/kallsyms");
  if (search->recorded_here && !search->kallsyms && !copied)
    task_start(&symbols->prefetch, read_running_kernel, symbols);
}

static void forget_text(struct kernel_symbols *symbols) {
  symbol_table_free(&symbols->table);
  buffer_free(&symbols->text);
}

void kernel_symbols_load(struct kernel_symbols *symbols, const struct kernel_identity *identity,
                         struct span embedded, const struct symbol_search *search) {
  task_wait(&symbols->prefetch);
  buffer provided = {0};
  enum binary_status running = running_kernel_status(identity, search);
  // The running kernel goes before perf's cache, which lists the modules of some earlier day.
  if (read_provided(&provided, embedded, search) ||
      (running == BINARY_MISSING && read_cached(&provided, identity))) {
    forget_text(symbols);
    symbols->text = provided;
    symbols->status = BINARY_FOUND;
    symbol_table_parse_kallsyms(&symbols->table, buffer_span(&symbols->text));
  } else {
    buffer_free(&provided);
    symbols->status = running;
    if (symbols->status != BINARY_MISSING && !symbols->text.count) read_running_kernel(symbols);
    if (!symbols->text.count) symbols->status = BINARY_MISSING;
  }
  uint64_t reference =
      identity->reference_address ? kallsyms_address_of(buffer_span(&symbols->text), identity->reference) : 0;
  uint64_t slide = reference ? identity->reference_address - reference : 0;
  // With no build id, only the same addresses show that this is the same kernel.
  if (symbols->status == BINARY_BY_INODE && slide) symbols->status = BINARY_MISSING;
  if (symbols->status == BINARY_MISSING)
    forget_text(symbols);
  else
    symbols->slide = slide;
  symbols->hidden = symbols->status != BINARY_MISSING && !symbols->table.symbols.count;
}

struct span kernel_function_at(const struct kernel_symbols *symbols, uint64_t address, bool in_module) {
  return in_module && symbols->slide ? SPAN("")
                                     : symbol_table_find(&symbols->table, address - symbols->slide);
}

void kernel_symbols_free(struct kernel_symbols *symbols) {
  symbols->is_unwanted = true;
  task_wait(&symbols->prefetch);
  forget_text(symbols);
}
