#include "read/known_files.h"

#include <strings.h>

#include "base/memory.h"

#define MAGIC(literal)                                                                                       \
  { "" literal, sizeof(literal) - 1 }
#define GIVE_ORIGINAL "give the profile that it was made from"
#define COMPRESSED(tool)                                                                                     \
  { "compressed with " tool, "decompress it, or pipe it in: " tool " -dc FILE | sonde report -", true }

static const struct marked_file {
  size_t offset;
  struct span magic;
  struct known_file file;
} marked_files[] = {
    {0,
     MAGIC("PERFFILE"),
     {"a perf.data file of the first version, from before Linux 3.4", "record again with a newer perf",
      true}},
    {0,
     MAGIC("SIMPLEPERF"),
     {"the output of simpleperf report-sample", "give the perf.data that it was made from"}},
    // Every Riegeli file opens with the same block header.
    {0,
     MAGIC("\x83\xaf\x70\xd1\x0d\x88\x4a\x3f"),
     {"a Riegeli container, such as XProf's .xplane.riegeli",
      "give the capture's .xplane.pb, as jax.profiler.trace writes it"}},
    {0,
     MAGIC("NVIDIA Tegra Profiler Report"),
     {"an Nsight Systems report (.nsys-rep or .qdrep), whose format is private",
      "export it, and give the result: nsys export --type sqlite FILE", true}},
    {0,
     MAGIC("NVR\0"),
     {"an Nsight Compute report (.ncu-rep), which holds the counters of single kernels",
      "open it with ncu --import FILE; for Sonde, record with nsys profile --export sqlite"}},
    // A FlatBuffer's identifier follows its root's offset, and the runtime puts a size before both.
    {8,
     MAGIC("ED00"),
     {"an ExecuTorch ETDump",
      "open it with ExecuTorch's Inspector; for NX statistics, record with sonde record --with nx"}},
    {4, MAGIC("ET12"), {"an ExecuTorch program (.pte), not a profile", "record the app that runs it"}},
    {0,
     MAGIC("VGF1"),
     {"a VGF model, not a profile", "record a run of it: sonde record --with nx --workload FOLDER"}},
    {0, MAGIC("\177ELF"), {"a program, not a profile", "record it: sonde record -- PROGRAM"}},
    {0, MAGIC("\3757zXZ"), COMPRESSED("xz")},
    {0, MAGIC("BZh"), COMPRESSED("bzip2")},
    {0, MAGIC("\x04\x22\x4d\x18"), COMPRESSED("lz4")},
    {0, MAGIC("7z\xbc\xaf\x27\x1c"), {"a 7z archive", "unpack it, and give the folder: 7z x FILE", true}},
    {0, MAGIC("Rar!\x1a\x07"), {"a RAR archive", "unpack it, and give the folder: unrar x FILE", true}},
    {0, MAGIC("PK\x05\x06"), {"a zip with nothing in it", "pack the profile again"}},
    {0, MAGIC("version https://git-lfs"), {"a Git LFS pointer", "fetch the real file: git lfs pull", true}},
    {0,
     MAGIC("\0\x05\x16\x07"),
     {"the attributes that macOS keeps beside a file", "give the file of the same name without ._"}},
    {0, MAGIC("sonde summary\n"), {"one file of a summary", "give the summary's folder"}},
    {0,
     MAGIC("seqNo,taskId,"),
     {"PyPTO's task graph, which has no times", "give the folder that holds it and the task file"}},
    {0,
     MAGIC("# tracer: "),
     {"ftrace's text", "record with Perfetto or perf record, and give the file that it writes"}},
};

static bool starts_in_any_case(struct span text, const char *prefix) {
  return text.size >= strlen(prefix) && strncasecmp(text.data, prefix, strlen(prefix)) == 0;
}

static bool is_html(struct span text) {
  return starts_in_any_case(text, "<!doctype html") || starts_in_any_case(text, "<html");
}

static bool is_own_page(struct span text) { return is_html(text) && span_contains(text, "<title>Sonde<"); }

static bool is_svg(struct span text) { return span_starts_with(text, "<") && span_contains(text, "<svg"); }

// As object stores answer a link that has expired.
static bool is_xml_error(struct span text) {
  return span_starts_with(text, "<") && span_contains(text, "<Error>");
}

static bool is_object_with(struct span text, const char *key, const char *other_key) {
  return span_starts_with(text, "{") && span_contains(text, key) && span_contains(text, other_key);
}

static bool is_own_report(struct span text) { return is_object_with(text, "\"schema\"", "\"reports\""); }

static bool is_manifest(struct span text) { return is_object_with(text, "\"sonde_capture\"", "\"targets\""); }

static bool is_pypto_program(struct span text) {
  return is_object_with(text, "\"functions\"", "\"entryhash\"");
}

static bool is_perf_report(struct span text) {
  return span_starts_with(text, "#") && span_contains(text, "\n# Samples: ");
}

static bool is_perf_time(struct span word) {
  int64_t number;
  struct span seconds = span_take_until(&word, '.'), fraction = span_take_until(&word, ':');
  return span_to_int(seconds, &number) && (fraction.size == 6 || fraction.size == 9) &&
         span_to_int(fraction, &number);
}

// After any comments: a thread, a time such as "12.345678:", and an event that also ends in a colon.
static bool is_perf_script(struct span text) {
  while (span_starts_with(text, "#")) span_take_until(&text, '\n');
  for (struct span line = span_take_until(&text, '\n'); line.size;) {
    struct span word = span_take_until(&line, ' ');
    if (span_ends_with(word, ":")) return is_perf_time(word) && span_contains(line, ":");
  }
  return false;
}

static size_t count_of(struct span text, char wanted) {
  size_t count = 0;
  for (size_t i = 0; i < text.size; i++) count += text.data[i] == wanted;
  return count;
}

// A header of three or more columns, and no row narrower.
static bool is_csv(struct span text) {
  struct span header = span_take_until(&text, '\n'), row = span_take_until(&text, '\n');
  size_t commas = count_of(header, ',');
  return commas >= 2 && !count_of(header, '{') && !count_of(header, '[') && !count_of(header, '\0') &&
         (!row.size || count_of(row, ',') >= commas);
}

static bool is_pickle(struct span head) {
  return head.size > 2 && head.data[0] == '\x80' && head.data[1] >= 2 && head.data[1] <= 5;
}

static bool is_zeros(struct span head) { return head.size && count_of(head, '\0') == head.size; }

static const struct shaped_file {
  bool (*matches)(struct span head);
  bool is_text; // so space around it does not count
  struct known_file file;
} shaped_files[] = {
    {is_own_page, true, {"a page that Sonde wrote", "open it in a browser, or " GIVE_ORIGINAL}},
    {is_html,
     true,
     {"a web page, perhaps saved in place of a download",
      "download the file itself: sign in first, or use the page's raw or download link"}},
    {is_svg, true, {"an SVG picture, such as a flame graph", "open it in a browser, or " GIVE_ORIGINAL}},
    {is_xml_error,
     true,
     {"a server's error message, saved in place of a download", "read it, and download the file again"}},
    {is_own_report, true, {"a report that Sonde wrote", GIVE_ORIGINAL}},
    {is_manifest, true, {"the manifest of a capture", "give the folder that holds it"}},
    {is_pypto_program,
     true,
     {"PyPTO's program, which has no times", "give the folder that holds it and the task file"}},
    {is_perf_report, true, {"the text of perf report", "give the perf.data that it was made from"}},
    {is_perf_script, true, {"the text of perf script", "give the perf.data that it was made from"}},
    {is_pickle,
     false,
     {"a Python pickle, but no memory snapshot",
      "give the file that torch.cuda.memory._dump_snapshot writes"}},
    {is_csv, true, {"a CSV table, such as Sonde and profilers export", GIVE_ORIGINAL}},
    {is_zeros, false, {"blank: it begins with nothing but zero bytes", "check that the copy is whole"}},
};

const struct known_file *known_file_for(struct span head) {
  for (size_t i = 0; i < COUNT_OF(marked_files); i++) {
    const struct marked_file *marked = &marked_files[i];
    struct span rest = span_after(head, marked->offset);
    if (span_equal((struct span){rest.data, MIN(rest.size, marked->magic.size)}, marked->magic))
      return &marked->file;
  }
  for (size_t i = 0; i < COUNT_OF(shaped_files); i++)
    if (shaped_files[i].matches(shaped_files[i].is_text ? span_trim(head) : head))
      return &shaped_files[i].file;
  return NULL;
}
