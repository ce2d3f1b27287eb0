#include "write/short_name.h"

#include "base/utf8.h"
#include "symbols/demangle.h"

// Just past the bracket that closes the one at `start`, or 0.
static size_t group_end(struct span name, size_t start) {
  size_t depth = 0;
  for (size_t i = start; i < name.size; i++) {
    char c = name.data[i];
    if (c == '<' || c == '(')
      depth++;
    else if ((c == ')' || (c == '>' && name.data[i - 1] != '-')) && --depth == 0)
      return i + 1;
  }
  return 0;
}

// As in "operator*", after which a bracket is not part of the operator's own name.
static bool ends_in_operator(struct span text) {
  size_t size = text.size;
  while (text.size && size - text.size < strlen("[]=") && strchr("+-*/%^&|~!=[]", text.data[text.size - 1]))
    text.size--;
  return text.size < size && span_ends_with(text, "operator");
}

static void shorten(buffer *out, struct span name) {
  bool is_function = span_take_prefix(&name, "void ");
  if (!is_function && !span_contains(name, "::") && !span_contains(name, ">(") &&
      !span_contains(name, "*, ")) {
    buffer_add(out, name);
    return;
  }
  size_t start = out->count;
  for (size_t i = 0; i < name.size;) {
    struct span rest = span_after(name, i), so_far = span_after(buffer_span(out), start);
    bool opens = (*rest.data == '<' || *rest.data == '(') && i && !span_ends_with(so_far, "operator") &&
                 (is_word_character(name.data[i - 1]) || name.data[i - 1] == '>' || ends_in_operator(so_far));
    size_t end = opens ? group_end(name, i) : 0;
    if (span_take_prefix(&rest, "(anonymous namespace)::"))
      end = name.size - rest.size;
    else if (end && *rest.data == '<')
      buffer_add_text(out, "<…>");
    else if (!end)
      buffer_add_char(out, *rest.data);
    i = end ? end : i + 1;
  }
}

// Kernels often come mangled, or demangled with the suffix of their symbol.
void spell_name(buffer *out, struct span name) {
  const char *suffix = span_starts_with(name, "_Z") ? memchr(name.data, '.', name.size) : NULL;
  if (!suffix && span_ends_with(name, "]"))
    suffix = memmem(name.data, name.size, " [clone ", strlen(" [clone "));
  size_t start = out->count;
  struct span bare = suffix ? span_between(name.data, suffix) : name;
  demangle(out, bare);
  if (span_starts_with(span_after(buffer_span(out), start), "_Z"))
    buffer_add(out, span_after(name, bare.size));
}

void short_name(buffer *out, struct span name) {
  AUTO_BUFFER spelled = {0};
  spell_name(&spelled, name);
  shorten(out, buffer_span(&spelled));
}

void fit_to_width(buffer *out, struct span text, size_t width) {
  size_t left = utf8_width(text);
  if (left <= width) {
    buffer_add(out, text);
    return;
  }
  // Generated kernel names often differ only at the end, so some of that stays too.
  size_t tail = width / 3, head = width - tail - 1, used = 0;
  bool cut = false;
  while (text.size) {
    uint32_t character = utf8_take(&text);
    used += utf8_character_width(character);
    if (used <= head || left <= tail)
      utf8_add(out, character);
    else if (!cut)
      buffer_add_text(out, "…");
    cut |= used > head;
    left -= utf8_character_width(character);
  }
}

void name_for_sentence(buffer *out, struct span name) {
  enum { LONGEST = 60 };
  AUTO_BUFFER shortened = {0}, printable = {0};
  short_name(&shortened, name);
  utf8_add_printable(&printable, buffer_span(&shortened));
  fit_to_width(out, buffer_span(&printable), LONGEST);
}
