// Going through the fields of a message in a file without loading their contents.
#pragma once

#include "wire/proto_read.h"
#include "wire/window.h"

struct walk {
  struct window *window;
  uint64_t at, end;
  bool broken; // a field was malformed, or ran past the end
};

struct file_field {
  uint32_t number;
  bool has_bytes;
  bool partial;          // the contents run past the end of the message, and `size` is what is there
  uint64_t value;        // of a field without bytes
  uint64_t offset, size; // of the contents
};

enum { FIELD_HEADER_LIMIT = 20 }; // two varints

static inline bool walk_next(struct walk *walk, struct file_field *field) {
  if (walk->at == walk->end || walk->broken) return false;
  struct span head = window_get(walk->window, walk->at, MIN(walk->end - walk->at, FIELD_HEADER_LIMIT));
  struct cursor cursor = proto_message(head);
  struct proto_field header;
  if (!proto_next_header(&cursor, &header)) {
    walk->broken = true;
    return false;
  }
  uint64_t offset = walk->at + head.size - cursor_left(&cursor), room = walk->end - offset;
  if (header.wire == PROTO_BYTES)
    *field =
        (struct file_field){header.number, true, header.value > room, 0, offset, MIN(header.value, room)};
  else
    *field = (struct file_field){header.number, .value = header.value, .offset = offset};
  walk->at = offset + field->size;
  walk->broken = field->partial;
  return true;
}

static inline struct walk walk_into(struct window *window, const struct file_field *field) {
  return (struct walk){window, field->offset, field->offset + field->size};
}

// Valid until the window is next used.
static inline struct span walk_bytes(const struct walk *walk, const struct file_field *field) {
  return window_get(walk->window, field->offset, field->size);
}
