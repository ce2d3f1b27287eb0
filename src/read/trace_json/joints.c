#include "read/trace_json/joints.h"

// One with an oddity is not remembered, since each of those must be counted.
struct joint *joint_parse(struct joint_parser *parser, struct json *json, joint_choices choices,
                          const char *start, bool is_first) {
  unsigned earlier_oddities = json->oddities;
  json->oddities = 0;
  json->at = start + is_first;
  json->after_value = !is_first;
  struct span key;
  bool has_key = json_next_member(json, &key);
  size_t size = (size_t)((has_key ? json_skip_space(json->at) : json->at) - start);
  bool is_odd = json->oddities || size >= JOINT_SIZE;
  json->oddities |= earlier_oddities;
  if (json->failed_at) return NULL;
  uint32_t leads_to = parser->number(parser->context, has_key ? &key : NULL);
  parser->odd = (struct joint){.leads_to = leads_to, .size = size};
  if (is_odd) return &parser->odd;
  // The earliest keep their places, so that one rare event does not push out the usual ones.
  struct joint *joint = choices;
  for (int i = 1; i < JOINT_CHOICES && joint->size; i++) joint++;
  *joint = (struct joint){.unused = UINT32_MAX << size, leads_to, size};
  memcpy(joint->text, start, size);
  return joint;
}

const char *joint_take_any_value(struct json *json, const char *at, struct json_value *value) {
  json->at = at;
  *value = json_value(json);
  return json->failed_at ? NULL : json->at;
}
