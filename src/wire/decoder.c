#include "wire/decoder.h"

#include <isa-l/igzip_lib.h>
#include <zstd.h>

#include "base/hash.h"
#include "base/utf8.h"
#include "wire/inflate.h"

static void advance(struct decoder_room *output, size_t size) {
  output->at += size;
  output->size -= size;
}

// gzip

#define GZIP_MAGIC "\x1f\x8b\x08"

enum { GZIP_FIXED_SIZE = 10, HAS_CHECKSUM = 2, HAS_EXTRA = 4, HAS_NAME = 8, HAS_COMMENT = 16 };

// Headers are skipped here, because ISA-L 2.30 misreads one that arrives in two pieces.
struct gzip_header {
  unsigned taken; // bytes so far, as far as the length of the extra field
  unsigned due;   // optional parts still to come
  unsigned extra_size, skipping;
};

struct gzip_state {
  struct gzip_header header;
  struct inflate_state inflate;
};

static bool gzip_header_is_whole(const struct gzip_header *header) {
  return header->taken >= GZIP_FIXED_SIZE && !header->due && !header->skipping;
}

// False when the byte cannot belong to a header.
static bool gzip_header_take(struct gzip_header *header, uint8_t byte) {
  if (header->taken < GZIP_FIXED_SIZE) {
    unsigned position = header->taken++;
    if (position == 3) header->due = byte & (HAS_CHECKSUM | HAS_EXTRA | HAS_NAME | HAS_COMMENT);
    return position >= 3 || byte == (uint8_t)GZIP_MAGIC[position];
  }
  if (header->skipping) {
    header->skipping--;
  } else if (header->due & HAS_EXTRA && header->taken++ == GZIP_FIXED_SIZE) {
    header->extra_size = byte;
  } else if (header->due & HAS_EXTRA) {
    header->skipping = header->extra_size | byte << 8;
    header->due &= ~HAS_EXTRA;
  } else if (header->due & (HAS_NAME | HAS_COMMENT)) {
    if (!byte) header->due &= header->due & HAS_NAME ? ~HAS_NAME : ~HAS_COMMENT;
  } else {
    header->skipping = 1; // the checksum's other byte
    header->due = 0;
  }
  return true;
}

static bool gzip_recognises(struct span head) { return span_starts_with(head, GZIP_MAGIC); }

static void *gzip_open(struct span head) {
  (void)head;
  struct gzip_state *gzip = NEW(struct gzip_state, 1);
  isal_inflate_init(&gzip->inflate);
  return gzip;
}

static const char *gzip_step(void *opaque, struct span *input, struct decoder_room *output) {
  struct gzip_state *gzip = opaque;
  struct inflate_state *state = &gzip->inflate;
  if (state->block_state == ISAL_BLOCK_FINISH) {
    // Another member may follow, and tape tools pad with zeros.
    while (input->size && !input->data[0]) *input = span_after(*input, 1);
    if (!input->size) return NULL;
    isal_inflate_reset(state);
    gzip->header = (struct gzip_header){0};
  }
  for (; !gzip_header_is_whole(&gzip->header); *input = span_after(*input, 1)) {
    if (!input->size) return NULL;
    if (!gzip_header_take(&gzip->header, (uint8_t)input->data[0]))
      return "something other than gzip data follows the gzip data";
  }
  state->crc_flag = ISAL_GZIP_NO_HDR_VER;
  uint32_t given = (uint32_t)MIN(input->size, 1U << 30), room = (uint32_t)MIN(output->size, 1U << 30);
  state->next_in = (uint8_t *)input->data;
  state->avail_in = given;
  state->next_out = (uint8_t *)output->at;
  state->avail_out = room;
  int status = isal_inflate(state);
  *input = span_after(*input, given - state->avail_in);
  advance(output, room - state->avail_out);
  if (status == ISAL_INCORRECT_CHECKSUM)
    return "the gzip checksum is wrong, so some bytes are not as written";
  return status == ISAL_DECOMP_OK ? NULL : "the gzip data is corrupt";
}

static const char *gzip_ending(const void *state) {
  return ((const struct gzip_state *)state)->inflate.block_state == ISAL_BLOCK_FINISH
             ? NULL
             : "the gzip data is cut short";
}

const struct decoder gzip_decoder = {gzip_recognises, gzip_open, gzip_step, gzip_ending, free};

// zstd

struct zstd_state {
  ZSTD_DCtx *context;
  bool inside_frame;
};

static bool zstd_recognises(struct span head) {
  uint32_t magic = head.size >= 4 ? load_u32(head.data) : 0;
  return magic == ZSTD_MAGICNUMBER || (magic & ZSTD_MAGIC_SKIPPABLE_MASK) == ZSTD_MAGIC_SKIPPABLE_START;
}

static void *zstd_open(struct span head) {
  (void)head;
  struct zstd_state *state = NEW(struct zstd_state, 1);
  state->context = ZSTD_createDCtx();
  if (!state->context) memory_exhausted();
  ZSTD_DCtx_setParameter(state->context, ZSTD_d_windowLogMax, 31); // zstd --long=31
  return state;
}

static const char *zstd_step(void *opaque, struct span *input, struct decoder_room *output) {
  struct zstd_state *state = opaque;
  ZSTD_inBuffer in = {input->data, input->size, 0};
  ZSTD_outBuffer out = {output->at, output->size, 0};
  size_t status = ZSTD_decompressStream(state->context, &out, &in);
  if (in.pos || out.pos) state->inside_frame = status != 0;
  *input = span_after(*input, in.pos);
  advance(output, out.pos);
  return inflate_zstd_failed(status) ? "the zstd data is corrupt" : NULL;
}

static const char *zstd_ending(const void *state) {
  return ((const struct zstd_state *)state)->inside_frame ? "the zstd data is cut short" : NULL;
}

static void zstd_close(void *state) {
  ZSTD_freeDCtx(((struct zstd_state *)state)->context);
  free(state);
}

const struct decoder zstd_decoder = {zstd_recognises, zstd_open, zstd_step, zstd_ending, zstd_close};

// UTF-16, as a redirect in Windows PowerShell writes

struct utf16_state {
  bool big_endian, odd_byte;
  uint32_t high_surrogate;
  buffer converted; // not yet handed out
};

static bool opens_json(char c) { return c == '{' || c == '['; }

static bool utf16_recognises(struct span head) {
  if (head.size < 4) return false;
  const char *c = head.data;
  return span_starts_with(head, "\xff\xfe") || span_starts_with(head, "\xfe\xff") ||
         (opens_json(c[0]) && !c[1] && c[2] && !c[3]) || (!c[0] && opens_json(c[1]) && !c[2] && c[3]);
}

static void *utf16_open(struct span head) {
  struct utf16_state *state = NEW(struct utf16_state, 1);
  state->big_endian = head.data[0] == '\xfe' || head.data[0] == '\0';
  return state;
}

static void utf16_add_unit(struct utf16_state *state, uint32_t unit) {
  uint32_t high = state->high_surrogate;
  bool is_high = unit >> 10 == 0x36, is_low = unit >> 10 == 0x37;
  state->high_surrogate = is_high ? unit : 0;
  if (high && is_low)
    unit = 0x10000 + ((high & 0x3FF) << 10 | (unit & 0x3FF));
  else if (is_low)
    unit = REPLACEMENT_CHARACTER;
  else if (high)
    utf8_add(&state->converted, REPLACEMENT_CHARACTER);
  if (!is_high) utf8_add(&state->converted, unit);
}

static const char *utf16_step(void *opaque, struct span *input, struct decoder_room *output) {
  struct utf16_state *state = opaque;
  for (; input->size >= 2 && state->converted.count < output->size; *input = span_after(*input, 2))
    utf16_add_unit(state, (uint32_t)(uint8_t)input->data[!state->big_endian] << 8 |
                              (uint8_t)input->data[state->big_endian]);
  size_t size = MIN(state->converted.count, output->size);
  memcpy(output->at, buffer_span(&state->converted).data, size);
  advance(output, size);
  buffer_remove_front(&state->converted, size);
  if (input->size != 1) return NULL;
  // Input comes in even pieces, so only the last byte can be alone.
  state->odd_byte = true;
  *input = SPAN("");
  return NULL;
}

static const char *utf16_ending(const void *opaque) {
  const struct utf16_state *state = opaque;
  return state->odd_byte || state->high_surrogate ? "the UTF-16 text is cut short" : NULL;
}

static void utf16_close(void *state) {
  buffer_free(&((struct utf16_state *)state)->converted);
  free(state);
}

const struct decoder utf16_decoder = {utf16_recognises, utf16_open, utf16_step, utf16_ending, utf16_close};
