#include "base/arena.h"

#include "base/memory.h"

enum { SMALLEST_BLOCK = 4 << 10, LARGEST_BLOCK = 1 << 20 };

struct arena_block {
  struct arena_block *older;
  char bytes[];
};

void *arena_allocate(struct arena *arena, size_t size) {
  size = (size + 7) & ~(size_t)7;
  if (!arena->newest || size > arena->size - arena->used) {
    size_t usual = MIN(MAX(arena->size * 2, SMALLEST_BLOCK), LARGEST_BLOCK);
    arena->size = MAX(usual, size);
    arena->used = 0;
    struct arena_block *block = memory_resize(NULL, 1, sizeof *block + arena->size);
    block->older = arena->newest;
    arena->newest = block;
  }
  void *start = arena->newest->bytes + arena->used;
  arena->used += size;
  return start;
}

struct span arena_copy(struct arena *arena, struct span span) {
  char *copy = arena_allocate(arena, span.size + 1);
  if (span.size) memcpy(copy, span.data, span.size);
  copy[span.size] = '\0';
  return (struct span){copy, span.size};
}

void arena_free(struct arena *arena) {
  while (arena->newest) {
    struct arena_block *older = arena->newest->older;
    free(arena->newest);
    arena->newest = older;
  }
  *arena = (struct arena){0};
}
