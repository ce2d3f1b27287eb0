#include "read/pypto/document.h"

bool document_check(const struct json *json, const buffer *text, struct error *error) {
  if (!json->failed_at) return true;
  if (json_ran_out(json))
    error_set(error, "it is cut short");
  else
    error_set(error, "its JSON is damaged at byte %td", json->failed_at - text->items);
  return FAIL_FIX(error, "check that the program ended normally, and that the copy is whole");
}

bool hash_parse(struct span text, uint64_t *hash) {
  bool negative = span_take_prefix(&text, "-");
  uint64_t value = 0;
  for (size_t i = 0; i < text.size; i++)
    if (!is_digit(text.data[i]) || __builtin_mul_overflow(value, 10, &value) ||
        __builtin_add_overflow(value, text.data[i] - '0', &value))
      return false;
  *hash = negative ? -value : value;
  return text.size > 0;
}
