// The text from one value of an object up to the next, such as `, "name": `, or through the closing brace. A
// producer writes few different ones, so they are remembered and compared whole, and seldom parsed.
#pragma once

#include "wire/json.h"
#include "wire/json_skip.h"

enum { JOINT_SIZE = 32, JOINT_CHOICES = 4 };

struct joint {
  char text[JOINT_SIZE];
  uint32_t unused;   // a bit for each byte of `text` past the joint
  uint32_t leads_to; // the caller's number for its key, or for the object's end
  size_t size;
  size_t value_size; // of that member, last time
};

// Those that have followed one member.
typedef struct joint joint_choices[JOINT_CHOICES];

// The caller's number for a key. `key` is NULL for the object's end.
typedef uint32_t key_numberer(void *context, const struct span *key);

struct joint_parser {
  key_numberer *number;
  void *context;
  struct joint odd; // one that has to be parsed every time
};

// For one that is not among the choices, which it may join. NULL on failure.
struct joint *joint_parse(struct joint_parser *parser, struct json *json, joint_choices choices,
                          const char *start, bool is_first);
// For what joint_take_usual_value leaves.
const char *joint_take_any_value(struct json *json, const char *at, struct json_value *value);

static inline struct joint *joint_find(joint_choices choices, const char *at) {
  bytes16 low = simd_load(at), high = simd_load(at + 16);
  for (struct joint *joint = choices; joint < choices + JOINT_CHOICES && joint->size; joint++) {
    uint32_t same = simd_mask(low == simd_load(joint->text)) | simd_mask(high == simd_load(joint->text + 16))
                                                                   << 16;
    if ((same | joint->unused) == UINT32_MAX) return joint;
  }
  return NULL;
}

// Returns `found`. A scan takes some twenty cycles to answer, and the next cannot start before it does. But
// most lengths are the same as last time, and with a branch on that the processor goes ahead without the
// answer.
static inline const char *as_predicted(const char *start, const char *found, size_t *last_length) {
  const char *predicted = start + *last_length, *unlinked = predicted;
  __asm__("" : "+r"(unlinked)); // or the compiler would see that the two are equal, and use `found`
  if (__builtin_expect(found == predicted, 1)) return unlinked;
  *last_length = (size_t)(found - start);
  return found;
}

// The end of a string without escapes, a token or an object; NULL for anything else. `varies` says that its
// length is not worth predicting.
static inline const char *joint_take_usual_value(struct joint *joint, const char *at, bool varies,
                                                 struct json_value *value) {
  const char *end;
  if (*at == '"') {
    end = json_plain_end(at + 1);
    if (!varies) end = as_predicted(at, end, &joint->value_size);
    *value = (struct json_value){JSON_STRING, span_between(at + 1, end)};
    return *end == '"' ? end + 1 : NULL;
  }
  if (*at == '{') {
    end = json_skip_quickly(at);
    if (end) *value = (struct json_value){JSON_OBJECT, span_between(at, end)};
    return end;
  }
  end = json_token_end(at);
  if (!varies) end = as_predicted(at, end, &joint->value_size);
  *value = (struct json_value){JSON_TOKEN, span_between(at, end)};
  return end == at ? NULL : end;
}

// Takes the value after a joint, and gives its end. NULL on failure.
static inline const char *joint_take_value(struct joint *joint, struct json *json, const char *at,
                                           bool varies, struct json_value *value) {
  const char *end = joint_take_usual_value(joint, at, varies, value);
  return end ? end : joint_take_any_value(json, at, value);
}
