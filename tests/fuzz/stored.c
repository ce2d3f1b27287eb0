// The targets for what Sonde itself stores: manifests, journals and summaries.
#include "base/files.h"
#include "capture/manifest.h"
#include "device/journal.h"
#include "fuzz.h"

// A manifest that loads can be saved, and then loads again.
void fuzz_manifest(struct span bytes) {
  unpack_files(bytes, "in", MANIFEST_NAME);
  run_commands("in", NULL, bytes);
  struct manifest manifest = {0}, again = {0};
  struct error error;
  if (manifest_load(&manifest, "in", &error))
    REQUIRE(manifest_save(&manifest, ".", &error) && manifest_load(&again, ".", &error) &&
            again.targets.count == manifest.targets.count);
  manifest_free(&manifest);
  manifest_free(&again);
}

// A device that runs nothing, and gives the same answer to every script.
static bool answer(struct device *device, const char *script, int64_t timeout, buffer *output, int *status,
                   struct error *error) {
  (void)script, (void)timeout, (void)error;
  const struct span *bytes = device->link;
  buffer_add(output, *bytes);
  *status = span_starts_with(*bytes, "!");
  return true;
}

static void parse_answers(struct span bytes) {
  static const struct transport transport = {.run = answer};
  struct device device = {&transport, "device", .link = &bytes, .identity = "", .root = "", .folder = ""};
  found_runs runs = {0};
  note_list notes = {0};
  struct error ignored;
  journal_find_runs(&device, &runs, &ignored);
  journal_undo(&device, &notes, &ignored);
  found_runs_free(&runs);
  notes_free(&notes);
}

// The bytes serve as an entry of the host's ledger, and as what a device says about its journals.
void fuzz_journal(struct span bytes) {
  unpack_files(bytes, "sonde", "sonde-1.json");
  ledger entries = {0};
  struct error ignored;
  ledger_load(&entries, &ignored);
  ledger_free(&entries);
  parse_answers(bytes);
}

// Its files are read without their gzip, which is where their checksum is.
void fuzz_summary(struct span bytes) {
  unpack_files(bytes, "in", "index.sonde-summary");
  run_reports("in", bytes);
}
