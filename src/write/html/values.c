#include "write/html/values.h"

#include "wire/json_write.h"
#include "write/short_name.h"

void page_put_text(buffer *json, struct span text, size_t limit) {
  AUTO_BUFFER cut = {0};
  if (text.size > limit) {
    while (limit && ((uint8_t)text.data[limit] & 0xC0) == 0x80) limit--;
    buffer_add(&cut, (struct span){text.data, limit});
    buffer_add_text(&cut, "…");
    text = buffer_span(&cut);
  }
  json_put_string(json, text);
}

void page_put_label(buffer *json, const char *key, struct span text) {
  json_put_key(json, key);
  page_put_text(json, text, PAGE_LABEL_LIMIT);
}

void page_put_name(buffer *json, struct span label, struct span name) {
  AUTO_BUFFER spelled = {0};
  spell_name(&spelled, name);
  page_put_label(json, "label", label);
  if (label.size <= PAGE_LABEL_LIMIT && span_equal(label, buffer_span(&spelled))) return;
  json_put_key(json, "name");
  page_put_text(json, buffer_span(&spelled), PAGE_NAME_LIMIT);
}

void page_put_ints(buffer *json, const int64_t *values, size_t count) {
  for (size_t i = 0; i < count; i++) {
    json_put_separator(json);
    buffer_add_int(json, values[i]);
  }
}

void page_put_texts(buffer *json, const char *key, const text_list *texts) {
  json_put_open(json, key, '[');
  ARRAY_EACH (text, *texts) {
    json_put_separator(json);
    json_put_string(json, span_of(*text));
  }
  buffer_add_char(json, ']');
}

void page_put_arrays(buffer *json, const char *const *keys, buffer *arrays, size_t count) {
  for (size_t i = 0; i < count; i++) {
    json_put_key(json, keys[i]);
    buffer_add(json, buffer_span(&arrays[i]));
    buffer_add_char(json, ']');
    buffer_free(&arrays[i]);
  }
}

void page_put_slice_name(buffer *json, struct span name, size_t limit) {
  AUTO_BUFFER shortened = {0};
  short_name(&shortened, name);
  bool is_pair = !span_equal(buffer_span(&shortened), name);
  if (is_pair) {
    buffer_add_char(json, '[');
    page_put_text(json, buffer_span(&shortened), limit);
    buffer_add_char(json, ',');
  }
  page_put_text(json, name, limit);
  AUTO_BUFFER spelled = {0};
  if (is_pair) spell_name(&spelled, name);
  if (is_pair && !span_equal(buffer_span(&spelled), name)) {
    buffer_add_char(json, ',');
    page_put_text(json, buffer_span(&spelled), limit);
  }
  if (is_pair) buffer_add_char(json, ']');
}
