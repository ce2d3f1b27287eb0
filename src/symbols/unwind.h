// Recovering callers from registers and a copy of the stack, for x86-64 and arm64, on any host.
//
// libdw reads the call frame information. Its own unwinder is not used, because it wants a fixed address
// space for each process and works the rules out again for every frame.
#pragma once

#include <elfutils/libdw.h>

#include "base/keys.h"
#include "symbols/binary.h"

enum unwind_machine { UNWIND_X86_64, UNWIND_ARM64 };
enum { UNWIND_REGISTERS = 32 };

struct unwind_state {
  enum unwind_machine machine;
  uint64_t pc;
  bool interrupted;                     // pc is where the code stopped, and not a return address
  bool by_frame_pointer;                // that is how the last step was made
  uint64_t registers[UNWIND_REGISTERS]; // by DWARF number
  struct span stack;
  uint64_t stack_address;
};

struct unwind_rule {
  Dwarf_Frame *frame; // NULL where there is none
  uint32_t changed;   // a bit for each register that the caller has another value in
};

// One binary's rules, read as they are needed. A zeroed one is ready for use.
struct unwind_rules {
  bool opened;
  Dwarf_CFI *eh_frame;
  Dwarf *debug_info;
  struct keys offsets;
  ARRAY(struct unwind_rule) list;
};

enum unwind_outcome {
  UNWIND_STEPPED,
  UNWIND_OUTERMOST,
  UNWIND_OUT_OF_STACK, // the copy of the stack ended first
  UNWIND_NO_RULE,
};

// Moves to the caller of the code at `offset` in the binary. Where there is no rule or no binary, it tries
// the frame pointer.
enum unwind_outcome unwind_step(struct unwind_state *state, const struct binary *binary,
                                struct unwind_rules *rules, uint64_t offset);
// The same for the code that CPython generates to give each of its functions a frame, which has no rules.
enum unwind_outcome unwind_python_trampoline(struct unwind_state *state, bool has_frame);
uint64_t unwind_stack_pointer(const struct unwind_state *state);
void unwind_rules_free(struct unwind_rules *rules);
