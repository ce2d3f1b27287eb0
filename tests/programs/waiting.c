// Programs that wait, or go deep: `waiting MODE COUNT`.
#include <pthread.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { WORKERS = 4, IDLERS = 32, DEPTH = 400 };

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER, pool_lock = PTHREAD_MUTEX_INITIALIZER;
static pthread_cond_t pool = PTHREAD_COND_INITIALIZER;
static int closed;
static long count;

static void *idle_in_pool(void *nothing) {
  pthread_mutex_lock(&pool_lock);
  while (!closed) pthread_cond_wait(&pool, &pool_lock);
  pthread_mutex_unlock(&pool_lock);
  return nothing;
}

__attribute__((noinline)) static void update_ledger(void) {
  pthread_mutex_lock(&lock);
  usleep(5000);
  pthread_mutex_unlock(&lock);
}

static void *work(void *nothing) {
  for (long i = 0; i < count; i++) {
    update_ledger();
    usleep(100);
  }
  return nothing;
}

// Four threads contend for a lock, beside 32 that have nothing to do.
static void contend(void) {
  pthread_t threads[WORKERS + IDLERS];
  for (int i = WORKERS + IDLERS; i-- > 0;)
    pthread_create(&threads[i], NULL, i < WORKERS ? work : idle_in_pool, NULL);
  for (int i = 0; i < WORKERS; i++) pthread_join(threads[i], NULL);
  pthread_mutex_lock(&pool_lock);
  closed = 1;
  pthread_cond_broadcast(&pool);
  pthread_mutex_unlock(&pool_lock);
  for (int i = WORKERS; i < WORKERS + IDLERS; i++) pthread_join(threads[i], NULL);
}

// Two processes wake each other, COUNT times.
static int ping_pong(void) {
  int there[2], back[2];
  char byte = 0;
  if (pipe(there) != 0 || pipe(back) != 0) return 1;
  int is_child = fork() == 0;
  for (long i = 0; i < count; i++)
    if (write(is_child ? back[1] : there[1], &byte, 1) != 1 ||
        read(is_child ? there[0] : back[0], &byte, 1) != 1)
      return 1;
  return 0;
}

__attribute__((noinline)) static unsigned descend(int depth) {
  volatile unsigned locals[24] = {0};
  for (int i = 0; i < 2000; i++) locals[i % 24] += (unsigned)i;
  return (depth ? descend(depth - 1) : 0) + locals[depth % 24];
}

int main(int word_count, char **words) {
  if (word_count != 3) return 2;
  count = strtol(words[2], NULL, 10);
  if (strcmp(words[1], "ping-pong") == 0) return ping_pong();
  if (strcmp(words[1], "contend") == 0) contend();
  for (long i = 0; strcmp(words[1], "recurse") == 0 && i < count; i++) descend(DEPTH);
  return 0;
}
