#include "read/trace_json/argument_list.h"

enum { KEY_SLOTS = 64 };

static uint32_t number_key(void *strings, const struct span *key) {
  return key ? strings_add(strings, *key) : NONE;
}

void argument_list_parse(struct argument_list *list, struct json_value object, struct strings *strings) {
  list->members.count = 0;
  json_close(&list->json);
  list->json = json_over(object.text);
  if (object.type != JSON_OBJECT) return;
  if (!list->joints) list->joints = NEW(joint_choices, KEY_SLOTS + 1);
  struct joint_parser parser = {number_key, strings};
  const char *at = object.text.data;
  for (size_t slot = KEY_SLOTS;;) {
    struct joint *joint = joint_find(list->joints[slot], at);
    if (!joint) joint = joint_parse(&parser, &list->json, list->joints[slot], at, slot == KEY_SLOTS);
    if (!joint || joint->leads_to == NONE) return;
    ARRAY_RESERVE(list->members, list->members.count + 1);
    struct listed_argument *member = &list->members.items[list->members.count];
    member->key = joint->leads_to;
    if (!(at = joint_take_value(joint, &list->json, at + joint->size, false, &member->value))) return;
    list->members.count++;
    slot = member->key % KEY_SLOTS;
  }
}

void argument_list_forget_joints(struct argument_list *list) {
  if (list->joints) memset(list->joints, 0, (KEY_SLOTS + 1) * sizeof *list->joints);
}

void argument_list_free(struct argument_list *list) {
  ARRAY_FREE(list->members);
  json_close(&list->json);
  free(list->joints);
}
