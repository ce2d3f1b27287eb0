// The target for the files that name a recording's code: ELF binaries, kallsyms and JIT maps.
#include <sanitizer/lsan_interface.h>

#include "fuzz.h"
#include "symbols/demangle.h"
#include "symbols/unwind.h"

enum { PLACES_LIMIT = 64, STACK_ADDRESS = 0x7000, STACK_WORDS = 32 };

// Where libdw finds rules by segment it has libelf load the whole file, and libelf 0.188 then forgets the
// sections that it had read. The other targets still notice a file that Sonde leaves open.
const char *__lsan_default_suppressions(void) {
  const char *target = getenv("SONDE_FUZZ_TARGET");
  return target && strcmp(target, "elf") == 0 ? "leak:libelf.so\n" : "";
}
const char *__lsan_default_options(void) { return "print_suppressions=0"; }

// Whatever a symbol holds has a name, if not that symbol's own.
static void check_table(const struct symbol_table *table) {
  AUTO_BUFFER name = {0};
  ARRAY_EACH (symbol, table->symbols) {
    REQUIRE(symbol->start >= symbol->end || symbol_table_find(table, symbol->end - 1).size);
    name.count = 0;
    demangle(&name, (struct span){symbol->name, symbol->name_size});
  }
}

static void parse_text(struct span text, void (*parse)(struct symbol_table *, struct span)) {
  struct symbol_table table = {0};
  parse(&table, text);
  check_table(&table);
  symbol_table_free(&table);
}

// Every register and every word of the stack points into the stack, so that rules can be followed far.
static void unwind_from(const struct binary *binary, struct unwind_rules *rules, uint64_t offset) {
  uint64_t stack[STACK_WORDS];
  struct unwind_state state = {binary->file->machine == EM_AARCH64 ? UNWIND_ARM64 : UNWIND_X86_64, offset,
                               .stack = {(const char *)stack, sizeof stack}, .stack_address = STACK_ADDRESS};
  for (size_t i = 0; i < STACK_WORDS; i++) stack[i] = STACK_ADDRESS + 8 * i;
  for (size_t i = 0; i < UNWIND_REGISTERS; i++) state.registers[i] = STACK_ADDRESS;
  unwind_step(&state, binary, rules, offset);
}

static void visit_code(struct binary *binary) {
  struct unwind_rules rules = {0};
  GElf_Phdr segment;
  size_t places = 0;
  AUTO_FREE u64_array offsets = {0};
  for (int i = 0; gelf_getphdr(binary->file->elf, i, &segment); i++)
    for (uint64_t at = 0; segment.p_flags & PF_X && at < segment.p_filesz && places < PLACES_LIMIT;
         places++) {
      ARRAY_PUSH(offsets, segment.p_offset + at);
      unwind_from(binary, &rules, segment.p_offset + at);
      at += segment.p_filesz / PLACES_LIMIT + 1;
    }
  binary_resolve(binary, &offsets);
  unwind_rules_free(&rules);
}

// The files that are packed after the first can be its debug file.
void fuzz_elf(struct span bytes) {
  unpack_files(bytes, "in", "program");
  struct binary binary;
  binary_open(&binary, &(struct binary_identity){"/program"}, &(struct symbol_search){.symfs = "in"});
  if (binary.file) visit_code(&binary);
  check_table(&binary.symbols);
  binary_close(&binary);
  build_id_in_notes(bytes);
  parse_text(bytes, symbol_table_parse_kallsyms);
  parse_text(bytes, symbol_table_parse_jit_map);
}
