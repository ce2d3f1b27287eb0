#include <math.h>

#include "compat/capture_nx.h"

const char nx_script_usage[] = "usage: sonde compat capture-nx [-h] [--workspace WORKSPACE] [--layer LAYER]\n"
                               "                               [--timeout TIMEOUT] [--restore RUN_DIR]\n";

const char nx_script_help[] =
    "\nCaptures the first dispatch of a workload on an Android device, as Arm's capture_nx.py does.\n\n"
    "  --workspace WORKSPACE  the folder that holds workload/, and gets the results\n"
    "  --layer LAYER          libVkLayerNeuralStatistics.so, built for the device\n"
    "  --timeout TIMEOUT      seconds to wait for Scenario Runner (default: 120)\n"
    "  --restore RUN_DIR      put the device back as it was before that run\n";

static bool take_option(char ***at, const char *option, const char **value, struct error *error) {
  const char *equals = strchr(**at, '='), *next = (*at)[1];
  if (!equals && (!next || (next[0] == '-' && next[1] && !is_digit(next[1]))))
    return FAIL(error, "argument %s: expected one argument", option);
  *value = equals ? equals + 1 : *++*at;
  return true;
}

static bool take_word(char ***at, struct nx_script_arguments *arguments, const char **timeout,
                      struct error *error) {
  const struct {
    const char *name, **value;
  } options[] = {{"--workspace", &arguments->workspace},
                 {"--layer", &arguments->layer},
                 {"--restore", &arguments->restore},
                 {"--timeout", timeout},
                 {"--help", NULL}};
  // argparse takes any unambiguous prefix, and no two of these begin with the same letter.
  const char *word = strcmp(**at, "-h") == 0 ? "--help" : **at;
  size_t size = strcspn(word, "=");
  for (size_t i = 0; size > 2 && i < COUNT_OF(options); i++) {
    if (strncmp(options[i].name, word, size) != 0) continue;
    arguments->wants_help = !options[i].value;
    return arguments->wants_help || take_option(at, options[i].name, options[i].value, error);
  }
  return FAIL(error, "unrecognized arguments: %s", word);
}

bool nx_script_parse(char **words, struct nx_script_arguments *arguments, struct error *error) {
  *arguments = (struct nx_script_arguments){0};
  const char *timeout = "120";
  for (char **at = words; *at; at++) {
    if (!take_word(&at, arguments, &timeout, error)) return false;
    if (arguments->wants_help) return true;
  }
  char *end;
  arguments->timeout = strtod(timeout, &end);
  if (end == timeout || *end || isnan(arguments->timeout))
    return FAIL(error, "argument --timeout: invalid float value: '%s'", timeout);
  if (!process_is_installed("adb")) return FAIL(error, "adb must be on PATH");
  return arguments->restore || (arguments->workspace && arguments->layer && arguments->timeout > 0) ||
         FAIL(error, "capture requires --workspace, --layer, and a positive --timeout");
}
