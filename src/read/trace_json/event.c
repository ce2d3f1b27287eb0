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

// Takes members for as long as nothing is unusual, with the cursor in a register. Returns true at the '}'.
static inline bool take_usual_members(struct json *json, struct json_event *event) {
  const char *taken = json->at;
  unsigned present = event->present;
  for (const char *at = taken; !json->after_value || *at++ == ','; taken = at) {
    at = json_skip_space(at);
    enum member member = take_usual_key(&at);
    if (member == MEMBER_OTHER) break;
    at = json_skip_space(at);
    const char *end;
    if (*at == '"') {
      end = json_plain_end(at + 1);
      if (*end != '"') break;
      event->values[member] = (struct json_value){JSON_STRING, span_between(at + 1, end++)};
    } else {
      end = *at == '{' ? json_skip_quickly(at) : json_token_end(at);
      if (!end || end == at) break;
      event->values[member] =
          (struct json_value){*at == '{' ? JSON_OBJECT : JSON_TOKEN, span_between(at, end)};
    }
    present |= 1U << member;
    json->after_value = true;
    at = json_skip_space(end);
  }
  event->present = present;
  bool closes = *taken == '}';
  json->at = taken + closes;
  json->after_value |= closes;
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

static inline bool eight_digits(const char *at, uint64_t *value) {
  uint64_t digits = load_u64(at) - 0x3030303030303030U;
  if (((digits + 0x7676767676767676U) | digits) & 0x8080808080808080U) return false;
  digits = (digits * 10 + (digits >> 8)) & 0x00FF00FF00FF00FFU;
  digits = (digits * 100 + (digits >> 16)) & 0x0000FFFF0000FFFFU;
  *value = (digits * 10000 + (digits >> 32)) & 0xFFFFFFFFU;
  return true;
}

// Up to 16 digits, with three decimals or none. Anything else takes the general way.
static inline bool parse_usual_time(struct span text, uint64_t *nanoseconds) {
  bool has_decimals = text.size > 4 && text.data[text.size - 4] == '.';
  const char *at = text.data, *end = at + text.size - (has_decimals ? 4 : 0);
  if (at == end || end - at > 16) return false;
  uint64_t value = 0;
  for (uint64_t eight; end - at >= 8; at += 8) {
    if (!eight_digits(at, &eight)) return false;
    value = value * 100000000 + eight;
  }
  for (; at < end; at++) {
    if (!is_digit(*at)) return false;
    value = value * 10 + (uint64_t)(*at - '0');
  }
  *nanoseconds = value * 1000;
  if (!has_decimals) return true;
  *nanoseconds += (uint64_t)((at[1] - '0') * 100 + (at[2] - '0') * 10 + (at[3] - '0'));
  return is_digit(at[1]) && is_digit(at[2]) && is_digit(at[3]);
}

bool microseconds_parse(struct span text, int64_t *nanoseconds) {
  uint64_t usual;
  if (!parse_usual_time(text, &usual))
    return decimal_parse(text, 3, nanoseconds) && *nanoseconds == time_clamp(*nanoseconds);
  *nanoseconds = (int64_t)usual;
  return usual <= TIME_LIMIT;
}
