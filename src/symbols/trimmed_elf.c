// Writing a trimmed binary. Every section keeps its header, so that addresses and offsets mean what they did.
#include "symbols/trim.h"

enum { ALIGNMENT = 8 };

struct elf_writer {
  const struct elf_file *file;
  Elf *elf;
  uint64_t size; // so far
  buffer section_names, symbol_names, symbols;
  bool failed;
};

static uint32_t add_name(buffer *names, struct span name) {
  if (!names->count) buffer_add_char(names, '\0');
  size_t offset = names->count;
  buffer_add(names, name);
  buffer_add_char(names, '\0');
  return (uint32_t)offset;
}

// `contents` must outlast the writer. NULL on failure.
static Elf_Data *add_section(struct elf_writer *writer, GElf_Shdr header, struct span contents,
                             Elf_Type type) {
  Elf_Scn *section = ELF_CHECKED(elf_newscn(writer->elf));
  Elf_Data *data = section && contents.size ? ELF_CHECKED(elf_newdata(section)) : NULL;
  if (data) {
    *data = (Elf_Data){(char *)contents.data, type, EV_CURRENT, contents.size, .d_align = 1};
    header.sh_offset = writer->size;
    header.sh_size = contents.size;
    header.sh_addralign = MAX(header.sh_addralign, 1);
    writer->size += (contents.size + ALIGNMENT - 1) / ALIGNMENT * ALIGNMENT;
  }
  writer->failed |= !section || (contents.size && !data) || !gelf_update_shdr(section, &header);
  return data;
}

static bool is_kept(const GElf_Shdr *header, struct span name, bool keeps_unwinding) {
  if (header->sh_type == SHT_NOBITS) return false;
  if (span_is(name, ".note.gnu.build-id") || span_is(name, ".gnu_debuglink")) return true;
  if (header->sh_type == SHT_NOTE) return header->sh_flags & SHF_ALLOC;
  return keeps_unwinding && (span_starts_with(name, ".eh_frame") || span_is(name, ".debug_frame") ||
                             span_is(name, ".gnu_debugdata"));
}

static void copy_sections(struct elf_writer *writer, bool keeps_unwinding) {
  Elf *original = writer->file->elf;
  size_t names;
  GElf_Shdr header;
  writer->failed |= elf_getshdrstrndx(original, &names) != 0;
  for (Elf_Scn *section = NULL; !writer->failed && (section = elf_nextscn(original, section));) {
    if ((writer->failed = !gelf_getshdr(section, &header))) return;
    struct span name = span_of(ELF_CHECKED(elf_strptr(original, names, header.sh_name)));
    Elf_Data *data = is_kept(&header, name, keeps_unwinding) ? ELF_CHECKED(elf_rawdata(section, NULL)) : NULL;
    struct span contents = data && data->d_buf ? (struct span){data->d_buf, data->d_size} : SPAN("");
    header.sh_name = add_name(&writer->section_names, name);
    header.sh_link = header.sh_info = 0;
    if (!contents.size) header.sh_type = SHT_NOBITS;
    add_section(writer,
                contents.size || header.sh_flags & SHF_ALLOC ? header : (GElf_Shdr){.sh_type = SHT_NOBITS},
                contents, ELF_T_BYTE);
  }
}

static uint16_t code_section_at(const struct elf_file *file, uint64_t address) {
  GElf_Shdr header;
  for (Elf_Scn *section = NULL; (section = elf_nextscn(file->elf, section));)
    if (gelf_getshdr(section, &header) && header.sh_flags & SHF_EXECINSTR &&
        address - header.sh_addr < header.sh_size)
      return (uint16_t)elf_ndxscn(section);
  return SHN_UNDEF;
}

static GElf_Shdr new_header(struct elf_writer *writer, const char *name, uint32_t type) {
  return (GElf_Shdr){add_name(&writer->section_names, span_of(name)), type, .sh_addralign = 1};
}

// The first symbol of a table is empty. Its names come in the section after it.
static void add_symbols(struct elf_writer *writer, const struct symbol_table *table) {
  size_t sections = 0;
  elf_getshdrnum(writer->elf, &sections);
  GElf_Shdr header = new_header(writer, ".symtab", SHT_SYMTAB);
  header.sh_link = (uint32_t)sections + 1;
  header.sh_info = 1;
  header.sh_addralign = ALIGNMENT;
  header.sh_entsize = gelf_fsize(writer->elf, ELF_T_SYM, 1, EV_CURRENT);
  ARRAY_EXTEND(writer->symbols, (table->symbols.count + 1) * header.sh_entsize, 0);
  Elf_Data *data = add_section(writer, header, buffer_span(&writer->symbols), ELF_T_SYM);
  add_name(&writer->symbol_names, SPAN(""));
  int index = 0;
  ARRAY_EACH (symbol, table->symbols) {
    GElf_Sym entry = {add_name(&writer->symbol_names, (struct span){symbol->name, symbol->name_size}),
                      GELF_ST_INFO(STB_GLOBAL, STT_FUNC),
                      .st_shndx = code_section_at(writer->file, symbol->start), symbol->start,
                      symbol->end - symbol->start};
    writer->failed |= !gelf_update_sym(data, ++index, &entry);
  }
  add_section(writer, new_header(writer, ".strtab", SHT_STRTAB), buffer_span(&writer->symbol_names),
              ELF_T_BYTE);
}

static bool copy_headers(struct elf_writer *writer, GElf_Ehdr *header) {
  Elf *original = writer->file->elf;
  size_t count;
  if (!gelf_getehdr(original, header) || elf_getphdrnum(original, &count) != 0 ||
      !gelf_newehdr(writer->elf, gelf_getclass(original)) || !gelf_newphdr(writer->elf, count))
    return false;
  header->e_phoff = sizeof(Elf64_Ehdr);
  writer->size = header->e_phoff + count * sizeof(Elf64_Phdr);
  GElf_Phdr segment;
  for (int i = 0; i < (int)count; i++)
    if (!gelf_getphdr(original, i, &segment) || !gelf_update_phdr(writer->elf, i, &segment)) return false;
  return true;
}

static bool finish(struct elf_writer *writer, GElf_Ehdr *header) {
  size_t sections = 0;
  elf_getshdrnum(writer->elf, &sections);
  GElf_Shdr names = new_header(writer, ".shstrtab", SHT_STRTAB);
  add_section(writer, names, buffer_span(&writer->section_names), ELF_T_BYTE);
  header->e_shstrndx = (uint16_t)sections;
  header->e_shoff = writer->size;
  elf_flagelf(writer->elf, ELF_C_SET, ELF_F_LAYOUT | ELF_F_PERMISSIVE);
  return !writer->failed && sections < SHN_LORESERVE && gelf_update_ehdr(writer->elf, header) &&
         elf_update(writer->elf, ELF_C_WRITE) > 0;
}

static bool reads_back(int descriptor, struct span lines) {
  struct elf_file file = {.elf = ELF_CHECKED(elf_begin(descriptor, ELF_C_READ, NULL))};
  GElf_Shdr header;
  bool same = span_equal(elf_section_bytes(elf_file_section(&file, LINE_TABLE_SECTION, &header)), lines);
  elf_end(file.elf);
  return same;
}

bool elf_write_trimmed(const struct elf_file *file, const struct symbol_table *symbols, struct span lines,
                       bool keeps_unwinding, int descriptor) {
  struct elf_writer writer = {file, ELF_CHECKED(elf_begin(descriptor, ELF_C_WRITE, NULL))};
  GElf_Ehdr header;
  bool ok = writer.elf && elf_nextscn(file->elf, NULL) && copy_headers(&writer, &header);
  if (ok) {
    copy_sections(&writer, keeps_unwinding);
    add_symbols(&writer, symbols);
    add_section(&writer, new_header(&writer, LINE_TABLE_SECTION, SHT_PROGBITS), lines, ELF_T_BYTE);
    ok = finish(&writer, &header);
  }
  elf_end(writer.elf);
  buffer_free(&writer.section_names);
  buffer_free(&writer.symbol_names);
  buffer_free(&writer.symbols);
  return ok && reads_back(descriptor, lines);
}
