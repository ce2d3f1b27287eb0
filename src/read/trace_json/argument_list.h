// One event's "args", parsed once for all who ask.
#pragma once

#include "base/intern.h"
#include "read/trace_json/joints.h"

struct listed_argument {
  string_id key;
  struct json_value value;
};

// A zeroed one is empty.
struct argument_list {
  ARRAY(struct listed_argument) members;
  struct json json;      // has their decoded strings, their oddities, and where they became invalid
  joint_choices *joints; // by the key before, in slots that keys share; and then those that open an object
};

// Replaces the members with an object's, as far as they are valid. Anything else has none. The keys are added
// to `strings`.
void argument_list_parse(struct argument_list *list, struct json_value object, struct strings *strings);
// Call it when the strings are numbered anew, or other keys are likely.
void argument_list_forget_joints(struct argument_list *list);
void argument_list_free(struct argument_list *list);
