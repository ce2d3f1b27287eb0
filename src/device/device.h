// A machine to record on, and the table of ways to reach one.
//
// A device is opened, which learns what it is and makes a private folder on it, and then closed, which
// removes that folder. All work on it is POSIX shell, so it is the same for every transport.
#pragma once

#include "device/process.h"

struct device {
  const struct transport *transport;
  const char *address; // as given to --on
  char *name;          // fit to name a folder
  char *model, *system, *kernel, *architecture, *boot;
  char *folder;           // on the device
  bool keep_folder;       // it holds data that is nowhere else
  int64_t owner;          // a process on the device that lives just as long as Sonde is in control
  struct process command; // the user's, or what stands for it on this machine
  int64_t command_pid;    // on the device
};

// The device's clocks and this machine's wall time, at one instant.
struct device_time {
  int64_t monotonic, wall, host_wall, uncertainty;
};

enum download {
  DOWNLOAD_DONE,
  DOWNLOAD_UNREADABLE, // the device has no such regular file, or forbids it
  DOWNLOAD_FAILED,     // it could not be stored
};

struct transport {
  const char *form; // of its addresses, for messages
  bool (*accepts)(const char *address);
  // Sets `name` and `owner`.
  bool (*connect)(struct device *device, struct error *error);
  // Runs a script with no input, and gives its output and errors as one. Fails only when the script did not
  // run to its end within `timeout`.
  bool (*run)(struct device *device, const char *script, int64_t timeout, buffer *output, int *status,
              struct error *error);
  // Makes the new file `to`, whole or not at all, for this user alone. `from` may be gone afterwards if it is
  // in the device's folder. Fills `error` unless it is done.
  enum download (*download)(struct device *device, const char *from, const char *to, struct error *error);
  // Starts `command` paused, with this process's input and output, and sets `command_pid`.
  bool (*launch)(struct device *device, char *const *words, struct error *error);
  struct device_time (*read_clocks)(struct device *device);
};

extern const struct transport local_transport;
extern const struct transport *const transports[];
extern const size_t transport_count;

// NULL when there is none.
const struct transport *transport_for(const char *address);

// The address must have a transport. The device must be closed whatever the result.
bool device_open(struct device *device, const char *address, struct error *error);
// Fails when something stays behind that should not. Leaves the command alone.
bool device_close(struct device *device, struct error *error);

// Calls a shell function of device.sh or of `library`: `words` are its name and arguments, then NULL. When
// its status is not 0 this fails, with its output as the message. `output` may be NULL.
bool device_call(struct device *device, const char *library, const char *const *words, buffer *output,
                 struct error *error);
#define WORDS(...) ((const char *const[]){__VA_ARGS__, NULL})
