#include "read/names/rocm.h"

#include "base/files.h"

struct span without_descriptor_suffix(struct span kernel) {
  if (span_ends_with(kernel, " [clone .kd]")) kernel.size -= strlen(" [clone .kd]");
  if (span_ends_with(kernel, ".kd")) kernel.size -= strlen(".kd");
  return kernel;
}

// The Perfetto writer moves the edges of kernels that overlap.
bool rocprof_has_better_output(const char *path, const char *root UNUSED) {
  static const char *const best_first[] = {"_results.db", "_results.json", "_results.pftrace"};
  for (size_t own = 1; own < COUNT_OF(best_first); own++) {
    const char *ending = strstr(path_name(path), best_first[own]);
    for (size_t better = 0; ending && better < own; better++) {
      AUTO_FREE char *other = memory_format("%.*s%s", (int)(ending - path), path, best_first[better]);
      if (path_is_file(other)) return true;
    }
  }
  return false;
}
