// What each wait was for, as its stack shows.
#include "read/names/interpret.h"
#include "read/names/runtimes.h"

struct wait_place {
  string_id function, waited_in;
  bool is_blocked, is_page_fault, is_known;
  string_id labels[STATE_COUNT];
};

static bool is_in_kernel(const struct trace *trace, const struct frame *frame) {
  return frame->module != NONE && trace->stacks.modules.items[frame->module].kernel;
}

// Without a frame of its own, as in a library's pool of threads, a wait has only the call.
static struct wait_place find_place(const struct trace *trace, uint32_t stack) {
  struct wait_place place = {.is_known = true};
  string_id system_call = 0, innermost_call = 0;
  for (; stack != NONE; stack = trace->stacks.list.items[stack].caller) {
    const struct frame *frame = stacks_top(&trace->stacks, stack);
    struct span name = trace_span(trace, frame->function);
    if (span_is(name, INCOMPLETE_STACK) || (function_starts_thread(name) && !span_is(name, "main"))) break;
    if (!frame_is_runtime(trace, frame)) {
      place.function = frame->function;
      return place;
    }
    bool in_kernel = is_in_kernel(trace, frame);
    place.is_blocked |= in_kernel && kernel_function_blocks(name);
    if (in_kernel && span_starts_with(name, "__") && span_contains(name, "_sys_")) {
      system_call = frame->function;
      place.is_page_fault = false;
    }
    place.is_page_fault |= in_kernel && span_is(name, "handle_mm_fault");
    place.waited_in = in_kernel && system_call ? system_call : frame->function;
    if (!innermost_call && !in_kernel) innermost_call = frame->function;
  }
  if (innermost_call) place.waited_in = innermost_call;
  return place;
}

// As a program calls it: glibc's own names are such as "__GI___wait4" and
// "___pthread_mutex_lock@@GLIBC_2.34".
static string_id public_name(struct trace *trace, string_id function) {
  struct span name = trace_span(trace, function);
  if (span_contains(name, "@GLIBC")) name = span_take_until(&name, '@');
  span_take_prefix(&name, "__GI_");
  if (span_contains(name, "_sys_")) return function;
  while (name.size > 1 && span_take_prefix(&name, "_")) continue;
  span_take_prefix(&name, "libc_");
  AUTO_FREE char *copy = span_copy(name); // adding a string can move the others
  return strings_add_text(&trace->strings, copy);
}

static string_id label_of(struct trace *trace, const struct wait_place *place, enum thread_state state) {
  const char *name = state == STATE_RUNNABLE ? "waiting for a CPU" : thread_state_names[state];
  if (!state_is_wait(state) || !place->waited_in) return strings_add_text(&trace->strings, name);
  return strings_format(&trace->strings, "%s in %s", name, trace_text(trace, place->waited_in));
}

void interpret_waits(struct trace *trace) {
  if (!trace->states.count) return;
  const size_t no_stack = trace->stacks.list.count;
  AUTO_FREE struct wait_place *places = NEW(struct wait_place, no_stack + 1);
  ARRAY_EACH (interval, trace->states) {
    uint32_t stack = state_is_wait(interval->state) ? interval->stack : NONE;
    struct wait_place *place = &places[MIN(stack, no_stack)];
    if (!place->is_known) {
      *place = find_place(trace, stack);
      place->waited_in = place->is_page_fault ? strings_add_text(&trace->strings, "a page fault")
                                              : public_name(trace, place->waited_in);
    }
    if (place->is_blocked) interval->state = STATE_BLOCKED;
    if (!place->labels[interval->state])
      place->labels[interval->state] = label_of(trace, place, interval->state);
    interval->function = place->function;
    interval->waited_in = place->waited_in;
    interval->label = place->labels[interval->state];
  }
}
