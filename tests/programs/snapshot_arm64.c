// Writes what a DWARF sample of itself would hold: x0 to x30, sp and pc, then its stack. For arm64.
#include <stdint.h>
#include <unistd.h>

static uint64_t registers[33];
static char stack[1 << 16];
static volatile int sink;
static const char *stack_end;

// It calls nothing, so its return address is only in x30.
__attribute__((noinline)) static void leaf(void) {
  __asm__ volatile("stp x19, x20, [%0, #152]\n"
                   "stp x29, x30, [%0, #232]\n"
                   "mov x9, sp\n"
                   "adr x10, .\n"
                   "stp x9, x10, [%0, #248]\n"
                   :
                   : "r"(registers)
                   : "x9", "x10", "memory");
  const volatile char *from = (const char *)registers[31]; // NOLINT(performance-no-int-to-ptr)
  for (char *to = stack; from < stack_end;) *to++ = *from++;
}

// Its frame has no fixed size, so its callers are found through x29.
__attribute__((noinline)) static void variable_frame(size_t size) {
  volatile char *room = __builtin_alloca(size);
  room[0] = 1;
  leaf();
  sink += room[0];
}

__attribute__((noinline)) static void recurse(int depth) {
  if (depth)
    recurse(depth - 1);
  else
    variable_frame(100 + (size_t)sink);
  sink++;
}

int main(int count, char **arguments) {
  stack_end = (const char *)arguments;
  recurse(count + 1);
  return write(1, registers, sizeof registers) < 0 ||
         write(1, stack, (uintptr_t)stack_end - registers[31]) < 0;
}
