#include <archive.h>
#include <archive_entry.h>
#include <fcntl.h>
#include <locale.h>

#include "support.h"
#include "wire/archive.h"

struct entry {
  const char *name, *contents;
  const char *symbolic_link, *hard_link;
};

static const int formats[] = {ARCHIVE_FORMAT_TAR_PAX_RESTRICTED, ARCHIVE_FORMAT_TAR_GNUTAR,
                              ARCHIVE_FORMAT_ZIP};
static struct error error;
static struct unpacked unpacked;

// The list ends with an entry that has no name.
static void pack(int format, const struct entry *entries) {
  assert_non_null(setlocale(LC_CTYPE, "C.UTF-8"));
  struct archive *archive = archive_write_new();
  archive_write_set_format(archive, format);
  assert_int_equal(archive_write_open_filename(archive, "archive"), ARCHIVE_OK);
  for (const struct entry *entry = entries; entry->name; entry++) {
    struct archive_entry *header = archive_entry_new();
    struct span contents = span_of(entry->contents);
    archive_entry_set_pathname(header, entry->name);
    archive_entry_set_mode(header, (entry->symbolic_link ? AE_IFLNK : AE_IFREG) | 0644);
    archive_entry_set_size(header, (la_int64_t)contents.size);
    if (entry->symbolic_link) archive_entry_set_symlink(header, entry->symbolic_link);
    if (entry->hard_link) archive_entry_set_hardlink(header, entry->hard_link);
    assert_int_equal(archive_write_header(archive, header), ARCHIVE_OK);
    if (contents.size) archive_write_data(archive, contents.data, contents.size);
    archive_entry_free(header);
  }
  assert_int_equal(archive_write_free(archive), ARCHIVE_OK);
  assert_non_null(setlocale(LC_CTYPE, "C"));
}

#define PACK(format, ...) pack(format, (const struct entry[]){__VA_ARGS__, {0}})

static bool unpack(void) {
  path_remove_all("out");
  assert_true(folder_make_all("out", &error));
  struct stream *stream;
  struct span head;
  assert_true(stream_open(&stream, "archive", NULL, &error));
  assert_true(stream_peek(stream, ARCHIVE_HEAD_SIZE, &head, &error) && archive_recognises(head));
  bool ok = archive_unpack(stream, "out", &unpacked, &error);
  stream_close(stream);
  return ok;
}

TEST(files_are_unpacked_under_their_names) {
  for (size_t i = 0; i < COUNT_OF(formats); i++) {
    PACK(formats[i], {"./job/rank0/a.json", "first"}, {"job/漢.json", "second"}, {"empty"});
    assert_true(unpack());
    assert_int_equal(unpacked.files, 3);
    assert_false(unpacked.cut_short);
    assert_file_holds("out/job/rank0/a.json", SPAN("first"));
    assert_file_holds("out/job/漢.json", SPAN("second"));
    assert_file_holds("out/empty", SPAN(""));
  }
  assert_false(archive_recognises(SPAN("{\"traceEvents\": []}")));
}

TEST(a_name_outside_the_folder_is_refused) {
  AUTO_FREE char *absolute = path_join(*state, "escaped");
  const char *names[] = {"../escaped", "a/../../escaped", absolute};
  for (size_t i = 0; i < COUNT_OF(formats); i++)
    for (size_t j = 0; j < COUNT_OF(names); j++) {
      PACK(formats[i], {names[j], "x"});
      assert_false(unpack());
      assert_mentions(error.message, "outside the archive");
      assert_folder_holds(".", "archive out ");
    }
}

TEST(links_lead_nowhere) {
  write_file("victim", SPAN("safe"));
  for (size_t i = 0; i < COUNT_OF(formats); i++) {
    PACK(formats[i], {"up", .symbolic_link = ".."}, {"up/victim", "changed"});
    assert_true(unpack());
    assert_int_equal(unpacked.skipped, 1);
    assert_file_holds("victim", SPAN("safe"));
  }
  PACK(ARCHIVE_FORMAT_TAR_GNUTAR, {"same", .hard_link = "victim"}, {"same", "changed"});
  assert_true(unpack());
  assert_int_equal(unpacked.skipped, 1);
  assert_file_holds("victim", SPAN("safe"));
}

TEST(a_cut_archive_gives_its_first_files) {
  AUTO_BUFFER large = {0};
  add_random_bytes(&large, 100000, 26);
  for (size_t i = 0; i < COUNT_OF(formats); i++) {
    PACK(formats[i], {"first", "whole"}, {"second", buffer_text(&large)});
    assert_int_equal(truncate("archive", 30000), 0);
    assert_true(unpack());
    assert_true(unpacked.cut_short);
    assert_file_holds("out/first", SPAN("whole"));
  }
}

TEST(an_archive_with_nothing_readable_is_refused) {
  write_file("archive", SPAN("PK\x03\x04"));
  assert_false(unpack());
  assert_mentions(error.message, "damaged");
}

static void overwrite(off_t offset, char byte) {
  int descriptor = open("archive", O_WRONLY);
  assert_int_equal(pwrite(descriptor, &byte, 1, offset), 1);
  close(descriptor);
}

TEST(a_damaged_header_is_not_taken_for_a_link) {
  PACK(ARCHIVE_FORMAT_TAR_GNUTAR, {"first", "whole"}, {"second", "lost"}, {"third", "whole"});
  overwrite(1024, 'S');
  assert_true(unpack());
  assert_true(unpacked.cut_short);
  assert_int_equal(unpacked.skipped, 0);
  assert_folder_holds("out", "first third ");
}

// Windows packs files of over 2 GB this way.
TEST(deflate64_is_not_taken_for_damage) {
  enum { METHOD_OFFSET = 8, DEFLATE64 = 9 };
  PACK(ARCHIVE_FORMAT_ZIP, {"large.json", "{}"});
  overwrite(METHOD_OFFSET, DEFLATE64);
  assert_false(unpack());
  assert_mentions(error.message, "'large.json' is compressed in a way");
}
