// The parts of sonde compat capture-nx.
#pragma once

#include "device/device.h"

// capture_nx_arguments.c
struct nx_script_arguments {
  const char *workspace, *layer, *restore;
  double timeout; // in seconds
  bool wants_help;
};

extern const char nx_script_usage[], nx_script_help[];
bool nx_script_parse(char **words, struct nx_script_arguments *arguments, struct error *error);

// capture_nx_device.c: what a run's folder says of the device, and putting that back.
enum { NX_SCRIPT_KEYS = 5 };

// The four settings, where "null" is absent, and then the property.
struct nx_script_settings {
  char *values[NX_SCRIPT_KEYS];
};

// For what Sonde has to say and the script has not.
void nx_script_tell(const char *format, ...) PRINTF_LIKE(1);
// Finishes this device's interrupted recordings, so that their state is not taken for the original, and then
// writes device.json and settings-before.json.
bool nx_script_describe(struct device *device, const char *run, struct nx_script_settings *before,
                        struct error *error);
// Writes settings-after.json, and fails unless it is the same as `before`.
bool nx_script_verify(struct device *device, const char *run, const struct nx_script_settings *before,
                      struct error *error);
// `tried` says that the folder was usable, so that trying again may help.
bool nx_script_restore(const char *run, bool *tried, struct error *error);
void nx_script_settings_free(struct nx_script_settings *settings);

// capture_nx_files.c: from Sonde's recording, in RUN/recording, to the script's files.
#define NX_SCRIPT_RECORDING "recording"

// Copies whatever the recording holds. `capture` becomes the capture's folder, if there is one.
bool nx_script_export(const char *run, const char *target_name, const char *workspace, char **capture,
                      struct error *error);
// These two fail in the script's words.
bool nx_script_check_inputs(const char *workload, const char *layer, struct error *error);
bool nx_script_check_capture(const char *capture, struct error *error);
