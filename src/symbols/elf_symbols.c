// The functions that an ELF file names: its symbol tables, and the stubs of its procedure linkage table.
#include "base/keys.h"
#include "symbols/elf_file.h"

// perf's order among aliases, so that both tools pick one name: not weak, then global, then fewer leading
// underscores, then longer.
static uint32_t preference_of(const GElf_Sym *symbol, struct span name) {
  unsigned binding = GELF_ST_BIND(symbol->st_info);
  size_t underscores = strspn(name.data, "_");
  return (uint32_t)(binding != STB_WEAK) << 29 | (uint32_t)(binding == STB_GLOBAL) << 28 |
         (uint32_t)(0xFF - MIN(underscores, 0xFF)) << 20 | (uint32_t)MIN(name.size, 0xFFFFF);
}

// The end of the code section that holds the symbol, or 0 if it is not code.
static uint64_t code_section_end(const struct elf_file *file, const GElf_Sym *symbol) {
  unsigned type = GELF_ST_TYPE(symbol->st_info);
  GElf_Shdr header;
  if (type == STT_SECTION || type == STT_FILE || type == STT_TLS || symbol->st_shndx == SHN_UNDEF ||
      symbol->st_shndx >= SHN_LORESERVE || !gelf_getshdr(elf_getscn(file->elf, symbol->st_shndx), &header))
    return 0;
  return header.sh_flags & SHF_EXECINSTR ? header.sh_addr + header.sh_size : 0;
}

static void add_symbol(const struct elf_file *file, const GElf_Sym *symbol, struct span name,
                       struct symbol_table *table) {
  uint64_t section_end = code_section_end(file, symbol);
  uint64_t start =
      file->machine == EM_ARM ? symbol->st_value & ~UINT64_C(1) : symbol->st_value; // bit 0 marks Thumb code
  if (start >= section_end || !name.size || name.data[0] == '$' || span_starts_with(name, ".L")) return;
  // A symbol with no size runs to its section's end. Later symbols still win, as the innermost.
  uint32_t preference = preference_of(symbol, name) | (uint32_t)(symbol->st_size > 0) << 30;
  symbol_table_add(table, start, symbol->st_size ? symbol->st_size : section_end - start, name, preference);
}

// Ends each symbol that had no size where the next begins, and drops one that is only a label in a function.
static void trim_unsized(struct symbol_table *table) {
  symbol_table_seal(table);
  uint64_t sized_end = 0;
  for (size_t i = 0; i < table->symbols.count; i++) {
    struct symbol *symbol = &table->symbols.items[i];
    if (symbol->preference >> 30)
      sized_end = MAX(sized_end, symbol->end);
    else if (symbol->start < sized_end)
      symbol->end = symbol->start;
    else if (i + 1 < table->symbols.count)
      symbol->end = MIN(symbol->end, symbol[1].start);
  }
}

void elf_file_add_symbols(const struct elf_file *file, struct symbol_table *table) {
  GElf_Shdr header;
  Elf_Scn *section = elf_file_section(file, ".symtab", &header);
  if (!section || header.sh_type != SHT_SYMTAB) section = elf_file_section(file, ".dynsym", &header);
  Elf_Data *data = section && header.sh_type != SHT_NOBITS && header.sh_entsize
                       ? ELF_CHECKED(elf_getdata(section, NULL))
                       : NULL;
  // Backwards, because of equal aliases the table prefers the last added and perf the first listed.
  for (size_t i = data ? MIN(data->d_size / header.sh_entsize, INT32_MAX) : 0; i-- > 0;) {
    GElf_Sym symbol;
    if (gelf_getsym(data, (int)i, &symbol))
      add_symbol(file, &symbol, span_of(ELF_CHECKED(elf_strptr(file->elf, header.sh_link, symbol.st_name))),
                 table);
  }
  trim_unsized(table);
}

// The slots of the global offset table, in the order of their relocations.
struct imports {
  struct keys slots;
  ARRAY(struct span) names;
};

// These import nothing, and a large program has millions.
static bool is_relative(const struct elf_file *file, const GElf_Rela *relocation) {
  return file->machine == EM_X86_64 && GELF_R_TYPE(relocation->r_info) == R_X86_64_RELATIVE;
}

static void list_imports(const struct elf_file *file, const char *section_name, struct imports *imports) {
  GElf_Shdr header, symbols_header;
  Elf_Scn *section = elf_file_section(file, section_name, &header);
  Elf_Scn *symbols = section ? elf_getscn(file->elf, header.sh_link) : NULL;
  if (!symbols || !gelf_getshdr(symbols, &symbols_header)) return;
  Elf_Data *relocations = ELF_CHECKED(elf_getdata(section, NULL)),
           *symbol_data = ELF_CHECKED(elf_getdata(symbols, NULL));
  GElf_Rela relocation;
  for (int i = 0; gelf_getrela(relocations, i, &relocation); i++) {
    GElf_Sym symbol;
    if (is_relative(file, &relocation) ||
        !gelf_getsym(symbol_data, (int)GELF_R_SYM(relocation.r_info), &symbol))
      continue;
    if (keys_add(&imports->slots, relocation.r_offset, 0) == imports->names.count)
      ARRAY_PUSH(imports->names,
                 span_of(ELF_CHECKED(elf_strptr(file->elf, symbols_header.sh_link, symbol.st_name))));
  }
}

static void add_stub(struct symbol_table *table, uint64_t start, uint64_t size, struct span import) {
  AUTO_FREE char *name = memory_format("%.*s@plt", SPAN_FORMAT(import));
  symbol_table_add(table, start, size, arena_copy(&table->names, span_of(name)), 1U << 30);
}

// Each x86-64 stub holds a jump through its slot: ff 25 and a displacement.
static void add_x86_stubs(const struct elf_file *file, const char *section_name,
                          const struct imports *imports, struct symbol_table *table) {
  GElf_Shdr header;
  struct span code = elf_section_bytes(elf_file_section(file, section_name, &header));
  size_t size = code.size && header.sh_entsize == 8 ? 8 : 16;
  for (size_t stub = 0; stub + size <= code.size; stub += size) {
    const char *jump = memmem(code.data + stub, size - 4, "\xff\x25", 2);
    if (!jump) continue;
    uint64_t slot = header.sh_addr + (uint64_t)(jump + 6 - code.data + (int32_t)load_u32(jump + 2));
    uint32_t import = keys_find(&imports->slots, slot, 0);
    if (import != NONE) add_stub(table, header.sh_addr + stub, size, imports->names.items[import]);
  }
}

// arm64 stubs follow a header in the order of their relocations.
static void add_arm64_stubs(const struct elf_file *file, const struct imports *imports,
                            struct symbol_table *table) {
  enum { HEADER_SIZE = 32, PLAIN_STUB = 16, PROTECTED_STUB = 24 };
  GElf_Shdr header;
  if (!elf_file_section(file, ".plt", &header)) return;
  uint64_t size =
      header.sh_size == HEADER_SIZE + PROTECTED_STUB * imports->names.count ? PROTECTED_STUB : PLAIN_STUB;
  for (size_t i = 0; i < imports->names.count && HEADER_SIZE + (i + 1) * size <= header.sh_size; i++)
    add_stub(table, header.sh_addr + HEADER_SIZE + i * size, size, imports->names.items[i]);
}

void elf_file_add_plt_stubs(const struct elf_file *file, struct symbol_table *table) {
  struct imports imports = {0};
  list_imports(file, ".rela.plt", &imports);
  if (file->machine == EM_AARCH64) add_arm64_stubs(file, &imports, table);
  if (file->machine == EM_X86_64) {
    add_x86_stubs(file, ".plt", &imports, table);
    add_x86_stubs(file, ".plt.sec", &imports, table);
    // Functions whose address is also taken are bound at start-up, and have their stubs apart.
    list_imports(file, ".rela.dyn", &imports);
    add_x86_stubs(file, ".plt.got", &imports, table);
  }
  keys_free(&imports.slots);
  ARRAY_FREE(imports.names);
}
