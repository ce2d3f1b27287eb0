// Where functions begin and end, from .eh_frame, which even a stripped binary keeps.
#include <dwarf.h>
#include <elfutils/libdw.h>

#include "base/keys.h"
#include "symbols/elf_file.h"
#include "wire/cursor.h"

struct frame_section {
  const unsigned char *identity; // of the ELF file
  Elf_Data *data;
  uint64_t address;
  struct keys cie_offsets;
  u32_array encodings; // by CIE: how its functions' addresses are written
};

static uint64_t take_number(const struct frame_section *section, struct cursor *cursor, uint32_t encoding) {
  switch (encoding & 0x0F) {
  case DW_EH_PE_absptr:
    return section->identity[EI_CLASS] == ELFCLASS64 ? cursor_u64(cursor) : cursor_u32(cursor);
  case DW_EH_PE_udata4: return cursor_u32(cursor);
  case DW_EH_PE_sdata4: return (uint64_t)(int32_t)cursor_u32(cursor);
  case DW_EH_PE_udata8:
  case DW_EH_PE_sdata8: return cursor_u64(cursor);
  default: cursor->failed = true; return 0;
  }
}

static uint32_t take_byte(struct cursor *cursor) {
  struct span byte = cursor_bytes(cursor, 1);
  return byte.size ? (uint8_t)*byte.data : DW_EH_PE_omit;
}

// Each letter of the augmentation stands for an item of its data, and R for the encoding.
static uint32_t encoding_of(const struct frame_section *section, const Dwarf_CIE *cie) {
  struct cursor data =
      cursor_over((struct span){(const char *)cie->augmentation_data, cie->augmentation_data_size}, false);
  for (const char *letter = cie->augmentation; *letter; letter++) {
    if (*letter == 'R') return take_byte(&data);
    if (*letter == 'L') take_byte(&data);
    if (*letter == 'P') take_number(section, &data, take_byte(&data));
  }
  return DW_EH_PE_absptr;
}

static void add_function(const struct frame_section *section, const Dwarf_FDE *fde,
                         struct symbol_table *table) {
  uint32_t cie = keys_find(&section->cie_offsets, fde->CIE_pointer, 0);
  if (cie == NONE) return;
  uint32_t encoding = section->encodings.items[cie];
  struct cursor fields = cursor_over(span_between((const char *)fde->start, (const char *)fde->end),
                                     section->identity[EI_DATA] == ELFDATA2MSB);
  uint64_t start = take_number(section, &fields, encoding), size = take_number(section, &fields, encoding);
  if ((encoding & 0x70) == DW_EH_PE_pcrel)
    start += section->address + (uint64_t)(fde->start - (const uint8_t *)section->data->d_buf);
  if (!fields.failed) symbol_table_add(table, start, size, SPAN("?"), 0);
}

void elf_file_add_function_bounds(const struct elf_file *file, struct symbol_table *table) {
  GElf_Shdr header;
  Elf_Scn *found = elf_file_section(file, ".eh_frame", &header);
  Elf_Data *data = found && header.sh_type != SHT_NOBITS ? ELF_CHECKED(elf_rawdata(found, NULL)) : NULL;
  if (!data) return;
  struct frame_section section = {(const unsigned char *)elf_getident(file->elf, NULL), data, header.sh_addr};
  Dwarf_CFI_Entry entry;
  for (Dwarf_Off at = 0, next; dwarf_next_cfi(section.identity, data, true, at, &next, &entry) == 0;
       at = next) {
    if (!dwarf_cfi_cie_p(&entry))
      add_function(&section, &entry.fde, table);
    else if (keys_add(&section.cie_offsets, at, 0) == section.encodings.count)
      ARRAY_PUSH(section.encodings, encoding_of(&section, &entry.cie));
  }
  keys_free(&section.cie_offsets);
  ARRAY_FREE(section.encodings);
  symbol_table_seal(table);
}
