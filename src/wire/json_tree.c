#include "wire/json_tree.h"

#include "wire/stream.h"

static struct json_node *parse_node(struct json_tree *tree, struct json *json, int depth) {
  struct json_node *node = arena_allocate(&tree->nodes, sizeof *node);
  *node = (struct json_node){0};
  bool object = json_enter(json, '{');
  if (!object && !json_enter(json, '[')) {
    node->value = json_value(json);
    return node;
  }
  if (depth == JSON_DEPTH_LIMIT) json_fail(json, json->at);
  node->value.type = object ? JSON_OBJECT : JSON_ARRAY;
  struct span key = {0};
  for (struct json_node **link = &node->first;
       object ? json_next_member(json, &key) : json_next_element(json); link = &(*link)->next) {
    *link = parse_node(tree, json, depth + 1);
    (*link)->key = key;
  }
  return node;
}

static bool parse_text(struct json_tree *tree, struct error *error) {
  struct json json = json_open(&tree->text);
  tree->root = parse_node(tree, &json, 0);
  tree->decoded = json.decoded;
  json_peek(&json);
  if (json.at < json.end) json_fail(&json, json.at);
  if (!json.failed_at) return true;
  if (json_ran_out(&json)) return FAIL(error, "the JSON is cut short");
  return FAIL(error, "the JSON is not valid at byte %td", json.failed_at - tree->text.items);
}

bool json_tree_parse(struct json_tree *tree, struct span text, struct error *error) {
  *tree = (struct json_tree){0};
  buffer_add(&tree->text, text);
  return parse_text(tree, error);
}

bool json_tree_load(struct json_tree *tree, const char *path, struct error *error) {
  *tree = (struct json_tree){0};
  return stream_read_file(path, &tree->text, error) &&
         (parse_text(tree, error) || FAIL_IN(error, "%s", path));
}

void json_tree_free(struct json_tree *tree) {
  buffer_free(&tree->text);
  arena_free(&tree->nodes);
  arena_free(&tree->decoded);
  tree->root = NULL;
}

const struct json_node *json_member(const struct json_node *object, const char *key) {
  JSON_EACH (member, object)
    if (span_is(member->key, key)) return member;
  return NULL;
}

struct span json_member_text(const struct json_node *object, const char *key) {
  const struct json_node *member = json_member(object, key);
  if (!member || (member->value.type == JSON_TOKEN && span_is(member->value.text, "null"))) return SPAN("");
  return member->value.text;
}

string_id json_member_string(struct strings *strings, const struct json_node *object, const char *key) {
  return strings_add(strings, json_member_text(object, key));
}

int64_t json_member_int(const struct json_node *object, const char *key, int64_t otherwise) {
  int64_t value;
  return span_to_int(span_without_zero_fraction(json_member_text(object, key)), &value) ? value : otherwise;
}
