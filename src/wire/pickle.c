#include "wire/pickle.h"

#include <inttypes.h>

#include "wire/cursor.h"

// clang-format off
enum {
  MARK = 0x28, EMPTY_TUPLE = 0x29, STOP = 0x2e, BINFLOAT = 0x47, BININT = 0x4a, BININT1 = 0x4b, BININT2 = 0x4d,
  PUSH_NONE = 0x4e, BINUNICODE = 0x58, EMPTY_LIST = 0x5d, APPEND = 0x61, APPENDS = 0x65, BINGET = 0x68,
  LONG_BINGET = 0x6a, BINPUT = 0x71, LONG_BINPUT = 0x72, SETITEM = 0x73, TUPLE = 0x74, SETITEMS = 0x75,
  EMPTY_DICT = 0x7d, PROTO = 0x80, TUPLE1 = 0x85, TUPLE2 = 0x86, TUPLE3 = 0x87, NEWTRUE = 0x88, NEWFALSE = 0x89,
  LONG1 = 0x8a, SHORT_BINUNICODE = 0x8c, BINUNICODE8 = 0x8d, MEMOIZE = 0x94, FRAME = 0x95,
};
// clang-format on

enum { READ_SIZE = 256 << 10, LONGEST_BUT_TEXT = 2 + UINT8_MAX, KIND_BITS = 3 };
enum outcome { GO_ON, STOPPED, DAMAGED, NOT_DATA, TOO_LARGE };

struct machine {
  const struct pickle_builder *builder;
  ARRAY(struct pickle_value) stack;
  u32_array marks;
  u32_array memo;    // a number, then a kind
  i64_array numbers; // of integers in the memo, which are too long for it
};

static inline enum outcome push(struct machine *machine, enum pickle_kind kind, int64_t number) {
  ARRAY_PUSH(machine->stack, (struct pickle_value){kind, NONE, number});
  return GO_ON;
}

static inline enum outcome recall(struct machine *machine, uint32_t slot) {
  if (slot >= machine->memo.count) return DAMAGED;
  uint32_t kept = machine->memo.items[slot];
  struct pickle_value value = {kept & ((1 << KIND_BITS) - 1), slot, kept >> KIND_BITS};
  if (value.kind == PICKLE_INT) value.number = machine->numbers.items[value.number];
  ARRAY_PUSH(machine->stack, value);
  return GO_ON;
}

// Writers number slots in order, from 0 or 1.
static inline enum outcome memoize(struct machine *machine, size_t slot) {
  if (!machine->stack.count || slot > machine->memo.count + 1) return DAMAGED;
  struct pickle_value *top = &ARRAY_LAST(machine->stack);
  int64_t number = top->kind == PICKLE_INT ? (int64_t)machine->numbers.count : top->number;
  if (number >= PICKLE_NUMBER_LIMIT || slot >= NONE - 2) return TOO_LARGE;
  if (top->kind == PICKLE_INT) ARRAY_PUSH(machine->numbers, top->number);
  while (machine->memo.count <= slot) ARRAY_PUSH(machine->memo, 0);
  machine->memo.items[slot] = (uint32_t)number << KIND_BITS | top->kind;
  top->slot = (uint32_t)slot;
  return GO_ON;
}

// How many values lie above the last mark, which is removed. SIZE_MAX if there is none.
static size_t take_mark(struct machine *machine) {
  if (!machine->marks.count || ARRAY_LAST(machine->marks) > machine->stack.count) return SIZE_MAX;
  return machine->stack.count - machine->marks.items[--machine->marks.count];
}

static enum outcome fill(struct machine *machine, enum pickle_kind kind, size_t count) {
  if (count >= machine->stack.count || (kind == PICKLE_DICT && count % 2)) return DAMAGED;
  machine->stack.count -= count;
  struct pickle_value *container = &ARRAY_LAST(machine->stack);
  if (container->kind != kind) return DAMAGED;
  if (count)
    container->number = machine->builder->fill(machine->builder->context, *container, container + 1, count);
  return container->slot == NONE ? GO_ON : memoize(machine, container->slot);
}

static enum outcome make_tuple(struct machine *machine, size_t count) {
  if (count > machine->stack.count) return DAMAGED;
  machine->stack.count -= count;
  const struct pickle_builder *builder = machine->builder;
  return push(machine, PICKLE_LIST,
              count ? builder->fill(builder->context, (struct pickle_value){PICKLE_LIST},
                                    machine->stack.items + machine->stack.count, count)
                    : 0);
}

static enum outcome push_text(struct machine *machine, struct cursor *in, uint64_t size) {
  if (size > PICKLE_TEXT_LIMIT) return TOO_LARGE;
  struct span text = cursor_bytes(in, size);
  return in->failed ? GO_ON : push(machine, PICKLE_TEXT, strings_add(machine->builder->texts, text));
}

static int64_t twos_complement(struct span bytes) {
  int64_t value = bytes.size && (int8_t)bytes.data[bytes.size - 1] < 0 ? -1 : 0;
  if (bytes.size) memcpy(&value, bytes.data, MIN(bytes.size, sizeof value));
  return value;
}

static inline uint8_t next_byte(struct cursor *in) {
  struct span byte = cursor_bytes(in, 1);
  return byte.size ? (uint8_t)*byte.data : 0;
}

static inline enum outcome step(struct machine *machine, struct cursor *in) {
  uint8_t opcode = next_byte(in);
  switch (opcode) {
  case BINGET: return recall(machine, next_byte(in));
  case LONG_BINGET: return recall(machine, cursor_u32(in));
  case MEMOIZE: return memoize(machine, machine->memo.count);
  case BINPUT: return memoize(machine, next_byte(in));
  case LONG_BINPUT: return memoize(machine, cursor_u32(in));
  case BININT1: return push(machine, PICKLE_INT, next_byte(in));
  case BININT2: return push(machine, PICKLE_INT, cursor_u16(in));
  case BININT: return push(machine, PICKLE_INT, (int32_t)cursor_u32(in));
  case LONG1: return push(machine, PICKLE_INT, twos_complement(cursor_bytes(in, next_byte(in))));
  case SHORT_BINUNICODE: return push_text(machine, in, next_byte(in));
  case BINUNICODE: return push_text(machine, in, cursor_u32(in));
  case BINUNICODE8: return push_text(machine, in, cursor_u64(in));
  case BINFLOAT: cursor_u64(in); return push(machine, PICKLE_OTHER, 0);
  case PUSH_NONE:
  case NEWTRUE:
  case NEWFALSE: return push(machine, PICKLE_OTHER, 0);
  case EMPTY_DICT: return push(machine, PICKLE_DICT, 0);
  case EMPTY_LIST:
  case EMPTY_TUPLE: return push(machine, PICKLE_LIST, 0);
  case MARK: ARRAY_PUSH(machine->marks, (uint32_t)machine->stack.count); return GO_ON;
  case APPEND: return fill(machine, PICKLE_LIST, 1);
  case APPENDS: return fill(machine, PICKLE_LIST, take_mark(machine));
  case SETITEM: return fill(machine, PICKLE_DICT, 2);
  case SETITEMS: return fill(machine, PICKLE_DICT, take_mark(machine));
  case TUPLE1:
  case TUPLE2:
  case TUPLE3: return make_tuple(machine, (size_t)opcode - TUPLE1 + 1);
  case TUPLE: return make_tuple(machine, take_mark(machine));
  case PROTO: next_byte(in); return GO_ON;
  case FRAME: cursor_u64(in); return GO_ON;
  case STOP: return machine->stack.count ? STOPPED : DAMAGED;
  default: return NOT_DATA;
  }
}

// Until fewer than `spare` bytes are left. `done` receives where the opcode that it stopped at begins.
static enum outcome run(struct machine *machine, struct span bytes, size_t spare, size_t *done) {
  struct cursor in = cursor_over(bytes, false);
  enum outcome outcome = GO_ON;
  const char *opcode = in.at;
  while (cursor_left(&in) > spare && (outcome = step(machine, &in)) == GO_ON && !in.failed) opcode = in.at;
  *done = (size_t)(opcode - bytes.data);
  if (machine->stack.count + machine->marks.count > PICKLE_STACK_LIMIT) return TOO_LARGE;
  return in.failed ? GO_ON : outcome;
}

static bool fail(enum outcome outcome, uint64_t offset, uint8_t opcode, struct error *error) {
  if (outcome == NOT_DATA) {
    error_set(error, "its pickle has the opcode 0x%02x at byte %" PRIu64 ", which builds no plain data",
              opcode, offset);
    return FAIL_FIX(error, "nothing of it was run; save only dicts, lists, numbers and strings");
  }
  if (outcome == TOO_LARGE)
    error_set(error,
              "its pickle passes a limit at byte %" PRIu64 ": 16 MiB for a string, 16 million values "
              "pending, or 67 million containers",
              offset);
  else
    error_set(error, "its pickle is %s at byte %" PRIu64, outcome == DAMAGED ? "damaged" : "cut short",
              offset);
  return FAIL_FIX(error, "check that the copy is whole, or save it again");
}

bool pickle_read(struct stream *stream, const struct pickle_builder *builder, struct pickle_value *result,
                 uint64_t *size, struct error *error) {
  struct machine machine = {builder};
  AUTO_BUFFER bytes = {0};
  enum outcome outcome = GO_ON;
  bool ok = true;
  *size = 0;
  for (bool at_end = false; outcome == GO_ON && !at_end;) {
    size_t before = bytes.count, done;
    if (!(ok = stream_read(stream, &bytes, READ_SIZE, error))) break;
    at_end = bytes.count - before < READ_SIZE;
    outcome = run(&machine, buffer_span(&bytes), at_end ? 0 : LONGEST_BUT_TEXT, &done);
    *size += done;
    bytes.count -= done;
    if (done) memmove(bytes.items, bytes.items + done, bytes.count);
  }
  if (ok && outcome == STOPPED) *result = ARRAY_LAST(machine.stack);
  if (ok && outcome != STOPPED) ok = fail(outcome, *size, bytes.count ? (uint8_t)*bytes.items : 0, error);
  ARRAY_FREE(machine.stack);
  ARRAY_FREE(machine.marks);
  ARRAY_FREE(machine.memo);
  ARRAY_FREE(machine.numbers);
  return ok;
}

struct span pickle_dict_start(struct span head) {
  struct cursor in = cursor_over(head, false);
  uint8_t opcode = next_byte(&in), version = next_byte(&in);
  if (opcode != PROTO || version < 2 || version > 5) return SPAN("");
  if ((opcode = next_byte(&in)) == FRAME) {
    cursor_u64(&in);
    opcode = next_byte(&in);
  }
  return opcode == EMPTY_DICT ? cursor_rest(&in) : SPAN("");
}
