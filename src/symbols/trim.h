// Cutting a capture's symbols down to what its recording needs: the functions and lines that were hit.
//
// A trimmed binary is still an ELF file with the same build id and addresses, from which perf takes names
// too. It has no code and no data, and serves that one recording alone.
#pragma once

#include "symbols/symbolizer.h"

struct trim_options {
  bool keeps_unwinding; // the recording still holds copies of stacks
  bool is_local;        // this machine ran the binaries, so their files say when they were built
};

// After symbolizer_resolve. Each file is replaced in one step, and one that cannot be stays whole, with a
// note.
void symbolizer_trim(struct symbolizer *symbolizer, struct trim_options options, note_list *notes);

// trimmed_elf.c
// `symbols` are the functions to name, and `lines` becomes LINE_TABLE_SECTION.
bool elf_write_trimmed(const struct elf_file *file, const struct symbol_table *symbols, struct span lines,
                       bool keeps_unwinding, int descriptor);
