// One event's members, as text.
#pragma once

#include "read/trace_json/joints.h"
#include "wire/json_digits.h"

enum member {
  MEMBER_PH,
  MEMBER_CAT,
  MEMBER_NAME,
  MEMBER_PID,
  MEMBER_TID,
  MEMBER_TS,
  MEMBER_DUR,
  MEMBER_ARGS,
  MEMBER_ID,
  MEMBER_BP,
  MEMBER_ID2,
  MEMBER_SCOPE,
  MEMBER_SF,
  MEMBER_SORT_INDEX,
  MEMBER_BIND_ID,
  MEMBER_FLOW_IN,
  MEMBER_FLOW_OUT,
  MEMBER_SONDE, // what Sonde's own files add
  MEMBER_OTHER,
  MEMBER_NONE, // before an event's first, or after its last
};

struct json_event {
  unsigned present; // a bit for each member; the others' values are stale
  struct json_value values[MEMBER_OTHER + 1];
  joint_choices joints[MEMBER_NONE + 1]; // by the member before
  struct joint_parser parser;
};

// Call this at each block: files list their events by kind, so the usual joints change.
void event_forget_joints(struct json_event *event);
// The cursor is on the '{'.
void event_parse(struct json *json, struct json_event *event);
enum member member_named(struct span key);
// Microseconds, in a text that the parser gave, as exact nanoseconds. False when it is no number, or out of
// range.
bool microseconds_parse(struct span text, int64_t *nanoseconds);

static inline bool event_has(const struct json_event *event, enum member member) {
  return event->present >> member & 1;
}

static inline struct span event_text(const struct json_event *event, enum member member) {
  return event_has(event, member) ? event->values[member].text : SPAN("");
}

// A parser inside the member, if that is an object; otherwise one that has no members.
static inline struct json event_object(const struct json_event *event, enum member member) {
  bool is_object = event_has(event, member) && event->values[member].type == JSON_OBJECT;
  static const char nothing[JSON_PADDING] = "{}";
  struct json json = json_over(is_object ? event->values[member].text : (struct span){nothing, 2});
  json.at++;
  return json;
}
