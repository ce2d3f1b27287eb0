// Capturing each plugin of this process within Sonde's window. abi/preload.h has the files that they talk
// through.
#include "probe/preload.h"

#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "abi/preload.h"
#include "base/error.h"
#include "probe/xspace.h"
#include "sonde/probe.h"

enum { NAME_SIZE = 32, TICK_MICROSECONDS = 10000 };

struct plugin {
  const struct pjrt_api *api;
  enum { UNINITIALIZED, WAITING, RECORDING, FINISHED } state;
  sonde_pjrt *profiler;
  unsigned levels[2];   // of the host and of the device
  char name[NAME_SIZE]; // of its files; empty in a forked child, until that needs its own
  char path[1024];
};

// Copied at the start, since the program may change its environment.
static char folder[PATH_MAX - 2 * NAME_SIZE], options[PRELOAD_OPTIONS_LIMIT + 1];

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER; // guards the rest
static struct plugin plugins[PLUGIN_LIMIT];
static size_t plugin_count;
static bool is_watching;

struct path {
  char text[PATH_MAX];
};

static struct path path_of(const char *name, const char *suffix) {
  struct path path;
  snprintf(path.text, sizeof path.text, "%s/%.*s%s", folder, NAME_SIZE, name, suffix);
  return path;
}

static bool exists(const char *name) { return access(path_of(name, "").text, F_OK) == 0; }

static void report(const struct plugin *plugin, const char *state, const char *message) {
  char text[2560];
  int size = snprintf(text, sizeof text, "%s\n%s\n%s\n", state, plugin->path, message);
  bytes_write_file(path_of(plugin->name, ".state").text,
                   (struct span){text, MIN((size_t)size, sizeof text - 1)});
}

// A pid can come twice, after an exec or in another namespace.
static bool claim_name(struct plugin *plugin) {
  char stat[1024];
  int source = open("/proc/self/stat", O_RDONLY | O_CLOEXEC), copy = -1;
  ssize_t size = read(source, stat, sizeof stat);
  close(source);
  for (unsigned number = 1; copy < 0; number++) {
    snprintf(plugin->name, sizeof plugin->name, number == 1 ? "%d" : "%d-%u", getpid(), number);
    copy = open(path_of(plugin->name, ".stat").text, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666);
    if (copy < 0 && errno != EEXIST) return false;
  }
  bool written = size <= 0 || write(copy, stat, (size_t)size) == size;
  return close(copy) == 0 && written;
}

static sonde_status apply_option(sonde_pjrt *profiler, const char *key, const char *value, unsigned *levels) {
  char *end;
  long long number = strtoll(value, &end, 10);
  bool is_host = strcmp(key, "host_level") == 0;
  if (is_host || strcmp(key, "device_level") == 0) {
    levels[!is_host] = (unsigned)number;
    return sonde_pjrt_set_levels(profiler, levels[0], levels[1]);
  }
  if (*value && !*end) return sonde_pjrt_set_int(profiler, key, number);
  bool is_true = strcmp(value, "true") == 0;
  return is_true || strcmp(value, "false") == 0 ? sonde_pjrt_set_bool(profiler, key, is_true)
                                                : sonde_pjrt_set_string(profiler, key, value);
}

static sonde_status apply_options(struct plugin *plugin) {
  char lines[sizeof options], *rest = lines;
  memcpy(lines, options, sizeof lines);
  sonde_status status = SONDE_OK;
  for (char *value; status == SONDE_OK && (value = strsep(&rest, "\n"));) {
    const char *key = strsep(&value, "=");
    if (value) status = apply_option(plugin->profiler, key, value, plugin->levels);
  }
  return status;
}

static void finish(struct plugin *plugin, const char *state, const char *message) {
  report(plugin, state, message);
  sonde_pjrt_close(plugin->profiler);
  plugin->profiler = NULL;
  plugin->state = FINISHED;
}

// The state is written first, so that a crash in the plugin is reported as a death.
static void start(struct plugin *plugin) {
  report(plugin, STATE_RECORDING, "");
  plugin->state = RECORDING;
  if (apply_options(plugin) == SONDE_OK && sonde_pjrt_start(plugin->profiler) == SONDE_OK)
    deferral_begin();
  else
    finish(plugin, STATE_FAILED, sonde_pjrt_error(plugin->profiler));
}

static bool lacks_device(const struct plugin *plugin) {
  const void *capture;
  size_t size;
  return plugin->levels[1] && sonde_pjrt_collect(plugin->profiler, &capture, &size) == SONDE_OK &&
         !xspace_has_device_events((struct span){capture, size});
}

// A failed stop is told along with whatever can still be collected.
static void save(struct plugin *plugin) {
  char stopping[1024];
  sonde_pjrt_stop(plugin->profiler);
  snprintf(stopping, sizeof stopping, "%s", sonde_pjrt_error(plugin->profiler));
  sonde_status status = sonde_pjrt_dump(plugin->profiler, path_of(plugin->name, ".xplane.pb").text);
  const char *state = status == SONDE_OK                        ? STATE_SAVED
                      : status == SONDE_NO_EVENTS && !*stopping ? STATE_EMPTY
                                                                : STATE_FAILED;
  if (status == SONDE_OK && !*stopping && lacks_device(plugin))
    finish(plugin, state, PRELOAD_NO_DEVICE);
  else
    finish(plugin, state, *stopping ? stopping : sonde_pjrt_error(plugin->profiler));
}

// Returns whether any initialized plugin has yet to finish. The lock is held.
static bool advance(bool ending) {
  bool begun = !ending && exists(PRELOAD_BEGIN), unfinished = false;
  for (struct plugin *plugin = plugins; plugin < plugins + plugin_count; plugin++) {
    if (plugin->state == WAITING && begun) start(plugin);
    if (plugin->state == WAITING && ending) finish(plugin, STATE_MISSED, "");
    if (plugin->state == RECORDING && ending) save(plugin);
    unfinished |= plugin->state == WAITING || plugin->state == RECORDING;
  }
  if (!unfinished) deferral_end(true);
  return unfinished;
}

static bool window_has_closed(void) {
  return exists(PRELOAD_END) || !exists(PRELOAD_PRESENT) || deferral_is_waiting();
}

static void *watch_window(void *unused) {
  for (bool watching = true; watching;) {
    usleep(TICK_MICROSECONDS);
    pthread_mutex_lock(&lock);
    watching = is_watching = advance(window_has_closed());
    pthread_mutex_unlock(&lock);
  }
  return unused;
}

// The thread must take none of the program's signals.
static void start_watching(void) {
  sigset_t all, before;
  pthread_t thread;
  sigfillset(&all);
  pthread_sigmask(SIG_SETMASK, &all, &before);
  is_watching = pthread_create(&thread, NULL, watch_window, NULL) == 0;
  pthread_sigmask(SIG_SETMASK, &before, NULL);
  if (!is_watching) return;
  pthread_setname_np(thread, "sonde-probe");
  pthread_detach(thread);
}

static void end_at_exit(void) {
  pthread_mutex_lock(&lock);
  advance(true);
  pthread_mutex_unlock(&lock);
}

static void end_with_main_thread(void *unused UNUSED) { end_at_exit(); }

static void await_window(struct plugin *plugin) {
  plugin->state = WAITING;
  report(plugin, STATE_WAITING, "");
  if (advance(window_has_closed()) && !is_watching) start_watching();
  atexit(end_at_exit); // for an exit from another thread
}

// Makes them at first need, since a forked child must not write to its parent's.
static bool ensure_files(struct plugin *plugin) {
  if (*plugin->name) return true;
  if (claim_name(plugin))
    report(plugin, STATE_UNINITIALIZED, "no call of PJRT_Plugin_Initialize had returned");
  else
    plugin->state = FINISHED;
  return plugin->state != FINISHED;
}

void preload_after_initialize(size_t index, bool succeeded) {
  struct plugin *plugin = &plugins[index];
  pthread_mutex_lock(&lock);
  if (plugin->state == UNINITIALIZED && ensure_files(plugin)) {
    if (succeeded)
      await_window(plugin);
    else
      report(plugin, STATE_UNINITIALIZED, "PJRT_Plugin_Initialize failed");
  }
  pthread_mutex_unlock(&lock);
}

// PJRT allows no other call before PJRT_Plugin_Initialize, and a TPU's tracer that starts sooner stays empty.
static void await_initialization(struct plugin *plugin) {
  if (!initialization_is_needed(plugin->api))
    await_window(plugin);
  else if (!initialization_watch((size_t)(plugin - plugins), plugin->api))
    finish(plugin, STATE_FAILED, "its table of functions cannot be changed to watch PJRT_Plugin_Initialize");
}

static void open_plugin(struct plugin *plugin, const struct pjrt_api *api, const void *address) {
  Dl_info library;
  *plugin = (struct plugin){api, UNINITIALIZED, .levels = {2, 1}};
  snprintf(plugin->path, sizeof plugin->path, "%s",
           dladdr(address, &library) && library.dli_fname ? library.dli_fname : "the plugin");
  if (!ensure_files(plugin)) return;
  // The plugin must outlive its capture, even if the program unloads it.
  dlopen(plugin->path, RTLD_LAZY | RTLD_NOLOAD | RTLD_NODELETE);
  dlerror();
  plugin->profiler = sonde_pjrt_open(api);
  if (!plugin->profiler)
    finish(plugin, STATE_FAILED, "out of memory");
  else if (!sonde_pjrt_is_supported(plugin->profiler))
    finish(plugin, STATE_UNSUPPORTED, "");
}

// A table can come again: from a plugin that wraps another, or filled afresh by each GetPjrtApi.
void preload_add_plugin(const struct pjrt_api *api, const void *address_in_plugin) {
  if (!api) return;
  pthread_mutex_lock(&lock);
  size_t index = 0;
  while (index < plugin_count && plugins[index].api != api) index++;
  if (index == plugin_count && index < PLUGIN_LIMIT)
    open_plugin(&plugins[plugin_count++], api, address_in_plugin);
  if (index < plugin_count && plugins[index].state == UNINITIALIZED && ensure_files(&plugins[index]))
    await_initialization(&plugins[index]);
  pthread_mutex_unlock(&lock);
}

// A forked child has its parent's events and no watcher. It leaves those plugins alone, but for one
// that is still to be initialized.
static void forget_after_fork(void) {
  pthread_mutex_init(&lock, NULL);
  for (struct plugin *plugin = plugins; plugin < plugins + plugin_count; plugin++) {
    if (plugin->state != UNINITIALIZED) plugin->state = FINISHED;
    *plugin->name = '\0';
  }
  is_watching = false;
  deferral_end(false);
}

// glibc's hook for C++ thread_local destructors.
// NOLINTBEGIN(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp)
int __cxa_thread_atexit_impl(void (*function)(void *), void *argument, void *library);
extern void *__dso_handle;
// NOLINTEND(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp)

static void activate(void) {
  const char *given = secure_getenv(PRELOAD_FOLDER_VARIABLE), *settings = getenv(PRELOAD_OPTIONS_VARIABLE);
  if (!given || strlen(given) >= sizeof folder) return;
  int saved = errno;
  snprintf(folder, sizeof folder, "%s", given);
  snprintf(options, sizeof options, "%s", settings ? settings : "");
  close(open(path_of(PRELOAD_PRESENT, "").text, O_WRONLY | O_CREAT | O_CLOEXEC, 0666));
  pthread_atfork(NULL, NULL, forget_after_fork);
  // Exit handlers can run after a plugin's statics are gone. A thread's own destructors run before any of
  // those.
  if (syscall(SYS_gettid) == getpid()) __cxa_thread_atexit_impl(end_with_main_thread, NULL, &__dso_handle);
  errno = saved;
}

// Another library's constructor can look for a plugin before this one's has run.
bool preload_is_active(void) {
  static pthread_once_t once = PTHREAD_ONCE_INIT;
  pthread_once(&once, activate);
  return *folder;
}

__attribute__((constructor)) static void activate_at_load(void) { preload_is_active(); }
