/* libsonde-probe: profiling from inside a runtime that loads a PJRT plugin itself, or, further down, PyPTO's.
 *
 *   const PJRT_Api *api = GetPjrtApi();
 *   ... api->PJRT_Plugin_Initialize ...
 *   sonde_pjrt *profiler = sonde_pjrt_open(api);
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
  SONDE_UNSUPPORTED = 1, /* the plugin has no profiler, or Ascend's runtime is not loaded */
  SONDE_INVALID_ARGUMENT = 2,
  SONDE_WRONG_STATE = 3, /* the call changed nothing */
  SONDE_PLUGIN_FAILED = 4,
  SONDE_NO_EVENTS = 5, /* the capture is empty */
  SONDE_OUT_OF_MEMORY = 6,
  SONDE_CANNOT_WRITE = 7, /* the capture is kept, and can be dumped again */
  SONDE_COPY_FAILED = 8,  /* to or from the device */
  SONDE_DAMAGED = 9       /* a device buffer holds a count or an offset that cannot be right */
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

/* Each start begins a new capture, and discards the last. The runtime's PJRT_Plugin_Initialize must have
 * succeeded first, or a TPU's capture has no device events. */
SONDE_API sonde_status sonde_pjrt_start(sonde_pjrt *profiler);
SONDE_API sonde_status sonde_pjrt_stop(sonde_pjrt *profiler);
/* The stopped capture as an XSpace that XProf and JAX open. The bytes last until the next start or close, and
 * asking again gives the same. */
SONDE_API sonde_status sonde_pjrt_collect(sonde_pjrt *profiler, const void **bytes, size_t *size);
/* Collects, and writes a file that appears whole or not at all. */
SONDE_API sonde_status sonde_pjrt_dump(sonde_pjrt *profiler, const char *path);

/* The dump of PyPTO's buffers on an Ascend device. The rules above hold for a dumper too.
 *
 *   sonde_pypto *dumper = sonde_pypto_open();
 *   sonde_pypto_set_device(dumper, &device);
 *   ... launch, and synchronise the streams ...
 *   if (sonde_pypto_dump_tasks(dumper, folder) != SONDE_OK) log(sonde_pypto_error(dumper));
 *   sonde_pypto_dump_rounds(dumper, folder, 0);
 *   ... more launches ...
 *   sonde_pypto_dump_rounds(dumper, folder, 1);
 *   sonde_pypto_close(dumper); */
typedef struct sonde_pypto sonde_pypto;

/* The buffers do not say which layout they have. August's came in on 2026-06-11. */
enum {
  SONDE_PYPTO_LAYOUT_0_2_0 = 200,
  SONDE_PYPTO_LAYOUT_2026_06 = 202606,
  SONDE_PYPTO_LAYOUT_2026_08 = 202608
};

/* Copies between `host` and the address `device`. Returns 0, or a code for the error's text. */
typedef int sonde_pypto_copy(void *context, void *host, uint64_t device, size_t size, int to_device);

/* Zero it first. Later releases may add members at the end. The comments give PyPTO's names. */
typedef struct sonde_pypto_device {
  size_t size;             /* sizeof(sonde_pypto_device) */
  const uint64_t *buffers; /* cubes + vectors + 1 device addresses; the last is for tasks on the AICPU */
  uint64_t aicpu_trace;    /* aicpuPerfAddr, or 0 to leave the AICPU's lanes out */
  sonde_pypto_copy *copy;  /* NULL for rtMemcpy, in the relaxed mode that graph capture needs */
  void *copy_context;
  uint32_t layout;
  uint32_t cubes, vectors, usable_cubes; /* nrAic, nrAiv, nrValidAic */
  uint32_t aicpus, schedulers;           /* nrAicpu, scheCpuNum */
  uint32_t ticks_per_microsecond;        /* 50 when archInfo is 2201, and otherwise 1000 */
  uint32_t reserved;                     /* 0 */
} sonde_pypto_device;

/* NULL only when memory runs out. */
SONDE_API sonde_pypto *sonde_pypto_open(void);
SONDE_API void sonde_pypto_close(sonde_pypto *dumper);
/* Keeps a copy of the description, and counts rounds from 0 again. After a failure there is no device. */
SONDE_API sonde_status sonde_pypto_set_device(sonde_pypto *dumper, const sonde_pypto_device *device);

/* Writes tilefwk_L1_prof_data.json in a folder that exists, and then resets the cores' task counts. Nothing
 * is written to the device after a failure. */
SONDE_API sonde_status sonde_pypto_dump_tasks(sonde_pypto *dumper, const char *folder);
/* Writes the rounds since the last such file to machine_trace_perf_data_N.json, if their count has passed a
 * multiple of 50, or if `is_last` and there are any. Otherwise it copies 24 bytes, so it can be polled. */
SONDE_API sonde_status sonde_pypto_dump_rounds(sonde_pypto *dumper, const char *folder, int is_last);
/* Saves the tasks and all rounds in one file that `sonde` reads. Changes nothing on the device. Call it
 * before sonde_pypto_dump_tasks, which leaves no tasks. */
SONDE_API sonde_status sonde_pypto_save_raw(sonde_pypto *dumper, const char *path);

/* About the last call that returned a status, and "" if there is none: the file that it wrote, why it failed,
 * and what its file lacks, such as tasks past PyPTO's limit, with a line for each cause. */
SONDE_API const char *sonde_pypto_path(const sonde_pypto *dumper);
SONDE_API const char *sonde_pypto_error(const sonde_pypto *dumper);
SONDE_API const char *sonde_pypto_warning(const sonde_pypto *dumper);

#ifdef __cplusplus
}
#endif

#endif
