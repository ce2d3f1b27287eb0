// Source lines and inlined calls, from DWARF.
//
// Units and their functions are indexed here, as addresses fall in them. libdw's own lookups miss the units
// of compilers that write no .debug_aranges, and search a whole unit for every address.
#pragma once

#include <elfutils/libdw.h>

#include "symbols/elf_file.h"
#include "symbols/line_table.h"

// `item` counts units, or a unit's functions.
struct code_range {
  uint64_t start, end;
  uint32_t item;
};

typedef ARRAY(struct code_range) code_ranges;

struct debug_unit {
  Dwarf_Die lines, entries; // these differ with split DWARF
  bool indexed;
  code_ranges ranges;
  ARRAY(Dwarf_Die) functions;
};

struct debug_info {
  Dwarf *dwarf, *shared;
  ARRAY(struct debug_unit) units;
  code_ranges ranges;
  struct keys named_entries;
  u32_array names;
  const char *problem; // why some of it cannot be read, or NULL
};

// NULL if the file has no DWARF that can be read.
Dwarf *dwarf_open(const struct elf_file *file);
// `shared` is the file that dwz moved common entries to, or NULL. Both files must outlast the result.
void debug_info_open(struct debug_info *info, const struct elf_file *file, const struct elf_file *shared);
// Appends the address's places to the table's, outermost first.
void debug_info_find(struct debug_info *info, uint64_t address, struct line_table *table);
void debug_info_close(struct debug_info *info);

// function_names.c
// Appends the name of a function or an inlined call, with its namespaces and classes.
void dwarf_function_name(buffer *out, Dwarf_Die *function);
