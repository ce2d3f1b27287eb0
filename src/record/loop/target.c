// One target's recording: a stretch is set up, watched until something ends it, and saved. A long recording
// begins another after a reboot. After a failure every remaining step is still tried, and the first is
// reported.
#include <signal.h>
#include <sys/stat.h>

#include "base/numbers.h"
#include "base/units.h"
#include "record/interrupt.h"
#include "record/loop/recording.h"

#define WAKE_INTERVAL (20 * MILLISECOND)
// Each of these runs a shell on the machine that is being measured.
#define RELAY_INTERVAL (200 * MILLISECOND)
#define FIRST_POLL_INTERVAL (100 * MILLISECOND)
#define POLL_INTERVAL (500 * MILLISECOND)
// A device that is lost cannot be asked at the end, so its drift is measured on the way.
#define CLOCK_INTERVAL (600 * SECOND)

static void target_fail(struct target *target, const struct error *error) {
  // The last attempt at something knows best what to do about it.
  if (!target->failed || strcmp(target->failure.message, error->message) == 0)
    target->failure = *error;
  else if (!device_is_lost(&target->device))
    target->recording->plan->tell("also: %s", error->message);
  target->failed = true;
}

// A reboot is dealt with in one place, whichever step met it.
static bool check(struct target *target, bool ok, const struct error *error) {
  if (!ok && !target->device.rebooted) target_fail(target, error);
  return ok;
}

static bool prepare_source(struct source_run *run, struct error *error) {
  if (!run->plan->delay || run->source->open_window) return run->source->prepare(run, error);
  error_set(error, "%s cannot wait for --delay", run->source->name);
  return FAIL_FIX(error, "leave out --delay");
}

static bool launch_command(struct target *target, struct error *error) {
  const struct record_plan *plan = target->recording->plan;
  AUTO(text_list_free) text_list environment = {0};
  bool ok = true;
  ARRAY_EACH (run, target->runs)
    ok = ok && (!run->source->environment || run->source->environment(run, &environment, error));
  ok = ok && (!plan->command || command_launch(&target->command, &target->device, plan->command, &environment,
                                               plan->relay, error));
  return ok;
}

// The manifest is saved before anything records, so that `sonde restore` always knows where data belongs.
static bool set_up(struct target *target, struct error *error) {
  struct recording *recording = target->recording;
  if (!journal_open(&target->journal, &target->device, recording->plan->lease, recording->folder,
                    target->name, error) ||
      !target_add_runs(target, error))
    return false;
  ARRAY_EACH (run, target->runs)
    if (!prepare_source(run, error)) return false;
  if (!target_read_clocks(target, error) || !target_save(target, error) || !launch_command(target, error))
    return false;
  ARRAY_EACH (run, target->runs)
    if (!(run->started = !run->source->start || run->source->start(run, error))) return false;
  return target_save(target, error);
}

static void hand_over_chunks(struct target *target, struct source_run *run) {
  struct recording *recording = target->recording;
  ARRAY_EACH (chunk, run->chunks) {
    struct stat status;
    target->chunks++;
    if (stat(*chunk, &status) == 0) target->bytes += (uint64_t)status.st_size;
    pthread_mutex_lock(&recording->lock);
    hooks_add(&recording->hooks, *chunk, target->name);
    pthread_mutex_unlock(&recording->lock);
  }
  text_list_free(&run->chunks);
}

// A source may see the command end a moment before Sonde does, but not a whole poll before.
static void notice_early_end(struct source_run *run) {
  if (!run->plan->command || run->plan->pids.count || run->end_noticed) return;
  run->end_noticed = true;
  NOTE(&run->entry.notes, source_ended_early, 1,
       "%s ended before the command did, so the rest of the run is missing", run->source->name);
  run->plan->tell("%s has ended; the command runs on unrecorded", run->source->name);
}

// Returns whether there is still something to record.
static bool poll_sources(struct target *target) {
  struct error error;
  bool any = false, subject_ended = false;
  ARRAY_EACH (run, target->runs) {
    if (run->ended)
      notice_early_end(run);
    else if (run->source->poll && !check(target, run->source->poll(run, &run->ended, &error), &error))
      run->ended = run->end_noticed = true;
    if (run->chunks.count) check(target, target_save(target, &error), &error);
    hand_over_chunks(target, run);
    any |= !run->ended;
    subject_ended |= run->ended && run->source->runs_subject;
  }
  return any && !subject_ended;
}

static bool is_due(int64_t *next, int64_t interval) {
  int64_t now = time_now(CLOCK_MONOTONIC);
  if (now < *next) return false;
  *next = now + interval;
  return true;
}

static bool time_is_up(const struct target *target) {
  return time_now(CLOCK_MONOTONIC) >= target->recording->deadline;
}

// Returns whether the delay is over.
static bool open_windows_when_due(struct target *target) {
  struct error error;
  if (time_now(CLOCK_MONOTONIC) < target->recording->opening) return false;
  ARRAY_EACH (run, target->runs) check(target, run->source->open_window(run, &error), &error);
  return true;
}

static void warn_of_closed_windows(struct target *target) {
  ARRAY_EACH (run, target->runs)
    NOTE(&run->entry.notes, delay_not_over, 1,
         "the recording ended before --delay was over, so %s recorded nothing", run->source->name);
}

static void pass_on_user_signals(struct target *target) {
  static const int numbers[] = {SIGUSR1, SIGUSR2};
  struct error error;
  for (size_t i = 0; i < COUNT_OF(numbers); i++) {
    unsigned count = interrupt_user_count(numbers[i]);
    if (count != target->user_signals[i])
      check(target, target_pass_on_signal(target, numbers[i], &error), &error);
    target->user_signals[i] = count;
  }
}

// Polls come faster at first, so that they see the processes of a short command.
static int64_t poll_interval(int64_t began) {
  return MIN(MAX((time_now(CLOCK_MONOTONIC) - began) / 3, FIRST_POLL_INTERVAL), POLL_INTERVAL);
}

// A profiler that gives up is no reason to end the user's command.
static void watch(struct target *target, bool *window_is_open) {
  struct error error;
  int64_t now = time_now(CLOCK_MONOTONIC), next_relay = now, next_poll = now + FIRST_POLL_INTERVAL,
          next_clock = now + CLOCK_INTERVAL;
  while (!interrupt_arrived() && !time_is_up(target) && !device_is_lost(&target->device)) {
    if (!*window_is_open) *window_is_open = open_windows_when_due(target);
    pass_on_user_signals(target);
    const struct relay *relay = &target->command.relay;
    if ((relay->is_behind || is_due(&next_relay, device_is_local(&target->device) ? 0 : RELAY_INTERVAL)) &&
        (!check(target, command_poll(&target->command, &error), &error) ||
         target->command.state == COMMAND_ENDED))
      return;
    if (is_due(&next_poll, poll_interval(now)) && !poll_sources(target) &&
        target->command.state == COMMAND_ABSENT)
      return;
    if (is_due(&next_clock, CLOCK_INTERVAL)) check(target, target_read_clocks(target, &error), &error);
    if (!relay->is_behind)
      time_sleep(MAX(MIN(WAKE_INTERVAL, target->recording->deadline - time_now(CLOCK_MONOTONIC)), 0));
  }
}

static void stop_sources(struct target *target) {
  struct error error;
  ARRAY_EACH (run, target->runs)
    if (run->started && !run->rebooted && !device_is_lost(&target->device))
      run->stopped = !run->source->stop || check(target, run->source->stop(run, &error), &error);
  if (!device_is_lost(&target->device)) check(target, target_read_clocks(target, &error), &error);
}

static void fetch_sources(struct target *target, bool after_undo) {
  struct error error;
  ARRAY_EACH (run, target->runs) {
    const struct source *source = run->source;
    if (run->entry.unfetched && !device_is_lost(&target->device) &&
        (after_undo || !source->fetches_after_undo) && check(target, source_run_fetch(run, &error), &error) &&
        run->stopped && source->validate)
      check(target, source->validate(run, &error), &error);
    hand_over_chunks(target, run);
  }
  check(target, target_save(target, &error), &error);
}

// Storing a recording takes a while, and a command that ends meanwhile has still outlasted it.
static bool outlasted_duration(const struct target *target) {
  const struct record_plan *plan = target->recording->plan;
  return plan->duration && target->command.elapsed > saturating_add(plan->delay, plan->duration);
}

// The time and status of a command that was interrupted say nothing about the program.
static void keep_outcome(struct target *target, bool interrupted) {
  const struct device_command *command = &target->command;
  bool finished = command->state == COMMAND_ENDED && !interrupted && !outlasted_duration(target);
  target_set_outcome(target,
                     finished ? (struct manifest_outcome){OUTCOME_FINISHED, command->elapsed, command->status}
                              : (struct manifest_outcome){OUTCOME_CUT_SHORT});
}

static void settle_command(struct target *target, bool time_was_up, bool interrupted) {
  struct device_command *command = &target->command;
  struct error error;
  if (command->state == COMMAND_ABSENT || device_is_lost(&target->device) ||
      !check(target, command_poll(command, &error), &error))
    return;
  keep_outcome(target, interrupted);
  bool runs = command->state == COMMAND_RUNNING;
  check(target, target_end_command(target, time_was_up, &error), &error);
  target->status = runs && (time_was_up || target->recording->plan->keep_running) ? 0 : command->status;
  NOTE(&target->runs.items->entry.notes, output_lost, command->relay.has_lost,
       "some of the command's output was lost, as it could not be stored on %s or written here",
       target->address);
}

// Takes the device as it is now. Returns whether it had rebooted.
static bool accept_reboot(struct target *target) {
  if (!target->device.rebooted) return false;
  target->device.rebooted = false;
  ARRAY_EACH (run, target->runs) {
    run->rebooted = true;
    NOTE(&run->entry.notes, device_rebooted, !run->stopped,
         "%s rebooted, so there is a gap, and what %s had not yet written is lost", target->address,
         run->source->name);
  }
  target->command.state = COMMAND_ABSENT;
  target->recording->plan->tell("%s has rebooted", target->address);
  return true;
}

static bool holds_data(const struct target *target) {
  ARRAY_EACH (run, target->runs)
    if (run->entry.unfetched) return true;
  return false;
}

// Undoes, fetches whatever is still there, and removes the run's folder. Returns whether it met a reboot.
static bool put_back(struct target *target, bool fetching) {
  struct device *device = &target->device;
  struct error error;
  AUTO(notes_free) note_list unwanted = {0};
  note_list *notes = target->runs.count ? &target->runs.items[0].entry.notes : &unwanted;
  bool rebooted = accept_reboot(target), removed = !device->folder;
  for (bool again = !removed; again; again = accept_reboot(target), rebooted |= again) {
    bool undone = check(target, journal_undo(device, notes, &error) == UNDO_DONE, &error);
    if (fetching) fetch_sources(target, true);
    device->keep_folder = fetching && holds_data(target);
    removed = undone && check(target, journal_remove(device, &error), &error);
  }
  target->needs_restore |= !removed || device->keep_folder;
  journal_close(&target->journal, !target->needs_restore);
  ARRAY_EACH (run, target->runs) source_run_free(run);
  target->runs.count = 0;
  return rebooted;
}

// A recording of everything can go on after a reboot, or after its guard gave up on a host that was asleep. A
// command or a process is gone for good.
static bool is_resumable(const struct record_plan *plan) {
  return plan->rotate && plan->all_cpus && !plan->command;
}

static bool can_resume(const struct target *target) {
  return is_resumable(target->recording->plan) && !target->failed && !interrupt_arrived() &&
         !time_is_up(target);
}

// Returns whether to begin another stretch. The data is safe before the command is disturbed.
static bool record_stretch(struct target *target) {
  bool window_is_open = !target->recording->plan->delay;
  watch(target, &window_is_open);
  if (!window_is_open) warn_of_closed_windows(target);

  bool time_was_up = time_is_up(target);
  stop_sources(target);
  // Only now, since Ctrl-C can end the command before another thread of Sonde has handled it.
  bool interrupted = interrupt_arrived();
  bool guard_gave_up = journal_has_expired(&target->device);
  fetch_sources(target, false);
  settle_command(target, time_was_up, interrupted || guard_gave_up);
  ARRAY_EACH (run, target->runs)
    NOTE(&run->entry.notes, lease_expired, guard_gave_up,
         "%s heard nothing from Sonde for longer than the lease and stopped recording, so there is a gap",
         target->address);
  bool rebooted = put_back(target, true);
  if (!rebooted && !guard_gave_up) return false;
  if (is_resumable(target->recording->plan)) return can_resume(target);
  struct error error;
  error_set(&error, rebooted ? "it rebooted during the recording"
                             : "the lease ran out, and its guard ended the recording");
  error_set_fix(&error, "a recording with --rotate and --all-cpus carries on after that");
  target_fail(target, &error);
  return false;
}

// A device that is still booting may go down once more.
static bool resume(struct target *target) {
  struct error error;
  while (!check(target, set_up(target, &error), &error))
    if (!put_back(target, true) || !can_resume(target)) return false;
  target->recording->plan->tell("%s: recording again", target->address);
  return true;
}

static bool begin(struct target *target, struct error *error) {
  struct recording *recording = target->recording;
  struct device *device = &target->device;
  bool ok = device_open(device, target->address, recording->plan->ssh_config, error);
  if (ok) {
    device->patience = recording->plan->lease;
    device->is_hurried = interrupt_arrived;
    device->tell = recording->plan->tell;
    target_enter(target);
    ok = set_up(target, error);
  }
  target->began = ok;
  target->ready = ok;
  target->arrived = true;
  while (ok && !recording->released) time_sleep(MILLISECOND);
  ok = ok && (!recording->cancelled || FAIL(error, "interrupted before the recording began"));
  return ok && (target->command.state == COMMAND_ABSENT || command_release(&target->command, error));
}

void *target_run(void *context) {
  struct target *target = context;
  struct error error;
  if (begin(target, &error)) {
    while (record_stretch(target) && resume(target)) {
    }
  } else {
    target_fail(target, &error);
    bool may_hold_data = target->command.state == COMMAND_RUNNING && device_is_lost(&target->device);
    put_back(target, may_hold_data);
    target->began = may_hold_data;
    if (!target->began && !target->needs_restore) target_withdraw(target);
  }
  command_free(&target->command);
  ARRAY_FREE(target->runs);
  device_close(&target->device);
  target->finished = true;
  return NULL;
}
