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

static inline struct joint *known_joint(struct joint *joints, const char *at) {
  bytes16 low = simd_load(at), high = simd_load(at + 16);
  for (struct joint *joint = joints; joint < joints + JOINTS_PER_MEMBER && joint->size; joint++) {
    uint32_t same = simd_mask(low == simd_load(joint->text)) | simd_mask(high == simd_load(joint->text + 16))
                                                                   << 16;
    if ((same | joint->unused) == UINT32_MAX) return joint;
  }
  return NULL;
}

// NULL on failure. One with an oddity is not remembered, since each of those must be counted.
__attribute__((noinline)) static struct joint *parse_joint(struct json *json, struct json_event *event,
                                                           enum member previous, const char *start) {
  unsigned earlier_oddities = json->oddities;
  json->oddities = 0;
  json->at = start + (previous == MEMBER_NONE);
  json->after_value = previous != MEMBER_NONE;
  struct span key;
  enum member member = json_next_member(json, &key) ? member_named(key) : MEMBER_NONE;
  size_t size = (size_t)((member == MEMBER_NONE ? json->at : json_skip_space(json->at)) - start);
  bool is_odd = json->oddities || size >= JOINT_SIZE;
  json->oddities |= earlier_oddities;
  if (json->failed_at) return NULL;
  event->odd_joint = (struct joint){.member = member, .size = size};
  if (is_odd) return &event->odd_joint;
  // The earliest keep their places, so that one rare event does not push out the usual ones.
  struct joint *joint = event->joints[previous];
  for (int i = 1; i < JOINTS_PER_MEMBER && joint->size; i++) joint++;
  *joint = (struct joint){.unused = UINT32_MAX << size, member, size};
  memcpy(joint->text, start, size);
  return joint;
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

// The end of a string without escapes, a token or an object; NULL for anything else.
static inline const char *take_usual_value(const char *at, struct joint *joint, struct json_value *value) {
  const char *end;
  if (*at == '"') {
    end = json_plain_end(at + 1);
    if (joint->member != MEMBER_NAME) end = as_predicted(at, end, &joint->value_size);
    *value = (struct json_value){JSON_STRING, span_between(at + 1, end)};
    return *end == '"' ? end + 1 : NULL;
  }
  if (*at == '{') {
    end = json_skip_quickly(at);
    if (end) *value = (struct json_value){JSON_OBJECT, span_between(at, end)};
    return end;
  }
  end = json_token_end(at);
  if (joint->member != MEMBER_DUR) end = as_predicted(at, end, &joint->value_size);
  *value = (struct json_value){JSON_TOKEN, span_between(at, end)};
  return end == at ? NULL : end;
}

// NULL on failure.
__attribute__((noinline)) static const char *take_any_value(struct json *json, const char *at,
                                                            struct json_value *value) {
  json->at = at;
  *value = json_value(json);
  return json->failed_at ? NULL : json->at;
}

// Whether a quote opens a key that events have.
static bool opens_member(const char *quote) {
  const char *end = json_plain_end(quote + 1);
  return *end == '"' && *json_skip_space(end + 1) == ':' &&
         member_named(span_between(quote + 1, end)) != MEMBER_OTHER;
}

// PyTorch does not escape the quotes in names, so one that seems followed by nonsense may go on until the
// next member. Gives the place after it, or NULL. A name with a member inside is two events run together.
__attribute__((noinline)) static const char *mend_name(struct json *json, const char *opening,
                                                       struct json_value *name) {
  if (*opening != '"') return NULL;
  for (const char *at = opening + 1; (uint8_t)*at >= ' '; at++) {
    if (*at != '"') continue;
    if (opens_member(at)) return NULL;
    const char *comma = json_skip_space(at + 1);
    if (*comma != ',' || *json_skip_space(comma + 1) != '"' || !opens_member(json_skip_space(comma + 1)))
      continue;
    *name = (struct json_value){JSON_STRING, json_keep_verbatim(json, span_between(opening + 1, at))};
    json->failed_at = NULL;
    json->oddities |= JSON_UNESCAPED_QUOTE;
    return at + 1;
  }
  return NULL;
}

void event_forget_joints(struct json_event *event) { memset(event->joints, 0, sizeof event->joints); }

void event_parse(struct json *json, struct json_event *event) {
  unsigned present = 0;
  const char *at = json->at, *value = at;
  for (enum member member = MEMBER_NONE;; present |= 1U << member) {
    struct joint *joint = known_joint(event->joints[member], at);
    if (!joint) joint = parse_joint(json, event, member, at);
    if (!joint && member == MEMBER_NAME && (at = mend_name(json, value, &event->values[member])))
      joint = parse_joint(json, event, member, at);
    if (!joint) return;
    value = at += joint->size;
    member = joint->member;
    if (member == MEMBER_NONE) break;
    const char *end = take_usual_value(at, joint, &event->values[member]);
    at = end ? end : take_any_value(json, at, &event->values[member]);
    if (!at) return;
  }
  event->present = present;
  json->at = at;
  json->after_value = true;
}

// Up to three decimals. Anything else takes the general way.
static inline bool parse_usual_time(struct span text, uint64_t *nanoseconds) {
  static const uint64_t units[] = {0, 100, 10, 1};
  size_t places = 3;
  while (places && (text.size <= places || text.data[text.size - places - 1] != '.')) places--;
  uint64_t whole, decimals = 0;
  if (!whole_number_parse((struct span){text.data, text.size - (places ? places + 1 : 0)}, &whole) ||
      (places && !parse_digits(text.data + text.size - places, places, &decimals)))
    return false;
  *nanoseconds = whole * 1000 + decimals * units[places];
  return true;
}

bool microseconds_parse(struct span text, int64_t *nanoseconds) {
  uint64_t usual;
  if (!parse_usual_time(text, &usual))
    return decimal_parse(text, 3, nanoseconds) && *nanoseconds == time_clamp(*nanoseconds);
  *nanoseconds = (int64_t)usual;
  return usual <= TIME_LIMIT;
}
