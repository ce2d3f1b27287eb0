#include "cli/interruption.h"

#include <semaphore.h>
#include <stdatomic.h>

static atomic_bool expected;
static sem_t arrived;

void interruption_expect(void) {
  sem_init(&arrived, 0, 0);
  expected = true;
}

void interruption_wait(void) {
  while (sem_wait(&arrived) != 0) {
  }
}

bool interruption_deliver(void) { return atomic_exchange(&expected, false) && sem_post(&arrived) == 0; }
