// The SQLite files of torch_npu's profiler and of msprof.
#include "read/names/ascend.h"

#include "read/ascend/capture.h"

static bool recognises_tables(const struct database *database) {
  return database_has_table(database, "STRING_IDS") &&
         (database_has_table(database, "TASK") || database_has_table(database, "CANN_API") ||
          database_has_table(database, "PYTORCH_API"));
}

void ascend_add_link(const struct ascend_capture *capture, uint64_t space, int64_t id, uint32_t slice,
                     bool produces) {
  if (id >= 0 && capture->reading->needs & NEED_WORK)
    ARRAY_PUSH(capture->trace->pending.links,
               (struct link){link_key(space, (uint64_t)id), slice, FLOW_LAUNCH, produces});
}

void ascend_add_argument(struct ascend_capture *capture, const char *key, string_id text) {
  if (text && capture->reading->needs & NEED_ARGUMENTS)
    reading_add_argument(capture->reading, (struct argument){strings_add_text(&capture->trace->strings, key),
                                                             ARGUMENT_TEXT, .text = text});
}

static void read_texts(struct ascend_capture *capture) {
  for (struct rows rows = database_rows(&capture->reading->database, "STRING_IDS", "id value");
       rows_next(&rows);)
    if (!span_is(rows_text(&rows, 1), "N/A"))
      pair_map_set(&capture->texts, rows_int(&rows, 0), 0,
                   reading_text(capture->reading, rows_text(&rows, 1)));
}

// One file of msprof can hold several ranks, and is then none of them.
static void read_rank(struct ascend_capture *capture) {
  struct rank *rank = &capture->trace->rank;
  int64_t count = 0;
  for (struct rows rows = database_rows(&capture->reading->database, "RANK_DEVICE_MAP", "rankId");
       rows_next(&rows);) {
    int64_t number = ascend_number(&rows, 0);
    if (number < 0 || number > INT32_MAX || (count && number == rank->number)) continue;
    rank->number = number;
    count++;
  }
  if (!(rank->known = count == 1)) rank->number = 0;
}

static bool fill(struct database_reading *reading, struct error *error) {
  static const char *const unwanted[] = {
      "ENUM_",      "META_DATA",        "HOST_INFO",         "SESSION_TIME_INFO",
      "NPU_OP_MEM", "OVERLAP_ANALYSIS", "PYTORCH_CALLCHAINS"};
  if (!recognises_tables(&reading->database)) {
    error_set(error, "it is a SQLite database, but not one of torch_npu or msprof");
    return FAIL_FIX(error, "let Sonde recognise the format by itself");
  }
  struct ascend_capture capture = {reading, reading->trace};
  for (size_t i = 0; i < COUNT_OF(unwanted); i++) database_ignore(&reading->database, unwanted[i]);
  clock_add_point(&reading->trace->clock, 0, 0);
  read_texts(&capture);
  read_rank(&capture);
  ascend_read_host(&capture);
  ascend_read_devices(&capture);
  ascend_read_memory(&capture);
  pair_map_free(&capture.texts);
  return true;
}

static bool read_database(struct input *input, const struct read_options *options, struct trace *trace,
                          struct error *error) {
  return database_read(input, options, trace, fill, error);
}

const struct reader ascend_reader = {
    .name = "ascend",
    .description = "the SQLite databases of torch_npu and msprof",
    .recognises_tables = recognises_tables,
    .is_derived = ascend_has_better_export,
    .read = read_database,
};
