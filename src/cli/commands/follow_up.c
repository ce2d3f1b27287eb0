#include "cli/commands/follow_up.h"

#include "base/utf8.h"
#include "cli/options/reading.h"
#include "device/quote.h"

static bool is_shown_as_it_is(const char *word) {
  AUTO_BUFFER shown = {0};
  utf8_add_printable(&shown, span_of(word));
  return span_is(buffer_span(&shown), word);
}

// In $'...', so that what is shown still names the same thing when it is pasted.
static void add_escaped_word(buffer *command, const char *word) {
  buffer_add_text(command, " $'");
  for (const uint8_t *c = (const uint8_t *)word; *c; c++)
    buffer_format(command, *c < ' ' || *c > '~' || *c == '\'' || *c == '\\' ? "\\%03o" : "%c", *c);
  buffer_add_char(command, '\'');
}

static void add_word(buffer *command, const char *word) {
  static const char plain[] = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-+.,/:@";
  if (*word && !word[strspn(word, plain)])
    buffer_format(command, " %s", word);
  else if (is_shown_as_it_is(word))
    quote_word(command, word);
  else
    add_escaped_word(command, word);
}

// A finding lies within the user's selection, so its own flags are the narrower, and replace the user's.
static void add_options(buffer *command, const struct arguments *arguments, const text_list *except) {
  ARRAY_EACH (given, arguments->given) {
    AUTO_FREE char *flag = memory_format("--%s", given->option->name);
    if (!option_changes_what_is_read(given->option) || text_list_contains(except, flag)) continue;
    add_word(command, flag);
    if (given->option->argument) add_word(command, given->value);
  }
}

static bool has_operand_like_option(const struct arguments *arguments) {
  ARRAY_EACH (operand, arguments->operands)
    if (!word_is_operand(*operand)) return true;
  return false;
}

static void add_operands(buffer *command, const struct arguments *arguments) {
  if (has_operand_like_option(arguments)) add_word(command, "--");
  ARRAY_EACH (operand, arguments->operands) add_word(command, *operand);
}

void follow_up_remember(const struct arguments *arguments, buffer *flags, buffer *inputs) {
  ARRAY_EACH (given, arguments->given)
    if (option_changes_what_is_read(given->option))
      buffer_format(flags, "--%s%c%s%c", given->option->name, 0, given->value, 0);
  if (has_operand_like_option(arguments)) buffer_format(inputs, "--%c", 0);
  ARRAY_EACH (operand, arguments->operands) buffer_format(inputs, "%s%c", *operand, 0);
}

static void add_remembered(buffer *command, struct span words) {
  while (words.size) {
    AUTO_FREE char *word = span_copy(span_take_until(&words, '\0'));
    add_word(command, word);
  }
}

static bool selects(const struct summary_finding *finding) {
  for (size_t i = 0; i < selection_options.count; i++) {
    AUTO_FREE char *flag = memory_format("--%s", selection_options.options[i].name);
    if (text_list_contains(&finding->arguments, flag)) return true;
  }
  return false;
}

// NULL unless the inputs are those of one summary.
static const struct summary_options *origin_of(const struct input_list *list) {
  ARRAY_EACH (input, list->inputs)
    if (!input->summary) return NULL;
  return list->summaries.count == 1 ? &list->summaries.items->options : NULL;
}

void follow_up_findings(finding_list *findings, const struct arguments *arguments,
                        const struct input_list *list) {
  ARRAY_EACH (finding, *findings) {
    bool replays = finding->what_if.count;
    if (!finding->arguments.count && !replays) continue;
    // A summary cannot be narrowed or replayed, so such a command goes to the profiles that it was made from.
    const struct summary_options *origin = replays || selects(finding) ? origin_of(list) : NULL;
    buffer_add_text(&finding->command, replays ? "sonde what-if" : "sonde report");
    if (origin) add_remembered(&finding->command, origin->flags);
    ARRAY_EACH (word, *(replays ? &finding->what_if : &finding->arguments))
      add_word(&finding->command, *word);
    if (origin) {
      add_remembered(&finding->command, origin->inputs);
    } else {
      add_options(&finding->command, arguments, &finding->arguments);
      add_operands(&finding->command, arguments);
    }
  }
}

void follow_up_recording(finding_list *findings, char *const *recorded) {
  if (!findings->count || !ARRAY_LAST(*findings).is_closing || ARRAY_LAST(*findings).what_if.count) return;
  if (!recorded) add_word(&ARRAY_LAST(*findings).command, "COMMAND");
  for (; recorded && *recorded; recorded++) add_word(&ARRAY_LAST(*findings).command, *recorded);
}
