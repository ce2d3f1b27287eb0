#include "read/ranks.h"

#include <ctype.h>
#include <inttypes.h>

#include "base/files.h"

static bool number_at(const char *text, int64_t *number) {
  return span_to_int((struct span){text, strspn(text, "0123456789")}, number);
}

// torch_npu writes profiler_info_RANK.json beside the folder that holds its trace.
static bool rank_in_side_file(const char *path, int64_t *rank) {
  if (!span_starts_with(span_of(path_name(path)), "trace_view.json")) return false;
  AUTO_FREE char *folder = path_folder(path);
  AUTO_FREE char *above = path_join(folder, "..");
  AUTO(text_list_free) text_list names = {0};
  struct error ignored;
  size_t found = 0;
  if (folder_list(above, &names, &ignored))
    ARRAY_EACH (name, names) {
      struct span rest = span_of(*name);
      found += span_take_prefix(&rest, "profiler_info_") && number_at(rest.data, rank);
    }
  return found == 1;
}

bool rank_in_path(const char *path, int64_t *rank) {
  bool found = false;
  for (const char *word = path; (word = strcasestr(word, "rank")); word++) {
    const char *after = word + strlen("rank");
    int64_t number;
    if (word > path && isalpha((unsigned char)word[-1])) continue;
    if (!number_at(after + (*after == '-' || *after == '_'), &number)) continue;
    *rank = number;
    found = true;
  }
  return found;
}

bool has_collectives(const struct trace *trace) {
  ARRAY_EACH (slice, trace->slices)
    if (slice->class == CLASS_COMMUNICATION && trace_is_work(trace, slice)) return true;
  return false;
}

void find_rank(const struct input *input, struct trace *trace) {
  if (!input->files.count || !has_collectives(trace)) return;
  struct rank *rank = &trace->rank;
  if ((rank->known = rank_in_side_file(input->files.items[0], &rank->number))) return;
  rank->known = rank_in_path(input->name, &rank->number);
  NOTE(&trace->notes, rank_from_name, rank->known,
       "it does not state its rank, so %" PRId64 " was taken from its path", rank->number);
}

// HCCL's are hcom_KIND__GROUP_NUMBER_ITERATION.
struct span peers_in_name(struct span name) {
  const char *mark = span_starts_with(name, "hcom_") ? memmem(name.data, name.size, "__", 2) : NULL;
  if (!mark) return SPAN("");
  struct span rest = span_between(mark + 2, name.data + name.size);
  return span_take_until(&rest, '_');
}
