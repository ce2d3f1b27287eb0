// Building protobuf inside someone else's process. Sonde's usual buffer ends the program when memory runs
// out; this one remembers the failure and ignores what follows. A zeroed one is empty.
#pragma once

#include "wire/proto_read.h"

struct bytes {
  char *data;
  size_t size, capacity;
  bool failed;
};

static inline struct span bytes_span(const struct bytes *bytes) {
  return (struct span){bytes->data, bytes->size};
}

void bytes_add(struct bytes *bytes, const void *data, size_t size);
void bytes_put_int(struct bytes *bytes, uint32_t number, uint64_t value);
void bytes_put_span(struct bytes *bytes, uint32_t number, struct span contents);
// Copies a field that was read.
void bytes_put_field(struct bytes *bytes, const struct proto_field *field);
// Begins a nested message. Hand the result to bytes_close after its contents.
size_t bytes_open(struct bytes *bytes, uint32_t number);
void bytes_close(struct bytes *bytes, size_t start);
void bytes_free(struct bytes *bytes);

// The file appears whole or not at all. Sets errno on failure.
bool bytes_write_file(const char *path, struct span contents);
