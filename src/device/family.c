#include "device/family.h"

#include <inttypes.h>
#include <stdio.h>
#include <unistd.h>

#include "base/system.h"
#include "device/children.h"

static void add_member(family *members, int64_t command, struct span line) {
  struct relative member = {0};
  if (!span_to_int(span_take_until(&line, ' '), &member.pid) ||
      !span_to_int(span_take_until(&line, ' '), &member.started))
    return;
  struct span flags = span_take_until(&line, ' ');
  member.is_command = member.pid == command;
  member.in_group = span_contains(flags, "g");
  member.in_session = span_contains(flags, "s");
  member.in_background = span_contains(flags, "b");
  member.writes = span_contains(flags, "w");
  snprintf(member.name, sizeof member.name, "%.*s", SPAN_FORMAT(line));
  ARRAY_PUSH(*members, member);
}

static int compare_ages(const void *first, const void *second) {
  const struct relative *a = first, *b = second;
  return a->started != b->started ? COMPARE(a->started, b->started) : COMPARE(a->pid, b->pid);
}

bool family_list(const struct device_command *command, bool with_daemons, family *members,
                 struct error *error) {
  AUTO_BUFFER adopter = {0}, own = {0}, mark = {0}, output = {0};
  bool is_local = device_is_local(command->device);
  if (is_local) {
    buffer_add_int(&adopter, getpid());
    children_hold(&own);
  } else if (with_daemons) {
    buffer_format(&mark, COMMAND_MARK "=%s", command->device->folder);
  }
  members->count = 0;
  bool ok = device_call(
      command->device, "",
      WORDS("family_state", command->work, buffer_text(&adopter), buffer_text(&own), buffer_text(&mark)),
      &output, error);
  if (is_local) children_release();
  if (!ok) return false;
  for (struct span lines = buffer_span(&output); lines.size;)
    add_member(members, command->pid, span_take_until(&lines, '\n'));
  ARRAY_SORT(*members, compare_ages);
  return true;
}

bool family_signal(struct device_command *command, const family *members, int number, struct error *error) {
  AUTO(text_list_free) text_list words = {0};
  ARRAY_EACH (member, *members)
    ARRAY_PUSH(words, memory_format("%" PRId64 ":%" PRId64, member->pid, member->started));
  AUTO_FREE char *token = memory_format("%u", command->signals_sent++);
  return device_call_with(command->device, "",
                          WORDS("family_signal", command->work, token, signal_name(number)), words.items,
                          words.count, DEVICE_CALL_TIMEOUT, NULL, error);
}
