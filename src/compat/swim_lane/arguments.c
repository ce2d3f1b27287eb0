#include "compat/swim_lane/arguments.h"

#include "base/span.h"

enum { GREATEST_TICK_RATE = 1000000000 };

const char swim_usage[] =
    "usage: sonde compat draw-swim-lane [OPTION]... TASKS TOPOLOGY [PROGRAM [PIPE_TIMES]]\n"
    "\n"
    "Writes merged_swimlane.json and bubble_analysis.log beside TASKS, as PyPTO's draw_swim_lane.py does.\n"
    "\n"
    "  --time_convert_denominator N  ticks per microsecond (default 1)\n"
    "  --label_type N                0: the leaf's number in letters (default); 1: the semantic label; 2: "
    "both\n"
    "  --mix_event_info PATH         mix_event_info.json, for the ids of sync events\n"
    "  -g, --gen_exe_topo_json       also write execute.json and, from PIPE_TIMES, pipe_usage.csv\n";

// argparse takes any unambiguous prefix, and no two of these options begin with the same letter.
static bool abbreviates(struct span given, const char *option) {
  return given.size > 2 && strncmp(option, given.data, given.size) == 0;
}

static bool is_option(const char *word) { return word[0] == '-' && word[1] && !is_digit(word[1]); }

// The value follows `=`, or is the next word.
static bool take_value(char ***at, const char **value, struct error *error) {
  const char *word = **at, *equals = strchr(word, '='), *next = (*at)[1];
  if (!equals && (!next || is_option(next))) return FAIL(error, "%s needs a value", word);
  *value = equals ? equals + 1 : *++*at;
  return true;
}

static bool take_number(char ***at, const char *option, int64_t *number, struct error *error) {
  const char *value;
  if (!take_value(at, &value, error)) return false;
  struct span digits = span_trim(span_of(value));
  span_take_prefix(&digits, "+");
  return span_to_int(digits, number) || FAIL(error, "%s needs a whole number, not '%s'", option, value);
}

static bool take_option(char ***at, struct swim_arguments *arguments, struct error *error) {
  struct span word = span_of(**at), rest = word, name = span_take_until(&rest, '=');
  if (abbreviates(name, "--time_convert_denominator"))
    return take_number(at, "--time_convert_denominator", &arguments->tick_rate, error);
  if (abbreviates(name, "--label_type"))
    return take_number(at, "--label_type", &arguments->label_type, error);
  if (abbreviates(name, "--mix_event_info")) return take_value(at, &arguments->signals, error);
  if (span_is(word, "-g") || abbreviates(word, "--gen_exe_topo_json"))
    arguments->wants_execution = true;
  else if (span_is(word, "-h") || abbreviates(word, "--help"))
    arguments->wants_help = true;
  else
    return FAIL(error, "unknown option '%s'", **at);
  return true;
}

static bool take_words(char **words, struct swim_arguments *arguments, struct error *error) {
  const char **paths[] = {&arguments->tasks, &arguments->topology, &arguments->program, &arguments->pipes};
  size_t given = 0;
  bool options_ended = false;
  for (char **at = words; *at && !arguments->wants_help; at++) {
    if (options_ended || !is_option(*at)) {
      if (given == COUNT_OF(paths)) return FAIL(error, "'%s' is one file too many", *at);
      *paths[given++] = *at;
    } else if (strcmp(*at, "--") == 0) {
      options_ended = true;
    } else if (!take_option(&at, arguments, error)) {
      return false;
    }
  }
  return true;
}

static bool check(const struct swim_arguments *arguments, struct error *error) {
  if (!arguments->topology) return FAIL(error, "a task file and a topology are both needed");
  if (arguments->tick_rate < 1 || arguments->tick_rate > GREATEST_TICK_RATE)
    return FAIL(error, "--time_convert_denominator must be from 1 to %d", GREATEST_TICK_RATE);
  return true;
}

bool swim_arguments_parse(char **words, struct swim_arguments *arguments, struct error *error) {
  *arguments = (struct swim_arguments){.tick_rate = 1};
  if (take_words(words, arguments, error) && (arguments->wants_help || check(arguments, error))) return true;
  return FAIL_FIX(error, "see `sonde compat draw-swim-lane --help`");
}
