// The public API of the PyPTO dump. Each call decodes in memory, then writes its file, and only then changes
// the device or its own count of rounds, so a call that failed can be made again.
#include <errno.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>

#include "probe/pypto_decode.h"
#include "probe/pypto_runtime.h"

struct sonde_pypto {
  bool is_set_up;
  struct pypto_decoder decoder;
  uint64_t buffers[PYPTO_CORE_LIMIT + 1], aicpu_trace;
  sonde_pypto_copy *copy;
  void *copy_context;
  struct pypto_runtime runtime;
  uint32_t rounds_dumped;
  struct bytes *raw; // while saving, takes every piece that is read
  uint32_t raw_pieces;
  char path[PATH_MAX], warning[1024];
};

#define REFUSE(dumper, status, ...) (pypto_set_fault(&(dumper)->decoder, PYPTO_SOUND, __VA_ARGS__), status)

static sonde_status status_of(const sonde_pypto *dumper) {
  static const sonde_status statuses[] = {[PYPTO_SOUND] = SONDE_OK,
                                          [PYPTO_BAD_SHAPE] = SONDE_INVALID_ARGUMENT,
                                          [PYPTO_DAMAGED] = SONDE_DAMAGED,
                                          [PYPTO_UNREADABLE] = SONDE_COPY_FAILED,
                                          [PYPTO_NO_MEMORY] = SONDE_OUT_OF_MEMORY};
  return statuses[dumper->decoder.fault];
}

static bool copy_piece(sonde_pypto *dumper, struct pypto_raw_piece piece, void *host, bool to_device) {
  uint64_t base = piece.buffer == PYPTO_THREAD_BUFFER ? dumper->aicpu_trace : dumper->buffers[piece.buffer];
  int code = dumper->copy(dumper->copy_context, host, base + piece.offset, piece.size, to_device);
  return !code ||
         PYPTO_FAIL(&dumper->decoder, PYPTO_UNREADABLE,
                    "copying %u bytes %s device address %#llx failed with code %d; check the address, and "
                    "that this thread has selected the device",
                    piece.size, to_device ? "to" : "from", (unsigned long long)base + piece.offset, code);
}

static bool read_piece(struct pypto_decoder *decoder, struct pypto_raw_piece piece, void *to) {
  sonde_pypto *dumper = decoder->context;
  if (!copy_piece(dumper, piece, to, false)) return false;
  if (!dumper->raw) return true;
  bytes_add(dumper->raw, &piece, sizeof piece);
  bytes_add(dumper->raw, to, piece.size);
  dumper->raw_pieces++;
  return true;
}

sonde_pypto *sonde_pypto_open(void) { return calloc(1, sizeof(sonde_pypto)); }

void sonde_pypto_close(sonde_pypto *dumper) { free(dumper); }

const char *sonde_pypto_error(const sonde_pypto *dumper) {
  return dumper ? dumper->decoder.error : "there is no dumper";
}

const char *sonde_pypto_warning(const sonde_pypto *dumper) { return dumper ? dumper->warning : ""; }

const char *sonde_pypto_path(const sonde_pypto *dumper) { return dumper ? dumper->path : ""; }

static void forget_last_call(sonde_pypto *dumper) { dumper->path[0] = dumper->warning[0] = '\0'; }

// A caller built with a later header may pass more, as long as it asks for nothing by it.
static bool is_understood(const sonde_pypto_device *device) {
  if (!device || device->size < sizeof *device || device->reserved) return false;
  for (size_t i = sizeof *device; i < device->size; i++)
    if (((const char *)device)[i]) return false;
  return true;
}

static struct pypto_shape shape_of(const sonde_pypto_device *device) {
  // PyPTO counts one more AICPU than it traces, and its trace has room for only so many.
  const struct pypto_layout *layout = pypto_layout_for(device->layout);
  uint32_t threads =
      layout && device->aicpu_trace && device->aicpus ? MIN(device->aicpus - 1, layout->threads) : 0;
  return (struct pypto_shape){device->layout,
                              device->cubes,
                              device->vectors,
                              device->usable_cubes,
                              threads,
                              device->schedulers,
                              device->ticks_per_microsecond};
}

static sonde_status take_addresses(sonde_pypto *dumper, const sonde_pypto_device *device) {
  const struct pypto_shape *shape = &dumper->decoder.shape;
  for (uint32_t i = 0; i <= pypto_aicpu_buffer(shape); i++) {
    dumper->buffers[i] = device->buffers ? device->buffers[i] : 0;
    if (!dumper->buffers[i] && pypto_is_in_use(shape, i))
      return REFUSE(dumper, SONDE_INVALID_ARGUMENT, "buffer %u has no address", i);
  }
  dumper->aicpu_trace = device->aicpu_trace;
  return SONDE_OK;
}

sonde_status sonde_pypto_set_device(sonde_pypto *dumper, const sonde_pypto_device *device) {
  if (!dumper) return SONDE_INVALID_ARGUMENT;
  forget_last_call(dumper);
  dumper->is_set_up = false;
  dumper->rounds_dumped = 0;
  if (!is_understood(device))
    return REFUSE(dumper, SONDE_INVALID_ARGUMENT,
                  "the device is missing, or its size is not one that this library knows");
  dumper->decoder.shape = shape_of(device);
  dumper->decoder.read = read_piece;
  dumper->decoder.context = dumper;
  if (!pypto_begin(&dumper->decoder)) return status_of(dumper);
  if (!device->copy && !pypto_runtime_find(&dumper->runtime))
    return REFUSE(dumper, SONDE_UNSUPPORTED,
                  "this process has not loaded libruntime.so; load it first, or give a copy function");
  dumper->copy = device->copy ? device->copy : pypto_runtime_copy;
  dumper->copy_context = device->copy ? device->copy_context : &dumper->runtime;
  sonde_status status = take_addresses(dumper, device);
  dumper->is_set_up = status == SONDE_OK;
  return status;
}

static sonde_status begin(sonde_pypto *dumper, const char *destination) {
  if (!dumper) return SONDE_INVALID_ARGUMENT;
  forget_last_call(dumper);
  if (!dumper->is_set_up)
    return REFUSE(dumper, SONDE_WRONG_STATE, "there is no device; call sonde_pypto_set_device");
  if (!destination || !*destination) return REFUSE(dumper, SONDE_INVALID_ARGUMENT, "no path was given");
  pypto_begin(&dumper->decoder);
  return status_of(dumper);
}

static void describe_losses(sonde_pypto *dumper) {
  for (size_t i = 0; i < PYPTO_LOSS_KINDS; i++) {
    size_t used = strlen(dumper->warning);
    if (dumper->decoder.losses[i])
      snprintf(dumper->warning + used, sizeof dumper->warning - used, "%s%u %s", used ? "\n" : "",
               dumper->decoder.losses[i], pypto_loss_texts[i]);
  }
}

// Writes what was decoded, unless that failed, and frees it. `folder` may be NULL.
static sonde_status publish(sonde_pypto *dumper, const char *folder, const char *name,
                            struct bytes *contents) {
  char path[PATH_MAX];
  sonde_status status = status_of(dumper);
  bool fits =
      snprintf(path, sizeof path, "%s%s%s", folder ? folder : "", folder ? "/" : "", name) < (int)sizeof path;
  errno = ENAMETOOLONG;
  if (status == SONDE_OK && (!fits || !bytes_write_file(path, bytes_span(contents))))
    status = REFUSE(dumper, SONDE_CANNOT_WRITE, "cannot write %.800s: %s", path, strerror(errno));
  bytes_free(contents);
  if (status != SONDE_OK) return status;
  memcpy(dumper->path, path, strlen(path) + 1);
  describe_losses(dumper);
  return SONDE_OK;
}

// Only the count is written: the rest of the header may have moved on since it was read.
static sonde_status reset_task_counts(sonde_pypto *dumper) {
  const struct pypto_decoder *decoder = &dumper->decoder;
  int64_t zero = 0;
  struct pypto_raw_piece count = {0, offsetof(struct pypto_header, task_count), sizeof zero};
  for (; count.buffer <= pypto_aicpu_buffer(&decoder->shape); count.buffer++)
    if (pypto_is_in_use(&decoder->shape, count.buffer) && decoder->headers[count.buffer].task_count &&
        !copy_piece(dumper, count, &zero, true))
      break;
  return status_of(dumper);
}

sonde_status sonde_pypto_dump_tasks(sonde_pypto *dumper, const char *folder) {
  sonde_status status = begin(dumper, folder);
  if (status != SONDE_OK) return status;
  struct bytes json = {0};
  if (pypto_read_headers(&dumper->decoder)) pypto_decode_tasks(&dumper->decoder, &json);
  status = publish(dumper, folder, PYPTO_TASK_FILE, &json);
  return status == SONDE_OK ? reset_task_counts(dumper) : status;
}

static sonde_status write_rounds(sonde_pypto *dumper, const char *folder) {
  struct bytes json = {0};
  char name[64];
  snprintf(name, sizeof name, PYPTO_ROUNDS_FILE_FORMAT, dumper->rounds_dumped);
  if (pypto_read_headers(&dumper->decoder))
    pypto_decode_rounds(&dumper->decoder, dumper->rounds_dumped, &json);
  sonde_status status = publish(dumper, folder, name, &json);
  if (status == SONDE_OK) dumper->rounds_dumped = pypto_round_count(&dumper->decoder);
  return status;
}

sonde_status sonde_pypto_dump_rounds(sonde_pypto *dumper, const char *folder, int is_last) {
  sonde_status status = begin(dumper, folder);
  if (status != SONDE_OK) return status;
  if (!pypto_read_header(&dumper->decoder, 0)) return status_of(dumper);
  uint32_t rounds = pypto_round_count(&dumper->decoder), dumped = dumper->rounds_dumped;
  if (rounds < dumped)
    return REFUSE(
        dumper, SONDE_WRONG_STATE,
        "the count of rounds went back from %u to %u; set the device again, and dump to another folder",
        dumped, rounds);
  // Passing a multiple is enough, since a poll need not land on it.
  bool is_due = is_last ? rounds > dumped : rounds / PYPTO_ROUNDS_PER_FILE > dumped / PYPTO_ROUNDS_PER_FILE;
  return is_due ? write_rounds(dumper, folder) : SONDE_OK;
}

// Decoding is what finds the bytes in use, so it is run for its reads alone.
static bool read_everything(struct pypto_decoder *decoder) {
  struct bytes unwanted = {0};
  bool ok = pypto_read_headers(decoder) && pypto_decode_tasks(decoder, &unwanted) &&
            pypto_decode_rounds(decoder, 0, &unwanted);
  bytes_free(&unwanted);
  return ok;
}

sonde_status sonde_pypto_save_raw(sonde_pypto *dumper, const char *path) {
  sonde_status status = begin(dumper, path);
  if (status != SONDE_OK) return status;
  struct pypto_raw_header header = {.version = PYPTO_RAW_VERSION, .shape = dumper->decoder.shape};
  struct bytes raw = {0};
  memcpy(header.magic, PYPTO_RAW_MAGIC, sizeof header.magic);
  bytes_add(&raw, &header, sizeof header);
  dumper->raw = &raw;
  dumper->raw_pieces = 0;
  if (read_everything(&dumper->decoder) && raw.failed)
    pypto_set_fault(&dumper->decoder, PYPTO_NO_MEMORY, "out of memory");
  dumper->raw = NULL;
  header.piece_count = dumper->raw_pieces;
  if (!raw.failed) memcpy(raw.data, &header, sizeof header);
  return publish(dumper, NULL, path, &raw);
}
