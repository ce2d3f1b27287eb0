#include "report/samples/function_globs.h"

#include "base/buffer.h"
#include "model/select/glob.h"

enum spelling { WHOLE, WITHOUT_ARGUMENTS, BARE, SPELLING_COUNT };

// A bracket after "operator" or at the start, as in Rust's "<T as Trait>::f", opens no arguments.
static void add_without_arguments(buffer *out, struct span name) {
  for (size_t i = 0, depth = 0; i < name.size; i++) {
    char c = name.data[i];
    if (c == '<' && (depth || (i && is_word_character(name.data[i - 1]) &&
                               !span_ends_with(buffer_span(out), "operator"))))
      depth++;
    else if (depth)
      depth -= c == '>';
    else
      buffer_add_char(out, c);
  }
}

static const char *spell(buffer *out, struct span name, enum spelling spelling) {
  if (spelling == WHOLE) return name.data;
  out->count = 0;
  add_without_arguments(out, name);
  char *text = buffer_text(out), *file = strstr(text, " (");
  if (file) *file = '\0';
  if (spelling == WITHOUT_ARGUMENTS) return text;
  // Compilers add suffixes such as ".isra.0", and Python puts the class before a dot.
  char *last = strrchr(text, ':') ? strrchr(text, ':') + 1 : text;
  if (file) return strrchr(last, '.') ? strrchr(last, '.') + 1 : last;
  last[strcspn(last, ".@")] = '\0';
  return last;
}

bool *match_functions(const struct strings *strings, const u32_array *names, const text_list *patterns) {
  const struct globs globs = {(const char *const *)patterns->items, patterns->count};
  AUTO_FREE uint8_t *tried = NEW(uint8_t, strings_count(strings));
  bool *matches = NEW(bool, strings_count(strings)), any = false;
  AUTO_BUFFER spelled = {0};
  for (enum spelling spelling = WHOLE; spelling < SPELLING_COUNT && !any; spelling++)
    ARRAY_EACH (name, *names)
      if (*name && tried[*name] == spelling) {
        tried[*name]++;
        any |= matches[*name] =
            globs_match_text(&globs, spell(&spelled, strings_span(strings, *name), spelling));
      }
  if (!any) free(matches);
  return any ? matches : NULL;
}
