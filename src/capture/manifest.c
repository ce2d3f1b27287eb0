#include "capture/manifest.h"

#include <inttypes.h>
#include <sys/stat.h>

#include "base/files.h"
#include "base/output.h"
#include "model/schema/slices.h"
#include "wire/json_tree.h"
#include "wire/json_write.h"
#include "wire/stream.h"

// The first key: it marks the file as Sonde's, and its value is the version.
#define MARK "sonde_capture"

static const char *const status_names[] = {"recording", "complete", "failed"};
static const char *const outcome_names[] = {
    [OUTCOME_FINISHED] = "finished", [OUTCOME_CUT_SHORT] = "cut_short"};

static void put_text(buffer *out, const char *key, const char *text) {
  if (text && *text) json_put_text_member(out, key, span_of(text));
}

static void put_words(buffer *out, const char *key, const text_list *words) {
  json_put_open(out, key, '[');
  ARRAY_EACH (word, *words) {
    json_put_separator(out);
    json_put_string(out, span_of(*word));
  }
  buffer_add_char(out, ']');
}

static void put_boot(buffer *out, const struct manifest_boot *boot) {
  json_put_open(out, NULL, '{');
  put_text(out, "id", boot->id);
  json_put_open(out, "clock", '[');
  ARRAY_EACH (reading, boot->clock) {
    json_put_open(out, NULL, '{');
    if (reading->monotonic != CLOCK_UNREAD) json_put_int_member(out, "monotonic_ns", reading->monotonic);
    if (reading->wall != CLOCK_UNREAD) json_put_int_member(out, "wall_ns", reading->wall);
    json_put_int_member(out, "host_wall_ns", reading->host_wall);
    json_put_int_member(out, "uncertainty_ns", reading->uncertainty);
    buffer_add_char(out, '}');
  }
  buffer_add_text(out, "]}");
}

static void put_source(buffer *out, const struct manifest_source *source) {
  json_put_open(out, NULL, '{');
  put_text(out, "name", source->name);
  put_text(out, "version", source->version);
  put_text(out, "boot", source->boot);
  put_text(out, "folder", source->folder);
  put_text(out, "symbols", source->symbols);
  put_text(out, "unfetched", source->unfetched);
  if (source->began) json_put_int_member(out, "began_ns", source->began);
  if (source->ended) json_put_int_member(out, "ended_ns", source->ended);
  put_words(out, "command", &source->command);
  json_put_open(out, "notes", '[');
  ARRAY_EACH (note, source->notes) {
    json_put_open(out, NULL, '{');
    put_text(out, "severity", severity_name(note->severity));
    put_text(out, "code", note->code);
    json_put_int_member(out, "count", note->count);
    put_text(out, "message", note->message);
    buffer_add_char(out, '}');
  }
  buffer_add_text(out, "]}");
}

static void put_outcome(buffer *out, const struct manifest_outcome *outcome) {
  if (outcome->kind == OUTCOME_ABSENT) return;
  put_text(out, "outcome", outcome_names[outcome->kind]);
  if (outcome->kind != OUTCOME_FINISHED) return;
  if (outcome->elapsed != UNKNOWN) json_put_int_member(out, "elapsed_ns", outcome->elapsed);
  json_put_int_member(out, "exit_status", outcome->status);
}

static void put_target(buffer *out, const struct manifest_target *target) {
  json_put_open(out, NULL, '{');
  put_text(out, "name", target->name);
  put_text(out, "address", target->address);
  put_text(out, "model", target->model);
  put_text(out, "system", target->system);
  put_text(out, "kernel", target->kernel);
  put_text(out, "architecture", target->architecture);
  put_outcome(out, &target->outcome);
  json_put_open(out, "boots", '[');
  ARRAY_EACH (boot, target->boots) put_boot(out, boot);
  buffer_add_char(out, ']');
  json_put_open(out, "sources", '[');
  ARRAY_EACH (source, target->sources) put_source(out, source);
  buffer_add_text(out, "]}");
}

bool manifest_save(const struct manifest *manifest, const char *folder, struct error *error) {
  AUTO_BUFFER out = {0}, indented = {0};
  json_put_open(&out, NULL, '{');
  json_put_int_member(&out, MARK, MANIFEST_VERSION);
  put_text(&out, "written_by", "sonde " SONDE_VERSION);
  put_text(&out, "status", status_names[manifest->status]);
  put_words(&out, "command", &manifest->command);
  json_put_open(&out, "targets", '[');
  ARRAY_EACH (target, manifest->targets) put_target(&out, target);
  buffer_add_text(&out, "]}");
  json_put_indented(&indented, buffer_span(&out));
  AUTO_FREE char *path = path_join(folder, MANIFEST_NAME);
  struct output output;
  if (!output_open(&output, path, error)) return false;
  fchmod(output.descriptor, CAPTURE_FILE_MODE); // not every file system has modes
  return output_commit_durably(&output, buffer_span(&indented), error);
}

static char *take_text(const struct json_node *object, const char *key) {
  return span_copy(json_member_text(object, key));
}

static void take_words(const struct json_node *object, const char *key, text_list *words) {
  JSON_EACH (word, json_member(object, key)) ARRAY_PUSH(*words, span_copy(word->value.text));
}

static struct manifest_boot take_boot(const struct json_node *node) {
  struct manifest_boot boot = {take_text(node, "id")};
  JSON_EACH (reading, json_member(node, "clock")) {
    int64_t wall = json_member_int(reading, "wall_ns", CLOCK_UNREAD);
    ARRAY_PUSH(boot.clock, (struct clock_reading){json_member_int(reading, "monotonic_ns", CLOCK_UNREAD),
                                                  wall, json_member_int(reading, "host_wall_ns", wall),
                                                  json_member_int(reading, "uncertainty_ns", 0)});
  }
  return boot;
}

static struct manifest_source take_source(const struct json_node *node) {
  struct manifest_source source = {take_text(node, "name"), take_text(node, "version"),
                                   take_text(node, "boot"), take_text(node, "folder")};
  if (json_member_text(node, "symbols").size) source.symbols = take_text(node, "symbols");
  if (json_member_text(node, "unfetched").size) source.unfetched = take_text(node, "unfetched");
  source.began = MAX(json_member_int(node, "began_ns", 0), 0);
  source.ended = MAX(json_member_int(node, "ended_ns", 0), 0);
  take_words(node, "command", &source.command);
  JSON_EACH (note, json_member(node, "notes")) {
    bool info = span_is(json_member_text(note, "severity"), severity_name(SEVERITY_INFO));
    notes_add_stored(&source.notes, json_member_text(note, "code"), info ? SEVERITY_INFO : SEVERITY_WARNING,
                     json_member_int(note, "count", 1), json_member_text(note, "message"));
  }
  return source;
}

static struct manifest_outcome take_outcome(const struct json_node *node) {
  struct span name = json_member_text(node, "outcome");
  int64_t elapsed = json_member_int(node, "elapsed_ns", UNKNOWN);
  return (struct manifest_outcome){span_is(name, outcome_names[OUTCOME_FINISHED])    ? OUTCOME_FINISHED
                                   : span_is(name, outcome_names[OUTCOME_CUT_SHORT]) ? OUTCOME_CUT_SHORT
                                                                                     : OUTCOME_ABSENT,
                                   elapsed < 0 ? UNKNOWN : elapsed, json_member_int(node, "exit_status", 0)};
}

static struct manifest_target take_target(const struct json_node *node) {
  struct manifest_target target = {take_text(node, "name"),   take_text(node, "address"),
                                   take_text(node, "model"),  take_text(node, "system"),
                                   take_text(node, "kernel"), take_text(node, "architecture")};
  target.outcome = take_outcome(node);
  JSON_EACH (boot, json_member(node, "boots")) ARRAY_PUSH(target.boots, take_boot(boot));
  JSON_EACH (source, json_member(node, "sources")) ARRAY_PUSH(target.sources, take_source(source));
  return target;
}

static bool check_paths(const struct manifest_target *target, struct error *error) {
  ARRAY_EACH (source, target->sources) {
    if (!*source->folder) return FAIL(error, "the source \"%s\" has no folder", source->name);
    if (!path_stays_inside(source->folder) || (source->symbols && !path_stays_inside(source->symbols)))
      return FAIL(error, "the source \"%s\" names a folder outside the capture", source->name);
  }
  return true;
}

static bool take_manifest(struct manifest *manifest, const struct json_node *root, struct error *error) {
  int64_t version = json_member_int(root, MARK, 0);
  if (version < 1) return FAIL(error, "\"" MARK "\" is not a version number");
  if (version > MANIFEST_VERSION) {
    error_set(error,
              "it is a version %" PRId64 " capture, written by %.*s, and this Sonde reads up to version %d",
              version, SPAN_FORMAT(json_member_text(root, "written_by")), MANIFEST_VERSION);
    return FAIL_FIX(error, "use a newer Sonde");
  }
  manifest->status = CAPTURE_FAILED;
  for (size_t i = 0; i < COUNT_OF(status_names); i++)
    if (span_is(json_member_text(root, "status"), status_names[i])) manifest->status = (enum capture_status)i;
  take_words(root, "command", &manifest->command);
  JSON_EACH (target, json_member(root, "targets")) {
    ARRAY_PUSH(manifest->targets, take_target(target));
    if (!check_paths(&ARRAY_LAST(manifest->targets), error)) return false;
  }
  return true;
}

bool manifest_load(struct manifest *manifest, const char *folder, struct error *error) {
  *manifest = (struct manifest){0};
  AUTO_FREE char *path = path_join(folder, MANIFEST_NAME);
  AUTO(json_tree_free) struct json_tree tree;
  bool ok = json_tree_load(&tree, path, error) &&
            (take_manifest(manifest, tree.root, error) || FAIL_IN(error, "%s", path));
  if (!ok && !*error->fix)
    error_set_fix(error, "give the recorded files inside the capture by their own paths");
  return ok;
}

bool manifest_is_at(const char *path) {
  // With sorted keys, the mark follows the command line.
  enum { HEAD_SIZE = 1 << 20 };
  AUTO_BUFFER head = {0};
  return stream_read_head(path, HEAD_SIZE, &head) && span_contains(buffer_span(&head), "\"" MARK "\"");
}

bool manifest_present(const char *folder) {
  AUTO_FREE char *path = path_join(folder, MANIFEST_NAME);
  return manifest_is_at(path);
}

static char *copy_if_any(const char *text) { return text ? memory_copy_text(text) : NULL; }

struct manifest_source manifest_source_copy(const struct manifest_source *source) {
  struct manifest_source copy = {copy_if_any(source->name),    copy_if_any(source->version),
                                 copy_if_any(source->boot),    copy_if_any(source->folder),
                                 copy_if_any(source->symbols), copy_if_any(source->unfetched),
                                 .began = source->began,       .ended = source->ended};
  ARRAY_EACH (word, source->command) text_list_add(&copy.command, *word);
  notes_merge(&copy.notes, &source->notes);
  return copy;
}

void manifest_source_free(struct manifest_source *source) {
  char *texts[] = {source->name,   source->version, source->boot,
                   source->folder, source->symbols, source->unfetched};
  for (size_t i = 0; i < COUNT_OF(texts); i++) free(texts[i]);
  text_list_free(&source->command);
  notes_free(&source->notes);
}

static void free_target(struct manifest_target *target) {
  char *texts[] = {target->name,   target->address, target->model,
                   target->system, target->kernel,  target->architecture};
  for (size_t i = 0; i < COUNT_OF(texts); i++) free(texts[i]);
  ARRAY_EACH (boot, target->boots) {
    free(boot->id);
    ARRAY_FREE(boot->clock);
  }
  ARRAY_EACH (source, target->sources) manifest_source_free(source);
  ARRAY_FREE(target->boots);
  ARRAY_FREE(target->sources);
}

void manifest_free(struct manifest *manifest) {
  ARRAY_EACH (target, manifest->targets) free_target(target);
  ARRAY_FREE(manifest->targets);
  text_list_free(&manifest->command);
}
