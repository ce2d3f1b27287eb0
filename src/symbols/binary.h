// The file that a process had mapped, found again on the reading machine, with its separate debug file.
//
// A file is used only if it is known to be the recorded one, or if the user or the capture put it there.
#pragma once

#include "symbols/debug_info.h"

// Where to look, in this order, before this machine's own files. Any of them may be NULL.
struct symbol_search {
  const char *symfs;    // --symfs: a copy of the device's root
  const char *captured; // a capture's symbols folder, laid out the same way
  const char *kallsyms; // --kallsyms
  bool recorded_here;   // this host, running this kernel release, made the recording
  int64_t recorded_by;  // Unix seconds: the recording was complete by then
  bool inodes_checked;  // a mapping that still has only its inode is one that the capture could not vouch for
};

struct binary_identity {
  const char *path;
  struct build_id build_id;
  uint64_t inode, inode_generation; // 0 when unknown
};

enum binary_status {
  BINARY_MISSING,
  BINARY_UNPROVEN, // a file has that path, but nothing shows that it is the recorded one
  BINARY_DIFFERS,  // a file has that path, and another build id
  BINARY_BY_INODE, // in use; the recording has no build id for it
  BINARY_FOUND,
};

struct binary {
  enum binary_status status;
  struct elf_file *file, *debug;  // the second may be the first's MiniDebugInfo
  struct elf_file *shared_debug;  // what dwz took out of the debug information
  const char *mini_debug_problem; // or NULL
  bool is_trimmed, lines_damaged; // it was cut down for one recording, and brings its lines
  struct symbol_table symbols;
  bool symbols_loaded;
  struct line_table lines;
  const char *debug_info_problem; // or NULL
};

void binary_open(struct binary *binary, const struct binary_identity *identity,
                 const struct symbol_search *search);
// The function at a file offset, under its mangled name. NULL if it has no symbol.
const struct symbol *binary_symbol_at(struct binary *binary, uint64_t offset);
// Works out the lines of these file offsets. Different binaries can do so at once.
void binary_resolve(struct binary *binary, const u64_array *offsets);
// NULL for an offset that was not resolved. The texts are those of `lines`.
const struct address_lines *binary_lines_at(const struct binary *binary, uint64_t offset);
// Whether it is in use, but has neither a full symbol table nor a debug file.
bool binary_is_stripped(const struct binary *binary);
void binary_close(struct binary *binary);

// The paths on a device at which a binary's separate debug file could be.
void binary_debug_paths(const struct elf_file *file, const char *path, text_list *paths);
// The path on a device of the file that dwz made for it and others, and that file's build id. NULL if it has
// none. The caller frees it.
char *binary_shared_debug_path(const struct elf_file *file, struct build_id *id);
// Where perf record keeps its copy of a build's "/elf" or "/kallsyms". The caller frees it.
char *perf_cache_path(const struct build_id *id, const char *suffix);
// The first existing file for a device's path under the search's roots, or NULL. The caller frees it.
char *symbol_search_find(const struct symbol_search *search, const char *path);
