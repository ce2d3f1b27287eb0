#include "write/html/timeline/pattern.h"

#include "base/utf8.h"
#include "write/short_name.h"

#define ELLIPSIS "…"

// The letters of Latin-1, Greek and Cyrillic, whose cases lie a fixed way apart, whatever the locale.
static uint32_t lower_case(uint32_t c) {
  if ((c >= 'A' && c <= 'Z') || (c >= 0xC0 && c <= 0xDE && c != 0xD7) || (c >= 0x391 && c <= 0x3AB) ||
      (c >= 0x410 && c <= 0x42F))
    return c + 0x20;
  return c >= 0x400 && c <= 0x40F ? c + 0x50 : c;
}

static void add_lower_case(buffer *out, struct span text, const char *without) {
  buffer_room(out, text.size);
  while (text.size)
    if (!without || *text.data != *without || !span_take_prefix(&text, without))
      utf8_add(out, lower_case(utf8_take(&text)));
}

// Tables tell names apart by adding " (…word…)" or " #2", which no name holds.
static struct span without_label_marks(struct span text, buffer *scratch) {
  struct span stem = text;
  while (stem.size && is_digit(stem.data[stem.size - 1])) stem.size--;
  if (stem.size < text.size && span_ends_with(stem, " #") && span_contains(text, ELLIPSIS))
    text.size = stem.size - strlen(" #");
  const char *mark = text.size ? memmem(text.data, text.size, " (" ELLIPSIS, strlen(" (" ELLIPSIS)) : NULL;
  if (!mark || !span_ends_with(text, ELLIPSIS ")")) return text;
  buffer_add(scratch, span_between(text.data, mark));
  buffer_add(scratch, span_between(mark + strlen(" ("), text.data + text.size - 1));
  return buffer_span(scratch);
}

struct pattern pattern_parse(struct span text) {
  struct pattern pattern = {.is_whole =
                                text.size > 2 && span_starts_with(text, "\"") && span_ends_with(text, "\"")};
  AUTO_BUFFER scratch = {0};
  add_lower_case(&pattern.text,
                 pattern.is_whole ? (struct span){text.data + 1, text.size - 2}
                                  : without_label_marks(text, &scratch),
                 NULL);
  return pattern;
}

bool pattern_equal(const struct pattern *a, const struct pattern *b) {
  return a->is_whole == b->is_whole && span_equal(buffer_span(&a->text), buffer_span(&b->text));
}

static bool holds_in_order(struct span name, struct span parts) {
  while (parts.size) {
    const char *end = memmem(parts.data, parts.size, ELLIPSIS, strlen(ELLIPSIS));
    struct span part = end ? span_between(parts.data, end) : parts;
    const char *found = name.size ? memmem(name.data, name.size, part.data, part.size) : NULL;
    if (found)
      name = span_between(found + part.size, name.data + name.size);
    else if (part.size)
      return false;
    parts = span_after(parts, part.size + (end ? strlen(ELLIPSIS) : 0));
  }
  return true;
}

static bool form_matches(const struct pattern *pattern, struct span form, const char *without) {
  AUTO_BUFFER lower = {0};
  add_lower_case(&lower, form, without);
  return pattern->is_whole ? span_equal(buffer_span(&lower), buffer_span(&pattern->text))
                           : holds_in_order(buffer_span(&lower), buffer_span(&pattern->text));
}

bool pattern_matches(const struct pattern *pattern, struct span name) {
  if (form_matches(pattern, name, NULL)) return true;
  AUTO_BUFFER shortened = {0}, spelled = {0};
  short_name(&shortened, name);
  if (span_equal(buffer_span(&shortened), name)) return false;
  spell_name(&spelled, name);
  return form_matches(pattern, buffer_span(&shortened), NULL) ||
         form_matches(pattern, buffer_span(&spelled), NULL) ||
         form_matches(pattern, buffer_span(&spelled), "(anonymous namespace)::");
}

bool pattern_matches_value(const struct pattern *pattern, struct span value) {
  size_t digits = 0;
  while (digits < value.size && value.data[digits] && strchr("0123456789+-.e", value.data[digits])) digits++;
  bool is_plain = digits == value.size || span_is(value, "true") || span_is(value, "false");
  return form_matches(&(struct pattern){pattern->text, pattern->is_whole || is_plain}, value, NULL);
}

void pattern_free(struct pattern *pattern) { buffer_free(&pattern->text); }

bool matcher_decide(struct matcher matcher, string_id name) {
  bool matches = pattern_matches(matcher.pattern, strings_span(matcher.strings, name));
  matcher.known[name] = 1 + matches;
  return matches;
}
