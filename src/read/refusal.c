// What to say about a file that no reader recognises.
#include "abi/database.h"
#include "read/known_files.h"
#include "read/reader.h"
#include "read/xspace/xspace.h"
#include "wire/database.h"
#include "wire/json_blocks.h"

// Zeros can take the place of what marks a trace as one.
static bool is_trace_with_zeros(struct span head) {
  struct span text = span_trim(head);
  return json_count_zeros(head) && span_contains(head, "\"ph\"") &&
         (!*text.data || *text.data == '{' || *text.data == '[');
}

void reader_explain_refusal(struct span head, struct error *error) {
  if (!head.size) {
    error_set(error, "the file is empty");
    error_set_fix(error, "check that the profiler started and ended normally, and that the copy is whole");
    return;
  }
  if (span_equal(head, SPAN("\0"))) {
    error_set(error, "it is one zero byte, which is how a PJRT plugin says that it recorded nothing");
    error_set_fix(error,
                  "give the profiler options that turn tracing on, inside the process that does the work");
    return;
  }
  if (span_is(span_trim(head), "{}")) {
    error_set(error,
              "it is an empty JSON object, which is how Arm's Scenario Runner says that it timed nothing");
    error_set_fix(error, "profile a run that dispatches work");
    return;
  }
  if (xspace_is_mangled(head)) {
    xspace_explain_mangling(error);
    return;
  }
  if (is_trace_with_zeros(head)) {
    error_set(error, "it is trace JSON whose start is lost to a block of zeros");
    error_set_fix(error, "copy it again, or check that the profiler ended normally");
    return;
  }
  const struct known_file *known = known_file_for(head);
  if (known) {
    error_set(error, "it is %s", known->what);
    error_set_fix(error, "%s", known->fix);
    return;
  }
  AUTO_BUFFER names = {0};
  for (size_t i = 0; i < reader_count; i++) buffer_format(&names, "%s%s", i ? ", " : "", readers[i]->name);
  error_set(error, "it is not a profile in a format that Sonde reads");
  error_set_fix(error, "give a file in one of these formats: %s", buffer_text(&names));
}

bool reader_explain_database(const struct database *database, struct error *error) {
  static const struct {
    const char *table, *what, *fix;
  } known[] = {
      {"rocpd_op", "an rpd database, of rocmProfileData's older schema",
       "convert it with rpd2tracing.py and give the JSON, or record with rocprofv3"},
      {"StringTable", "an nvprof database",
       "record with nsys profile, and export with nsys export --type sqlite"},
  };
  if (database->application_id == DATABASE_APPLICATION_ID) {
    error_set(error, "it is a database that Sonde wrote, which is for other tools to read");
    error_set_fix(error, "open it with sqlite3, or give the profile that it was made from");
    return false;
  }
  for (size_t i = 0; i < COUNT_OF(known); i++) {
    if (!database_has_table(database, known[i].table)) continue;
    error_set(error, "it is %s", known[i].what);
    error_set_fix(error, "%s", known[i].fix);
    return true;
  }
  if (database->tables.count <= 1) {
    error_set(error, "it is a SQLite database with no tables");
    error_set_fix(error, "check that the profiler ended normally, and copy any -wal file along with it");
    return false;
  }
  error_set(error, "it is a SQLite database, but not one of rocprofv3, torch_npu, msprof or Nsight Systems");
  error_set_fix(error, "give rocprofv3's _results.db, Ascend's ascend_pytorch_profiler_*.db or msprof_*.db, "
                       "or what nsys export --type sqlite writes");
  return false;
}

bool reader_expects_profile(const char *path, struct span head) {
  static const char *const endings[] = {
      "perf.data",      ".xplane.pb",      ".trace.json",   "trace_view.json", ".xplane.riegeli", ".nsys-rep",
      "prof_data.json", "/profiling.json", "_memstat.json", ".pftrace",        ".perfetto-trace", ".ncu-rep",
      ".etdp"};
  for (size_t i = 0; i < COUNT_OF(endings); i++)
    if (span_ends_with(span_of(path), endings[i])) return true;
  const struct known_file *known = known_file_for(head);
  return (known && known->hides_profile) || is_trace_with_zeros(head) ||
         (span_ends_with(span_of(path), ".json") && json_count_zeros(head));
}
