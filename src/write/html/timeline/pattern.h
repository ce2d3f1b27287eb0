// What a search looks for. web/page/matching.js has the same rules.
//
// It is a part of a name in any case, or in double quotes the whole. An ellipsis stands for anything, so that
// a name can be pasted as it is shown. A name also matches by its demangled and its short form.
#pragma once

#include "base/buffer.h"
#include "base/intern.h"

struct pattern {
  buffer text; // in lower case, without its quotes. Empty matches nothing
  bool is_whole;
};

struct pattern pattern_parse(struct span text);
bool pattern_equal(const struct pattern *a, const struct pattern *b);
bool pattern_matches(const struct pattern *pattern, struct span name);
// A number or a truth value only matches whole.
bool pattern_matches_value(const struct pattern *pattern, struct span value);
void pattern_free(struct pattern *pattern);

// Says which of a trace's names match, and remembers the answers.
struct matcher {
  const struct strings *strings;
  const struct pattern *pattern;
  uint8_t *known;       // by name: 0, or one more than the answer
  uint8_t *by_argument; // a bit for each slice that has an argument that matches; or NULL
};

bool matcher_decide(struct matcher matcher, string_id name);

static inline bool matcher_matches(const struct matcher *matcher, string_id name) {
  if (!matcher->pattern->text.count) return false;
  return matcher->known[name] ? matcher->known[name] - 1 : matcher_decide(*matcher, name);
}
