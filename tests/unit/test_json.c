#include <math.h>
#include <yajl/yajl_parse.h>

#include "base/utf8.h"
#include "support.h"
#include "wire/json_skip.h"
#include "wire/json_tree.h"
#include "wire/json_write.h"

// Valid documents

static void add_space(buffer *out) {
  static const char *const spaces[] = {
      "", "", "", " ", "\n", "\r\n\t", "\n                                   "};
  buffer_add_text(out, RANDOM_ITEM(spaces));
}

static void add_string(buffer *out, bool escapes) {
  static const char *const plain[] = {"a", "name", " ",  "{", "]",    ",",
                                      ":", "é",    "漢", "😀", "\x7f", "0123456789abcdef"};
  static const char *const escaped[] = {"\\\"",    "\\\\",    "\\/",     "\\b\\f\\n\\r\\t",
                                        "\\u0000", "\\u00e9", "\\uFFFD", "\\ud83d\\uDE00"};
  buffer_add_char(out, '"');
  for (uint32_t parts = random_below(7); parts; parts--)
    buffer_add_text(out, escapes && !random_below(4) ? RANDOM_ITEM(escaped) : RANDOM_ITEM(plain));
  buffer_add_char(out, '"');
}

static void add_container(buffer *out, int depth, bool escapes) {
  static const char *const tokens[] = {"0",    "-0",    "12",  "1712345678901234.567", "-1.5E+10", "2e-3",
                                       "true", "false", "null"};
  bool object = random_below(2);
  buffer_add_char(out, object ? '{' : '[');
  add_space(out);
  for (uint32_t left = random_below(7); left; left--) {
    add_space(out);
    if (object) {
      add_string(out, escapes);
      add_space(out);
      buffer_add_char(out, ':');
      add_space(out);
    }
    uint32_t kind = random_below(depth < 4 ? 3 : 2);
    if (kind == 0) buffer_add_text(out, RANDOM_ITEM(tokens));
    if (kind == 1) add_string(out, escapes);
    if (kind == 2) add_container(out, depth + 1, escapes);
    add_space(out);
    if (left > 1) buffer_add_char(out, ',');
  }
  buffer_add_char(out, object ? '}' : ']');
}

static buffer random_document(bool escapes) {
  buffer text = {0};
  add_container(&text, 0, escapes);
  return text;
}

// Both parsers describe what they find in one notation.

static int describe(void *out, char kind, struct span text) {
  buffer_format(out, "%c%zu:", kind, text.size);
  buffer_add(out, text);
  return 1;
}

static int on_null(void *out) { return describe(out, 't', SPAN("null")); }
static int on_boolean(void *out, int value) { return describe(out, 't', span_of(value ? "true" : "false")); }
static int on_number(void *out, const char *text, size_t size) {
  return describe(out, 't', (struct span){text, size});
}
static int on_string(void *out, const uint8_t *text, size_t size) {
  return describe(out, 's', (struct span){(const char *)text, size});
}
static int on_object(void *out) { return describe(out, '{', SPAN("")); }
static int on_array(void *out) { return describe(out, '[', SPAN("")); }
static int on_end(void *out) { return describe(out, '.', SPAN("")); }

static bool describe_with_yajl(struct span text, buffer *out) {
  static const yajl_callbacks callbacks = {on_null,   on_boolean, NULL,   NULL,     on_number, on_string,
                                           on_object, on_string,  on_end, on_array, on_end};
  yajl_handle parser = yajl_alloc(&callbacks, NULL, out);
  bool valid = yajl_parse(parser, (const uint8_t *)text.data, text.size) == yajl_status_ok &&
               yajl_complete_parse(parser) == yajl_status_ok;
  yajl_free(parser);
  return valid;
}

static void describe_node(const struct json_node *node, buffer *out) {
  enum json_type type = node->value.type;
  describe(out, " st{["[type], node -> value.text);
  JSON_EACH (child, node) {
    if (type == JSON_OBJECT) describe(out, 's', child->key);
    describe_node(child, out);
  }
  if (type == JSON_OBJECT || type == JSON_ARRAY) on_end(out);
}

static void assert_yajl_finds(struct span text, const buffer *expected) {
  AUTO_BUFFER found = {0};
  assert_true(describe_with_yajl(text, &found));
  assert_span(buffer_span(&found), buffer_span(expected));
}

// Pads the text exactly, so that a sanitizer sees any read beyond what the parser may touch.
static char *padded(struct span text) {
  return memcpy(NEW(char, text.size + JSON_PADDING), text.data, text.size);
}

// Returns the parser as it ended, already closed.
static struct json copy_fully(const char *text, size_t size, buffer *out) {
  struct json json = json_over((struct span){text, size});
  json_copy_value(&json, out);
  json_close(&json);
  return json;
}

TEST(valid_documents_read_and_copy_as_yajl_reads_them) {
  for (int round = 0; round < 2000; round++) {
    AUTO_BUFFER text = random_document(true), ours = {0}, copy = {0}, indented = {0};
    struct json_tree tree;
    struct error error;
    assert_true(json_tree_parse(&tree, buffer_span(&text), &error));
    describe_node(tree.root, &ours);
    json_tree_free(&tree);
    assert_yajl_finds(buffer_span(&text), &ours);

    AUTO_FREE char *exact = padded(buffer_span(&text));
    struct json json = copy_fully(exact, text.count, &copy);
    assert_null(json.failed_at);
    assert_int_equal(json.oddities, 0);
    assert_yajl_finds(buffer_span(&copy), &ours);
    json_put_indented(&indented, buffer_span(&copy));
    assert_yajl_finds(buffer_span(&indented), &ours);
  }
}

TEST(a_document_cut_anywhere_runs_out) {
  for (int round = 0; round < 60; round++) {
    AUTO_BUFFER text = random_document(round % 2);
    for (size_t size = 0; size < MIN(text.count, 600); size++) {
      AUTO_FREE char *cut = padded((struct span){text.items, size});
      struct json full = copy_fully(cut, size, NULL), light = json_over((struct span){cut, size});
      json_value(&light);
      json_close(&light);
      assert_true(full.failed_at && json_ran_out(&full));
      assert_true(light.failed_at && json_ran_out(&light));
    }
  }
}

static void damage(buffer *text) {
  static const char bytes[] = "\"\"\\{}[],: x\x01\xff";
  for (uint32_t changes = 1 + random_below(2); changes; changes--) {
    char byte = RANDOM_ITEM(bytes);
    text->items[1 + random_below(text->count - 1)] = byte;
  }
}

TEST(whatever_is_accepted_is_copied_as_valid_json) {
  int accepted = 0;
  for (int round = 0; round < 5000; round++) {
    AUTO_BUFFER text = random_document(true), copy = {0}, ignored = {0};
    damage(&text);
    AUTO_FREE char *exact = padded(buffer_span(&text));
    if (copy_fully(exact, text.count, &copy).failed_at) continue;
    accepted++;
    assert_true(describe_with_yajl(buffer_span(&copy), &ignored));
    assert_true(utf8_is_valid(buffer_span(&copy)));
  }
  assert_in_range(accepted, 500, 4500);
}

TEST(the_usual_violations_are_repaired_and_recorded) {
  const struct {
    const char *text, *copy;
    unsigned oddities;
  } cases[] = {{"[1,2,]", "[1,2]", JSON_STRAY_COMMA},
               {"[,1,,2]", "[1,2]", JSON_STRAY_COMMA},
               {"{\"a\":1, }", "{\"a\":1}", JSON_STRAY_COMMA},
               {"[nan,-inf,N/A,01,1.]", "[\"nan\",\"-inf\",\"N/A\",\"01\",\"1.\"]", JSON_BARE_WORD},
               {"\"a\nb\"", "\"a\\nb\"", JSON_CONTROL_BYTE},
               {"\"a\xff\"", "\"a\uFFFD\"", JSON_INVALID_UTF8},
               {"\"\\ud83dx\"", "\"\uFFFDx\"", JSON_INVALID_UTF8},
               {"\"C:\\temp\\x\"", "\"C:\\\\temp\\\\x\"", JSON_INVALID_ESCAPE}};
  for (size_t i = 0; i < COUNT_OF(cases); i++) {
    AUTO_FREE char *text = padded(span_of(cases[i].text));
    AUTO_BUFFER copy = {0};
    struct json json = copy_fully(text, strlen(text), &copy);
    assert_null(json.failed_at);
    assert_text(buffer_span(&copy), cases[i].copy);
    assert_int_equal(json.oddities, cases[i].oddities);
  }
}

static void assert_refused(const char *text, const char *message) {
  struct json_tree tree;
  struct error error;
  assert_false(json_tree_parse(&tree, span_of(text), &error));
  json_tree_free(&tree);
  assert_mentions(error.message, message);
}

TEST(other_faults_are_refused_with_their_place) {
  assert_refused("", "cut short");
  assert_refused("[1 2]", "at byte 3");
  assert_refused("[1}", "at byte 2");
  assert_refused("{a:1}", "at byte 1");
  assert_refused("{\"a\" 1}", "at byte 5");
  assert_refused("{\"a\":}", "at byte 5");
  assert_refused("{} {}", "at byte 3");

  AUTO_BUFFER deep = {0};
  buffer_add_repeated(&deep, "[", 1000000);
  assert_refused(buffer_text(&deep), "not valid");
  struct json json = json_open(&deep);
  json_value(&json);
  assert_ptr_equal(json.failed_at, deep.items + JSON_DEPTH_LIMIT);
}

TEST(members_are_looked_up_and_converted) {
  struct json_tree tree;
  struct error error;
  write_file("side.json",
             SPAN("{\"a\": {\"n\": \"42\", \"none\": null, \"word\": \"null\", \"x\": -1.5e2}}"));
  assert_true(json_tree_load(&tree, "side.json", &error));
  const struct json_node *a = json_member(tree.root, "a");
  assert_int_equal(json_member_int(a, "n", -1), 42);
  assert_int_equal(json_member_int(json_member(tree.root, "absent"), "n", -1), -1);
  assert_text(json_member_text(a, "none"), "");
  assert_text(json_member_text(a, "word"), "null");
  double real;
  int64_t integer;
  assert_true(json_to_double(json_member(a, "x")->value, &real) && real == -150);
  assert_false(json_to_int(json_member(a, "x")->value, &integer));
  assert_false(json_to_double(json_member(a, "word")->value, &real));
  json_tree_free(&tree);
}

TEST(decimals_of_every_length_are_what_strtod_gives) {
  for (int round = 0; round < 200000; round++) {
    char text[32] = "-";
    uint32_t size = 1 + random_below(20), point = random_below(size), at = random_below(2);
    for (uint32_t i = 0; i < size; i++) {
      if (i && i == point) text[at++] = '.';
      text[at++] = (char)(i || point == 1 || size == 1 ? '0' + random_below(10) : '1' + random_below(9));
    }
    double found, expected = strtod(text, NULL);
    assert_true(json_to_double((struct json_value){JSON_TOKEN, span_of(text)}, &found));
    assert_memory_equal(&found, &expected, sizeof found);
  }
}

TEST(a_side_file_with_a_wrong_checksum_is_refused) {
  // gzip of "{}", stored, with zeros for a checksum
  write_file("side.gz", SPAN("\x1f\x8b\x08\0\0\0\0\0\0\x03\x01\x02\0\xfd\xff{}\0\0\0\0\x02\0\0\0"));
  struct json_tree tree;
  struct error error;
  assert_false(json_tree_load(&tree, "side.gz", &error));
  json_tree_free(&tree);
  assert_mentions(error.message, "side.gz: the gzip checksum is wrong");
}

TEST(the_writer_places_commas) {
  AUTO_BUFFER out = {0};
  json_put_open(&out, NULL, '{');
  json_put_text_member(&out, "a", SPAN("[\x1b,"));
  json_put_int_member(&out, "b", -1);
  json_put_open(&out, "c", '[');
  json_put_double(&out, NAN);
  json_put_open(&out, NULL, '{');
  assert_text(buffer_span(&out), "{\"a\":\"[\\u001b,\",\"b\":-1,\"c\":[null,{");
}

// Skipping

static const char *skip_with_every_variant(const char *text) {
  const char *end = json_skip_quickly(text);
  for (enum json_skip_variant variant = 0; variant < JSON_SKIP_VARIANTS; variant++)
    if (json_skip_variant(variant)) assert_ptr_equal(json_skip_variant(variant)(text), end);
  return end;
}

TEST(quick_skipping_finds_the_end_whatever_follows) {
  for (int round = 0; round < 2000; round++) {
    AUTO_BUFFER text = random_document(round % 2);
    size_t size = text.count;
    bool may_give_up = span_contains(buffer_span(&text), "\\");
    buffer_add_text(&text, "\"x\"y\\]}");
    AUTO_FREE char *exact = padded(buffer_span(&text));
    const char *end = skip_with_every_variant(exact);
    if (end || !may_give_up) assert_ptr_equal(end, exact + size);
    struct json json = json_over((struct span){exact, text.count});
    assert_int_equal(json_value(&json).text.size, size);
    json_close(&json);
  }
}

TEST(quick_skipping_never_contradicts_the_full_parser) {
  int compared = 0;
  for (int round = 0; round < 5000; round++) {
    AUTO_BUFFER text = random_document(round % 2);
    damage(&text);
    AUTO_FREE char *exact = padded(buffer_span(&text));
    const char *end = skip_with_every_variant(exact);
    struct json json = copy_fully(exact, text.count, NULL);
    if (!end || json.failed_at) continue;
    compared++;
    assert_ptr_equal(end, json.at);
  }
  assert_in_range(compared, 500, 4500);
}

TEST(quick_skipping_passes_common_escapes_at_every_offset) {
  static const char *const escapes[] = {"\\\"", "\\\\", "\\\\\\\"", "\\n", "\\/"};
  for (size_t i = 0; i < COUNT_OF(escapes); i++) {
    int passed = 0;
    for (int offset = 0; offset < 128; offset++) {
      AUTO_FREE char *text = memory_format("[\"%*s%s\",\"]\"],0]", offset, "", escapes[i]),
                     *exact = padded(span_of(text));
      const char *end = skip_with_every_variant(exact);
      if (end) assert_ptr_equal(end, exact + strlen(text) - strlen(",0]"));
      passed += end != NULL;
    }
    assert_in_range(passed, 124, 128); // but for those that straddle two groups of 64 bytes
  }
}

TEST(quick_skipping_doubts_a_bad_escape_at_every_offset) {
  for (int offset = 0; offset < 140; offset++) {
    AUTO_FREE char *unknown = memory_format("[\"%*s\\q\"]", offset, ""),
                   *exact_unknown = padded(span_of(unknown));
    AUTO_FREE char *outside = memory_format("[%*s\\n]", offset, ""),
                   *exact_outside = padded(span_of(outside));
    assert_null(skip_with_every_variant(exact_unknown));
    assert_null(skip_with_every_variant(exact_outside));
  }
}

TEST(an_unescaped_quote_is_doubted_at_every_offset) {
  for (int offset = 0; offset < 140; offset++) {
    AUTO_FREE char *text = memory_format("[\"%*s\"x]\"\"]", offset, ""), *exact = padded(span_of(text));
    assert_null(skip_with_every_variant(exact));
  }
}

TEST(vector_masks_agree_with_the_scalar_one) {
  for (uint32_t mask = 0; mask <= 0xFFFF; mask++) {
    char bytes[16];
    for (int i = 0; i < 16; i++) bytes[i] = (char)(mask >> i & 1);
    flags16 flags = simd_load(bytes) == 1;
    assert_int_equal(simd_mask(flags), mask);
    assert_int_equal(simd_mask_scalar(flags), mask);
  }
}
