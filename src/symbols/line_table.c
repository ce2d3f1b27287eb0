#include "symbols/line_table.h"

#include "wire/proto_write.h"

// A protobuf message. Texts come first, and are numbered from 1. An address holds plain varints: itself, its
// distance into its function, and a function, a file and a line for each place.
enum { TABLE_TEXT = 1, TABLE_ADDRESS, TABLE_FILE, TABLE_WAS_STRIPPED, TABLE_HAD_DEBUG_INFO };
enum { FILE_PATH = 1, FILE_DIGEST, FILE_BUILT };

const struct address_lines *line_table_find(const struct line_table *table, uint64_t address) {
  uint32_t row = keys_find(&table->addresses, address, 0);
  return row == NONE ? NULL : &table->list.items[row];
}

void line_table_set(struct line_table *table, uint64_t address, uint64_t into_function, size_t first_place) {
  uint32_t row = keys_add(&table->addresses, address, 0);
  ARRAY_EXTEND(table->list, (size_t)row + 1, 0);
  table->list.items[row] = (struct address_lines){into_function, (uint32_t)first_place,
                                                  (uint32_t)(table->places.count - first_place)};
}

static void put_address(const struct line_table *table, size_t row, buffer *out) {
  const struct address_lines *lines = &table->list.items[row];
  size_t field = proto_open(out, TABLE_ADDRESS);
  proto_put_varint(out, table->addresses.list.items[row].a);
  proto_put_varint(out, lines->into_function);
  for (uint32_t i = 0; i < lines->places; i++) {
    const struct source_place *place = &table->places.items[lines->first_place + i];
    proto_put_varint(out, place->function);
    proto_put_varint(out, place->file);
    proto_put_varint(out, place->line);
  }
  proto_close(out, field);
}

void line_table_encode(const struct line_table *table, buffer *out) {
  ARRAY_EACH (text, table->texts.list) proto_put_bytes(out, TABLE_TEXT, *text);
  for (size_t row = 0; row < table->list.count; row++) put_address(table, row, out);
  ARRAY_EACH (file, table->files) {
    size_t field = proto_open(out, TABLE_FILE);
    proto_put_int(out, FILE_PATH, file->path);
    proto_put_int(out, FILE_DIGEST, file->digest);
    proto_put_int(out, FILE_BUILT, (uint64_t)file->built);
    proto_close(out, field);
  }
  proto_put_int(out, TABLE_WAS_STRIPPED, table->was_stripped);
  proto_put_int(out, TABLE_HAD_DEBUG_INFO, table->had_debug_info);
}

static string_id checked_text(const struct line_table *table, uint64_t id, struct cursor *message) {
  if (id < strings_count(&table->texts)) return (string_id)id;
  message->failed = true;
  return 0;
}

static void take_address(struct line_table *table, struct span bytes, struct cursor *message) {
  struct cursor numbers = proto_message(bytes);
  uint64_t address = proto_varint(&numbers), into_function = proto_varint(&numbers);
  size_t first = table->places.count;
  while (cursor_left(&numbers)) {
    string_id function = checked_text(table, proto_varint(&numbers), message),
              file = checked_text(table, proto_varint(&numbers), message);
    ARRAY_PUSH(table->places, (struct source_place){function, file, (uint32_t)proto_varint(&numbers)});
  }
  message->failed |= numbers.failed;
  if (!message->failed) line_table_set(table, address, into_function, first);
}

bool line_table_decode(struct line_table *table, struct span bytes) {
  struct cursor message = proto_message(bytes);
  for (struct proto_field field; !message.failed && proto_next(&message, &field);) {
    if (field.number == TABLE_TEXT)
      message.failed = strings_add(&table->texts, field.bytes) + 1 != strings_count(&table->texts);
    if (field.number == TABLE_ADDRESS) take_address(table, field.bytes, &message);
    if (field.number == TABLE_FILE)
      ARRAY_PUSH(table->files, (struct source_file){
                                   checked_text(table, proto_find(field.bytes, FILE_PATH).value, &message),
                                   checked_text(table, proto_find(field.bytes, FILE_DIGEST).value, &message),
                                   (int64_t)proto_find(field.bytes, FILE_BUILT).value});
    if (field.number == TABLE_WAS_STRIPPED) table->was_stripped = field.value;
    if (field.number == TABLE_HAD_DEBUG_INFO) table->had_debug_info = field.value;
  }
  return !message.failed;
}

void line_table_free(struct line_table *table) {
  strings_free(&table->texts);
  keys_free(&table->addresses);
  ARRAY_FREE(table->list);
  ARRAY_FREE(table->places);
  ARRAY_FREE(table->files);
}
