// This is the innermost loop of reading trace JSON.
#include "read/trace_json/event.h"

#include "base/hash.h"
#include "base/units.h"
#include "model/clock.h"
#include "wire/json_skip.h"

static const char *const member_names[MEMBER_OTHER] = {
    "ph", "cat", "name",  "pid", "tid",        "ts",      "dur",     "args",     "id",
    "bp", "id2", "scope", "sf",  "sort_index", "bind_id", "flow_in", "flow_out", "sonde"};

enum member member_named(struct span key) {
  enum member member = 0;
  while (member < MEMBER_OTHER &&
         !(key.size && key.data[0] == member_names[member][0] && span_is(key, member_names[member])))
    member++;
  return member;
}

#define TAKE_KEY(at, key) (memcmp(*(at), "\"" key "\":", sizeof(key) + 2) == 0 && (*(at) += sizeof(key) + 2))

// The usual keys are compared whole, with their quotes and colon. The processor then predicts where the value
// begins, and need not wait for a scan to say so.
static inline enum member take_usual_key(const char **at) {
  if (TAKE_KEY(at, "ph")) return MEMBER_PH;
  if (TAKE_KEY(at, "cat")) return MEMBER_CAT;
  if (TAKE_KEY(at, "name")) return MEMBER_NAME;
  if (TAKE_KEY(at, "pid")) return MEMBER_PID;
  if (TAKE_KEY(at, "tid")) return MEMBER_TID;
  if (TAKE_KEY(at, "ts")) return MEMBER_TS;
  if (TAKE_KEY(at, "dur")) return MEMBER_DUR;
  if (TAKE_KEY(at, "args")) return MEMBER_ARGS;
  if (TAKE_KEY(at, "id")) return MEMBER_ID;
  if (TAKE_KEY(at, "bp")) return MEMBER_BP;
  return MEMBER_OTHER;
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

static inline const char *skip_space(const char *at, size_t *last_length) {
  if (!json_is_space(at[0])) return at;
  return json_is_space(at[1]) ? as_predicted(at, json_skip_space(at), last_length) : at + 1;
}

// The end of a string without escapes, a token or an object; NULL for anything else.
static inline const char *take_usual_value(const char *at, enum member member, struct json_event *event) {
  const char *end;
  size_t *last_length = &event->lengths[member].value;
  if (*at == '"') {
    end = json_plain_end(at + 1);
    if (member != MEMBER_NAME) end = as_predicted(at, end, last_length);
    event->values[member] = (struct json_value){JSON_STRING, span_between(at + 1, end)};
    return *end == '"' ? end + 1 : NULL;
  }
  if (*at == '{') {
    end = json_skip_quickly(at);
    if (end) event->values[member] = (struct json_value){JSON_OBJECT, span_between(at, end)};
    return end;
  }
  end = json_token_end(at);
  if (member != MEMBER_DUR) end = as_predicted(at, end, last_length);
  event->values[member] = (struct json_value){JSON_TOKEN, span_between(at, end)};
  return end == at ? NULL : end;
}

// Takes members for as long as nothing is unusual, with the cursor in a register. Returns true at the '}'.
static inline bool take_usual_members(struct json *json, struct json_event *event) {
  const char *taken = json->at;
  unsigned present = event->present;
  bool after_value = json->after_value;
  enum member member = MEMBER_OTHER;
  for (const char *at = taken; !after_value || *at++ == ','; taken = at) {
    at = skip_space(at, &event->lengths[member].after_comma);
    member = take_usual_key(&at);
    if (member == MEMBER_OTHER || !(at = take_usual_value(json_skip_space(at), member, event))) break;
    present |= 1U << member;
    after_value = true;
    at = skip_space(at, &event->lengths[member].before_comma);
  }
  event->present = present;
  bool closes = *taken == '}';
  json->at = taken + closes;
  json->after_value = after_value || closes;
  return closes;
}

void event_parse(struct json *json, struct json_event *event) {
  event->present = 0;
  json_enter(json, '{');
  struct span key;
  while (!json->failed_at && !take_usual_members(json, event) && json_next_member(json, &key)) {
    enum member member = member_named(key);
    event->values[member] = json_value(json);
    event->present |= 1U << member;
  }
}

// One to eight digits at once. The text is padded, so loading eight bytes is safe.
static inline bool parse_digits(const char *at, size_t count, uint64_t *value) {
  uint64_t digits = (load_u64(at) ^ 0x3030303030303030U) << 8 * (8 - count);
  bool valid = !(((digits + 0x7676767676767676U) | digits) & 0x8080808080808080U);
  digits = (digits * 10 + (digits >> 8)) & 0x00FF00FF00FF00FFU;
  digits = (digits * 100 + (digits >> 16)) & 0x0000FFFF0000FFFFU;
  *value = (digits * 10000 + (digits >> 32)) & 0xFFFFFFFFU;
  return valid;
}

bool whole_number_parse(struct span text, uint64_t *value) {
  if (text.size - 1 >= 16) return false;
  if (text.size <= 8) return parse_digits(text.data, text.size, value);
  uint64_t high, low;
  bool valid = parse_digits(text.data, text.size - 8, &high);
  valid &= parse_digits(text.data + text.size - 8, 8, &low);
  *value = high * 100000000 + low;
  return valid;
}

// Three decimals or none. Anything else takes the general way.
static inline bool parse_usual_time(struct span text, uint64_t *nanoseconds) {
  bool has_decimals = text.size > 4 && text.data[text.size - 4] == '.';
  uint64_t whole, decimals = 0;
  if (!whole_number_parse((struct span){text.data, text.size - (has_decimals ? 4 : 0)}, &whole) ||
      (has_decimals && !parse_digits(text.data + text.size - 3, 3, &decimals)))
    return false;
  *nanoseconds = whole * 1000 + decimals;
  return true;
}

bool microseconds_parse(struct span text, int64_t *nanoseconds) {
  uint64_t usual;
  if (!parse_usual_time(text, &usual))
    return decimal_parse(text, 3, nanoseconds) && *nanoseconds == time_clamp(*nanoseconds);
  *nanoseconds = (int64_t)usual;
  return usual <= TIME_LIMIT;
}
