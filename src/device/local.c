// The machine that Sonde runs on.
#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/files.h"
#include "base/output.h"
#include "base/units.h"
#include "device/device.h"

static bool accepts(const char *address) { return strcmp(address, "local") == 0; }

static bool connect_local(struct device *device, struct error *error UNUSED) {
  if (!device->name) device->name = memory_copy_text("local");
  return true;
}

static bool run(struct device *device UNUSED, const char *script, int64_t timeout, buffer *output,
                int *status, struct error *error) {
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

// Only data whose original is removed next is worth the wait for the disk.
static enum download copy_file(int source, const char *from, const char *to, bool durably,
                               struct error *error) {
  struct output copy;
  if (!output_open(&copy, to, error)) return DOWNLOAD_FAILED;
  enum download result =
      fchmod(copy.descriptor, 0600) != 0 ? DOWNLOAD_FAILED : copy_bytes(source, copy.descriptor);
  if (result == DOWNLOAD_DONE) {
    bool stored = durably ? output_commit_durably(&copy, SPAN(""), error) : output_commit(&copy, error);
    return stored ? DOWNLOAD_DONE : DOWNLOAD_FAILED;
  }
  if (result == DOWNLOAD_UNREADABLE)
    error_set_system(error, "%s: cannot read it", from);
  else
    error_set_system(error, "%s: cannot write it", to);
  output_abandon(&copy);
  return result;
}

static enum download download(struct device *device, const char *from, const char *to, struct error *error) {
  AUTO_FREE char *own = memory_format("%s/", device->folder ? device->folder : "\n");
  bool is_own = span_starts_with(span_of(from), own);
  if (is_own && chmod(from, 0600) == 0 && rename(from, to) == 0) return DOWNLOAD_DONE;
  // A process can map a device, and opening one can have effects.
  errno = EINVAL;
  int source = path_is_file(from) ? open(from, O_RDONLY | O_NONBLOCK | O_CLOEXEC) : -1;
  if (source < 0) {
    error_set_system(error, "%s: cannot read it", from);
    return DOWNLOAD_UNREADABLE;
  }
  enum download result = copy_file(source, from, to, is_own, error);
  close(source);
  return result;
}

static bool upload(struct device *device, const char *from, const char *to, struct error *error) {
  return download(device, from, to, error) == DOWNLOAD_DONE;
}

static bool read_clocks(struct device *device UNUSED, struct device_time *time, struct error *error UNUSED) {
  int64_t before = time_now(CLOCK_MONOTONIC), wall = time_now(CLOCK_REALTIME);
  int64_t uncertainty = (time_now(CLOCK_MONOTONIC) - before) / 2;
  *time = (struct device_time){before + uncertainty, wall, wall, uncertainty};
  return true;
}

const struct transport local_transport = {
    .form = "local",
    .accepts = accepts,
    .connect = connect_local,
    .run = run,
    .download = download,
    .upload = upload,
    .read_clocks = read_clocks,
};
