/* libsonde-probe: profiling from inside a runtime that loads a PJRT plugin itself.
 *
 *   sonde_pjrt *profiler = sonde_pjrt_open(GetPjrtApi());
 *   if (sonde_pjrt_start(profiler) != SONDE_OK) log(sonde_pjrt_error(profiler));
 *   ... work ...
 *   sonde_pjrt_stop(profiler);
 *   sonde_pjrt_dump(profiler, "host.xplane.pb");
 *   sonde_pjrt_close(profiler);
 *
 * The library never prints, exits or aborts. One thread at a time may use a profiler. Every function accepts
 * a NULL profiler. */
#ifndef SONDE_PROBE_H
#define SONDE_PROBE_H

#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

#define SONDE_API __attribute__((visibility("default")))

/* Later releases may add values. */
typedef enum sonde_status {
  SONDE_OK = 0,
  SONDE_UNSUPPORTED = 1, /* the plugin has no profiler */
  SONDE_INVALID_ARGUMENT = 2,
  SONDE_WRONG_STATE = 3, /* the call changed nothing */
  SONDE_PLUGIN_FAILED = 4,
  SONDE_NO_EVENTS = 5, /* the capture is empty */
  SONDE_OUT_OF_MEMORY = 6,
  SONDE_CANNOT_WRITE = 7 /* the capture is kept, and can be dumped again */
} sonde_status;

typedef struct sonde_pjrt sonde_pjrt;

/* `pjrt_api` is the plugin's `const PJRT_Api *`. NULL only when memory runs out. */
SONDE_API sonde_pjrt *sonde_pjrt_open(const void *pjrt_api);
/* Stops a capture that is still running. */
SONDE_API void sonde_pjrt_close(sonde_pjrt *profiler);
SONDE_API int sonde_pjrt_is_supported(const sonde_pjrt *profiler);
/* Why the last call that returned a status failed, with the plugin's own words; "" if it did not. */
SONDE_API const char *sonde_pjrt_error(const sonde_pjrt *profiler);

/* Options hold for every later start. Host: 0 off, 1 user marks, 2 costly ops too (the default), 3
 * everything. Device: 0 off, 1 on (the default). */
SONDE_API sonde_status sonde_pjrt_set_levels(sonde_pjrt *profiler, unsigned host, unsigned device);
/* The plugin's advanced keys, such as gpu_max_activity_api_events. The last value given for a key holds. */
SONDE_API sonde_status sonde_pjrt_set_int(sonde_pjrt *profiler, const char *key, int64_t value);
SONDE_API sonde_status sonde_pjrt_set_bool(sonde_pjrt *profiler, const char *key, int value);
SONDE_API sonde_status sonde_pjrt_set_string(sonde_pjrt *profiler, const char *key, const char *value);

/* Each start begins a new capture, and discards the last. */
SONDE_API sonde_status sonde_pjrt_start(sonde_pjrt *profiler);
SONDE_API sonde_status sonde_pjrt_stop(sonde_pjrt *profiler);
/* The stopped capture as an XSpace that XProf and JAX open. The bytes last until the next start or close, and
 * asking again gives the same. */
SONDE_API sonde_status sonde_pjrt_collect(sonde_pjrt *profiler, const void **bytes, size_t *size);
/* Collects, and writes a file that appears whole or not at all. */
SONDE_API sonde_status sonde_pjrt_dump(sonde_pjrt *profiler, const char *path);

#ifdef __cplusplus
}
#endif

#endif
