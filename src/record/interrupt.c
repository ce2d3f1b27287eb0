#include "record/interrupt.h"

#include <signal.h>
#include <stdatomic.h>

#include "base/error.h"

static const int caught[] = {SIGINT, SIGTERM, SIGHUP};
static struct sigaction earlier[COUNT_OF(caught)];
static atomic_int first;
static atomic_bool repeated;

static void on_signal(int number) {
  if (!atomic_compare_exchange_strong(&first, &(int){0}, number)) repeated = true;
}

void interrupt_catch(void) {
  struct sigaction action = {.sa_handler = on_signal, .sa_flags = SA_RESTART};
  sigset_t wanted;
  sigemptyset(&wanted);
  for (size_t i = 0; i < COUNT_OF(caught); i++) {
    sigaction(caught[i], NULL, &earlier[i]);
    bool under_nohup = caught[i] == SIGHUP && earlier[i].sa_handler == SIG_IGN;
    if (!under_nohup) sigaction(caught[i], &action, NULL);
    sigaddset(&wanted, caught[i]);
  }
  pthread_sigmask(SIG_UNBLOCK, &wanted, NULL);
}

void interrupt_release(void) {
  for (size_t i = 0; i < COUNT_OF(caught); i++) sigaction(caught[i], &earlier[i], NULL);
}

bool interrupt_arrived(void) { return first != 0; }

bool interrupt_is_one_ctrl_c(void) { return first == SIGINT && !repeated; }
