// From switches and wakings to what each thread was doing. An interval that lacks either end counts nowhere.
#include "read/perfetto/system/system.h"

#define DEAD STATE_COUNT

// The bits of a task's state moved between versions of the kernel.
static enum thread_state state_after_switch(int64_t kernel, int64_t bits) {
  bool is_recent = kernel >= 414;
  int64_t preempted = is_recent ? 0x100 : kernel >= 408 ? 0x1000 : kernel >= 402 ? 0x800 : 0x400;
  int64_t idle = is_recent ? 0x80 : 0x402;
  if (!bits || bits == preempted) return STATE_RUNNABLE;
  if ((bits & idle) == idle) return STATE_SLEEPING;
  if (bits & 0x2) return STATE_BLOCKED;
  return !(bits & 0x1) && bits & (is_recent ? 0x30 : 0x70) ? DEAD : STATE_SLEEPING;
}

// Tid 0 is every CPU's idle task.
static void enter(struct reading *reading, uint32_t id, enum thread_state state, int64_t time) {
  struct kernel_thread *thread = &reading->system->threads.items[id];
  if (thread->is_known && thread->tid && time > thread->since)
    ARRAY_PUSH(reading->trace->states,
               (struct state_interval){thread->since, time - thread->since, kernel_thread_track(reading, id),
                                       NONE, thread->state});
  thread->is_known = state != DEAD;
  thread->state = state;
  thread->since = time;
  while (state == DEAD && thread->open.count)
    end_slice(reading->trace, thread->open.items[--thread->open.count], time);
}

static void play_switch(struct reading *reading, const struct kernel_event *event) {
  struct system_trace *system = reading->system;
  uint32_t outgoing = event->actor == NONE ? system->running.items[event->place] : event->actor;
  if (outgoing != NONE) {
    struct kernel_thread *thread = &system->threads.items[outgoing];
    thread->is_known &= thread->state == STATE_RUNNING;
    enter(reading, outgoing, state_after_switch(system->kernel, event->value), event->time);
  }
  enter(reading, event->other, STATE_RUNNING, event->time);
  system->running.items[event->place] = event->other;
}

// A tid that is used again is another thread, with a track of its own.
static void play_new_task(struct reading *reading, const struct kernel_event *event) {
  struct system_trace *system = reading->system;
  struct kernel_thread *thread = &system->threads.items[event->other];
  int64_t pid = event->value & CLONES_THREAD ? system->threads.items[event->actor].pid : thread->tid;
  if (pid != UNKNOWN) thread->pid = pid;
  thread->is_known = false;
  enter(reading, event->other, DEAD, event->time);
  if (thread->track != NONE) {
    kernel_thread_track(reading, event->other);
    uint32_t group = group_for(reading, system->thread_keys.list.items[event->other].a, thread->pid);
    thread->track = trace_add_track(reading->trace, (struct track){group, event->name, thread->tid});
  }
  enter(reading, event->other, STATE_RUNNABLE, event->time);
}

void play_scheduling(struct reading *reading, const struct kernel_event *event) {
  struct system_trace *system = reading->system;
  if (event->kind == EVENT_LOSS) {
    uint32_t *running = &system->running.items[event->place];
    if (*running != NONE) system->threads.items[*running].is_known = false;
    *running = NONE;
    return;
  }
  struct kernel_thread *thread = &system->threads.items[event->other];
  system->has_wakings |= event->kind == EVENT_WAKING;
  if (event->kind == EVENT_SWITCH) play_switch(reading, event);
  if (event->kind == EVENT_NEW_TASK) play_new_task(reading, event);
  if (event->kind == EVENT_WAKING && (!thread->is_known || state_is_wait(thread->state)))
    enter(reading, event->other, STATE_RUNNABLE, event->time);
  if (event->name) thread->name = event->name;
}
