// A file is the one that a process mapped if it has that inode, and last changed before the mapping was made.
// The time also tells a new file from an old one whose inode number it was given.

#include <inttypes.h>
#include <stdio.h>
#include <unistd.h>

#include "base/files.h"
#include "base/numbers.h"
#include "base/units.h"
#include "record/sources/perf/binaries.h"
#include "record/sources/perf/file_states.h"
#include "symbols/inode_table.h"

#define INCOMING "[incoming]"

// A module, and the range of `origins` at which its file may be.
struct wanted {
  const struct module *module;
  const char *path;
  size_t first_origin, end_origin;
};

struct search {
  struct source_run *run;
  ARRAY(struct wanted) wanted;
  text_list origins;
  struct file_state *states; // by origin
  struct inode_table table;
  bool learned;

  int64_t wall_offset;  // wall time minus the samples' time
  int64_t looked_at;    // on the samples' clock, just before the states were read. 0 when unknown
  int64_t latest_stamp; // a file stamped later than this was written by another clock, and not just now
};

// perf reads the wall time and then its own clock, once. A wait in between makes its offset too small, and a
// suspend or a step of the wall time outdates it. With neither reading, every time stamp counts as old, and
// the inode alone decides.
static bool read_clocks(struct search *search, const struct trace *trace, struct error *error) {
  struct device_time now;
  if (!device_read_clocks(search->run->device, &now, error)) return false;
  bool has_wall = now.wall != INT64_MIN && !search->run->rebooted;
  search->wall_offset = trace->clock.count ? clock_convert(&trace->clock, 0) : TIME_LIMIT;
  search->latest_stamp = has_wall ? saturating_add(now.wall, 60 * SECOND) : INT64_MAX;
  if (!has_wall || now.monotonic == INT64_MIN) return true;
  int64_t offset = time_clamp(saturating_subtract(now.wall, now.monotonic));
  int64_t shortfall = offset - time_clamp(search->wall_offset);
  if (shortfall > now.uncertainty || -shortfall > now.uncertainty + 10 * MILLISECOND)
    search->wall_offset = offset;
  search->looked_at = now.monotonic;
  return true;
}

static int64_t unchanged_since(const struct search *search, struct file_state state) {
  return state.changed > search->latest_stamp
             ? 0
             : MAX(saturating_subtract(state.changed, search->wall_offset), 0);
}

// An overlay file system marks the layer in the high bits of what `stat` shows, and not in a mapping.
static bool is_same_inode(uint64_t a, uint64_t b) { return a && (uint32_t)a == (uint32_t)b; }

// Returns true, since that is no failure of the recording.
static bool give_up(struct search *search, const struct wanted *wanted, const char *reason) {
  AUTO_FREE char *version = memory_format("inode %" PRIu64, wanted->module->inode);
  struct error cause;
  error_set(&cause, "%s: %s", wanted->path, reason);
  if (binaries_try_once(search->run, wanted->path, version)) binaries_note_not_stored(search->run, &cause);
  return true;
}

// The file is looked at again afterwards, since it may have changed on the way.
static enum download download_unchanged(struct search *search, size_t origin, const char *to,
                                        struct error *error) {
  const text_list one = {&search->origins.items[origin], 1};
  struct file_state before = search->states[origin], after;
  enum download result = device_download(search->run->device, one.items[0], to, error);
  if (result != DOWNLOAD_DONE) return result;
  if (!file_states_read(search->run->device, &one, &after, error)) return DOWNLOAD_FAILED;
  if (after.inode == before.inode && after.changed == before.changed) return DOWNLOAD_DONE;
  error_set(error, "%s: it changed while it was being copied", one.items[0]);
  return DOWNLOAD_UNREADABLE;
}

static bool move_into_place(const char *incoming, const char *stored, struct error *error) {
  AUTO_FREE char *folder = path_folder(stored);
  return folder_make_all(folder, error) &&
         (rename(incoming, stored) == 0 || FAIL_SYSTEM(error, "%s: cannot write it", stored));
}

static bool have_same_bytes(const char *one, const char *other) {
  AUTO_BUFFER first = {0}, second = {0};
  struct error ignored;
  return file_read(one, &first, &ignored) && file_read(other, &second, &ignored) &&
         span_equal(buffer_span(&first), buffer_span(&second));
}

// Only one build of a path is stored. A second still gets its row, if a build id can tell the two apart.
static bool keep_file(struct search *search, const struct wanted *wanted, const char *incoming,
                      struct inode_row row, struct error *error) {
  struct elf_file *file = elf_file_open(incoming);
  if (!file) return give_up(search, wanted, "it is not an ELF file");
  row.build_id = file->build_id;
  elf_file_close(file);
  AUTO_FREE char *stored = path_join(search->run->symbols, wanted->path);
  bool is_taken = path_is_file(stored);
  if (is_taken && !row.build_id.size && !have_same_bytes(incoming, stored))
    return give_up(search, wanted, "an earlier file has its place");
  if (!is_taken && !move_into_place(incoming, stored, error)) return false;
  row.path = memory_copy_text(wanted->path);
  inode_table_add(&search->table, row);
  search->learned = true;
  AUTO_BUFFER hex = {0};
  buffer_add_hex(&hex, build_id_span(&row.build_id));
  return binaries_store(search->run, wanted->path, buffer_text(&hex), error);
}

static bool fetch_file(struct search *search, const struct wanted *wanted, size_t origin,
                       struct inode_row row, struct error *error) {
  AUTO_FREE char *version = memory_format("inode %" PRIu64 " of %" PRId64, row.inode, row.changed),
                 *incoming = path_join(search->run->symbols, INCOMING);
  if (!binaries_try_once(search->run, wanted->path, version)) return true;
  enum download result = download_unchanged(search, origin, incoming, error);
  if (result == DOWNLOAD_UNREADABLE) binaries_note_not_stored(search->run, error);
  bool ok = result == DOWNLOAD_DONE ? keep_file(search, wanted, incoming, row, error)
                                    : result == DOWNLOAD_UNREADABLE;
  unlink(incoming);
  return ok;
}

static bool vouch_for(struct search *search, const struct wanted *wanted, size_t origin,
                      struct error *error) {
  const struct module *module = wanted->module;
  struct file_state state = search->states[origin];
  struct inode_row row = {.inode = module->inode,
                          .changed = state.changed,
                          .since = unchanged_since(search, state),
                          .until = MAX(search->looked_at, module->last_mapped)};
  struct inode_row *known = inode_table_latest(&search->table, span_of(wanted->path), module->inode);
  if (known && known->changed != row.changed) known = NULL;
  int64_t since = known ? known->since : row.since;
  if (since > module->first_mapped)
    give_up(search, wanted, "it is not the build that ran, to judge by when it last changed");
  if (since > module->last_mapped) return true;
  if (!known) return fetch_file(search, wanted, origin, row, error);
  search->learned |= known->until < module->last_mapped;
  known->until = MAX(known->until, row.until);
  return true;
}

static bool store_wanted(struct search *search, const struct wanted *wanted, struct error *error) {
  if (!path_stays_inside(wanted->path)) return give_up(search, wanted, "its path leads out of the capture");
  for (size_t i = wanted->first_origin; i < wanted->end_origin; i++)
    if (is_same_inode(search->states[i].inode, wanted->module->inode))
      return vouch_for(search, wanted, i, error);
  return give_up(search, wanted,
                 search->states[wanted->first_origin].inode
                     ? "it is not the build that ran (another file has that path)"
                     : "it is gone, or out of this user's reach");
}

static void list_wanted(struct search *search, const struct trace *trace) {
  ARRAY_EACH (module, trace->stacks.modules) {
    if (!module->inode) continue;
    struct wanted wanted = {module, trace_text(trace, module->path), search->origins.count};
    binaries_add_origins(search->run, wanted.path, &search->origins);
    wanted.end_origin = search->origins.count;
    ARRAY_PUSH(search->wanted, wanted);
  }
}

static bool store_all(struct search *search, const struct trace *trace, struct error *error) {
  inode_table_load(&search->table, search->run->symbols);
  search->states = NEW(struct file_state, search->origins.count);
  if (!read_clocks(search, trace, error) ||
      !file_states_read(search->run->device, &search->origins, search->states, error))
    return false;
  bool ok = true;
  ARRAY_EACH (wanted, search->wanted) ok = ok && store_wanted(search, wanted, error);
  // What was stored before a failure needs its rows too.
  return inode_table_save(&search->table, search->run->symbols, ok ? error : &(struct error){0}) && ok;
}

bool inodes_store(struct source_run *run, const struct trace *trace, bool *learned, struct error *error) {
  struct search search = {run};
  list_wanted(&search, trace);
  bool ok = !search.wanted.count || store_all(&search, trace, error);
  *learned |= search.learned;
  ARRAY_FREE(search.wanted);
  text_list_free(&search.origins);
  free(search.states);
  inode_table_free(&search.table);
  return ok;
}
