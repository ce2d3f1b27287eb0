#include "load/shard.h"

#include "base/files.h"
#include "base/sort.h"

// The first that is set counts. Under Slurm, mpirun starts its daemons with srun, so it comes first. A batch
// script has SLURM_PROCID too, but only srun's tasks have a step's size.
static const struct {
  const char *rank, *size;
} launchers[] = {{"OMPI_COMM_WORLD_RANK", "OMPI_COMM_WORLD_SIZE"},
                 {"PMI_RANK", "PMI_SIZE"},
                 {"SLURM_PROCID", "SLURM_STEP_NUM_TASKS"}};

static bool parse(struct shard *shard, struct span index, struct span count) {
  return span_to_int(index, &shard->index) && span_to_int(count, &shard->count) && shard->index >= 0 &&
         shard->index < shard->count;
}

bool shard_choose(struct shard *shard, const char *given, struct error *error) {
  shard->index = 0;
  shard->count = 1;
  if (given) {
    struct span count = span_of(given), index = span_take_until(&count, '/');
    return parse(shard, index, count) ||
           FAIL(error, "--shard takes I/N, with I from 0 to N-1, such as 0/4, not '%s'", given);
  }
  for (size_t i = 0; i < COUNT_OF(launchers); i++) {
    const char *rank = getenv(launchers[i].rank), *size = getenv(launchers[i].size);
    if (!rank || !size) continue;
    if (parse(shard, span_of(rank), span_of(size))) return true;
    error_set(error, "%s=%s and %s=%s name no shard", launchers[i].rank, rank, launchers[i].size, size);
    return FAIL_FIX(error, "give --shard I/N");
  }
  return true;
}

static bool search(const struct shard *shard, struct input_filter filter, struct input_list *list,
                   struct error *error) {
  *list = (struct input_list){.forced = shard->forced, .filter = filter, .left_out = shard->output};
  for (char *const *path = shard->paths; *path; path++)
    if (!input_list_add(list, *path, error)) return false;
  if (!filter.opens) {
    input_list_settle_exports(list);
    input_list_settle_graph_captures(list);
  }
  return true;
}

struct listing {
  text_list names;
  sort_array by_size;
  struct sha256 digest;
};

static bool list_file(void *context, const char *name, const char *path, const struct stat *status) {
  struct listing *listing = context;
  ARRAY_PUSH(listing->by_size, (struct sort_item){-status->st_size, .row = (uint32_t)listing->names.count});
  text_list_add(&listing->names, name);
  input_stamp_file(&listing->digest, path, status);
  input_stamp_text(&listing->digest, name);
  return false;
}

// The largest files are the profiles, so taking them in turn by size evens out the work whatever lies between
// them.
bool shard_assign_files(struct shard *shard, struct error *error) {
  struct listing listing = {0};
  struct input_list list;
  bool ok = search(shard, (struct input_filter){list_file, &listing}, &list, error);
  input_list_free(&list);
  sort_items(listing.by_size.items, listing.by_size.count);
  for (uint64_t i = (uint64_t)shard->index; i < listing.by_size.count; i += (uint64_t)shard->count)
    strings_add_text(&shard->owned, listing.names.items[listing.by_size.items[i].row]);
  shard->listing = listing.digest;
  text_list_free(&listing.names);
  ARRAY_FREE(listing.by_size);
  return ok;
}

static bool concerns_shard(void *context, const char *name, const char *path UNUSED,
                           const struct stat *status UNUSED) {
  const struct shard *shard = context;
  AUTO_FREE char *folder = path_folder(name);
  return strings_find(&shard->owned, span_of(name)) || strings_find(&shard->around, span_of(folder));
}

bool shard_find(struct shard *shard, bool everything, struct input_list *list, struct error *error) {
  if (everything) return search(shard, (struct input_filter){0}, list, error);
  const struct input_filter filter = {concerns_shard, shard};
  if (!search(shard, filter, list, error)) return false;
  // Only the other files show whether an export repeats them.
  if (input_list_has_export(list)) {
    input_list_free(list);
    return search(shard, (struct input_filter){0}, list, error);
  }
  // An input of several files goes to the owner of its first, which only a look at its neighbours shows.
  for (size_t whole = 1; whole < list->input_by_whole.count; whole++) {
    AUTO_FREE char *folder = path_folder(list->inputs.items[list->input_by_whole.items[whole]].first_found);
    strings_add_text(&shard->around, folder);
  }
  if (!list->input_by_whole.count) return true;
  input_list_free(list);
  return search(shard, filter, list, error);
}

bool shard_owns(const struct shard *shard, const struct input *input) {
  return shard->count == 1 || strings_find(&shard->owned, span_of(input->first_found));
}

void shard_free(struct shard *shard) {
  strings_free(&shard->owned);
  strings_free(&shard->around);
}
