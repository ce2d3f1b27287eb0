// Taking objects and arrays apart, where speed matters less than plain code.
#pragma once

#include "wire/json.h"

// Fills `values` with the object's members of those names, which end with NULL. An absent one is zeroed.
void json_take_members(struct json *json, const char *const *names, struct json_value *values);
// For the array that comes next.
#define EACH_ELEMENT_OF(json)                                                                                \
  if (json_enter(json, '['))                                                                                 \
    while (json_next_element(json))

static inline int64_t json_int_or(struct json_value value, int64_t otherwise) {
  int64_t number;
  return json_to_int(value, &number) ? number : otherwise;
}

static inline double json_real_or(struct json_value value, double otherwise) {
  double number;
  return json_to_double(value, &number) ? number : otherwise;
}

static inline struct span json_text_of(struct json_value value) {
  return value.type == JSON_STRING ? value.text : SPAN("");
}

// A parser for an array that json_value skipped. For anything else it has nothing to give.
static inline struct json json_array_of(struct json_value value) {
  return json_over(value.type == JSON_ARRAY ? value.text : (struct span){0});
}

static inline struct json json_object_of(struct json_value value) {
  return json_over(value.type == JSON_OBJECT ? value.text : (struct span){0});
}

#define JSON_NAMES(...) ((const char *const[]){__VA_ARGS__, NULL})
// The member of an object that json_value skipped, or nothing.
static inline struct json_value json_member_of(struct json_value object, const char *key) {
  return object.type == JSON_OBJECT ? json_find_member(object.text, span_of(key)) : (struct json_value){0};
}
