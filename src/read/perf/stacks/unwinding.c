#include "read/perf/stacks/unwinding.h"

#include "symbols/scripts.h"

enum { FRAME_LIMIT = 4096, NOT_NEEDED = -1, PROGRAM_COUNTER = -2 };

// perf numbers registers in its own way.
static int dwarf_number(enum unwind_machine machine, unsigned perf_number) {
  static const int x86_64[] = {0, 3, 2, 1, 4, 5, 6, 7, PROGRAM_COUNTER};
  if (machine == UNWIND_ARM64)
    return perf_number < 32 ? (int)perf_number : perf_number == 32 ? PROGRAM_COUNTER : NOT_NEEDED;
  if (perf_number < COUNT_OF(x86_64)) return x86_64[perf_number];
  return perf_number >= 16 && perf_number < 24 ? (int)perf_number - 8 : NOT_NEEDED;
}

// A file that was never finished names no architecture, but perf's register masks differ.
static bool machine_of(const struct perf_recording *recording, uint64_t mask, enum unwind_machine *machine) {
  struct span name = trace_span(recording->trace, recording->architecture);
  bool arm64 =
      name.size ? span_is(name, "aarch64") || span_is(name, "arm64") : (mask & 0x1FFFFFFFF) == 0x1FFFFFFFF;
  *machine = arm64 ? UNWIND_ARM64 : UNWIND_X86_64;
  return arm64 || (name.size ? span_is(name, "x86_64") : (mask & 0xFF0FFF) == 0xFF0FFF);
}

static bool load_state(const struct perf_recording *recording, const struct perf_sample *sample,
                       struct unwind_state *state) {
  *state = (struct unwind_state){.interrupted = true, .stack = sample->stack};
  uint64_t mask = sample->attr->user_registers;
  if (!sample->registers.size || !machine_of(recording, mask, &state->machine)) return false;
  for (struct cursor values = cursor_over(sample->registers, false); mask; mask &= mask - 1) {
    int number = dwarf_number(state->machine, (unsigned)__builtin_ctzll(mask));
    uint64_t value = cursor_u64(&values);
    if (number == PROGRAM_COUNTER) state->pc = value;
    if (number >= 0) state->registers[number] = value;
  }
  state->stack_address = unwind_stack_pointer(state);
  return true;
}

// Pointer authentication fills the bits above the address, and the recording does not say how many there are.
static struct unwound_frame frame_at_pc(const struct perf_recording *recording,
                                        const struct unwind_state *state, uint32_t space, uint64_t moment) {
  static const unsigned address_bits[] = {64, 52, 48, 47, 42, 39};
  struct unwound_frame frame = {.place = {UNKNOWN_MODULE, 0}};
  size_t tries = state->machine == UNWIND_ARM64 ? COUNT_OF(address_bits) : 1;
  for (size_t i = 0; i < tries && frame.place.module == UNKNOWN_MODULE; i++) {
    frame.address = (state->pc & UINT64_MAX >> (64 - address_bits[i])) - !state->interrupted;
    frame.place = perf_place_of(recording, space, frame.address, moment, &ALWAYS_VALID);
  }
  return frame;
}

static enum unwind_outcome step(struct unwind_state *state, struct mapped_module *module, uint64_t address) {
  const struct symbol *symbol =
      module->kind == MODULE_JIT ? symbol_table_at(&module->jit_symbols, address) : NULL;
  if (!symbol || !jit_symbol_is_python((struct span){symbol->name, symbol->name_size}))
    return unwind_step(state, &module->binary, &module->rules, address);
  return unwind_python_trampoline(state, address != symbol->start && address != symbol->end - 1);
}

void perf_unwind(struct perf_recording *recording, const struct perf_sample *sample, uint32_t space,
                 uint64_t moment, struct unwound *unwound) {
  note_list *notes = &recording->trace->notes;
  unwound->frames.count = 0;
  unwound->chain_end = CHAIN_NO_RULE;
  if (!load_state(recording, sample, &unwound->state)) {
    NOTE(notes, unwind_unsupported, 1,
         "DWARF stacks are unwound only for 64-bit x86 and Arm programs, so these samples have no callers. "
         "Record with --call-graph fp");
    return;
  }
  enum unwind_outcome outcome = UNWIND_STEPPED;
  const char *missing = NULL;
  while (outcome == UNWIND_STEPPED && unwound->frames.count < FRAME_LIMIT) {
    struct unwound_frame frame = frame_at_pc(recording, &unwound->state, space, moment);
    if (frame.place.module == UNKNOWN_MODULE) {
      outcome = UNWIND_NO_RULE;
      break;
    }
    frame.address += unwound->frames.count > 0;
    ARRAY_PUSH(unwound->frames, frame);
    struct mapped_module *module = symbolizer_load(&recording->symbolizer, frame.place.module);
    missing = module->kind == MODULE_FILE && !module->binary.file ? module->identity.path : NULL;
    unwound->lacked_files |= missing || (module->kind == MODULE_JIT &&
                                         !symbol_table_at(&module->jit_symbols, frame.place.address));
    outcome = step(&unwound->state, module, frame.place.address);
  }
  unwound->chain_end = outcome == UNWIND_OUTERMOST                        ? 0
                       : outcome == UNWIND_NO_RULE || !sample->stack.size ? CHAIN_NO_RULE
                                                                          : CHAIN_OUT_OF_STACK;
  if (outcome == UNWIND_NO_RULE && missing)
    NOTE(notes, unwind_binary_missing, 1,
         "stacks cannot be unwound without %s, so they lack their callers. Give the device's files with "
         "--symfs",
         missing);
}
