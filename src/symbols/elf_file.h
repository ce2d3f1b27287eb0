// An open ELF file of any class and byte order.
#pragma once

#include <errno.h>
#include <gelf.h>

#include "base/buffer.h"
#include "symbols/symbol_table.h"

enum { BUILD_ID_LIMIT = 20 }; // perf keeps no more

struct build_id {
  uint8_t size; // 0 when there is none
  char bytes[BUILD_ID_LIMIT];
};

struct build_id build_id_of(struct span bytes);
struct build_id build_id_from_hex(struct span hex);
// Allows for the zeros with which perf pads a short id.
bool build_id_equal(const struct build_id *a, const struct build_id *b);
// Searches raw ELF notes, such as /sys/kernel/notes.
struct build_id build_id_in_notes(struct span notes);

static inline struct span build_id_span(const struct build_id *id) {
  return (struct span){id->bytes, id->size};
}

struct elf_file {
  int descriptor; // -1 for a file in memory,
  buffer image;   // which is this
  Elf *elf;
  GElf_Half machine;
  struct build_id build_id;
  char *path;             // NULL for a file in memory
  ARRAY(buffer) unpacked; // sections
};

// Both give NULL for what is not an ELF file. The second takes over the buffer.
struct elf_file *elf_file_open(const char *path);
struct elf_file *elf_file_in_memory(buffer image);
void elf_file_close(struct elf_file *file);

Elf_Scn *elf_file_section(const struct elf_file *file, const char *name, GElf_Shdr *header);
// Whether it has that section, with contents.
bool elf_file_has(const struct elf_file *file, const char *name);
struct span elf_section_bytes(Elf_Scn *section);
// The link-time address of a byte of the file. False when no segment loads it.
bool elf_file_address_of(const struct elf_file *file, uint64_t offset, uint64_t *address);

// Both keep pointers into the file.
void elf_file_add_symbols(const struct elf_file *file, struct symbol_table *table);
void elf_file_add_plt_stubs(const struct elf_file *file, struct symbol_table *table);
// The extent of each function that has unwinding rules, whether or not it has a name.
void elf_file_add_function_bounds(const struct elf_file *file, struct symbol_table *table);

// For a call to elfutils that allocates, and gives NULL or false when it fails. A want of memory must not
// pass for a file that has no symbols.
#define ELF_CHECKED(call)                                                                                    \
  ({                                                                                                         \
    errno = 0;                                                                                               \
    __auto_type result_ = (call);                                                                            \
    if (!result_ && errno == ENOMEM) memory_exhausted();                                                     \
    result_;                                                                                                 \
  })
