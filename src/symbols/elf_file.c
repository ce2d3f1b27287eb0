#include "symbols/elf_file.h"

#include <fcntl.h>
#include <pthread.h>
#include <unistd.h>

#include "base/files.h"
#include "wire/cursor.h"

struct build_id build_id_of(struct span bytes) {
  struct build_id id = {.size = (uint8_t)MIN(bytes.size, BUILD_ID_LIMIT)};
  if (id.size) memcpy(id.bytes, bytes.data, id.size);
  static const char zeros[BUILD_ID_LIMIT];
  if (memcmp(id.bytes, zeros, sizeof zeros) == 0) id.size = 0;
  return id;
}

struct build_id build_id_from_hex(struct span hex) {
  struct build_id id = {0};
  for (; hex.size >= 2 && id.size < BUILD_ID_LIMIT; hex = span_after(hex, 2))
    id.bytes[id.size++] = (char)(hex_digit_value(hex.data[0]) * 16 + hex_digit_value(hex.data[1]));
  return id;
}

bool build_id_equal(const struct build_id *a, const struct build_id *b) {
  return memcmp(a->bytes, b->bytes, sizeof a->bytes) == 0;
}

struct build_id build_id_in_notes(struct span notes) {
  struct cursor cursor = cursor_over(notes, false);
  while (cursor_left(&cursor)) {
    uint32_t name_size = cursor_u32(&cursor), size = cursor_u32(&cursor), type = cursor_u32(&cursor);
    struct span name = cursor_padded_text(&cursor, ((uint64_t)name_size + 3) & ~UINT64_C(3));
    struct span contents = cursor_bytes(&cursor, size);
    if (type == NT_GNU_BUILD_ID && span_is(name, "GNU")) return build_id_of(contents);
    cursor_bytes(&cursor, -size & 3);
  }
  return (struct build_id){0};
}

static struct span data_bytes(const Elf_Data *data) {
  return data && data->d_buf ? (struct span){data->d_buf, data->d_size} : SPAN("");
}

struct span elf_section_bytes(Elf_Scn *section) {
  return data_bytes(section ? ELF_CHECKED(elf_getdata(section, NULL)) : NULL);
}

// libelf puts the headers of notes into our byte order.
static struct build_id find_build_id(Elf *elf) {
  struct build_id id = {0};
  GElf_Shdr section_header;
  for (Elf_Scn *section = NULL; !id.size && (section = elf_nextscn(elf, section));)
    if (gelf_getshdr(section, &section_header) && section_header.sh_type == SHT_NOTE)
      id = build_id_in_notes(elf_section_bytes(section));
  GElf_Phdr segment;
  for (int i = 0; !id.size && gelf_getphdr(elf, i, &segment); i++)
    if (segment.p_type == PT_NOTE)
      id = build_id_in_notes(data_bytes(
          ELF_CHECKED(elf_getdata_rawchunk(elf, (int64_t)segment.p_offset, segment.p_filesz, ELF_T_NHDR))));
  return id;
}

static void start_libelf(void) { elf_version(EV_CURRENT); }

static struct elf_file *adopt(int descriptor, buffer image) {
  static pthread_once_t once = PTHREAD_ONCE_INIT;
  pthread_once(&once, start_libelf);
  struct elf_file *file = NEW(struct elf_file, 1);
  *file = (struct elf_file){descriptor, image,
                            ELF_CHECKED(descriptor < 0 ? elf_memory(image.items, image.count)
                                                       : elf_begin(descriptor, ELF_C_READ, NULL))};
  GElf_Ehdr header;
  if (!file->elf || !gelf_getehdr(file->elf, &header)) {
    elf_file_close(file);
    return NULL;
  }
  file->machine = header.e_machine;
  file->build_id = find_build_id(file->elf);
  return file;
}

struct elf_file *elf_file_open(const char *path) {
  // The path comes from a recording, and opening a device or a FIFO could block or have effects.
  int descriptor = path_is_file(path) ? open(path, O_RDONLY | O_CLOEXEC) : -1;
  struct elf_file *file = descriptor < 0 ? NULL : adopt(descriptor, (buffer){0});
  if (file) file->path = memory_copy_text(path);
  return file;
}

struct elf_file *elf_file_in_memory(buffer image) {
  return adopt(-1, image);
}

void elf_file_close(struct elf_file *file) {
  if (!file) return;
  elf_end(file->elf);
  if (file->descriptor >= 0) close(file->descriptor);
  buffer_free(&file->image);
  ARRAY_EACH (section, file->unpacked) buffer_free(section);
  ARRAY_FREE(file->unpacked);
  free(file->path);
  free(file);
}

Elf_Scn *elf_file_section(const struct elf_file *file, const char *name, GElf_Shdr *header) {
  size_t names;
  if (elf_getshdrstrndx(file->elf, &names) != 0) return NULL;
  for (Elf_Scn *section = NULL; (section = elf_nextscn(file->elf, section));)
    if (gelf_getshdr(section, header) &&
        span_is(span_of(ELF_CHECKED(elf_strptr(file->elf, names, header->sh_name))), name))
      return section;
  return NULL;
}

bool elf_file_has(const struct elf_file *file, const char *name) {
  GElf_Shdr header;
  return file && elf_file_section(file, name, &header) && header.sh_type != SHT_NOBITS;
}

bool elf_file_address_of(const struct elf_file *file, uint64_t offset, uint64_t *address) {
  GElf_Phdr segment;
  for (int i = 0; gelf_getphdr(file->elf, i, &segment); i++) {
    if (segment.p_type != PT_LOAD || offset - segment.p_offset >= segment.p_filesz) continue;
    *address = offset - segment.p_offset + segment.p_vaddr;
    return true;
  }
  return false;
}
