// This is the innermost loop of reading trace JSON.
#include "read/trace_json/event.h"

#include "base/hash.h"
#include "base/units.h"
#include "model/clock.h"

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

static uint32_t number_member(void *context UNUSED, const struct span *key) {
  return key ? member_named(*key) : MEMBER_NONE;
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

void event_forget_joints(struct json_event *event) {
  memset(event->joints, 0, sizeof event->joints);
  event->parser.number = number_member;
}

void event_parse(struct json *json, struct json_event *event) {
  unsigned present = 0;
  const char *at = json->at, *value = at;
  for (enum member member = MEMBER_NONE;; present |= 1U << member) {
    struct joint *joint = joint_find(event->joints[member], at);
    if (!joint) joint = joint_parse(&event->parser, json, event->joints[member], at, member == MEMBER_NONE);
    if (!joint && member == MEMBER_NAME && (at = mend_name(json, value, &event->values[member])))
      joint = joint_parse(&event->parser, json, event->joints[member], at, false);
    if (!joint) return;
    value = at += joint->size;
    member = joint->leads_to;
    if (member == MEMBER_NONE) break;
    at = joint_take_value(joint, json, at, member == MEMBER_NAME || member == MEMBER_DUR,
                          &event->values[member]);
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
