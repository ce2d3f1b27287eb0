// The machine that Sonde runs on.
#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/files.h"
#include "base/units.h"
#include "device/device.h"

static bool accepts(const char *address) { return strcmp(address, "local") == 0; }

static bool connect_local(struct device *device, struct error *error) {
  (void)error;
  device->name = memory_copy_text("local");
  device->owner = getpid();
  return true;
}

static bool run(struct device *device, const char *script, int64_t timeout, buffer *output, int *status,
                struct error *error) {
  (void)device;
  return process_run((char *const[]){"/bin/sh", "-c", (char *)script, NULL}, timeout, output, status, error);
}

// Reads to the end, because files in /proc do not know their size.
static enum download copy_bytes(int source, int copy) {
  enum { STEP = 256 << 10 };
  AUTO_FREE char *bytes = memory_resize(NULL, STEP, 1);
  for (ssize_t got; (got = read(source, bytes, STEP)) != 0;) {
    if (got < 0 && errno != EINTR) return DOWNLOAD_UNREADABLE;
    if (got > 0 && !descriptor_write_all(copy, (struct span){bytes, (size_t)got})) return DOWNLOAD_FAILED;
  }
  return DOWNLOAD_DONE;
}

static enum download copy_file(int source, const char *from, const char *to, struct error *error) {
  int copy = open(to, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0600);
  enum download result = copy < 0 ? DOWNLOAD_FAILED : copy_bytes(source, copy);
  if (copy >= 0 && close(copy) != 0) result = DOWNLOAD_FAILED;
  if (result == DOWNLOAD_UNREADABLE) error_set_system(error, "%s: cannot read it", from);
  if (result == DOWNLOAD_FAILED) error_set_system(error, "%s: cannot write it", to);
  if (result != DOWNLOAD_DONE && copy >= 0) unlink(to);
  return result;
}

static enum download download(struct device *device, const char *from, const char *to, struct error *error) {
  AUTO_FREE char *own = memory_format("%s/", device->folder);
  if (span_starts_with(span_of(from), own) && rename(from, to) == 0) return DOWNLOAD_DONE;
  // A process can map a device, and opening one can have effects.
  errno = EINVAL;
  int source = path_is_file(from) ? open(from, O_RDONLY | O_NONBLOCK | O_CLOEXEC) : -1;
  if (source < 0) {
    error_set_system(error, "%s: cannot read it", from);
    return DOWNLOAD_UNREADABLE;
  }
  enum download result = copy_file(source, from, to, error);
  close(source);
  return result;
}

static bool launch(struct device *device, char *const *words, struct error *error) {
  if (!process_start_paused(&device->command, words, error)) return false;
  device->command_pid = device->command.pid;
  return true;
}

static struct device_time read_clocks(struct device *device) {
  (void)device;
  int64_t before = time_now(CLOCK_MONOTONIC), wall = time_now(CLOCK_REALTIME);
  return (struct device_time){before + (time_now(CLOCK_MONOTONIC) - before) / 2, wall, wall};
}

const struct transport local_transport = {
    .form = "local",
    .accepts = accepts,
    .connect = connect_local,
    .run = run,
    .download = download,
    .launch = launch,
    .read_clocks = read_clocks,
};
