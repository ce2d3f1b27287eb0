#include "write/tables/labels.h"

#include "base/utf8.h"
#include "write/short_name.h"

// Empty after the last.
static struct span take_word(struct span *rest) {
  size_t start = 0;
  while (start < rest->size && !is_word_character(rest->data[start])) start++;
  size_t end = start;
  while (end < rest->size && is_word_character(rest->data[end])) end++;
  struct span word = {rest->data + start, end - start};
  *rest = span_after(*rest, end);
  return word;
}

static void add_short_form(const struct labels *labels, buffer *out, struct span text) {
  const char *slash = labels->kind == COLUMN_PATH ? memrchr(text.data, '/', text.size - 1) : NULL;
  if (labels->kind == COLUMN_NAME)
    short_name(out, text);
  else
    buffer_add(out, slash ? span_between(slash + 1, text.data + text.size) : text);
}

static uint32_t *counter_for(struct keys *keys, u32_array *counts, uint32_t a, uint32_t b) {
  uint32_t index = keys_add(keys, a, b);
  ARRAY_EXTEND(*counts, (size_t)index + 1, 0);
  return &counts->items[index];
}

static uint32_t *uses_of(struct labels *labels, string_id form, struct span word) {
  return counter_for(&labels->uses, &labels->use_counts, form, strings_add(&labels->parts, word));
}

static void learn_path(struct labels *labels, struct span path) {
  if (!labels->first.size) labels->head = labels->tail = (labels->first = path).size;
  struct span first = labels->first;
  size_t head = 0, tail = 0;
  while (head < MIN(labels->head, path.size) && path.data[head] == first.data[head]) head++;
  while (tail < MIN(labels->tail, path.size) &&
         path.data[path.size - 1 - tail] == first.data[first.size - 1 - tail])
    tail++;
  labels->head = head;
  labels->tail = tail;
}

static struct span short_form(struct labels *labels, struct span text) {
  labels->scratch.count = 0;
  add_short_form(labels, &labels->scratch, text);
  return buffer_span(&labels->scratch);
}

void labels_learn_rival(struct labels *labels, struct span text) {
  if (labels->kind == COLUMN_PATH || strings_find(&labels->parts, short_form(labels, text)))
    labels_learn(labels, text);
}

void labels_learn(struct labels *labels, struct span text) {
  size_t known = strings_count(&labels->texts);
  if (strings_add(&labels->texts, text) < known) return;
  struct span shortened = short_form(labels, text);
  string_id form = strings_add(&labels->parts, shortened);
  ++*uses_of(labels, form, SPAN(""));
  if (labels->kind == COLUMN_PATH) learn_path(labels, text);
  if (labels->kind != COLUMN_NAME || span_equal(text, shortened)) return;
  AUTO_BUFFER spelled = {0};
  spell_name(&spelled, text);
  text = buffer_span(&spelled);
  AUTO(keys_free) struct keys counted = {0};
  for (struct span word; (word = take_word(&text)).size;) {
    size_t before = counted.list.count;
    if (keys_add(&counted, strings_add(&labels->parts, word), 0) == before) ++*uses_of(labels, form, word);
  }
}

// Leaves out the folders that all the paths begin with, and whatever they all end with.
static void add_distinct_path(const struct labels *labels, buffer *out, struct span path) {
  const char *before = memrchr(path.data, '/', labels->head), *end = path.data + path.size;
  const char *start = before ? before + 1 : path.data, *shared = MAX(end - labels->tail, start);
  const char *after = memchr(shared, '/', (size_t)(end - shared));
  buffer_add(out, span_between(start, after ? after : end));
  if (after) buffer_add_text(out, "/…");
}

// Instances of one template are known by the word that fewest of the others have, and the longest of those.
static void add_telling_word(struct labels *labels, buffer *label, string_id form, struct span name) {
  uint32_t all = *uses_of(labels, form, SPAN("")), fewest = all;
  AUTO_BUFFER spelled = {0};
  spell_name(&spelled, name);
  name = buffer_span(&spelled);
  span_take_prefix(&name, "void ");
  struct span best = {0};
  for (struct span word; (word = take_word(&name)).size;) {
    uint32_t uses = *uses_of(labels, form, word);
    if (!uses || uses == all || uses > fewest || (uses == fewest && word.size <= best.size)) continue;
    best = word;
    fewest = uses;
  }
  if (!best.size) return;
  bool is_template = span_ends_with(buffer_span(label), "<…>");
  if (is_template) label->count -= strlen("<…>");
  buffer_format(label, is_template ? "<…%.*s…>" : " (…%.*s…)", SPAN_FORMAT(best));
}

// Namespaces are the first thing to go.
static void add_fitted(const struct labels *labels, buffer *out, struct span label, size_t width) {
  for (size_t used = utf8_width(label); labels->kind == COLUMN_NAME && used > width;) {
    struct span rest = label, word = take_word(&rest);
    if (word.data != label.data || !span_take_prefix(&rest, "::")) break;
    used -= label.size - rest.size;
    label = rest;
  }
  fit_to_width(out, label, width);
}

static uint32_t ordinal_of(struct labels *labels, struct span label, struct span text) {
  string_id id = strings_add(&labels->parts, label), whole = strings_add(&labels->texts, text);
  uint32_t ordinal = *counter_for(&labels->given, &labels->ordinals, id, whole);
  if (!ordinal) ordinal = ++*counter_for(&labels->given, &labels->ordinals, id, 0);
  return *counter_for(&labels->given, &labels->ordinals, id, whole) = ordinal;
}

void labels_add(struct labels *labels, buffer *out, struct span text) {
  AUTO_BUFFER label = {0}, printable = {0};
  add_short_form(labels, &label, text);
  string_id form = strings_add(&labels->parts, buffer_span(&label));
  bool shared = *uses_of(labels, form, SPAN("")) > 1;
  if (shared && labels->kind == COLUMN_NAME) add_telling_word(labels, &label, form, text);
  if (shared && labels->kind == COLUMN_PATH) {
    label.count = 0;
    add_distinct_path(labels, &label, text);
  }
  utf8_add_printable(&printable, buffer_span(&label));
  size_t start = out->count;
  add_fitted(labels, out, buffer_span(&printable), labels->width);
  // What still looks like an earlier label is numbered.
  uint32_t ordinal = ordinal_of(labels, span_after(buffer_span(out), start), text);
  if (ordinal == 1) return;
  AUTO_FREE char *suffix = memory_format(" #%u", ordinal);
  out->count = start;
  add_fitted(labels, out, buffer_span(&printable), labels->width - strlen(suffix));
  buffer_add_text(out, suffix);
}

void labels_free(struct labels *labels) {
  strings_free(&labels->texts);
  strings_free(&labels->parts);
  keys_free(&labels->uses);
  keys_free(&labels->given);
  ARRAY_FREE(labels->use_counts);
  ARRAY_FREE(labels->ordinals);
  buffer_free(&labels->scratch);
}
