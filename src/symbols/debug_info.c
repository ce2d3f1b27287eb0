#include "symbols/debug_info.h"

#include <dwarf.h>

#include "base/search.h"
#include "wire/inflate.h"

enum { NESTING_LIMIT = 1000 };

// libdw's own handler exits without removing temporary files.
__attribute__((noreturn)) static void give_up(void) { memory_exhausted(); }

// On failure the section stays as it was, for libdw to judge.
static void unpack_section(struct elf_file *file, Elf_Scn *section, GElf_Shdr *header) {
  enum { COMPRESSED_WITH_ZSTD = 2, RATIO_LIMIT = 1100 };
  GElf_Chdr packing;
  Elf_Data *data = gelf_getchdr(section, &packing) ? ELF_CHECKED(elf_getdata(section, NULL)) : NULL;
  if (!data || packing.ch_size / RATIO_LIMIT > data->d_size) return;
  struct span packed =
      span_after((struct span){data->d_buf, data->d_size}, gelf_fsize(file->elf, ELF_T_CHDR, 1, EV_CURRENT));
  buffer bytes = {0};
  inflate_expect(&bytes, packing.ch_size);
  bool ok = (packing.ch_type == COMPRESSED_WITH_ZSTD ? inflate_zstd : inflate_zlib)(packed, &bytes,
                                                                                    packing.ch_size + 1);
  ARRAY_PUSH(file->unpacked, bytes);
  if (!ok || bytes.count != packing.ch_size) return;
  data->d_buf = bytes.items;
  data->d_size = header->sh_size = bytes.count;
  data->d_type = ELF_T_BYTE;
  header->sh_flags &= ~(uint64_t)SHF_COMPRESSED;
}

// libdw reads past a damaged section whose last string has no end.
static void end_last_string(Elf_Scn *section) {
  Elf_Data *data = ELF_CHECKED(elf_getdata(section, NULL));
  if (data && data->d_buf && data->d_size) ((char *)data->d_buf)[data->d_size - 1] = '\0';
}

// libdw would unpack every section, with a slower zlib, and before 0.189 none with zstd.
static void prepare_sections(struct elf_file *file) {
  size_t names;
  GElf_Shdr header;
  if (elf_getshdrstrndx(file->elf, &names) != 0) return;
  for (Elf_Scn *section = NULL; (section = elf_nextscn(file->elf, section));) {
    if (!gelf_getshdr(section, &header) || header.sh_type == SHT_NOBITS) continue;
    struct span name = span_of(elf_strptr(file->elf, names, header.sh_name));
    if (!span_take_prefix(&name, ".debug_")) continue;
    if (span_starts_with(name, "loc") || span_starts_with(name, "mac"))
      header.sh_type = SHT_NOBITS;
    else if (header.sh_flags & SHF_COMPRESSED)
      unpack_section(file, section, &header);
    gelf_update_shdr(section, &header);
    if ((span_is(name, "str") || span_is(name, "line_str")) && !(header.sh_flags & SHF_COMPRESSED))
      end_last_string(section);
  }
}

Dwarf *dwarf_open(const struct elf_file *file) {
  prepare_sections((struct elf_file *)file);
  Dwarf *dwarf = ELF_CHECKED(dwarf_begin_elf(file->elf, DWARF_C_READ, NULL));
  if (dwarf) dwarf_new_oom_handler(dwarf, give_up);
  return dwarf;
}

// The linker moves the code that it discards to address 0 or 1.
static void add_ranges(code_ranges *ranges, Dwarf_Die *entry, size_t item) {
  Dwarf_Addr base, start, end;
  for (ptrdiff_t at = 0; (at = dwarf_ranges(entry, at, &base, &start, &end)) > 0;)
    if (start > 1 && start < end) ARRAY_PUSH(*ranges, (struct code_range){start, end, (uint32_t)item});
}

// Where several describe the same code, the first listed ends up last, and is the one that is found.
static int compare_ranges(const void *a, const void *b) {
  const struct code_range *first = a, *second = b;
  return first->start != second->start ? COMPARE(first->start, second->start)
                                       : COMPARE(second->item, first->item);
}

static uint32_t item_at(const code_ranges *ranges, uint64_t address) {
  size_t before = COUNT_LEADING(i, ranges->count, ranges->items[i].start <= address);
  return before && address < ranges->items[before - 1].end ? ranges->items[before - 1].item : NONE;
}

void debug_info_open(struct debug_info *info, const struct elf_file *file, const struct elf_file *shared) {
  *info = (struct debug_info){dwarf_open(file), shared ? dwarf_open(shared) : NULL};
  if (info->dwarf && info->shared) dwarf_setalt(info->dwarf, info->shared);
  if (!shared && elf_file_has(file, ".gnu_debugaltlink"))
    info->problem = "the file that it shares with others (.gnu_debugaltlink) was not found";
  Dwarf_Die entry;
  for (Dwarf_CU *unit = NULL;
       info->dwarf && dwarf_get_units(info->dwarf, unit, &unit, NULL, NULL, &entry, NULL) == 0;) {
    add_ranges(&info->ranges, &entry, info->units.count);
    ARRAY_PUSH(info->units, (struct debug_unit){entry, entry});
  }
  if (!info->units.count) info->problem = "it is damaged";
  ARRAY_SORT(info->ranges, compare_ranges);
}

#define EACH_CHILD(child, parent)                                                                            \
  for (int more = dwarf_child(parent, &(child)); more == 0; more = dwarf_siblingof(&(child), &(child)))

static void index_functions(struct debug_unit *unit, Dwarf_Die *parent, int depth) {
  Dwarf_Die child;
  EACH_CHILD (child, parent) {
    int tag = dwarf_tag(&child);
    if (tag == DW_TAG_subprogram) {
      size_t before = unit->ranges.count;
      add_ranges(&unit->ranges, &child, unit->functions.count);
      if (unit->ranges.count > before) ARRAY_PUSH(unit->functions, child);
    }
    if (tag != DW_TAG_inlined_subroutine && tag != DW_TAG_enumeration_type && depth < NESTING_LIMIT)
      index_functions(unit, &child, depth + 1);
  }
}

static void index_unit(struct debug_info *info, struct debug_unit *unit) {
  uint8_t type;
  Dwarf_Die split;
  if (dwarf_cu_info(unit->lines.cu, NULL, &type, NULL, &split, NULL, NULL, NULL) == 0 &&
      type == DW_UT_skeleton) {
    if (split.addr)
      unit->entries = split;
    else
      info->problem = "its .dwo files were not found";
  }
  index_functions(unit, &unit->entries, 0);
  ARRAY_SORT(unit->ranges, compare_ranges);
  unit->indexed = true;
}

static uint64_t number_of(Dwarf_Die *entry, unsigned name) {
  Dwarf_Attribute attribute;
  Dwarf_Word value;
  return dwarf_formudata(dwarf_attr(entry, name, &attribute), &value) == 0 ? value : 0;
}

// libdw joins a name with its folder, but that may still count from where the compiler ran.
static string_id file_named(struct debug_unit *unit, const char *name, struct strings *texts) {
  Dwarf_Attribute attribute;
  const char *folder = dwarf_formstring(dwarf_attr(&unit->lines, DW_AT_comp_dir, &attribute));
  if (!name) return 0;
  if (*name == '/' || !folder || span_starts_with(span_of(name), folder))
    return strings_add_text(texts, name);
  return strings_format(texts, "%s/%s", folder, name);
}

static void place_call(struct debug_unit *unit, Dwarf_Die *call, struct line_table *table) {
  Dwarf_Files *files;
  const char *name =
      dwarf_hasattr(call, DW_AT_call_file) && dwarf_getsrcfiles(&unit->lines, &files, NULL) == 0
          ? dwarf_filesrc(files, number_of(call, DW_AT_call_file), NULL, NULL)
          : NULL;
  ARRAY_LAST(table->places).file = file_named(unit, name, &table->texts);
  ARRAY_LAST(table->places).line = (uint32_t)number_of(call, DW_AT_call_line);
}

static void add_function(struct debug_info *info, Dwarf_Die *function, struct line_table *table) {
  Dwarf_Attribute attribute;
  Dwarf_Die origin;
  if (!dwarf_formref_die(dwarf_attr(function, DW_AT_abstract_origin, &attribute), &origin))
    origin = *function;
  uint32_t known = keys_add(&info->named_entries, (uintptr_t)origin.addr, 0);
  if (known == info->names.count) {
    AUTO_BUFFER name = {0};
    dwarf_function_name(&name, &origin);
    ARRAY_PUSH(info->names, strings_add(&table->texts, buffer_span(&name)));
  }
  ARRAY_PUSH(table->places, (struct source_place){info->names.items[known]});
}

// A block need not state its addresses, and is then searched all the same.
static bool add_inlined(struct debug_info *info, struct debug_unit *unit, Dwarf_Die *scope, uint64_t address,
                        struct line_table *table, int depth) {
  Dwarf_Die child;
  EACH_CHILD (child, scope) {
    int tag = dwarf_tag(&child);
    if (depth == NESTING_LIMIT || (tag != DW_TAG_inlined_subroutine && tag != DW_TAG_lexical_block)) continue;
    bool holds = dwarf_haspc(&child, address) > 0;
    if (tag == DW_TAG_inlined_subroutine && holds) {
      place_call(unit, &child, table);
      add_function(info, &child, table);
      add_inlined(info, unit, &child, address, table, depth + 1);
      return true;
    }
    bool has_addresses = dwarf_hasattr(&child, DW_AT_low_pc) || dwarf_hasattr(&child, DW_AT_ranges);
    if (tag == DW_TAG_lexical_block && (holds || !has_addresses) &&
        add_inlined(info, unit, &child, address, table, depth + 1))
      return true;
  }
  return false;
}

void debug_info_find(struct debug_info *info, uint64_t address, struct line_table *table) {
  uint32_t found = item_at(&info->ranges, address);
  if (found == NONE) return;
  struct debug_unit *unit = &info->units.items[found];
  if (!unit->indexed) index_unit(info, unit);
  uint32_t function = item_at(&unit->ranges, address);
  if (function == NONE) {
    ARRAY_PUSH(table->places, (struct source_place){0});
  } else {
    add_function(info, &unit->functions.items[function], table);
    add_inlined(info, unit, &unit->functions.items[function], address, table, 0);
  }
  Dwarf_Line *line = dwarf_getsrc_die(&unit->lines, address);
  int number;
  if (!line || dwarf_lineno(line, &number) != 0) return;
  ARRAY_LAST(table->places).file = file_named(unit, dwarf_linesrc(line, NULL, NULL), &table->texts);
  ARRAY_LAST(table->places).line = (uint32_t)number;
}

void debug_info_close(struct debug_info *info) {
  ARRAY_EACH (unit, info->units) {
    ARRAY_FREE(unit->ranges);
    ARRAY_FREE(unit->functions);
  }
  ARRAY_FREE(info->units);
  ARRAY_FREE(info->ranges);
  ARRAY_FREE(info->names);
  keys_free(&info->named_entries);
  if (info->dwarf) dwarf_end(info->dwarf);
  if (info->shared) dwarf_end(info->shared);
  *info = (struct debug_info){0};
}
