// Does one thing on a device, for tests that reach what no command of Sonde's lets them choose.
//
// usage: drive_device ADDRESS SSH_CONFIG (run SCRIPT MILLISECONDS | download FROM TO | upload FROM TO)
#include <signal.h>
#include <stdio.h>

#include "base/units.h"
#include "device/device.h"

enum { DONE, FAILED, UNREADABLE, LINK_LOST };

static bool run(struct device *device, const char *script, const char *milliseconds, struct error *error) {
  AUTO_BUFFER output = {0};
  int status;
  if (!device->transport->run(device, script, strtol(milliseconds, NULL, 10) * MILLISECOND, &output, &status,
                              error))
    return false;
  printf("%d\n", status);
  fwrite(buffer_span(&output).data, 1, output.count, stdout);
  return true;
}

static int act(struct device *device, char **words, struct error *error) {
  device->patience = 20 * SECOND;
  if (strcmp(words[0], "run") == 0) return run(device, words[1], words[2], error) ? DONE : FAILED;
  if (strcmp(words[0], "upload") == 0)
    return device_upload(device, words[1], words[2], error) ? DONE : FAILED;
  enum download result = device_download(device, words[1], words[2], error);
  return result == DOWNLOAD_DONE ? DONE : result == DOWNLOAD_UNREADABLE ? UNREADABLE : FAILED;
}

int main(int count, char **words) {
  if (count != 6 || !transport_for(words[1])) return FAILED;
  signal(SIGPIPE, SIG_IGN);
  struct device device;
  struct error error;
  int status = device_open(&device, words[1], words[2], &error) ? act(&device, words + 3, &error) : FAILED;
  if (status != DONE) fprintf(stderr, "%s\nfix: %s\n", error.message, error.fix);
  if (device.link_lost) status = LINK_LOST;
  device_close(&device);
  return status;
}
