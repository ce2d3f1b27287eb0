#include "report/samples/command_lines.h"

#include "base/buffer.h"
#include "base/keys.h"

struct word_count {
  size_t rows, last_row;
};

// How many rows of each name have each word. The empty word is in them all.
struct word_counts {
  struct strings words;
  struct keys keys;
  ARRAY(struct word_count) list;
};

// Gives how many rows have it, or 0 if this row has had it before.
static size_t count_word(struct word_counts *counts, struct span name, struct span word, size_t row,
                         bool adds) {
  uint32_t index =
      keys_add(&counts->keys, strings_add(&counts->words, name), strings_add(&counts->words, word));
  ARRAY_EXTEND(counts->list, (size_t)index + 1, 0);
  struct word_count *count = &counts->list.items[index];
  if (count->last_row == row) return 0;
  count->last_row = row;
  return count->rows += adds;
}

void tell_commands_apart(struct table *table, size_t name, size_t command, size_t differences) {
  struct word_counts counts = {0};
  AUTO_BUFFER text = {0};
  size_t rows = table_rows(table);
  // The first round counts the words, and the second picks them.
  for (size_t turn = 1; turn <= 2 * rows; turn++) {
    struct cell *row = table->cells.items + (turn - 1) % rows * table->columns.count;
    if (row[command].type != CELL_TEXT) continue;
    bool adds = turn <= rows;
    size_t all = count_word(&counts, row[name].text, SPAN(""), turn, adds);
    text.count = 0;
    for (struct span rest = row[command].text; rest.size;) {
      struct span word = span_take_until(&rest, ' ');
      size_t uses = count_word(&counts, row[name].text, word, turn, adds);
      if (uses && uses < all) buffer_format(&text, "%s%.*s", text.count ? " " : "", SPAN_FORMAT(word));
    }
    if (!adds)
      row[differences] =
          cell_text(strings_span(&table->texts, strings_add(&table->texts, buffer_span(&text))));
  }
  strings_free(&counts.words);
  keys_free(&counts.keys);
  ARRAY_FREE(counts.list);
}
