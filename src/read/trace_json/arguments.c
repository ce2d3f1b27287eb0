// An event's "args" as the model's arguments.
#include <errno.h>
#include <math.h>

#include "read/trace_json/reading.h"

static void set_text(struct json_batch *batch, struct argument *argument, enum argument_type type,
                     struct span text) {
  argument->type = type;
  argument->text = batch_text(batch, text);
}

// A number that fits no type keeps its digits.
static void set_token(struct json_batch *batch, struct argument *argument, struct json_value value) {
  if (span_to_int(value.text, &argument->integer)) return;
  enum json_token kind = json_classify(value.text);
  if (kind == JSON_TRUE || kind == JSON_FALSE) {
    *argument = (struct argument){argument->key, ARGUMENT_BOOL, .integer = kind == JSON_TRUE};
  } else if (kind == JSON_REAL && json_to_double(value, &argument->real) && isfinite(argument->real)) {
    argument->type = ARGUMENT_REAL;
  } else if (kind == JSON_INTEGER && value.text.data[0] != '-' &&
             (errno = 0, argument->bits = strtoull(value.text.data, NULL, 10), !errno)) {
    argument->type = ARGUMENT_UNSIGNED;
  } else {
    if (kind == JSON_WORD) batch->oddities |= JSON_BARE_WORD;
    argument->bits = 0;
    set_text(batch, argument, kind == JSON_WORD ? ARGUMENT_TEXT : ARGUMENT_JSON, value.text);
  }
}

// False if it is not valid JSON.
static bool set_container(struct json_batch *batch, struct argument *argument, struct span text) {
  AUTO(json_close) struct json json = json_over(text);
  batch->scratch.count = 0;
  json_copy_value(&json, &batch->scratch);
  set_text(batch, argument, ARGUMENT_JSON, buffer_span(&batch->scratch));
  batch->oddities |= json.oddities;
  return !json.failed_at;
}

// It is made in place: a copy would have to wait for each of its parts to be stored.
static inline bool add_argument(struct json_batch *batch, string_id key, const struct json_value *value) {
  struct trace *part = batch_part(batch);
  ARRAY_PUSH(part->arguments, (struct argument){key, ARGUMENT_INT});
  struct argument *argument = &ARRAY_LAST(part->arguments);
  if (value->type == JSON_TOKEN) {
    if (!whole_number_parse(value->text, &argument->bits)) set_token(batch, argument, *value);
  } else if (value->type == JSON_STRING) {
    set_text(batch, argument, ARGUMENT_TEXT, value->text);
  } else if (!set_container(batch, argument, value->text)) {
    part->arguments.count--;
    return false;
  }
  return true;
}

void add_arguments(struct json_batch *batch) {
  const struct json_event *event = &batch->event;
  if (!event_has(event, MEMBER_ARGS)) return;
  struct json_value whole = event->values[MEMBER_ARGS];
  const struct argument_list *list = batch_arguments(batch);
  bool ok = !list->json.failed_at;
  if (whole.type == JSON_ARRAY || whole.type == JSON_STRING)
    ok = add_argument(batch, batch_text(batch, SPAN("args")), &whole);
  ARRAY_EACH (member, list->members) ok &= add_argument(batch, member->key, &member->value);
  NOTE(&batch_part(batch)->notes, arguments_damaged, !ok,
       "arguments that are not valid JSON were left out of slices such as '%.*s'",
       SPAN_FORMAT(event_text(event, MEMBER_NAME)));
  batch->oddities |= list->json.oddities;
}
