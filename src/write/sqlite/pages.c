#include "write/sqlite/pages.h"

#include <errno.h>
#include <unistd.h>

#include "base/files.h"
#include "write/sqlite/record.h"

enum { WRITE_SIZE = 512 << 10, PAGE_COUNT_AT = 28 };
// SQLite locks bytes at 1 GiB, and keeps nothing in their page.
enum { LOCK_PAGE = (1 << 30) / DATABASE_PAGE_SIZE + 1 };

void page_file_open(struct page_file *file, int descriptor, struct span head, unsigned threads) {
  *file = (struct page_file){descriptor, .page_count = (uint32_t)(head.size / DATABASE_PAGE_SIZE), threads};
  buffer_add(&file->head, head);
}

static void write_at(struct page_file *file, uint64_t offset, struct span bytes) {
  if (!file->failure && (lseek(file->descriptor, (off_t)offset, SEEK_SET) < 0 ||
                         !descriptor_write_all(file->descriptor, bytes)))
    file->failure = errno;
}

static void write_outgoing(void *context) {
  struct page_file *file = context;
  write_at(file, file->outgoing_offset, buffer_span(&file->outgoing));
}

static void flush(struct page_file *file) {
  background_wait(&file->writer);
  buffer emptied = {file->outgoing.items, .capacity = file->outgoing.capacity};
  file->outgoing = file->unwritten;
  file->unwritten = emptied;
  file->outgoing_offset = (uint64_t)file->page_count * DATABASE_PAGE_SIZE - file->outgoing.count;
  if (file->threads < 2 || !background_start(&file->writer, write_outgoing, file)) write_outgoing(file);
}

uint32_t page_file_add(struct page_file *file, const char page[DATABASE_PAGE_SIZE]) {
  bool skips = file->page_count + 1 == LOCK_PAGE;
  if (skips || file->unwritten.count >= WRITE_SIZE) flush(file);
  buffer_add(&file->unwritten, (struct span){page, DATABASE_PAGE_SIZE});
  return file->page_count += 1 + skips;
}

void page_file_set_root(struct page_file *file, uint32_t number, const char page[DATABASE_PAGE_SIZE]) {
  memcpy(file->head.items + (size_t)(number - 1) * DATABASE_PAGE_SIZE, page, DATABASE_PAGE_SIZE);
}

bool page_file_close(struct page_file *file, struct error *error) {
  flush(file);
  background_wait(&file->writer);
  put_big_endian(file->head.items + PAGE_COUNT_AT, file->page_count, 4);
  write_at(file, 0, buffer_span(&file->head));
  buffer_free(&file->head);
  buffer_free(&file->unwritten);
  buffer_free(&file->outgoing);
  errno = file->failure;
  return !file->failure || FAIL_SYSTEM(error, "cannot write it");
}
