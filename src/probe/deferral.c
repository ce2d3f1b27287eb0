// Ctrl-C reaches the program at the same moment as Sonde, and Python dies of it without running exit
// handlers. The handler here only takes note, since the thread that it interrupts may hold a lock that
// collecting needs.
#include <signal.h>
#include <stdatomic.h>
#include <unistd.h>

#include "base/error.h"
#include "probe/preload.h"

static const int deferred[] = {SIGINT, SIGTERM, SIGHUP};
static struct sigaction programs[COUNT_OF(deferred)];
static atomic_int waiting;
static atomic_bool deferring;

static void on_signal(int number, siginfo_t *about, void *context);

static bool is_ours(const struct sigaction *action) {
  return action->sa_flags & SA_SIGINFO && action->sa_sigaction == on_signal;
}

static void pass_on(int number, siginfo_t *about, void *context) {
  for (size_t i = 0; i < COUNT_OF(deferred); i++) {
    if (deferred[i] != number) continue;
    if (programs[i].sa_flags & SA_SIGINFO) {
      programs[i].sa_sigaction(number, about, context);
    } else if (programs[i].sa_handler != SIG_DFL) {
      programs[i].sa_handler(number);
    } else {
      sigaction(number, &programs[i], NULL);
      raise(number);
    }
  }
}

// A program that signals itself expects the effect at once, and so does a user who presses Ctrl-C twice.
static void on_signal(int number, siginfo_t *about, void *context) {
  bool from_outside = about && (about->si_code == SI_KERNEL || about->si_pid != getpid());
  if (!deferring || !from_outside || !atomic_compare_exchange_strong(&waiting, &(int){0}, number))
    pass_on(number, about, context);
}

void deferral_begin(void) {
  if (atomic_exchange(&deferring, true)) return;
  for (size_t i = 0; i < COUNT_OF(deferred); i++) {
    struct sigaction current,
        ours = {.sa_sigaction = on_signal, .sa_flags = SA_SIGINFO | SA_RESTART | SA_ONSTACK};
    if (sigaction(deferred[i], NULL, &current) != 0 || is_ours(&current) || current.sa_handler == SIG_IGN)
      continue;
    programs[i] = current;
    sigaction(deferred[i], &ours, NULL);
  }
}

bool deferral_is_waiting(void) { return waiting; }

void deferral_end(bool deliver) {
  deferring = false;
  for (size_t i = 0; i < COUNT_OF(deferred); i++) {
    struct sigaction current;
    if (sigaction(deferred[i], NULL, &current) == 0 && is_ours(&current))
      sigaction(deferred[i], &programs[i], NULL);
  }
  int number = atomic_exchange(&waiting, 0);
  if (number && deliver) kill(getpid(), number);
}
