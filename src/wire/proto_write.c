#include "wire/proto_write.h"

#include "base/utf8.h"

void proto_put_text(buffer *out, uint32_t number, struct span text) {
  size_t start = proto_open(out, number);
  utf8_add_repaired(out, text);
  proto_close(out, start);
}

// proto_open left one byte for the length, so the contents move up to make room for more.
void proto_close_long(buffer *out, size_t start) {
  size_t size = out->count - start;
  char length[PROTO_VARINT_LIMIT];
  size_t extra = (size_t)(proto_encode_varint(length, size) - length) - 1;
  buffer_room(out, extra);
  memmove(out->items + start + extra, out->items + start, size);
  memcpy(out->items + start - 1, length, extra + 1);
  out->count += extra;
}
