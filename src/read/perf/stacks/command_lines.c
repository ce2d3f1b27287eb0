#include "read/perf/stacks/command_lines.h"

#include "abi/perf.h"
#include "base/files.h"

// The start-up code pushes a few words below the count of arguments. Shorter values than this are common
// words.
enum { WORDS_SEARCHED = 8, SHORTEST_SECRET = 6, LONGEST_COMMAND = 4000 };

typedef ARRAY(struct span) span_list;

static struct cursor cursor_at(const struct unwind_state *state, uint64_t address) {
  return cursor_over(span_after(state->stack, address - state->stack_address), false);
}

// A list of pointers that ends with NULL. False unless every text is in the copy, whole.
static bool take_texts(const struct unwind_state *state, struct cursor *pointers, span_list *texts) {
  texts->count = 0;
  for (uint64_t address; (address = cursor_u64(pointers));) {
    struct cursor rest = cursor_at(state, address);
    if (!memchr(rest.at, '\0', cursor_left(&rest))) return false;
    ARRAY_PUSH(*texts, cursor_text(&rest));
  }
  return !pointers->failed;
}

// The variable with the longest value that `text` begins with. Gives that value's length, or 0.
static size_t find_variable(const span_list *environment, struct span text, struct span *name) {
  size_t longest = 0;
  ARRAY_EACH (setting, *environment) {
    struct span value = *setting, key = span_take_until(&value, '=');
    if (value.size < MAX(SHORTEST_SECRET, longest + 1) || value.size > text.size ||
        memcmp(value.data, text.data, value.size) != 0)
      continue;
    longest = value.size;
    *name = key;
  }
  return longest;
}

static void add_printable(buffer *out, struct span text) {
  for (size_t i = 0; i < text.size; i++) buffer_add_char(out, (char)MAX((uint8_t)text.data[i], ' '));
}

static void add_argument(buffer *out, size_t limit, struct span argument, const span_list *environment) {
  for (size_t taken; argument.size && out->count < limit; argument = span_after(argument, MAX(taken, 1))) {
    struct span text = {argument.data, 1};
    if ((taken = find_variable(environment, argument, &text))) buffer_add_char(out, '$');
    add_printable(out, text);
  }
}

static void add_command(buffer *out, const span_list *arguments, const span_list *environment) {
  size_t limit = out->count + LONGEST_COMMAND;
  struct span program = arguments->items[0];
  while (span_contains(program, "/")) span_take_until(&program, '/');
  add_argument(out, limit, program, &(span_list){0});
  for (size_t i = 1; i < arguments->count && out->count < limit; i++) {
    buffer_add_char(out, ' ');
    add_argument(out, limit, arguments->items[i], environment);
  }
  if (out->count >= limit) buffer_add_text(out, "…");
}

bool command_line_in_stack(const struct unwind_state *outermost, buffer *out) {
  AUTO_FREE span_list arguments = {0}, environment = {0};
  for (uint64_t word = 0; word < WORDS_SEARCHED; word++) {
    struct cursor words = cursor_at(outermost, unwind_stack_pointer(outermost) + 8 * word);
    uint64_t count = cursor_u64(&words);
    if (!count || !take_texts(outermost, &words, &arguments) || arguments.count != count ||
        !take_texts(outermost, &words, &environment))
      continue;
    add_command(out, &arguments, &environment);
    return true;
  }
  return false;
}

void command_line_of_words(struct span arguments, struct span environment, buffer *out) {
  AUTO_FREE span_list words = {0}, settings = {0};
  while (arguments.size) ARRAY_PUSH(words, span_take_until(&arguments, '\t'));
  while (environment.size) ARRAY_PUSH(settings, span_take_until(&environment, '\t'));
  if (words.count) add_command(out, &words, &settings);
}

// A line that was found before the process's last exec is of another program.
static uint32_t group_at(struct perf_recording *recording, uint32_t pid, uint64_t time) {
  struct thread_identity thread = perf_thread_at(&recording->history, pid, pid, time, &ALWAYS_VALID);
  uint32_t key = keys_find(&recording->tracks.group_keys, thread.pid, thread.space);
  uint32_t group = key == NONE ? NONE : recording->tracks.groups.items[key];
  return group != NONE && recording->trace->groups.items[group].name == thread.name ? group : NONE;
}

struct groups_by_name {
  struct keys keys; // pid and name
  u32_array groups; // NONE where a pid was used twice for one program
};

static void index_groups(const struct trace *trace, struct groups_by_name *index) {
  for (uint32_t i = 0; i < trace->groups.count; i++) {
    uint32_t key = keys_add(&index->keys, (uint64_t)trace->groups.items[i].pid, trace->groups.items[i].name);
    if (key == index->groups.count)
      ARRAY_PUSH(index->groups, i);
    else
      index->groups.items[key] = NONE;
  }
}

static void apply_line(struct perf_recording *recording, const struct groups_by_name *index,
                       struct span line) {
  struct trace *trace = recording->trace;
  int64_t pid, time;
  if (!span_to_int(span_take_until(&line, '\t'), &pid)) return;
  struct span when = span_take_until(&line, '\t');
  uint32_t group = NONE;
  if (span_take_prefix(&when, "=")) {
    uint32_t key = keys_find(&index->keys, (uint64_t)pid, strings_find(&trace->strings, when));
    if (key != NONE) group = index->groups.items[key];
  } else if (span_to_int(when, &time)) {
    group = group_at(recording, (uint32_t)pid, (uint64_t)time);
  }
  if (group != NONE) trace->groups.items[group].command = strings_add(&trace->strings, line);
}

void perf_load_command_lines(struct perf_recording *recording) {
  const char *symbols = recording->symbolizer.search.captured;
  AUTO_FREE char *path = symbols ? path_join(symbols, PERF_COMMAND_LINES_FILE) : NULL;
  AUTO_BUFFER text = {0};
  if (!path || !path_is_file(path) || !file_read(path, &text, &(struct error){0})) return;
  struct groups_by_name index = {0};
  index_groups(recording->trace, &index);
  for (struct span rest = buffer_span(&text); rest.size;)
    apply_line(recording, &index, span_take_until(&rest, '\n'));
  keys_free(&index.keys);
  ARRAY_FREE(index.groups);
}
