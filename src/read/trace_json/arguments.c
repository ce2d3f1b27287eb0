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
  if (whole_number_parse(value.text, &argument->bits) || span_to_int(value.text, &argument->integer)) return;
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

static void add_argument(struct json_batch *batch, struct span key, struct json *json) {
  struct argument argument = {batch_text(batch, key), ARGUMENT_INT};
  if ((json_peek(json) | 0x20) == '{') {
    batch->scratch.count = 0;
    json_copy_value(json, &batch->scratch);
    set_text(batch, &argument, ARGUMENT_JSON, buffer_span(&batch->scratch));
  } else {
    struct json_value value = json_value(json);
    if (value.type == JSON_STRING)
      set_text(batch, &argument, ARGUMENT_TEXT, value.text);
    else
      set_token(batch, &argument, value);
  }
  if (!json->failed_at) ARRAY_PUSH(batch_part(batch)->arguments, argument);
}

void add_arguments(struct json_batch *batch) {
  const struct json_event *event = &batch->event;
  if (!event_has(event, MEMBER_ARGS)) return;
  struct json_value whole = event->values[MEMBER_ARGS];
  AUTO(json_close)
  struct json args = whole.type == JSON_ARRAY ? json_over(whole.text) : event_object(event, MEMBER_ARGS);
  if (whole.type == JSON_ARRAY)
    add_argument(batch, SPAN("args"), &args);
  else if (whole.type == JSON_STRING)
    ARRAY_PUSH(batch_part(batch)->arguments, (struct argument){batch_text(batch, SPAN("args")), ARGUMENT_TEXT,
                                                               .text = batch_text(batch, whole.text)});
  else
    for (struct span key; json_next_member(&args, &key);) add_argument(batch, key, &args);
  NOTE(&batch_part(batch)->notes, arguments_damaged, args.failed_at != NULL,
       "arguments that are not valid JSON were left out of slices such as '%.*s'",
       SPAN_FORMAT(event_text(event, MEMBER_NAME)));
  batch->oddities |= args.oddities;
}
