// What becomes of the command once the recording is stored.
//
// After a signal Sonde waits for it as a shell would, and only further signals escalate. Where nobody is
// there to send those, as at --duration, it gets SIGTERM and then SIGKILL. What it leaves running is named.
#include <inttypes.h>
#include <signal.h>

#include "base/system.h"
#include "base/units.h"
#include "device/family.h"
#include "record/interrupt.h"
#include "record/loop/recording.h"

#define GRACE (COMMAND_GRACE_SECONDS * SECOND)
#define KILL_PATIENCE (10 * SECOND)
#define LOOK_INTERVAL (50 * MILLISECOND)
// For a helper such as tee to finish, after a remote command has.
#define OUTPUT_GRACE (2 * SECOND)
// A command that ends this soon needs no word about waiting.
#define NOTICEABLE (250 * MILLISECOND)

enum { NAMES_SHOWN = 5 };

struct ending {
  struct target *target;
  struct device_command *command;
  family members; // those that the last look chose
  struct error *error;
};

typedef bool member_test(const struct relative *member);

static bool is_any(const struct relative *member) { return member; }
static bool is_command(const struct relative *member) { return member->is_command; }
static bool is_in_group(const struct relative *member) { return member->in_group; }
static bool is_in_session(const struct relative *member) { return member->in_session; }
static bool is_writer(const struct relative *member) { return member->in_session && member->writes; }
static bool is_foreground_writer(const struct relative *member) {
  return is_writer(member) && member->in_group && !member->in_background;
}

static bool look(struct ending *ending, member_test *is_wanted) {
  if (!family_list(ending->command, is_wanted == is_any, &ending->members, ending->error)) return false;
  size_t kept = 0;
  ARRAY_EACH (member, ending->members)
    if (is_wanted(member)) ending->members.items[kept++] = *member;
  ending->members.count = kept;
  return true;
}

// As "dut: TEXT sh (12) and sleep (14)". The caller frees it.
static char *name_members(const struct ending *ending, const char *text) {
  buffer line = {0};
  size_t count = ending->members.count, shown = MIN(count, NAMES_SHOWN);
  if (!device_is_local(ending->command->device)) buffer_format(&line, "%s: ", ending->target->address);
  buffer_add_text(&line, text);
  for (size_t i = 0; i < shown; i++)
    buffer_format(&line, "%s %s (pid %" PRId64 ")",
                  !i               ? ""
                  : i + 1 == count ? " and"
                                   : ",",
                  ending->members.items[i].name, ending->members.items[i].pid);
  if (count > shown) buffer_format(&line, " and %zu more", count - shown);
  return buffer_text(&line);
}

static bool signal_members(struct ending *ending, int number, const char *why) {
  if (!ending->members.count) return true;
  AUTO_FREE char *text = memory_format("%s; sending SIG%s to", why, signal_name(number)),
                 *line = name_members(ending, text);
  ending->target->recording->plan->warn("%s", line);
  return family_signal(ending->command, &ending->members, number, ending->error);
}

static bool send(struct ending *ending, int number, member_test *is_meant, const char *why) {
  return look(ending, is_meant) && signal_members(ending, number, why);
}

static bool poll_and_rest(struct ending *ending) {
  if (!command_poll(ending->command, ending->error)) return false;
  if (!ending->command->relay.is_behind) time_sleep(LOOK_INTERVAL);
  return true;
}

// Succeeds after `patience` too, and leaves those that remain as the members.
static bool await_members(struct ending *ending, member_test *is_awaited, int64_t patience) {
  for (int64_t deadline = time_now(CLOCK_MONOTONIC) + patience; look(ending, is_awaited);) {
    if (!ending->members.count || time_now(CLOCK_MONOTONIC) >= deadline)
      return command_poll(ending->command, ending->error);
    if (!poll_and_rest(ending)) return false;
  }
  return false;
}

// A member may have forked between the look and the signal.
static bool kill_members(struct ending *ending, member_test *is_meant, const char *why) {
  return send(ending, SIGKILL, is_meant, why) && await_members(ending, is_meant, NOTICEABLE) &&
         (!ending->members.count ||
          (family_signal(ending->command, &ending->members, SIGKILL, ending->error) &&
           await_members(ending, is_meant, KILL_PATIENCE)));
}

static bool end_in_time(struct ending *ending, member_test *is_meant, const char *why) {
  AUTO_FREE char *late = memory_format("%s have passed", format_duration(GRACE).text);
  return send(ending, SIGTERM, is_meant, why) && await_members(ending, is_meant, GRACE) &&
         (!ending->members.count || kill_members(ending, is_meant, late));
}

// Plain ssh would also wait for the children that got the signal and still hold the output.
static bool check_awaited(struct ending *ending, int sent, bool *runs) {
  *runs = ending->command->state == COMMAND_RUNNING;
  if (*runs || !ending->command->relay.is_open) return true;
  bool ok = look(ending, sent == SIGINT ? is_foreground_writer : is_writer);
  *runs = ending->members.count > 0;
  return ok;
}

// `sent` is the signal that the command has had.
static bool await_as_shell(struct ending *ending, int sent) {
  int64_t tell_at = time_now(CLOCK_MONOTONIC) + NOTICEABLE;
  for (bool runs; command_poll(ending->command, ending->error) && check_awaited(ending, sent, &runs);) {
    if (!runs) return sent == SIGINT || await_members(ending, is_in_session, NOTICEABLE);
    unsigned answered = sent == interrupt_first() ? 1 : 2;
    if (interrupt_count() > answered) {
      if (sent != SIGINT) return kill_members(ending, is_in_session, "interrupted again");
      if (!send(ending, sent = SIGTERM, is_in_session, "interrupted again")) return false;
      tell_at = time_now(CLOCK_MONOTONIC) + NOTICEABLE;
    } else if (time_now(CLOCK_MONOTONIC) >= tell_at) {
      ending->target->recording->plan->warn("waiting for the command to end; another Ctrl-C sends it %s",
                                            sent == SIGINT ? "SIGTERM" : "SIGKILL");
      tell_at = INT64_MAX;
    }
    if (!ending->command->relay.is_behind) time_sleep(LOOK_INTERVAL);
  }
  return false;
}

static bool pass_on_interrupt(struct ending *ending) {
  int first = interrupt_first();
  bool is_local = device_is_local(ending->command->device);
  // A script's background job ignores SIGINT, so there it can only mean that the recording is to end.
  bool is_heeded =
      !ending->target->recording->plan->detached && !(is_local && process_inherits_ignoring(first));
  if (is_heeded && command_had_signal(ending->command, first)) return await_as_shell(ending, first);
  if (!is_heeded || first == SIGHUP) return end_in_time(ending, is_in_session, "the recording was stopped");
  return send(ending, first, first == SIGINT ? is_in_group : is_in_session, "interrupted") &&
         await_as_shell(ending, first);
}

// Until the output closes, or `patience` is over and nothing waits.
static bool relay_rest(struct ending *ending, int64_t patience, bool has_writers) {
  const struct relay *relay = &ending->command->relay;
  int64_t deadline = time_now(CLOCK_MONOTONIC) + patience;
  while ((relay->is_open && time_now(CLOCK_MONOTONIC) < deadline) ||
         (relay->is_behind && !(relay->is_open && has_writers))) {
    if (!relay->is_behind) time_sleep(LOOK_INTERVAL / 5);
    if (!command_poll(ending->command, ending->error)) return false;
  }
  return true;
}

// Plain ssh would never return while a background child holds the output.
static bool close_output(struct ending *ending) {
  const struct relay *relay = &ending->command->relay;
  if (!relay_rest(ending, OUTPUT_GRACE, true)) return false;
  if (!relay->is_open || ending->target->recording->plan->keep_running) return true;
  if (!end_in_time(ending, is_writer, "the command has ended, but its output is still open") ||
      !look(ending, is_any))
    return false;
  ARRAY_EACH (member, ending->members)
    if (member->writes) return true;
  return relay_rest(ending, OUTPUT_GRACE, false);
}

static bool keep_output(struct ending *ending) {
  if (!ending->command->relay.is_open) return relay_rest(ending, 0, false);
  AUTO_FREE char *folder = memory_format("%s.output", ending->command->device->folder);
  if (!command_keep_output(ending->command, folder, ending->error)) return false;
  ending->target->recording->plan->warn("%s: further output goes to %s/stdout and %s/stderr",
                                        ending->target->address, folder, folder);
  return true;
}

static bool name_survivors(struct ending *ending, bool were_signalled) {
  const struct record_plan *plan = ending->target->recording->plan;
  if (!look(ending, is_any)) return false;
  AUTO_FREE char *line = name_members(ending, "still running:");
  if (ending->members.count) (were_signalled ? plan->warn : plan->tell)("%s", line);
  return true;
}

static bool settle(struct ending *ending, bool time_was_up) {
  const struct record_plan *plan = ending->target->recording->plan;
  bool runs = ending->command->state == COMMAND_RUNNING;
  if (runs && plan->keep_running) {
    plan->tell("the command runs on, with pid %" PRId64, ending->command->pid);
    return true;
  }
  const char *why = time_was_up ? "--duration is over" : "the recording has ended";
  return (!runs || (interrupt_arrived() && !time_was_up ? pass_on_interrupt(ending)
                                                        : end_in_time(ending, is_in_session, why))) &&
         close_output(ending) && name_survivors(ending, runs);
}

bool target_end_command(struct target *target, bool time_was_up, struct error *error) {
  struct ending ending = {target, &target->command, .error = error};
  bool ok = settle(&ending, time_was_up) && keep_output(&ending) && command_let_go(&target->command, error);
  ARRAY_FREE(ending.members);
  return ok;
}

bool target_pass_on_signal(struct target *target, int number, struct error *error) {
  if (target->command.state != COMMAND_RUNNING || command_had_signal(&target->command, number)) return true;
  struct ending ending = {target, &target->command, .error = error};
  bool ok = send(&ending, number, is_command, "a signal came for the command");
  ARRAY_FREE(ending.members);
  return ok;
}
