#include <archive.h>
#include <archive_entry.h>
#include <fcntl.h>
#include <locale.h>

#include "support.h"
#include "wire/archive.h"

#define BLOCK 512L // of a tar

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
  AUTO_FREE char *text = memory_format("%256smustard%300s", "", "");
  assert_false(archive_recognises(span_of(text)));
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
  PACK(ARCHIVE_FORMAT_TAR_GNUTAR, {"same", .hard_link = "../victim"});
  assert_true(unpack());
  assert_int_equal(unpacked.skipped, 1);
  assert_folder_holds("out", "");
}

TEST(a_hard_link_gives_what_its_file_held_then) {
  PACK(ARCHIVE_FORMAT_TAR_GNUTAR, {"./a/graph", "shared"}, {"./b/graph", "replaced"},
       {"./b/graph", .hard_link = "./a/graph"}, {"./a/graph", "appended later"},
       {"b/graph", .hard_link = "./b/graph"});
  assert_true(unpack());
  assert_int_equal(unpacked.skipped, 0);
  assert_file_holds("out/a/graph", SPAN("appended later"));
  assert_file_holds("out/b/graph", SPAN("shared"));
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
    AUTO_BUFFER part = {0};
    assert_true(file_read("out/second", &part, &error));
    assert_in_range(part.count, 30000 - 3 * BLOCK, large.count);
    assert_memory_equal(part.items, large.items, part.count);
  }
}

TEST(a_tar_cut_between_two_files_is_not_taken_for_whole) {
  PACK(ARCHIVE_FORMAT_TAR_GNUTAR, {"first", "whole"}, {"second", "lost"});
  assert_int_equal(truncate("archive", 2 * BLOCK), 0);
  assert_true(unpack());
  assert_true(unpacked.cut_short);
}

TEST(joined_tars_are_all_unpacked) {
  AUTO_BUFFER joined = {0};
  PACK(ARCHIVE_FORMAT_TAR_GNUTAR, {"first", "1"});
  assert_true(file_read("archive", &joined, &error));
  PACK(ARCHIVE_FORMAT_TAR_GNUTAR, {"second", "2"});
  assert_true(file_read("archive", &joined, &error));
  write_file("archive", buffer_span(&joined));
  assert_true(unpack());
  assert_false(unpacked.cut_short);
  assert_folder_holds("out", "first second ");
}

TEST(a_sparse_file_keeps_its_holes) {
  char contents[4 * BLOCK] = {[BLOCK] = 'x'};
  struct archive *archive = archive_write_new();
  archive_write_set_format_pax(archive);
  assert_int_equal(archive_write_open_filename(archive, "archive"), ARCHIVE_OK);
  struct archive_entry *header = archive_entry_new();
  archive_entry_set_pathname(header, "counters");
  archive_entry_set_mode(header, AE_IFREG | 0644);
  archive_entry_set_size(header, sizeof contents);
  archive_entry_sparse_add_entry(header, BLOCK, BLOCK);
  assert_int_equal(archive_write_header(archive, header), ARCHIVE_OK);
  archive_write_data(archive, contents, sizeof contents);
  archive_entry_free(header);
  assert_int_equal(archive_write_free(archive), ARCHIVE_OK);
  assert_true(unpack());
  assert_false(unpacked.cut_short);
  assert_file_holds("out/counters", (struct span){contents, sizeof contents});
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

static void overwrite_after(const char *mark, off_t distance, char byte) {
  AUTO_BUFFER bytes = {0};
  assert_true(file_read("archive", &bytes, &error));
  overwrite((char *)memmem(bytes.items, bytes.count, mark, strlen(mark)) - bytes.items + distance, byte);
}

TEST(a_zip_entry_with_a_wrong_checksum_is_kept_and_reported) {
  enum { CHECKSUM_IN_INDEX = 16 };
  PACK(ARCHIVE_FORMAT_ZIP, {"first", "doubtful"}, {"second", "whole"});
  overwrite_after("PK\1\2", CHECKSUM_IN_INDEX, 0);
  assert_true(unpack());
  assert_true(unpacked.cut_short);
  assert_file_holds("out/first", SPAN("doubtful"));
  assert_file_holds("out/second", SPAN("whole"));
}

TEST(a_zip_entry_that_cannot_be_read_costs_no_other) {
  enum { METHOD_OFFSET = 8, BZIP2 = 12 };
  PACK(ARCHIVE_FORMAT_ZIP, {"latest", .symbolic_link = "second"}, {"second", "whole"});
  overwrite(METHOD_OFFSET, BZIP2);
  assert_true(unpack());
  assert_folder_holds("out", "second ");
}

TEST(a_damaged_name_is_not_taken_for_a_link) {
  PACK(ARCHIVE_FORMAT_ZIP, {"漢", "lost"}, {"second", "whole"});
  overwrite_after("漢", 1, 'x');
  assert_true(unpack());
  assert_true(unpacked.cut_short);
  assert_int_equal(unpacked.skipped, 0);
}

// Windows packs files of over 2 GB this way.
TEST(deflate64_is_not_taken_for_damage) {
  enum { METHOD_OFFSET = 8, DEFLATE64 = 9 };
  PACK(ARCHIVE_FORMAT_ZIP, {"large.json", "{}"});
  overwrite(METHOD_OFFSET, DEFLATE64);
  assert_false(unpack());
  assert_mentions(error.message, "'large.json' is compressed in a way");
}
