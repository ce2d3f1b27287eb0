#include "symbols/unwind.h"

#include <dwarf.h>

static const struct {
  int stack_pointer, frame_pointer, count;
} layouts[] = {[UNWIND_X86_64] = {7, 6, 17}, [UNWIND_ARM64] = {31, 29, 32}};

uint64_t unwind_stack_pointer(const struct unwind_state *state) {
  return state->registers[layouts[state->machine].stack_pointer];
}

static bool read_stack(const struct unwind_state *state, uint64_t address, uint64_t *value) {
  uint64_t offset = address - state->stack_address;
  if (state->stack.size < 8 || offset > state->stack.size - 8) return false;
  *value = load_u64(state->stack.data + offset);
  return true;
}

// The part of DWARF's stack machine that compilers, linkers and libc use in call frame information.
struct evaluation {
  const struct unwind_state *state;
  uint64_t cfa;
  uint64_t values[16];
  size_t depth;
  bool is_value; // the result is the register's value, not the place where it was saved
};

static bool push(struct evaluation *evaluation, uint64_t value) {
  if (evaluation->depth == COUNT_OF(evaluation->values)) return false;
  evaluation->values[evaluation->depth++] = value;
  return true;
}

static bool push_register(struct evaluation *evaluation, uint64_t number, uint64_t offset) {
  return number < UNWIND_REGISTERS && push(evaluation, evaluation->state->registers[number] + offset);
}

static bool apply_binary(struct evaluation *evaluation, uint8_t atom) {
  if (evaluation->depth < 2) return false;
  uint64_t b = evaluation->values[--evaluation->depth], *a = &evaluation->values[evaluation->depth - 1];
  switch (atom) {
  case DW_OP_plus: *a += b; return true;
  case DW_OP_minus: *a -= b; return true;
  case DW_OP_mul: *a *= b; return true;
  case DW_OP_and: *a &= b; return true;
  case DW_OP_or: *a |= b; return true;
  case DW_OP_shl: *a <<= b & 63; return true;
  case DW_OP_ge: *a = (int64_t)*a >= (int64_t)b; return true;
  case DW_OP_drop: return true;
  default: return false;
  }
}

static bool apply(struct evaluation *evaluation, const Dwarf_Op *op) {
  if (op->atom >= DW_OP_lit0 && op->atom <= DW_OP_lit31) return push(evaluation, op->atom - DW_OP_lit0);
  if (op->atom >= DW_OP_const1u && op->atom <= DW_OP_consts) return push(evaluation, op->number);
  if (op->atom >= DW_OP_breg0 && op->atom <= DW_OP_breg31)
    return push_register(evaluation, op->atom - DW_OP_breg0, op->number);
  uint64_t *top = evaluation->depth ? &evaluation->values[evaluation->depth - 1] : NULL;
  switch (op->atom) {
  case DW_OP_call_frame_cfa: return push(evaluation, evaluation->cfa);
  case DW_OP_bregx: return push_register(evaluation, op->number, op->number2);
  case DW_OP_regx: evaluation->is_value = true; return push_register(evaluation, op->number, 0);
  case DW_OP_stack_value: evaluation->is_value = true; return true;
  case DW_OP_plus_uconst: return push(evaluation, op->number) && apply_binary(evaluation, DW_OP_plus);
  case DW_OP_deref: return top && read_stack(evaluation->state, *top, top);
  default: return apply_binary(evaluation, op->atom);
  }
}

static bool evaluate(struct evaluation *evaluation, const Dwarf_Op *ops, size_t count, uint64_t *result) {
  for (size_t i = 0; i < count; i++)
    if (!apply(evaluation, &ops[i])) return false;
  if (evaluation->depth) *result = evaluation->values[evaluation->depth - 1];
  return evaluation->depth > 0;
}

// Leaves `value` as it is when the frame did not touch the register.
static enum unwind_outcome restore(const struct unwind_state *state, Dwarf_Frame *frame, uint64_t cfa,
                                   int number, uint64_t *value) {
  Dwarf_Op room[3], *ops;
  size_t count;
  if (dwarf_frame_register(frame, number, room, &ops, &count) != 0) return UNWIND_NO_RULE;
  if (!count) return ops ? UNWIND_OUTERMOST : UNWIND_STEPPED; // "undefined" and "same value"
  struct evaluation evaluation = {state, cfa};
  uint64_t result;
  if (!evaluate(&evaluation, ops, count, &result)) return UNWIND_NO_RULE;
  if (!evaluation.is_value) return read_stack(state, result, value) ? UNWIND_STEPPED : UNWIND_OUT_OF_STACK;
  *value = result;
  return UNWIND_STEPPED;
}

static uint32_t changed_registers(Dwarf_Frame *frame, enum unwind_machine machine) {
  uint32_t changed = 0;
  Dwarf_Op room[3], *ops;
  size_t count;
  for (int number = 0; frame && number < layouts[machine].count; number++)
    changed |= (uint32_t)(dwarf_frame_register(frame, number, room, &ops, &count) == 0 && count) << number;
  return changed;
}

static enum unwind_outcome step_by_rule(struct unwind_state *state, struct unwind_rule rule) {
  Dwarf_Frame *frame = rule.frame;
  Dwarf_Op *ops;
  size_t count;
  uint64_t cfa;
  bool signal_frame;
  int return_register = dwarf_frame_info(frame, NULL, NULL, &signal_frame);
  struct evaluation evaluation = {state};
  if (return_register < 0 || return_register >= UNWIND_REGISTERS ||
      dwarf_frame_cfa(frame, &ops, &count) != 0 || !evaluate(&evaluation, ops, count, &cfa))
    return UNWIND_NO_RULE;

  struct unwind_state caller = *state;
  caller.registers[layouts[state->machine].stack_pointer] = cfa;
  for (uint32_t left = rule.changed | 1U << return_register; left; left &= left - 1) {
    int number = __builtin_ctz(left);
    enum unwind_outcome outcome = restore(state, frame, cfa, number, &caller.registers[number]);
    if (number == return_register && outcome != UNWIND_STEPPED) return outcome;
  }
  caller.pc = caller.registers[return_register];
  caller.interrupted = signal_frame;
  caller.by_frame_pointer = false;
  if (caller.pc == state->pc && unwind_stack_pointer(&caller) == unwind_stack_pointer(state))
    return UNWIND_NO_RULE;
  *state = caller;
  return state->pc ? UNWIND_STEPPED : UNWIND_OUTERMOST;
}

// On both machines the frame pointer points at the caller's frame pointer, followed by the return address.
static enum unwind_outcome step_by_frame_pointer(struct unwind_state *state) {
  uint64_t *frame_pointer = &state->registers[layouts[state->machine].frame_pointer], record = *frame_pointer;
  // Zero ends a chain of frame pointers, but elsewhere the register can hold anything.
  if (!record) return state->by_frame_pointer ? UNWIND_OUTERMOST : UNWIND_NO_RULE;
  if (record < unwind_stack_pointer(state) || !read_stack(state, record + 8, &state->pc) ||
      !read_stack(state, record, frame_pointer))
    return UNWIND_NO_RULE;
  state->registers[layouts[state->machine].stack_pointer] = record + 16;
  state->interrupted = false;
  state->by_frame_pointer = true;
  return state->pc ? UNWIND_STEPPED : UNWIND_OUTERMOST;
}

// Between its first instruction and its last, a trampoline has one word on the stack: padding in Python 3.12,
// and the caller's frame pointer from 3.13 on.
enum unwind_outcome unwind_python_trampoline(struct unwind_state *state, bool has_frame) {
  if (state->machine != UNWIND_X86_64) return step_by_frame_pointer(state);
  uint64_t *stack_pointer = &state->registers[layouts[UNWIND_X86_64].stack_pointer],
           *frame_pointer = &state->registers[layouts[UNWIND_X86_64].frame_pointer];
  uint64_t return_slot = *stack_pointer + (has_frame ? 8 : 0);
  if (!read_stack(state, return_slot, &state->pc)) return UNWIND_OUT_OF_STACK;
  if (has_frame && *frame_pointer == *stack_pointer) read_stack(state, *stack_pointer, frame_pointer);
  *stack_pointer = return_slot + 8;
  state->interrupted = false;
  return UNWIND_STEPPED;
}

static Dwarf *open_debug_frame(const struct elf_file *file) {
  return elf_file_has(file, ".debug_frame") ? dwarf_open(file) : NULL;
}

static Dwarf_Frame *read_rule(const struct binary *binary, struct unwind_rules *rules, uint64_t offset) {
  if (!rules->opened) {
    rules->opened = true;
    rules->eh_frame = ELF_CHECKED(dwarf_getcfi_elf(binary->file->elf));
    rules->debug_info = open_debug_frame(binary->debug);
    if (!rules->debug_info) rules->debug_info = open_debug_frame(binary->file);
  }
  uint64_t address;
  if (!elf_file_address_of(binary->file, offset, &address)) return NULL;
  Dwarf_CFI *sources[] = {rules->eh_frame, rules->debug_info ? dwarf_getcfi(rules->debug_info) : NULL};
  Dwarf_Frame *frame;
  for (size_t i = 0; i < COUNT_OF(sources); i++)
    if (sources[i] && ELF_CHECKED(dwarf_cfi_addrframe(sources[i], address, &frame) == 0)) return frame;
  return NULL;
}

// The dynamic linker's first instructions have no rules, and no caller.
static bool is_at_entry_point(const struct elf_file *file, uint64_t offset) {
  enum { ENTRY_CODE_SIZE = 128 };
  GElf_Ehdr header;
  uint64_t address;
  return gelf_getehdr(file->elf, &header) && header.e_entry && elf_file_address_of(file, offset, &address) &&
         address - header.e_entry < ENTRY_CODE_SIZE;
}

enum unwind_outcome unwind_step(struct unwind_state *state, const struct binary *binary,
                                struct unwind_rules *rules, uint64_t offset) {
  if (!binary->file) return step_by_frame_pointer(state);
  uint32_t known = keys_add(&rules->offsets, offset, 0);
  if (known == rules->list.count) {
    Dwarf_Frame *frame = read_rule(binary, rules, offset);
    ARRAY_PUSH(rules->list, (struct unwind_rule){frame, changed_registers(frame, state->machine)});
  }
  // The stubs of x86-64's linkage table compute their frame from the program counter, register 16.
  if (state->machine == UNWIND_X86_64) state->registers[16] = state->pc;
  if (rules->list.items[known].frame) return step_by_rule(state, rules->list.items[known]);
  enum unwind_outcome outcome = step_by_frame_pointer(state);
  return outcome == UNWIND_NO_RULE && is_at_entry_point(binary->file, offset) ? UNWIND_OUTERMOST : outcome;
}

void unwind_rules_free(struct unwind_rules *rules) {
  ARRAY_EACH (rule, rules->list) free(rule->frame);
  ARRAY_FREE(rules->list);
  keys_free(&rules->offsets);
  if (rules->eh_frame) dwarf_cfi_end(rules->eh_frame);
  if (rules->debug_info) dwarf_end(rules->debug_info);
}
