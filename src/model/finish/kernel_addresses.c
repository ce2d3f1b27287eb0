// Taking the kernel's addresses out of a trace. One is enough to tell where the recorded machine loaded its
// kernel, which KASLR keeps secret. Every report and writer starts from a finished trace, so none sees them.
#include "base/buffer.h"
#include "model/finish/finish.h"

#define HIDDEN "[kernel-address]"

enum { ADDRESS_DIGITS = 16 };

// A frame further than this from the start of its module may be in none. Its offset is then the distance
// from the kernel to a region whose place is known, such as that of BPF programs.
enum { SAFE_OFFSET_LIMIT = 32 << 20 };

// The top of a 64-bit address space, but for small negative numbers and masks.
static bool is_kernel_address(uint64_t value) {
  uint64_t negated = 0 - value;
  return value >> 48 == 0xFFFF && negated > 1 << 24 && negated & (negated - 1);
}

static bool is_alphanumeric(char c) { return c != '_' && is_word_character(c); }

static bool spells_address(struct span word) {
  uint64_t value;
  if (!span_take_prefix(&word, "0x")) span_take_prefix(&word, "0X");
  return word.size == ADDRESS_DIGITS && span_to_hex(word, &value) && is_kernel_address(value);
}

// Whether it has "ffff" with room for the other digits. Nearly every text fails this, and every fourth byte
// shows it.
static bool may_hold_address(struct span text) {
  for (size_t at = 0; at + ADDRESS_DIGITS <= text.size; at++) {
    if ((text.data[at + 3] | 0x20) != 'f')
      at += 3;
    else if (strncasecmp(text.data + at, "ffff", 4) == 0)
      return true;
  }
  return false;
}

// Gives false for a text that holds no address.
static bool hide_in_text(struct span text, buffer *out) {
  if (!may_hold_address(text)) return false;
  bool found = false;
  out->count = 0;
  for (struct span word; text.size; text = span_after(text, word.size)) {
    for (word = (struct span){text.data, 1}; word.size < text.size; word.size++)
      if (!is_alphanumeric(*text.data) || !is_alphanumeric(text.data[word.size])) break;
    bool is_address = spells_address(word);
    buffer_add(out, is_address ? SPAN(HIDDEN) : word);
    found |= is_address;
  }
  return found;
}

// A frame with no symbol is named MODULE+0xOFFSET. Where the module's start is not known, that is its
// address.
static bool hide_in_offset(struct span name, uint64_t address, buffer *out) {
  const char *plus = memrchr(name.data, '+', name.size);
  struct span digits = plus ? span_between(plus, name.data + name.size) : SPAN("");
  uint64_t offset;
  if (!span_take_prefix(&digits, "+0x") || !span_to_hex(digits, &offset)) return false;
  if (offset < SAFE_OFFSET_LIMIT && (!address || offset != address)) return false;
  out->count = 0;
  buffer_add(out, span_between(name.data, plus + 1));
  buffer_add_text(out, HIDDEN);
  return true;
}

struct redaction {
  struct trace *trace;
  buffer text;
  u32_array new_ids; // by the old id: 0, or that of its new text
  int64_t count;
};

// The old id gets the new text too, which reaches every column that holds it.
static void replace_string(struct redaction *redaction, string_id id) {
  struct strings *strings = &redaction->trace->strings;
  ARRAY_EXTEND(redaction->new_ids, (size_t)id + 1, 0);
  string_id new_id = redaction->new_ids.items[id] = strings_add(strings, buffer_span(&redaction->text));
  strings->list.items[id - 1] = strings_span(strings, new_id);
  redaction->count++;
}

static void hide_in_frames(struct redaction *redaction) {
  struct stacks *stacks = &redaction->trace->stacks;
  ARRAY_EACH (frame, stacks->frames) {
    bool in_kernel = frame->module != NONE && stacks->modules.items[frame->module].kernel;
    if (in_kernel &&
        hide_in_offset(trace_span(redaction->trace, frame->function), frame->address, &redaction->text))
      replace_string(redaction, frame->function);
    if (in_kernel || is_kernel_address(frame->address)) frame->address = 0;
  }
}

static void hide_in_strings(struct redaction *redaction) {
  for (size_t id = 1, end = strings_count(&redaction->trace->strings); id < end; id++)
    if (hide_in_text(trace_span(redaction->trace, (string_id)id), &redaction->text))
      replace_string(redaction, (string_id)id);
}

static void hide_in_numbers(struct redaction *redaction) {
  ARRAY_EACH (argument, redaction->trace->arguments) {
    if (argument->type != ARGUMENT_UNSIGNED || !is_kernel_address(argument->bits)) continue;
    *argument = (struct argument){argument->key, ARGUMENT_TEXT,
                                  .text = strings_add_text(&redaction->trace->strings, HIDDEN)};
    redaction->count++;
  }
}

static void hide_in_notes(struct redaction *redaction) {
  ARRAY_EACH (note, redaction->trace->notes) {
    if (!hide_in_text(span_of(note->message), &redaction->text)) continue;
    free(note->message);
    note->message = span_copy(buffer_span(&redaction->text));
  }
}

static void renew(const struct redaction *redaction, string_id *id) {
  while (*id < redaction->new_ids.count && redaction->new_ids.items[*id]) *id = redaction->new_ids.items[*id];
}

// Reports tell functions and slices apart by their names' ids, so names that became equal must share one.
static void merge_names(const struct redaction *redaction) {
  ARRAY_EACH (frame, redaction->trace->stacks.frames) renew(redaction, &frame->function);
  ARRAY_EACH (slice, redaction->trace->slices) renew(redaction, &slice->name);
}

void hide_kernel_addresses(struct trace *trace) {
  struct redaction redaction = {trace};
  hide_in_frames(&redaction);
  hide_in_strings(&redaction);
  hide_in_numbers(&redaction);
  hide_in_notes(&redaction);
  if (redaction.new_ids.count) merge_names(&redaction);
  NOTE(&trace->notes, kernel_addresses_hidden, redaction.count,
       "kernel addresses in names and arguments are shown as " HIDDEN ", since they would defeat KASLR");
  buffer_free(&redaction.text);
  ARRAY_FREE(redaction.new_ids);
}
