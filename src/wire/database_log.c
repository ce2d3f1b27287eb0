#include "wire/database_log.h"

#include "base/files.h"
#include "base/memory.h"
#include "wire/cursor.h"

enum {
  MAGIC = 0x377f0682, // plus one where the checksums take words as big-endian
  HEADER_SIZE = 32,
  HEADER_PAGE_SIZE = 8,
  HEADER_SALT = 16,
  HEADER_CHECKSUM = 24,
  // Each frame is a header and a page.
  FRAME_HEADER_SIZE = 24,
  FRAME_COMMIT = 4,
  FRAME_SALT = 8,
  FRAME_CHECKSUM = 16,
  SALT_SIZE = 8,
};

// It runs on from the header through every frame.
struct checksum {
  bool big_endian;
  uint32_t first, second;
};

static uint32_t number_at(const char *bytes) { return __builtin_bswap32(load_u32(bytes)); }

static void checksum_add(struct checksum *sum, const char *bytes, size_t size) {
  for (struct cursor words = cursor_over((struct span){bytes, size}, sum->big_endian); cursor_left(&words);) {
    sum->first += cursor_u32(&words) + sum->second;
    sum->second += cursor_u32(&words) + sum->first;
  }
}

static bool checksum_is(const struct checksum *sum, const char *stored) {
  return sum->first == number_at(stored) && sum->second == number_at(stored + 4);
}

static bool read_header(int descriptor, uint32_t page_size, char header[HEADER_SIZE], struct checksum *sum) {
  if (descriptor_read_at(descriptor, header, HEADER_SIZE, 0) != HEADER_SIZE) return false;
  *sum = (struct checksum){number_at(header) & 1};
  checksum_add(sum, header, HEADER_CHECKSUM);
  return (number_at(header) & ~1U) == MAGIC && number_at(header + HEADER_PAGE_SIZE) == page_size &&
         checksum_is(sum, header + HEADER_CHECKSUM);
}

struct database_log database_log_survey(int descriptor, uint32_t page_size) {
  char header[HEADER_SIZE];
  struct checksum sum;
  struct database_log log = {.is_whole = read_header(descriptor, page_size, header, &sum)};
  if (!log.is_whole) return log;
  size_t size = FRAME_HEADER_SIZE + (size_t)page_size;
  AUTO_FREE char *frame = NEW(char, size);
  for (uint64_t offset = HEADER_SIZE;; offset += size) {
    int64_t got = descriptor_read_at(descriptor, frame, size, offset);
    // A restarted log is written over the old one, whose frames have another salt.
    bool is_stale = got >= FRAME_CHECKSUM && memcmp(frame + FRAME_SALT, header + HEADER_SALT, SALT_SIZE) != 0;
    if (got == 0 || is_stale) return log;
    checksum_add(&sum, frame, FRAME_SALT);
    checksum_add(&sum, frame + FRAME_HEADER_SIZE, page_size);
    if (got != (int64_t)size || !checksum_is(&sum, frame + FRAME_CHECKSUM))
      return (struct database_log){log.has_commit, .is_whole = false};
    log.is_whole = number_at(frame + FRAME_COMMIT) != 0;
    log.has_commit |= log.is_whole;
  }
}
