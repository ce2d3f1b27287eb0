#include "symbols/binary.h"

#include <isa-l/crc.h>
#include <linux/fs.h>
#include <sys/auxv.h>
#include <sys/ioctl.h>
#include <sys/stat.h>

#include "base/files.h"
#include "base/hash.h"
#include "wire/archive_library.h"
#include "wire/xz.h"

// Real ones shrink about five times. The smallest are mostly padding, and are allowed a MiB in any case.
enum { MINI_DEBUG_LIMIT = 256 << 20, MINI_DEBUG_RATIO_LIMIT = 100 };

static char *under_root(const char *root, const char *path) {
  return root && path_stays_inside(path) ? path_join(root, path) : NULL;
}

char *symbol_search_find(const struct symbol_search *search, const char *path) {
  const char *roots[] = {search->symfs, search->captured};
  for (size_t i = 0; i < COUNT_OF(roots); i++) {
    char *candidate = under_root(roots[i], path);
    if (candidate && path_is_file(candidate)) return candidate;
    free(candidate);
  }
  return NULL;
}

// "ab/cdef...", as folders of files by build id spell it.
static char *build_id_path(const char *folder, const struct build_id *id, const char *suffix) {
  AUTO_BUFFER hex = {0};
  buffer_add_hex(&hex, build_id_span(id));
  const char *digits = buffer_text(&hex);
  return memory_format("%s/.build-id/%.2s/%s%s", folder, digits, digits + 2, suffix);
}

char *perf_cache_path(const struct build_id *id, const char *suffix) {
  const char *home = getenv("HOME");
  AUTO_FREE char *cache = path_join(home ? home : "", ".debug");
  return build_id_path(cache, id, suffix);
}

static struct elf_file *open_own_vdso(void) {
  const Elf64_Ehdr *header =
      (const Elf64_Ehdr *)getauxval(AT_SYSINFO_EHDR); // NOLINT(performance-no-int-to-ptr)
  if (!header) return NULL;
  buffer image = {0};
  buffer_add(&image, (struct span){(const char *)header,
                                   header->e_shoff + (size_t)header->e_shnum * header->e_shentsize});
  return elf_file_in_memory(image);
}

// A rebuilt file can get its old inode back, but then with a new generation and a later modification time.
// The change time says nothing: perf moves it whenever it links the file into its cache.
static bool is_same_inode(const struct elf_file *file, const struct binary_identity *identity,
                          const struct symbol_search *search) {
  struct stat status;
  long generation = 0;
  if (fstat(file->descriptor, &status) != 0 || status.st_ino != identity->inode ||
      status.st_mtime > search->recorded_by)
    return false;
  return !identity->inode_generation || ioctl(file->descriptor, FS_IOC_GETVERSION, &generation) != 0 ||
         (uint32_t)generation == (uint32_t)identity->inode_generation;
}

// Keeps the candidate if it passes, and otherwise the most telling reason so far.
static void consider(struct binary *binary, struct elf_file *candidate,
                     const struct binary_identity *identity, enum binary_status without_build_id) {
  if (!candidate) return;
  enum binary_status status = without_build_id;
  if (identity->build_id.size)
    status = build_id_equal(&identity->build_id, &candidate->build_id) ? BINARY_FOUND : BINARY_DIFFERS;
  binary->status = MAX(binary->status, status);
  if (status >= BINARY_BY_INODE)
    binary->file = candidate;
  else
    elf_file_close(candidate);
}

static void consider_path(struct binary *binary, char *path, const struct binary_identity *identity) {
  if (path && !binary->file) consider(binary, elf_file_open(path), identity, BINARY_FOUND);
  free(path);
}

static void consider_this_machine(struct binary *binary, const struct binary_identity *identity,
                                  const struct symbol_search *search) {
  bool vdso = strcmp(identity->path, "[vdso]") == 0;
  if (!vdso && identity->path[0] != '/') return;
  struct elf_file *candidate = vdso ? open_own_vdso() : elf_file_open(identity->path);
  bool same = candidate && search->recorded_here && (vdso || is_same_inode(candidate, identity, search));
  consider(binary, candidate, identity, same ? BINARY_BY_INODE : BINARY_UNPROVEN);
}

static struct span debug_link(const struct elf_file *file) {
  GElf_Shdr header;
  return elf_section_bytes(elf_file_section(file, ".gnu_debuglink", &header));
}

void binary_debug_paths(const struct elf_file *file, const char *path, text_list *paths) {
  if (file->build_id.size) ARRAY_PUSH(*paths, build_id_path("/usr/lib/debug", &file->build_id, ".debug"));
  struct span link = debug_link(file);
  AUTO_FREE char *name = span_copy(span_take_until(&link, '\0')), *folder = path_folder(path);
  if (!*name || strchr(name, '/')) return;
  if (strcmp(name, path_name(path)) != 0) ARRAY_PUSH(*paths, memory_format("%s/%s", folder, name));
  ARRAY_PUSH(*paths, memory_format("%s/.debug/%s", folder, name));
  ARRAY_PUSH(*paths, memory_format("/usr/lib/debug%s/%s", folder, name));
}

static uint32_t checksum_of(const struct elf_file *file) {
  uint8_t block[16 << 10];
  uint32_t checksum = 0;
  int64_t size;
  for (uint64_t at = 0; (size = descriptor_read_at(file->descriptor, block, sizeof block, at)) > 0;
       at += sizeof block)
    checksum = crc32_gzip_refl(checksum, block, (uint64_t)size);
  return checksum;
}

static bool is_debug_file_of(const struct elf_file *debug, const struct elf_file *file) {
  if (file->build_id.size) return build_id_equal(&debug->build_id, &file->build_id);
  struct span link = debug_link(file);
  return link.size > 4 && checksum_of(debug) == load_u32(link.data + link.size - 4);
}

static void find_debug_file(struct binary *binary, const char *path, const struct symbol_search *search) {
  AUTO(text_list_free) text_list paths = {0};
  binary_debug_paths(binary->file, path, &paths);
  const char *roots[] = {search->symfs, search->captured, "/"};
  for (size_t i = 0; i < COUNT_OF(roots) * paths.count && !binary->debug; i++) {
    AUTO_FREE char *candidate = under_root(roots[i / paths.count], paths.items[i % paths.count]);
    struct elf_file *debug = candidate ? elf_file_open(candidate) : NULL;
    if (debug && is_debug_file_of(debug, binary->file))
      binary->debug = debug;
    else
      elf_file_close(debug);
  }
}

char *binary_shared_debug_path(const struct elf_file *file, struct build_id *id) {
  GElf_Shdr header;
  struct span link = elf_section_bytes(elf_file_section(file, ".gnu_debugaltlink", &header));
  struct span path = span_take_until(&link, '\0');
  *id = build_id_of(link);
  if (!id->size) return NULL;
  return span_starts_with(path, "/") ? span_copy(path) : build_id_path("/usr/lib/debug", id, ".debug");
}

static void find_shared_debug_file(struct binary *binary, const struct symbol_search *search) {
  struct build_id id;
  AUTO_FREE char *path = binary_shared_debug_path(binary->debug ? binary->debug : binary->file, &id);
  const char *roots[] = {search->symfs, search->captured, "/"};
  for (size_t i = 0; path && i < COUNT_OF(roots) && !binary->shared_debug; i++) {
    AUTO_FREE char *candidate = under_root(roots[i], path);
    struct elf_file *shared = candidate ? elf_file_open(candidate) : NULL;
    if (shared && build_id_equal(&shared->build_id, &id))
      binary->shared_debug = shared;
    else
      elf_file_close(shared);
  }
}

static void load_stored_lines(struct binary *binary) {
  GElf_Shdr header;
  Elf_Scn *section = elf_file_section(binary->file, LINE_TABLE_SECTION, &header);
  binary->is_trimmed = section != NULL;
  binary->lines_damaged = !line_table_decode(&binary->lines, elf_section_bytes(section));
}

// MiniDebugInfo is a debug file inside the binary, with the functions that the binary does not export.
static void unpack_mini_debug_info(struct binary *binary) {
  GElf_Shdr header;
  struct span packed = elf_section_bytes(elf_file_section(binary->file, ".gnu_debugdata", &header));
  if (!packed.size) return;
  buffer image = {0};
  if (xz_unpack(packed, MIN((1 << 20) + MINI_DEBUG_RATIO_LIMIT * packed.size, MINI_DEBUG_LIMIT), &image))
    binary->debug = elf_file_in_memory(image);
  else
    buffer_free(&image);
  if (binary->debug) return;
  binary->mini_debug_problem = archive_library_load(&(struct error){0})
                                   ? "are damaged or too large"
                                   : "need libarchive, which cannot be loaded";
}

static void find_file(struct binary *binary, const struct binary_identity *identity,
                      const struct symbol_search *search) {
  consider_path(binary, under_root(search->symfs, identity->path), identity);
  bool disowned = search->inodes_checked && identity->inode && !identity->build_id.size;
  if (!disowned) consider_path(binary, under_root(search->captured, identity->path), identity);
  if (!disowned && !binary->file) consider_this_machine(binary, identity, search);
  if (identity->build_id.size) {
    // A flat folder of unstripped files is how Android builds keep symbols.
    consider_path(binary, under_root(search->symfs, path_name(identity->path)), identity);
    consider_path(binary, perf_cache_path(&identity->build_id, "/elf"), identity);
  }
  if (!binary->file) return;
  load_stored_lines(binary);
  if (binary->lines.had_debug_info) return;
  find_debug_file(binary, identity->path, search);
  find_shared_debug_file(binary, search);
  if (!binary->debug) unpack_mini_debug_info(binary);
}

void binary_open(struct binary *binary, const struct binary_identity *identity,
                 const struct symbol_search *search) {
  static const char deleted[] = " (deleted)";
  *binary = (struct binary){0};
  find_file(binary, identity, search);
  // The file was unlinked while it ran. A build id can show that one with its old name is the same.
  struct span path = span_of(identity->path);
  if (binary->file || !identity->build_id.size || !span_ends_with(path, deleted)) return;
  AUTO_FREE char *old_name = span_copy((struct span){path.data, path.size - strlen(deleted)});
  find_file(binary, &(struct binary_identity){old_name, identity->build_id}, search);
}

void binary_close(struct binary *binary) {
  symbol_table_free(&binary->symbols);
  elf_file_close(binary->file);
  elf_file_close(binary->debug);
  elf_file_close(binary->shared_debug);
  line_table_free(&binary->lines);
  *binary = (struct binary){0};
}
