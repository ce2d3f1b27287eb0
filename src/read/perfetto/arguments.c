// An event's categories and debug annotations. Nested ones are flattened to NAME.CHILD and NAME[0].
#include "read/perfetto/reading.h"
#include "wire/json.h"

enum { DEPTH_LIMIT = 32, KEY_LIMIT = 1024 };

string_id read_category(struct reading *reading, struct sequence *sequence, struct span event) {
  buffer *joined = &reading->text;
  struct proto_field field;
  joined->count = 0;
  proto_gather(&reading->numbers, event, EVENT_CATEGORY_ID, PROTO_VARINT);
  ARRAY_EACH (id, reading->numbers) {
    if (joined->count > KEY_LIMIT) break;
    buffer_add(joined, trace_span(reading->trace, sequence_text(reading, sequence, INTERNED_CATEGORY, *id)));
    buffer_add_char(joined, ',');
  }
  EACH_FIELD (field, event) {
    if (field.number != EVENT_CATEGORY) continue;
    buffer_add(joined, field.bytes);
    buffer_add_char(joined, ',');
  }
  return joined->count ? add_text(reading, (struct span){joined->items, joined->count - 1}) : 0;
}

// Writers copy such a value as it stands, so the mark that Sonde's exports give it is not enough.
static bool is_compact_json(struct span text) {
  AUTO_BUFFER padded = {0}, copy = {0};
  buffer_add(&padded, text);
  struct json json = json_open(&padded);
  json_copy_value(&json, &copy);
  json_close(&json);
  return !json.failed_at && text.size && span_equal(buffer_span(&copy), text);
}

static struct argument interned_value(struct reading *reading, struct sequence *sequence, uint64_t id) {
  struct interned *entry = sequence_entry(reading, sequence, INTERNED_ANNOTATION_STRING, id);
  if (!entry) return (struct argument){.type = ARGUMENT_TEXT};
  if (entry->meaning == NONE) {
    struct span text =
        trace_span(reading->trace, sequence_text(reading, sequence, INTERNED_ANNOTATION_STRING, id));
    entry->is_json = proto_find(strings_span(&reading->messages, entry->message), ENTRY_IS_JSON).value &&
                     is_compact_json(text);
  }
  return (struct argument){.type = entry->is_json ? ARGUMENT_JSON : ARGUMENT_TEXT, .bits = entry->meaning};
}

// False for a field that is no plain value.
static bool take_value(struct reading *reading, struct sequence *sequence, const struct proto_field *field,
                       struct argument *argument) {
  *argument = (struct argument){.type = ARGUMENT_TEXT, .bits = field->value};
  switch (field->number) {
  case ANNOTATION_BOOL:
    *argument = (struct argument){.type = ARGUMENT_BOOL, .integer = field->value != 0};
    break;
  case ANNOTATION_INT: argument->type = ARGUMENT_INT; break;
  case ANNOTATION_POINTER:
  case ANNOTATION_UNSIGNED:
    argument->type = field->value > INT64_MAX ? ARGUMENT_UNSIGNED : ARGUMENT_INT;
    break;
  case ANNOTATION_DOUBLE: argument->type = ARGUMENT_REAL; break;
  case ANNOTATION_STRING:
  case ANNOTATION_JSON: argument->bits = add_text(reading, field->bytes); break;
  case ANNOTATION_STRING_ID: *argument = interned_value(reading, sequence, field->value); break;
  default: return false;
  }
  return true;
}

struct span annotation_name(struct reading *reading, struct sequence *sequence, struct span annotation) {
  struct proto_field id = proto_find(annotation, ANNOTATION_NAME_ID);
  if (!id.number) return proto_find(annotation, ANNOTATION_NAME).bytes;
  return trace_span(reading->trace, sequence_text(reading, sequence, INTERNED_ANNOTATION_NAME, id.value));
}

struct argument annotation_value(struct reading *reading, struct sequence *sequence, struct span annotation) {
  struct proto_field field;
  struct argument argument;
  EACH_FIELD (field, annotation)
    if (take_value(reading, sequence, &field, &argument)) return argument;
  return (struct argument){.type = ARGUMENT_TEXT};
}

static void note_skipped_argument(struct reading *reading) {
  NOTE(&reading->trace->notes, arguments_skipped, 1,
       "arguments that are typed messages, or that nest too deeply, were skipped");
}

// The key so far is in the reading's `text`.
static void read_annotation(struct reading *reading, struct sequence *sequence, struct span annotation,
                            int depth) {
  buffer *key = &reading->text;
  buffer_add(key, annotation_name(reading, sequence, annotation));
  size_t length = key->count, index = 0;
  struct proto_field field;
  struct argument argument;
  EACH_FIELD (field, annotation) {
    key->count = length;
    bool nests = field.number == ANNOTATION_MEMBER || field.number == ANNOTATION_ELEMENT;
    if (take_value(reading, sequence, &field, &argument)) {
      argument.key = add_text(reading, buffer_span(key));
      ARRAY_PUSH(reading->trace->arguments, argument);
    } else if (nests && depth < DEPTH_LIMIT && length < KEY_LIMIT) {
      if (field.number == ANNOTATION_MEMBER)
        buffer_add_char(key, '.');
      else
        buffer_format(key, "[%zu]", index++);
      read_annotation(reading, sequence, field.bytes, depth + 1);
    } else if (nests || field.number == ANNOTATION_OLD_NESTED || field.number == ANNOTATION_PROTO) {
      note_skipped_argument(reading);
    }
  }
}

static bool is_typed_argument(const struct proto_field *field) {
  switch (field->number) {
  case EVENT_CATEGORY_ID:
  case EVENT_ANNOTATION:
  case EVENT_LEGACY:
  case EVENT_CATEGORY:
  case EVENT_NAME: return false;
  case EVENT_SOURCE_ID:
  case EVENT_CORRELATION:
  case EVENT_CORRELATION_ID:
  case EVENT_CALLSTACK_ID: return true;
  default: return field->wire == PROTO_BYTES;
  }
}

void read_arguments(struct reading *reading, struct sequence *sequence, struct span event) {
  struct proto_field field;
  EACH_FIELD (field, event) {
    reading->text.count = 0;
    if (field.number == EVENT_ANNOTATION) read_annotation(reading, sequence, field.bytes, 0);
    if (is_typed_argument(&field)) note_skipped_argument(reading);
  }
}
