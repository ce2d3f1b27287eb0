#include "cli/follow_up.h"

#include "cli/loading.h"
#include "device/quote.h"

static void add_word(buffer *command, const char *word) {
  static const char plain[] = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-+.,/:@";
  if (*word && !word[strspn(word, plain)])
    buffer_format(command, " %s", word);
  else
    quote_word(command, word);
}

static bool is_in(const struct option_group *group, const struct option *option) {
  for (size_t i = 0; i < group->count; i++)
    if (option == &group->options[i]) return true;
  return false;
}

static bool changes_what_is_read(const struct option *option) {
  return is_in(&selection_options, option) ||
         (is_in(&reading_options, option) && strcmp(option->name, "threads") != 0 &&
          strcmp(option->name, "strict") != 0);
}

// A finding lies within the user's selection, so its own flags are the narrower, and replace the user's.
static void add_options(struct summary_finding *finding, const struct arguments *arguments) {
  ARRAY_EACH (given, arguments->given) {
    AUTO_FREE char *flag = memory_format("--%s", given->option->name);
    if (!changes_what_is_read(given->option) || text_list_contains(&finding->arguments, flag)) continue;
    add_word(&finding->command, flag);
    if (given->option->argument) add_word(&finding->command, given->value);
  }
}

static bool has_operand_like_option(const struct arguments *arguments) {
  ARRAY_EACH (operand, arguments->operands)
    if ((*operand)[0] == '-' && (*operand)[1]) return true;
  return false;
}

void follow_up_findings(finding_list *findings, const struct arguments *arguments) {
  ARRAY_EACH (finding, *findings) {
    if (!finding->arguments.count) continue;
    buffer_add_text(&finding->command, "sonde report");
    ARRAY_EACH (word, finding->arguments) add_word(&finding->command, *word);
    add_options(finding, arguments);
    if (has_operand_like_option(arguments)) add_word(&finding->command, "--");
    ARRAY_EACH (operand, arguments->operands) add_word(&finding->command, *operand);
  }
}
