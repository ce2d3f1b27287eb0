#include "cli/options/reading.h"

#include "base/numbers.h"
#include "base/threads.h"
#include "base/units.h"
#include "cli/options/choices.h"
#include "read/names/vendors.h"

static bool take_side(void *settings, const char *side, struct error *error) {
  bool *hides = ((struct load_options *)settings)->selection.hides_side;
  for (enum side each = SIDE_HOST; each <= SIDE_DEVICE; each++)
    hides[each] = strcmp(side, side_name(each)) != 0;
  return !hides[SIDE_HOST] || !hides[SIDE_DEVICE] ||
         FAIL(error, "--side takes host or device, not '%s'", side);
}

static bool take_moment(void *settings, const char *given, struct error *error) {
  struct selection *selection = &((struct load_options *)settings)->selection;
  if (selection_has_window(selection)) return FAIL(error, "--at goes once, and without --from and --until");
  if (!duration_parse(given, &selection->from) || selection->from < 0)
    return FAIL(error, "--at takes a time with its unit, such as 1.5ms, not '%s'", given);
  selection->until = saturating_add(selection->from, 1);
  return true;
}

static bool take_format(void *settings, const char *name, struct error *error) {
  return (((struct load_options *)settings)->format = reader_named(name)) ||
         fail_unlisted(error, "input format", name, list_input_formats);
}

// Such as "312T", "3350G" or "3.35e12", perhaps with its unit.
static bool take_rate(const char *flag, const char *given, int64_t *rate, struct error *error) {
  static const char prefixes[] = "KMGTP";
  char *end;
  double value = strtod(given, &end);
  const char *prefix = *end ? strchr(prefixes, *end) : NULL;
  for (const char *each = prefixes; prefix && each <= prefix; each++) value *= 1000;
  *rate = saturating_round(value);
  if (NAME_ANY(span_is, span_of(end + (prefix != NULL)), "", "FLOP/s", "FLOPS", "B/s") && *rate >= 1000000)
    return true;
  return FAIL(error, "--%s takes a rate with its prefix, such as 312T or 1500G, not '%s'", flag, given);
}

static bool take_peak_flops(void *settings, const char *given, struct error *error) {
  return take_rate("peak-flops", given, &((struct load_options *)settings)->reading.peaks.flops, error);
}

static bool take_peak_bandwidth(void *settings, const char *given, struct error *error) {
  return take_rate("peak-bandwidth", given, &((struct load_options *)settings)->reading.peaks.bandwidth,
                   error);
}

// Summaries are known by these options' text, in this order, so the order never changes.
static const struct option selecting[] = {
    {"from", 0, "T", "leave out what is before this time from the input's start, such as 1.5ms",
     BIND_DURATION(struct load_options, selection.from, 0)},
    {"until", 0, "T", "leave out what is after this time",
     BIND_DURATION(struct load_options, selection.until, 0)},
    {"step", 0, "N", "only this step, with the work that it launched",
     BIND_INTEGER(struct load_options, selection.step, 0, INT64_MAX)},
    {"step-name", 0, "GLOB", "take the slices with this name as the steps",
     BIND(struct load_options, reading.step_name)},
    {"track", 0, "GLOB", "only tracks with this name, or in a group with it; may be repeated",
     BIND(struct load_options, selection.tracks)},
    {"name", 0, "GLOB", "only slices with this name, and samples with such a function; may be repeated",
     BIND(struct load_options, selection.names)},
    {"side", 0, "host|device", "only one side", BIND_PARSER(take_side)},
    {"min-duration", 0, "T", "only slices at least this long",
     BIND_DURATION(struct load_options, selection.min_duration, 0)},
    {"at", 0, "T", "only this moment, as to see who held memory then", BIND_PARSER(take_moment)},
};
static const struct option decoding[] = {
    {"input-format", 0, "FORMAT", "read inputs as this format, whatever they look like",
     BIND_PARSER(take_format), list_input_formats},
    {"symfs", 0, "DIR", "look for binaries under this copy of the device's root",
     BIND(struct load_options, reading.symfs)},
    {"kallsyms", 0, "FILE", "the device's /proc/kallsyms", BIND(struct load_options, reading.kallsyms)},
    {"interpreter-frames", 0, NULL, "keep CPython's own frames between those of Python functions",
     BIND(struct load_options, reading.keeps_interpreter)},
};
static const struct option interpreting[] = {
    {"collective", 0, "GLOB", "count kernels with this name as communication too; may be repeated",
     BIND(struct load_options, reading.collectives)},
    {"peak-flops", 0, "RATE", "the FLOP/s of the device or CPU at best, such as 312T",
     BIND_PARSER(take_peak_flops)},
    {"peak-bandwidth", 0, "RATE", "the bytes per second of its memory at best, such as 1555G",
     BIND_PARSER(take_peak_bandwidth)},
};
static const struct option running[] = {
    {"threads", 0, "N", "use at most N threads (default: one for each processor allowed)",
     BIND_INTEGER(struct reading_settings, threads, 1, INT64_MAX)},
    {"strict", 0, NULL, "exit with status 1 on any warning", BIND(struct reading_settings, strict)},
};

const struct option_group selection_options = OPTION_GROUP("Selection", selecting);
static const struct option_group decoding_options = OPTION_GROUP("Reading", decoding),
                                 interpreting_options = OPTION_GROUP(NULL, interpreting),
                                 running_options = OPTION_GROUP(NULL, running);

static void add_interpretation_groups(struct option_groups *groups) {
  option_groups_add(groups, &decoding_options);
  for (size_t i = 0; i < reader_count; i++) option_groups_add(groups, readers[i]->options);
  option_groups_add(groups, &interpreting_options);
}

void add_reading_groups(struct option_groups *groups) {
  option_groups_add(groups, &selection_options);
  add_interpretation_groups(groups);
  option_groups_add(groups, &running_options);
}

bool option_changes_what_is_read(const struct option *wanted) {
  struct option_groups groups = {{&selection_options}, 1};
  add_interpretation_groups(&groups);
  for (size_t i = 0; i < groups.count; i++)
    EACH_OPTION (option, groups.items[i])
      if (option == wanted) return true;
  return false;
}

// In the tables' order, so that the order in which they were typed does not matter.
static const char *spell(struct strings *texts, const struct option_groups *groups,
                         const struct arguments *arguments) {
  AUTO_BUFFER flags = {0};
  for (size_t i = 0; i < groups->count; i++)
    EACH_OPTION (option, groups->items[i])
      ARRAY_EACH (given, arguments->given)
        if (given->option == option) buffer_format(&flags, " --%s %s", option->name, given->value);
  return strings_text(texts, strings_add(texts, buffer_span(&flags)));
}

bool reading_take_options(struct reading_settings *settings, const struct arguments *arguments,
                          struct error *error) {
  *settings = (struct reading_settings){.load.selection = SELECT_EVERYTHING, .threads = threads_available()};
  struct load_options *load = &settings->load;
  const struct selection *selection = &load->selection;
  struct option_groups groups = {0};
  add_interpretation_groups(&groups);
  bool ok = options_take(&running_options, arguments, settings, error) &&
            options_take(&selection_options, arguments, load, error);
  for (size_t i = 0; ok && i < groups.count; i++)
    ok = groups.items[i]->defaults ? settings_take(&load->reading.settings, groups.items[i], arguments, error)
                                   : options_take(groups.items[i], arguments, load, error);
  load->reading.threads = (unsigned)MIN(settings->threads, THREADS_LIMIT);
  load->reading.needs = settings->strict ? NEED_EVERYTHING : 0;
  load->as_flags = (struct summary_options){
      spell(&settings->texts, &(struct option_groups){{&selection_options}, 1}, arguments),
      spell(&settings->texts, &groups, arguments),
      selection->names.count || selection->tracks.count || selection->min_duration ||
          selection->hides_side[SIDE_HOST] || selection->hides_side[SIDE_DEVICE]};
  return ok && (selection->until == UNKNOWN || selection->from < selection->until ||
                FAIL(error, "--from must be before --until"));
}

void reading_settings_free(struct reading_settings *settings) {
  options_free(&selection_options, &settings->load);
  options_free(&interpreting_options, &settings->load);
  settings_free(&settings->load.reading.settings);
  strings_free(&settings->texts);
}
