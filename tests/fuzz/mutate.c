// Changes that leave the framing sound, so that they reach past it. libFuzzer makes the rest.
#include "base/hash.h"
#include "fuzz.h"
#include "wire/proto_write.h"

size_t LLVMFuzzerMutate(uint8_t *data, size_t size, size_t limit);
size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size, size_t limit, unsigned seed);

static uint64_t state;

static size_t below(size_t count) { return count ? hash_pair(state++, 0) % count : 0; }

// Small, or at the edge of some type, whether it counts nanoseconds, microseconds or milliseconds.
static uint64_t telling_number(void) {
  static const unsigned widths[] = {0, 2, 4, 8, 16, 31, 32, 53, 62, 63, 63};
  static const unsigned units[] = {1, 1, 1, 1000, 1000000};
  uint64_t edge = UINT64_C(1) << widths[below(COUNT_OF(widths))];
  edge = edge / units[below(COUNT_OF(units))] + below(3) - 1;
  return below(4) ? edge : -edge;
}

static void add_mutated(buffer *out, struct span bytes) {
  enum { GROWTH = 64 };
  char *room = buffer_room(out, bytes.size + GROWTH);
  if (bytes.size) memcpy(room, bytes.data, bytes.size);
  out->count += LLVMFuzzerMutate((uint8_t *)room, bytes.size, bytes.size + GROWTH);
}

static bool change_field(buffer *out, struct span bytes);

static void put_changed(buffer *out, struct proto_field field) {
  if (!below(12)) field.number = 1 + (uint32_t)below(below(2) ? 16 : 140);
  if (field.wire == PROTO_BYTES) {
    size_t start = proto_open(out, field.number);
    if (!change_field(out, field.bytes)) add_mutated(out, field.bytes);
    proto_close(out, start);
  } else if (field.wire == PROTO_FIXED64) {
    proto_put_fixed64(out, field.number, telling_number() << below(2) * 52);
  } else {
    proto_put_int(out, field.number, below(2) ? telling_number() : below(16));
  }
}

// Drops, repeats or changes one protobuf field, at any depth. False if the bytes are no message.
static bool change_field(buffer *out, struct span bytes) {
  struct proto_field field, chosen = {0};
  struct span place = {0};
  struct cursor message = proto_message(bytes);
  size_t count = 0;
  for (const char *start = message.at; proto_next(&message, &field); start = message.at) {
    if (below(++count)) continue;
    chosen = field;
    place = span_between(start, message.at);
  }
  if (message.failed || !count) return false;
  size_t action = below(16);
  buffer_add(out, span_between(bytes.data, action < 3 ? place.data + place.size : place.data));
  if (action != 3) put_changed(out, chosen);
  buffer_add(out, span_between(place.data + place.size, message.end));
  return true;
}

// Replaces one run of digits. False if there is none after the place that it picks.
static bool change_digits(buffer *out, struct span bytes) {
  size_t start = below(bytes.size);
  while (start < bytes.size && !is_digit(bytes.data[start])) start++;
  size_t end = start;
  while (end < bytes.size && is_digit(bytes.data[end])) end++;
  while (start && is_digit(bytes.data[start - 1])) start--;
  if (end == bytes.size) return false;
  buffer_add(out, (struct span){bytes.data, start});
  buffer_add_int(out, (int64_t)telling_number());
  buffer_add(out, span_after(bytes, end));
  return true;
}

// A part of a summary is a message after a mark and a version.
static bool change_sealed(buffer *out, struct span bytes) {
  const struct span mark = SPAN("sonde summary\n\1");
  const char *found = memmem(bytes.data, bytes.size, mark.data, mark.size);
  for (const char *next = found; next;
       next = memmem(next + 1, (size_t)(bytes.data + bytes.size - next - 1), mark.data, mark.size))
    found = next;
  if (!found) return false;
  buffer_add(out, span_between(bytes.data, found + mark.size));
  return change_field(out, span_after(bytes, out->count));
}

size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size, size_t limit, unsigned seed) {
  state = (uint64_t)seed << 32;
  struct span bytes = {(const char *)data, size};
  AUTO_BUFFER out = {0};
  bool changed = below(4) && (change_field(&out, bytes) || change_sealed(&out, bytes) ||
                              (!out.count && below(3) && change_digits(&out, bytes)));
  if (!changed || !out.count || out.count > limit) return LLVMFuzzerMutate(data, size, limit);
  memcpy(data, out.items, out.count);
  return out.count;
}
