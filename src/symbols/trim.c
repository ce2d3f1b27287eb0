#include "symbols/trim.h"

#include <sys/stat.h>

#include "base/files.h"
#include "base/output.h"
#include "base/search.h"
#include "base/units.h"
#include "symbols/source_files.h"

struct trimmer {
  struct symbolizer *symbolizer;
  struct trim_options options;
  note_list *notes;
  text_list spare_files, needed_files; // of debug information
};

static bool is_captured(const struct trimmer *trimmer, const struct elf_file *file) {
  struct span path = span_of(file ? file->path : NULL);
  return span_take_prefix(&path, trimmer->symbolizer->search.captured) && span_starts_with(path, "/");
}

static struct symbol_table symbols_hit(struct mapped_module *module) {
  struct symbol_table table = {0};
  AUTO(keys_free) struct keys listed = {0};
  ARRAY_EACH (offset, module->hit) {
    const struct symbol *symbol = binary_symbol_at(&module->binary, *offset);
    if (symbol && keys_add(&listed, symbol->start, symbol->end) == table.symbols.count)
      ARRAY_PUSH(table.symbols, *symbol);
  }
  return table;
}

// A file that is newer than its binary may have changed already, so it gets no digest.
static void stamp_sources(struct line_table *lines, int64_t built) {
  AUTO(keys_free) struct keys paths = {0};
  ARRAY_EACH (place, lines->places)
    if (place->file) keys_add(&paths, place->file, 0);
  ARRAY_EACH (path, paths.list) {
    struct source_file file = {(string_id)path->a, .built = built};
    AUTO(source_text_free) struct source_text source;
    if (source_text_read(&source, strings_text(&lines->texts, file.path)) &&
        (!built || source.modified <= built))
      file.digest = strings_add_text(&lines->texts, source.digest.hex);
    ARRAY_PUSH(lines->files, file);
  }
}

static bool write_binary(struct trimmer *trimmer, struct mapped_module *module, struct error *error) {
  struct binary *binary = &module->binary;
  struct stat status;
  bool is_dated = trimmer->options.is_local && stat(module->identity.path, &status) == 0;
  stamp_sources(&binary->lines, is_dated ? nanoseconds_of(status.st_mtim) : 0);
  AUTO(symbol_table_free) struct symbol_table symbols = symbols_hit(module);
  AUTO_BUFFER lines = {0};
  line_table_encode(&binary->lines, &lines);
  struct output output;
  if (!output_open(&output, binary->file->path, error)) return false;
  if (elf_write_trimmed(binary->file, &symbols, buffer_span(&lines), trimmer->options.keeps_unwinding,
                        output.descriptor))
    return output_commit_durably(&output, SPAN(""), error);
  output_abandon(&output);
  return FAIL(error, "%s: it has no sections, or cannot be written", binary->file->path);
}

// Debug information that could not be read here is kept for a machine where it can.
static void trim_binary(struct trimmer *trimmer, struct mapped_module *module) {
  struct binary *binary = &module->binary;
  bool needs_debug_file = trimmer->options.keeps_unwinding && elf_file_has(binary->debug, ".debug_frame");
  binary->lines.had_debug_info &= !needs_debug_file;
  struct error error;
  bool stays_whole = binary->debug_info_problem && !binary->debug;
  bool failed = !stays_whole && !write_binary(trimmer, module, &error);
  NOTE(trimmer->notes, symbols_not_trimmed, failed, "%s is stored whole", module->identity.path);
  const struct elf_file *others[] = {binary->debug, binary->shared_debug};
  for (size_t i = 0; i < COUNT_OF(others); i++)
    if (is_captured(trimmer, others[i]))
      text_list_add(failed || needs_debug_file || binary->debug_info_problem ? &trimmer->needed_files
                                                                             : &trimmer->spare_files,
                    others[i]->path);
}

// Several modules can share a file, which must then serve them all.
static void trim_binaries(struct trimmer *trimmer) {
  AUTO(strings_free) struct strings paths = {0};
  AUTO_FREE ARRAY(struct mapped_module *) firsts = {0};
  ARRAY_EACH (module, trimmer->symbolizer->list) {
    if (!is_captured(trimmer, module->binary.file) || module->binary.is_trimmed) continue;
    size_t index = strings_add_text(&paths, module->binary.file->path) - 1;
    if (index == firsts.count) {
      ARRAY_PUSH(firsts, module);
      continue;
    }
    binary_resolve(&firsts.items[index]->binary, &module->hit);
    ARRAY_APPEND(firsts.items[index]->hit, module->hit.items, module->hit.count);
  }
  ARRAY_EACH (module, firsts) trim_binary(trimmer, *module);
}

static bool is_landmark(const struct symbolizer *symbolizer, const struct symbol *symbol) {
  struct span name = {symbol->name, symbol->name_size};
  return span_is(name, symbolizer->kernel_identity.reference) || span_is(name, "_stext") ||
         span_is(name, "_etext");
}

// A symbol ends where the next begins, so that one stays too.
static bool *kernel_symbols_hit(const struct symbolizer *symbolizer, const struct kernel_symbols *kernel) {
  const struct symbol *symbols = kernel->table.symbols.items;
  size_t count = kernel->table.symbols.count;
  bool *kept = NEW(bool, count + 1);
  ARRAY_EACH (module, symbolizer->list)
    for (size_t i = 0; module->kind >= MODULE_KERNEL && i < module->hit.count; i++) {
      size_t next = COUNT_LEADING(at, count, symbols[at].start <= module->hit.items[i] - kernel->slide);
      kept[next] = kept[next - (next > 0)] = true;
    }
  for (size_t i = 0; i < count; i++) kept[i] |= is_landmark(symbolizer, &symbols[i]);
  return kept;
}

static void add_line_around(buffer *out, struct span text, const char *inside) {
  const char *before = memrchr(text.data, '\n', (size_t)(inside - text.data));
  struct span rest = span_between(before ? before + 1 : text.data, text.data + text.size);
  buffer_add(out, span_take_until(&rest, '\n'));
  buffer_add_char(out, '\n');
}

// Where addresses are hidden, the first line shows that as well as all would.
static void trim_kernel(struct trimmer *trimmer) {
  struct symbolizer *symbolizer = trimmer->symbolizer;
  AUTO_FREE char *path = symbol_search_find(&symbolizer->search, "/proc/kallsyms");
  if (!path) return;
  const struct kernel_symbols *kernel = symbolizer_kernel(symbolizer);
  struct span text = buffer_span(&kernel->text);
  AUTO_FREE bool *kept = kernel_symbols_hit(symbolizer, kernel);
  AUTO_BUFFER lines = {0};
  if (kernel->hidden) add_line_around(&lines, text, text.data);
  for (size_t i = 0; i < kernel->table.symbols.count; i++)
    if (kept[i]) add_line_around(&lines, text, kernel->table.symbols.items[i].name);
  struct error error;
  NOTE(trimmer->notes, symbols_not_trimmed,
       lines.count && !output_durable_file(path, buffer_span(&lines), &error),
       "the kernel's symbols are stored whole");
}

void symbolizer_trim(struct symbolizer *symbolizer, struct trim_options options, note_list *notes) {
  struct trimmer trimmer = {symbolizer, options, notes};
  trim_binaries(&trimmer);
  trim_kernel(&trimmer);
  ARRAY_EACH (path, trimmer.spare_files)
    if (!text_list_contains(&trimmer.needed_files, *path))
      path_remove_with_folders(*path, symbolizer->search.captured);
  text_list_free(&trimmer.spare_files);
  text_list_free(&trimmer.needed_files);
}
