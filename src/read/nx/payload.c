#include "read/nx/payload.h"

#include "wire/cursor.h"

enum { INFO_MAGIC = 0x2211EEFF, DATABASE_MAGIC = 0x1122FFEE, FRAME_VERSION = 1 };

static bool remove_frame(struct span *file, uint32_t expected_magic, struct error *error) {
  struct cursor cursor = cursor_over(*file, false);
  uint32_t magic = cursor_u32(&cursor), version = cursor_u32(&cursor), size = cursor_u32(&cursor);
  if (cursor.failed || magic != expected_magic) return true;
  if (version != FRAME_VERSION)
    return FAIL(error, "its version is %u, and Sonde reads %d", version, FRAME_VERSION);
  if (size != cursor_left(&cursor))
    return FAIL(error, "its header promises %u bytes, but %zu follow", size, cursor_left(&cursor));
  *file = cursor_rest(&cursor);
  return true;
}

static struct span as_text(struct span bytes) {
  while (bytes.size && !bytes.data[bytes.size - 1]) bytes.size--;
  span_take_prefix(&bytes, "\xEF\xBB\xBF");
  return bytes;
}

bool nx_database_payload(struct span *file, struct error *error) {
  if (!remove_frame(file, DATABASE_MAGIC, error)) return false;
  *file = as_text(*file);
  return true;
}

static bool parse_id(struct span word, u32_array *stripes, struct error *error) {
  struct span digits = word;
  uint64_t hex = 0;
  int64_t id = -1;
  if (span_take_prefix(&digits, "0x") || span_take_prefix(&digits, "0X")) {
    if (span_to_hex(digits, &hex) && hex <= UINT32_MAX) id = (int64_t)hex;
  } else if (!span_to_int(digits, &id)) {
    id = -1;
  }
  if (id < 0 || id > UINT32_MAX)
    return FAIL(error, "'%.*s' is not a stripe's number", (int)MIN(word.size, 40), word.data);
  ARRAY_PUSH(*stripes, (uint32_t)id);
  return true;
}

static bool parse_text(struct span text, u32_array *stripes, struct error *error) {
  while (text.size) {
    size_t size = 0;
    while (size < text.size && !(text.data[size] && strchr(" \t\n\v\f\r,;", text.data[size]))) size++;
    if (size && !parse_id((struct span){text.data, size}, stripes, error)) return false;
    text = span_after(text, size + 1);
  }
  return true;
}

bool nx_info_parse(struct span file, bool is_text, u32_array *stripes, struct error *error) {
  if (is_text) return parse_text(as_text(file), stripes, error);
  if (!remove_frame(&file, INFO_MAGIC, error)) return false;
  if (file.size % sizeof(uint32_t)) return FAIL(error, "it is not a whole number of 32-bit words");
  for (struct cursor cursor = cursor_over(file, false); cursor_left(&cursor);)
    ARRAY_PUSH(*stripes, cursor_u32(&cursor));
  return true;
}
