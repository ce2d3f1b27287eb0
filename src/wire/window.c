#include "wire/window.h"

#include <errno.h>

#include "base/files.h"

struct span window_move(struct window *window, uint64_t offset, uint64_t size) {
  if (offset >= window->blob.size || !size) return SPAN("");
  size_t wanted = MIN(MAX(size, window->step), window->blob.size - offset);
  window->bytes.count = 0;
  int64_t got =
      descriptor_read_at(window->blob.descriptor, buffer_room(&window->bytes, wanted), wanted, offset);
  if (got < 0 && !window->failure) window->failure = errno;
  window->offset = offset;
  window->bytes.count = (size_t)MAX(got, 0);
  return (struct span){window->bytes.items, MIN(size, window->bytes.count)};
}

bool window_finish(struct window *window, struct error *error) {
  buffer_free(&window->bytes);
  if (!window->failure) return true;
  errno = window->failure;
  return FAIL_SYSTEM(error, "cannot read it");
}
