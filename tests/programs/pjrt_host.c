// A program that knows nothing of Sonde. It does what its arguments say, in order.
#define _GNU_SOURCE
#include <dlfcn.h>
#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

static void *plugin;
static void (*work)(void);

// By its bare name, so that it is found only through this program's RUNPATH.
static void load(void) {
  plugin = dlopen("libplugin.so", RTLD_NOW);
  if (!plugin) exit(90);
  ((const void *(*)(void))dlsym(plugin, "GetPjrtApi"))();
  work = (void (*)(void))dlsym(plugin, "Work");
}

static void print_lookup(void *handle, const char *name) {
  Dl_info found = {0};
  void *address = dlsym(handle, name);
  const char *error = dlerror();
  printf("%s: %s\n", name, address && dladdr(address, &found) ? found.dli_fname : error);
}

static void look_up(void) {
  print_lookup(RTLD_NEXT, "malloc");
  print_lookup(RTLD_NEXT, "main");
  print_lookup(RTLD_DEFAULT, "main");
  print_lookup(RTLD_DEFAULT, "GetPjrtApi");
}

// The child does the steps that are left, and then so does the parent.
static void run_child(void) {
  int status = 0;
  if (fork()) wait(&status);
  if (status) exit(91);
}

static void *exit_from_thread(void *unused) { exit(unused != NULL); }

static void perform(const char *step) {
  pthread_t thread;
  if (!strcmp(step, "load")) load();
  if (!strcmp(step, "unload")) dlclose(plugin);
  if (!strcmp(step, "work")) work();
  if (!strcmp(step, "look-up")) look_up();
  if (!strcmp(step, "fork")) run_child();
  if (!strcmp(step, "sleep")) sleep(1);
  if (!strcmp(step, "ready")) puts("ready");
  if (!strcmp(step, "fail")) exit(7);
  if (!strcmp(step, "_exit")) _exit(0);
  if (!strcmp(step, "kill")) raise(SIGKILL);
  if (!strcmp(step, "exit-from-thread") && !pthread_create(&thread, NULL, exit_from_thread, NULL))
    pthread_join(thread, NULL);
  fflush(stdout);
  while (!strcmp(step, "work-for-ever")) work();
}

int main(int count, char **steps) {
  for (int i = 1; i < count; i++) perform(steps[i]);
  return 0;
}
