// What decoding tasks and decoding rounds share.
#include "probe/pypto_decode.h"

#include <inttypes.h>
#include <stdarg.h>
#include <stdio.h>

const char *const pypto_loss_texts[PYPTO_LOSS_KINDS] = {
    [PYPTO_LOST_TASKS] = "core(s) reached PyPTO's limit of 10000 tasks, so later tasks "
                         "are missing; profile a smaller launch",
    [PYPTO_LOST_ROUNDS] = "round(s) ran, and PyPTO's limit is 200 rounds, so any later "
                          "ones are missing from the machine trace",
    [PYPTO_UNFINISHED] = "task(s) had not finished and are left out; synchronise the streams before the dump",
    [PYPTO_BAD_PHASES] = "stamp(s) of unknown phases are left out; check the layout",
};

void pypto_set_fault(struct pypto_decoder *decoder, enum pypto_fault fault, const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  vsnprintf(decoder->error, sizeof decoder->error, format, arguments);
  va_end(arguments);
  decoder->fault = fault;
}

bool pypto_begin(struct pypto_decoder *decoder) {
  const struct pypto_shape *shape = &decoder->shape;
  memset(decoder->losses, 0, sizeof decoder->losses);
  decoder->fault = PYPTO_SOUND;
  decoder->error[0] = '\0';
  decoder->layout = pypto_layout_for(shape->layout);
  if (!decoder->layout) return PYPTO_FAIL(decoder, PYPTO_BAD_SHAPE, "layout %u is unknown", shape->layout);
  if (!shape->usable_cubes || shape->usable_cubes > shape->cubes ||
      (uint64_t)shape->cubes + shape->vectors > PYPTO_CORE_LIMIT)
    return PYPTO_FAIL(decoder, PYPTO_BAD_SHAPE,
                      "no device has %u cube cores, %u of them usable, and %u vector cores", shape->cubes,
                      shape->usable_cubes, shape->vectors);
  if (shape->threads > decoder->layout->threads)
    return PYPTO_FAIL(decoder, PYPTO_BAD_SHAPE, "the AICPU's trace has no room for %u threads",
                      shape->threads);
  return shape->ticks_per_microsecond || PYPTO_FAIL(decoder, PYPTO_BAD_SHAPE, "the tick rate is 0");
}

bool pypto_read(struct pypto_decoder *decoder, uint32_t index, size_t offset, size_t size, void *to) {
  return !size ||
         decoder->read(decoder, (struct pypto_raw_piece){index, (uint32_t)offset, (uint32_t)size}, to);
}

bool pypto_check_count(struct pypto_decoder *decoder, uint32_t index, const char *what, uint64_t count,
                       uint64_t limit) {
  if (count <= limit) return true;
  char name[32] = "the AICPU's trace";
  if (index != PYPTO_THREAD_BUFFER) snprintf(name, sizeof name, "buffer %u", index);
  return PYPTO_FAIL(decoder, PYPTO_DAMAGED,
                    "%s counts %" PRId64 " %s, where 0 to %" PRIu64
                    " fit; check the layout and the addresses",
                    name, (int64_t)count, what, limit);
}

// Schedulers, counted from 1, take even shares of each kind of core, and the first ones what is left over.
static int16_t scheduler_of(const struct pypto_shape *shape, uint32_t index) {
  bool is_cube = index < shape->usable_cubes;
  uint32_t cores = is_cube ? shape->usable_cubes : pypto_cores_in_use(shape) - shape->usable_cubes;
  uint32_t place = is_cube ? index : index - shape->usable_cubes, end = 0;
  for (uint32_t i = 0; i < MIN(shape->schedulers, cores); i++)
    if (place < (end += cores / shape->schedulers + (i < cores % shape->schedulers))) return (int16_t)(i + 1);
  return 0;
}

bool pypto_read_header(struct pypto_decoder *decoder, uint32_t index) {
  struct pypto_header *header = &decoder->headers[index];
  if (!pypto_read(decoder, index, 0, sizeof *header, header)) return false;
  if (decoder->layout->is_early) {
    header->core_type = PYPTO_CORE_UNSET;
    header->scheduler = scheduler_of(&decoder->shape, index);
  }
  bool is_known = header->core_type >= PYPTO_CORE_UNSET && header->core_type <= PYPTO_CORE_CUBE;
  if (!is_known && index != pypto_aicpu_buffer(&decoder->shape))
    return PYPTO_FAIL(decoder, PYPTO_DAMAGED,
                      "buffer %u has core type %d; check the layout and the addresses", index,
                      header->core_type);
  return pypto_check_count(decoder, index, "tasks", (uint64_t)header->task_count, PYPTO_TASK_LIMIT) &&
         pypto_check_count(decoder, index, "rounds", (uint64_t)header->round_count, UINT32_MAX);
}

bool pypto_read_headers(struct pypto_decoder *decoder) {
  for (uint32_t index = 0; index <= pypto_aicpu_buffer(&decoder->shape); index++)
    if (pypto_is_in_use(&decoder->shape, index) && !pypto_read_header(decoder, index)) return false;
  return true;
}

// Nothing sets the type in the AICPU's buffer, where the zero would read as a vector core.
const char *pypto_core_type(const struct pypto_decoder *decoder, uint32_t index) {
  if (index == pypto_aicpu_buffer(&decoder->shape)) return "AI-CPU";
  int32_t type = decoder->headers[index].core_type;
  bool is_cube = type == PYPTO_CORE_UNSET ? index < decoder->shape.usable_cubes : type == PYPTO_CORE_CUBE;
  return is_cube ? "AIC" : "AIV";
}

void pypto_print(struct bytes *json, const char *format, ...) {
  char text[256];
  va_list arguments;
  va_start(arguments, format);
  vsnprintf(text, sizeof text, format, arguments);
  va_end(arguments);
  bytes_add(json, text, strlen(text));
}

void pypto_next_item(struct bytes *json) {
  if (json->size && json->data[json->size - 1] != '[') bytes_add(json, ",", 1);
  bytes_add(json, "\n", 1);
}

bool pypto_finish(struct pypto_decoder *decoder, struct bytes *json) {
  pypto_print(json, "\n]\n");
  return !json->failed || PYPTO_FAIL(decoder, PYPTO_NO_MEMORY, "out of memory");
}
