#include "write/arrow/ipc.h"

#include "base/utf8.h"
#include "wire/flat_write.h"

// From Arrow's Schema.fbs, Message.fbs and File.fbs.
enum {
  VERSION_5 = 4,
  HEADER_SCHEMA = 1,
  HEADER_BATCH = 3,
  ARROW_INT = 2,
  ARROW_REAL = 3,
  ARROW_TEXT = 5,
  DOUBLE = 2
};
enum { MESSAGE_HEADER = 2, MESSAGE_METADATA = 4, SCHEMA_FIELDS = 1, SCHEMA_METADATA = 2 };
enum { FIELD_NAME = 0, FIELD_TYPE = 3, FIELD_CHILDREN = 5, BATCH_NODES = 1, BATCH_BUFFERS = 2 };
enum { FOOTER_SCHEMA = 1, FOOTER_BATCHES = 3, WORDS_IN_BLOCK = 3 };
#define MAGIC "ARROW1"

// The second keeps the texts' 32-bit offsets far from their end.
enum { BATCH_ROWS = 1 << 15, BATCH_TEXT_SIZE = 64 << 20 };

static void put(struct arrow_table *table, struct span bytes) {
  sink_write(table->sink, bytes);
  table->written += (int64_t)bytes.size;
}

static void put_u32(struct arrow_table *table, size_t value) {
  put(table, (struct span){(const char *)&(uint32_t){(uint32_t)value}, sizeof(uint32_t)});
}

static void put_message(struct arrow_table *table, buffer *flat) {
  flat_pad(flat);
  put_u32(table, UINT32_MAX);
  put_u32(table, flat->count);
  put(table, buffer_span(flat));
}

static void add_metadata(buffer *flat, size_t slot, const char *key, const char *value) {
  size_t pair = FLAT_TABLE(flat, flat_child_slot(flat_children(flat, slot, 1), 0), FLAT_CHILD, FLAT_CHILD);
  flat_string(flat, flat_field_slot(pair, 0), span_of(key));
  flat_string(flat, flat_field_slot(pair, 1), span_of(value));
}

static void add_field(buffer *flat, size_t slot, const struct arrow_column *column) {
  int type = column->type == CELL_TEXT ? ARROW_TEXT : column->type == CELL_REAL ? ARROW_REAL : ARROW_INT;
  size_t field = FLAT_TABLE(flat, slot, FLAT_CHILD, true, type, FLAT_CHILD, FLAT_ABSENT, FLAT_CHILD);
  AUTO_BUFFER name = {0};
  utf8_add_repaired(&name, span_of(column->name));
  flat_string(flat, flat_field_slot(field, FIELD_NAME), buffer_span(&name));
  const int64_t *details = type == ARROW_INT ? (const int64_t[]){64, true} : (const int64_t[]){DOUBLE};
  flat_table(flat, flat_field_slot(field, FIELD_TYPE), details, type == ARROW_INT ? 2 : type == ARROW_REAL);
  flat_children(flat, flat_field_slot(field, FIELD_CHILDREN), 0);
}

static void add_schema(buffer *flat, size_t slot, const struct arrow_table *table) {
  size_t schema = FLAT_TABLE(flat, slot, FLAT_ABSENT, FLAT_CHILD, FLAT_CHILD);
  size_t fields = flat_children(flat, flat_field_slot(schema, SCHEMA_FIELDS), table->columns.count);
  for (size_t i = 0; i < table->columns.count; i++)
    add_field(flat, flat_child_slot(fields, i), &table->columns.items[i]);
  add_metadata(flat, flat_field_slot(schema, SCHEMA_METADATA), "sonde.table", table->name);
}

static void begin_batch(struct arrow_table *table) {
  table->rows = table->text_size = 0;
  ARRAY_EACH (column, table->columns) {
    column->validity.count = column->values.count = column->text.count = 0;
    column->nulls = 0;
    ARRAY_EXTEND(column->validity, BATCH_ROWS / 8, 0xFF);
    ARRAY_EXTEND(column->values, sizeof(int32_t), 0);
  }
}

void arrow_begin(struct arrow_table *table) {
  AUTO_BUFFER flat = {0};
  if (table->is_file) put(table, SPAN(MAGIC "\0\0"));
  size_t message = FLAT_TABLE(&flat, flat_begin(&flat), VERSION_5, HEADER_SCHEMA, FLAT_CHILD);
  add_schema(&flat, flat_field_slot(message, MESSAGE_HEADER), table);
  put_message(table, &flat);
  begin_batch(table);
}

static void add_text(struct arrow_table *table, struct arrow_column *column, struct cell cell) {
  size_t before = column->text.count;
  if (cell.type == CELL_INTEGER) {
    buffer_add_int(&column->text, cell.integer);
  } else if (cell.type == CELL_REAL) {
    buffer_add_real(&column->text, cell.real);
  } else if (cell.type == CELL_TEXT && utf8_is_valid(cell.text)) {
    buffer_add(&column->text, cell.text);
  } else if (cell.type == CELL_TEXT) {
    utf8_add_repaired(&column->text, cell.text);
    table->repairs++;
  }
  table->text_size += column->text.count - before;
  buffer_add(&column->values,
             (struct span){(const char *)&(int32_t){(int32_t)column->text.count}, sizeof(int32_t)});
}

static void add_number(struct arrow_column *column, size_t row, struct cell cell) {
  if (column->type == CELL_REAL && cell.type == CELL_INTEGER) cell = cell_real((double)cell.integer);
  column->values.count = row * sizeof(int64_t);
  buffer_add(&column->values,
             (struct span){(const char *)&(int64_t){cell.type ? cell.integer : 0}, sizeof(int64_t)});
}

void arrow_add_row(struct arrow_table *table, const struct cell *cells) {
  size_t row = table->rows++;
  ARRAY_EACH (column, table->columns) {
    struct cell cell = *cells++;
    if (cell.type == CELL_NULL) {
      ((uint8_t *)column->validity.items)[row / 8] ^= (uint8_t)(1 << row % 8);
      column->nulls++;
    }
    if (column->type == CELL_TEXT)
      add_text(table, column, cell);
    else
      add_number(column, row, cell);
  }
  if (table->rows == BATCH_ROWS || table->text_size >= BATCH_TEXT_SIZE) arrow_end_batch(table);
}

// The buffers of a batch, and where each will lie in it.
struct body {
  ARRAY(const buffer *) buffers;
  i64_array places, nodes;
  int64_t size;
};

static void add_to_body(struct body *body, buffer *bytes) {
  ARRAY_PUSH(body->places, body->size);
  ARRAY_PUSH(body->places, (int64_t)bytes->count);
  flat_pad(bytes);
  body->size += (int64_t)bytes->count;
  ARRAY_PUSH(body->buffers, bytes);
}

static struct body gather_body(struct arrow_table *table) {
  struct body body = {0};
  ARRAY_EACH (column, table->columns) {
    ARRAY_PUSH(body.nodes, (int64_t)table->rows);
    ARRAY_PUSH(body.nodes, column->nulls);
    column->validity.count = column->nulls ? (table->rows + 7) / 8 : 0;
    add_to_body(&body, &column->validity);
    add_to_body(&body, &column->values);
    if (column->type == CELL_TEXT) add_to_body(&body, &column->text);
  }
  return body;
}

void arrow_end_batch(struct arrow_table *table) {
  if (!table->rows) return;
  struct body body = gather_body(table);
  AUTO_BUFFER flat = {0};
  size_t message = FLAT_TABLE(&flat, flat_begin(&flat), VERSION_5, HEADER_BATCH, FLAT_CHILD, body.size,
                              table->batch_key ? FLAT_CHILD : FLAT_ABSENT);
  size_t batch = FLAT_TABLE(&flat, flat_field_slot(message, MESSAGE_HEADER), (int64_t)table->rows, FLAT_CHILD,
                            FLAT_CHILD);
  flat_structs(&flat, flat_field_slot(batch, BATCH_NODES), &body.nodes, table->columns.count);
  flat_structs(&flat, flat_field_slot(batch, BATCH_BUFFERS), &body.places, body.buffers.count);
  AUTO_FREE char *value = memory_format("%lld", (long long)table->batch_value);
  if (table->batch_key)
    add_metadata(&flat, flat_field_slot(message, MESSAGE_METADATA), table->batch_key, value);
  int64_t start = table->written;
  put_message(table, &flat);
  ARRAY_APPEND(table->blocks, ((const int64_t[]){start, table->written - start, body.size}), WORDS_IN_BLOCK);
  ARRAY_EACH (bytes, body.buffers) put(table, buffer_span(*bytes));
  ARRAY_FREE(body.buffers);
  ARRAY_FREE(body.places);
  ARRAY_FREE(body.nodes);
  begin_batch(table);
}

static void put_footer(struct arrow_table *table) {
  AUTO_BUFFER flat = {0};
  size_t footer = FLAT_TABLE(&flat, flat_begin(&flat), VERSION_5, FLAT_CHILD, FLAT_ABSENT, FLAT_CHILD);
  add_schema(&flat, flat_field_slot(footer, FOOTER_SCHEMA), table);
  flat_structs(&flat, flat_field_slot(footer, FOOTER_BATCHES), &table->blocks,
               table->blocks.count / WORDS_IN_BLOCK);
  put(table, buffer_span(&flat));
  put_u32(table, flat.count);
  put(table, SPAN(MAGIC));
}

void arrow_end(struct arrow_table *table) {
  arrow_end_batch(table);
  put_message(table, &(buffer){0});
  if (table->is_file) put_footer(table);
  ARRAY_EACH (column, table->columns) {
    buffer_free(&column->validity);
    buffer_free(&column->values);
    buffer_free(&column->text);
  }
  ARRAY_FREE(table->columns);
  ARRAY_FREE(table->blocks);
}
