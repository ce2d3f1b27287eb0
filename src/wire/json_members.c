#include "wire/json_members.h"

void json_take_members(struct json *json, const char *const *names, struct json_value *values) {
  for (size_t i = 0; names[i]; i++) values[i] = (struct json_value){0};
  if (!json_enter(json, '{')) {
    json_value(json);
    return;
  }
  for (struct span key; json_next_member(json, &key);) {
    struct json_value value = json_value(json);
    for (size_t i = 0; names[i]; i++)
      if (span_is(key, names[i])) values[i] = value;
  }
}
