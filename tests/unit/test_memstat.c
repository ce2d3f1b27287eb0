#include "read/memstat/scan.h"
#include "support.h"

#define HEADER                                                                                               \
  "{ \n\"legend\": [ \"index\", \"time\", \"nbytes_device\", \"nbytes_host\", \"nbytes_managed\", "          \
  "\"mode\", "                                                                                               \
  "\"op\", \"nbytes\",  \"tag\" ],\n\"results\": [ \n"
#define BLOCK(tag)                                                                                           \
  "   \"mode\": \"host\",   \"op\"  : \"malloc\",   \"nbytes\" : \"8\",    \"tag\": \"" tag "\" }"
#define ROW(index, tag)                                                                                      \
  " {   \"index\": \"" index "\",  \"time\": \"0.5\", \"nbytes_device\" : \"0\", \"nbytes_host\" : \"8\", "  \
  "\"nbytes_managed\" : \"0\"," BLOCK(tag)
#define LEAK(index, tag) " {   \"index\": \"" index "\"," BLOCK(tag)
#define ROWS ROW("1", "a.cpp 1") ",\n" ROW("2", "b\\t\"]}{.cpp 2")

static void count_operation(void *count, const struct memstat_row *row) { *(size_t *)count += !row->is_leak; }

static size_t end_of(const char *text, const char *part) {
  return (size_t)(strstr(text, part) - text) + strlen(part);
}

static void check_every_prefix(const char *folder, const char *report) {
  AUTO_FREE char *path = memory_format("%s/report", folder);
  size_t first_end = end_of(report, "a.cpp 1\" }"), second_end = end_of(report, ".cpp 2\" }");
  write_file(path, span_of(report));
  for (size_t size = strlen(report) + 1; size--;) {
    assert_int_equal(truncate(path, (off_t)size), 0);
    size_t operations = 0;
    note_list notes = {0};
    struct memstat_scan scan = {&operations, count_operation, &notes};
    struct stream *stream;
    struct error error;
    assert_true(stream_open(&stream, path, NULL, &error));
    bool read = memstat_scan(&scan, stream, &error), whole = size == strlen(report), warned = false;
    stream_close(stream);
    ARRAY_EACH (note, notes) warned |= strcmp(note->code, "cut_short") == 0;
    notes_free(&notes);
    assert_int_equal(memstat_recognises((struct span){report, size}), size > 2);
    assert_int_equal(operations, (size >= first_end) + (size >= second_end));
    assert_int_equal(read, operations > 0);
    if (!read) {
      assert_mentions(error.message, "no whole row");
      continue;
    }
    assert_int_equal(scan.leak_check, whole ? LEAKS_LISTED : LEAKS_UNKNOWN);
    assert_int_equal(warned, !whole);
  }
}

TEST(a_report_cut_at_any_byte_keeps_its_rows_and_is_never_clean) {
  check_every_prefix(*state, HEADER ROWS "], \n\"leaks\": []}");
  check_every_prefix(*state,
                     HEADER ROWS ", \n], \n\"leaks\": [" LEAK("1", "a.cpp 1") ",\n" LEAK("2", "b 2") "]}");
  check_every_prefix(*state, HEADER ROWS "], \n" LEAK("1", "a.cpp 1") "]}");
}

TEST(counts_lose_their_grouping) {
  const char *grouped[] = {"1,234,567", "1.234.567", "12,34,567", "1'234'567", "1\u202f234\u202f567"};
  const char *invalid[] = {"", "-1", "1.5", "abc", "18446744073709551615", "18,446,744,073,709,551,615"};
  int64_t count;
  for (size_t i = 0; i < COUNT_OF(grouped); i++) {
    assert_int_equal(memstat_parse_count(span_of(grouped[i]), &count), MEMSTAT_LOCALISED);
    assert_int_equal(count, 1234567);
  }
  for (size_t i = 0; i < COUNT_OF(invalid); i++)
    assert_int_equal(memstat_parse_count(span_of(invalid[i]), &count), MEMSTAT_NO_NUMBER);
}

TEST(times_are_read_in_any_locale) {
  const struct {
    const char *text;
    int64_t previous, time;
    enum memstat_number kind;
  } cases[] = {
      {"1.23457e+06", 0, 1234570000000, MEMSTAT_PLAIN},
      {"0,001", 0, 1000, MEMSTAT_LOCALISED},
      {"1.234,76", 0, 1234760000, MEMSTAT_LOCALISED},
      {"1,234.76", 0, 1234760000, MEMSTAT_LOCALISED},
      {"1,234", 1000000, 1234000, MEMSTAT_LOCALISED},
      {"1,234", 999000000, 1234000000, MEMSTAT_LOCALISED},
      {"1.234", 999000000, 1234000000, MEMSTAT_LOCALISED},
      {"1.234", 2000000, 1234000, MEMSTAT_PLAIN},
  };
  for (size_t i = 0; i < COUNT_OF(cases); i++) {
    int64_t time;
    assert_int_equal(memstat_parse_time(span_of(cases[i].text), cases[i].previous, &time), cases[i].kind);
    assert_int_equal(time, cases[i].time);
  }
}
