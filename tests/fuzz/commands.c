// Whole commands on a fuzzed input. Running every one on every input would be thirty times slower, so the
// input's hash chooses the command and its options. With $SONDE_FUZZ_EVERY_COMMAND, all of them run.
#include "base/files.h"
#include "base/hash.h"
#include "cli/dispatch.h"
#include "fuzz.h"
#include "report/diff/diff.h"
#include "write/tables/tables.h"
#include "write/writer.h"

struct line {
  text_list words;
  uint64_t choices;
};

static size_t choose(struct line *line, size_t count) {
  line->choices = line->choices * 6364136223846793005u + 1442695040888963407u;
  return (line->choices >> 33) % count;
}

static void add(struct line *line, const char *words) {
  for (struct span rest = span_of(words); rest.size;)
    ARRAY_PUSH(line->words, span_copy(span_take_until(&rest, ' ')));
}

static void add_option(struct line *line, const char *flag, const char *value) {
  if (value) ARRAY_PUSH(line->words, memory_format("--%s=%s", flag, value));
}

static void add_format(struct line *line) {
  add_option(line, "format", table_formats[choose(line, table_format_count)].name);
}

static void ask_for_summary(struct line *line, const char *path) {
  (void)path;
  add(line, "report --fail-on-leak");
  add_format(line);
}

static void ask_for_reports(struct line *line, const char *path) {
  ask_for_summary(line, path);
  text_list keys = {0};
  for (size_t i = 0; i < report_count; i++) {
    add_option(line, "report", reports[i]->name);
    for (size_t key = 0; key < REPORT_KEY_LIMIT && reports[i]->keys[key]; key++)
      text_list_add(&keys, reports[i]->keys[key]);
  }
  add_option(line, "by", keys.items[choose(line, keys.count)]);
  add_option(line, "of", "*a*");
  text_list_free(&keys);
}

static void ask_for_diff(struct line *line, const char *path) {
  add(line, "diff --fail-above 5%");
  add(line, path);
  bool named = choose(line, 2);
  for (size_t i = 0; named && i < diff_subject_count; i++) add_option(line, "report", diff_subjects[i].name);
  if (choose(line, 4))
    add_format(line);
  else
    add(line, choose(line, 2) ? "-o out.html" : "-o out.svg");
}

static void ask_to_summarize(struct line *line, const char *path) {
  (void)path;
  add(line, "summarize -o out");
}

// All but the last take a summary too.
static void (*const requests[])(struct line *line, const char *path) = {
    ask_for_summary, ask_for_summary, ask_for_reports, ask_for_reports,
    ask_for_reports, ask_for_diff,    ask_to_summarize};

static void add_reading_options(struct line *line, const char *format) {
  static const char *const selections[] = {
      "--from 50ns --until 150us", "--step 1",        "--name *m*", "--side device",
      "--min-duration 5us",        "--step-name *o*", "--track *1*"};
  add(line, choose(line, 2) ? "--threads 1 --nx-generation g1" : "--threads 1 --nx-generation g2");
  if (choose(line, 2)) add(line, "--tick-rate 1GHz");
  if (choose(line, 2)) add_option(line, "input-format", format);
  if (!choose(line, 4)) add(line, selections[choose(line, COUNT_OF(selections))]);
}

// Commands are numbered: the requests, a conversion for each writer, and a replay.
static void run_command(size_t number, struct line line, const char *path, const char *format) {
  if (number < COUNT_OF(requests)) {
    requests[number](&line, path);
  } else if (number == COUNT_OF(requests) + writer_count) {
    add(&line, choose(&line, 2) ? "what-if --peak-flops 1T" : "what-if --faster *=0.01 -o out.pftrace");
  } else {
    add(&line, "convert -o out");
    add_option(&line, "format", writers[number - COUNT_OF(requests)]->name);
  }
  add(&line, path);
  add_reading_options(&line, format);
  ARRAY_PUSH(line.words, NULL);
  command_run(line.words.items);
  text_list_free(&line.words);
  path_remove_all("out");
  path_remove_all("out.pftrace");
}

static void run_among(size_t count, const char *path, const char *format, struct span bytes) {
  struct line line = {.choices = hash_span(bytes)};
  size_t chosen = choose(&line, count);
  for (size_t number = 0; number < count; number++) {
    choose(&line, 1);
    if (number == chosen || getenv("SONDE_FUZZ_EVERY_COMMAND")) run_command(number, line, path, format);
  }
}

void run_commands(const char *path, const char *format, struct span bytes) {
  run_among(COUNT_OF(requests) + writer_count + 1, path, format, bytes);
}

void run_reports(const char *path, struct span bytes) {
  run_among(COUNT_OF(requests) - 1, path, NULL, bytes);
}
