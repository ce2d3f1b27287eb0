// A small JSON document held whole, for manifests and side files. Lookups accept and give NULL, so they
// can be chained.
#pragma once

#include "base/intern.h"
#include "wire/json.h"

struct json_node {
  struct span key;
  struct json_value value; // a container has no text
  struct json_node *first, *next;
};

struct json_tree {
  const struct json_node *root;
  buffer text;
  struct arena nodes, decoded;
};

// Both leave a tree that must be freed, whatever they return.
bool json_tree_parse(struct json_tree *tree, struct span text, struct error *error);
// Errors name the path.
bool json_tree_load(struct json_tree *tree, const char *path, struct error *error);
void json_tree_free(struct json_tree *tree);

const struct json_node *json_member(const struct json_node *object, const char *key);
// Empty when the member is absent or null.
struct span json_member_text(const struct json_node *object, const char *key);
// That text, interned.
string_id json_member_string(struct strings *strings, const struct json_node *object, const char *key);
int64_t json_member_int(const struct json_node *object, const char *key, int64_t otherwise);

#define JSON_EACH(child, parent)                                                                             \
  for (const struct json_node *child = json_first_child(parent); child; child = child->next)

static inline const struct json_node *json_first_child(const struct json_node *node) {
  return node ? node->first : NULL;
}
