#include "read/names/ascend.h"

#include "base/files.h"
#include "read/names/vendors.h"

// Kernels come in ever more types, but only they are named after something other than their type.
enum slice_class ascend_class_of_task(struct span name, struct span type, bool *lacks_operator) {
  *lacks_operator = false;
  if (NAME_ANY(span_starts_with, type, "EVENT", "NOTIFY", "Notify", "Write Value", "WRITE_VALUE",
               "PLACE_HOLDER"))
    return CLASS_SYNC;
  if (span_starts_with(name, "MEMCPY") || span_starts_with(type, "MEMCPY")) return CLASS_MEMORY;
  if (NAME_ANY(span_ends_with, name, "AicpuKernel", "AivKernel") || span_contains(type, "DMA") ||
      NAME_ANY(span_starts_with, type, "PROFILING", "MODEL_", "STREAM_", "LABEL_", "TASK_TIMEOUT"))
    return CLASS_OTHER;
  if (NAME_ANY(span_is, type, "COMMUNICATION", "HCCL")) return CLASS_COMMUNICATION;
  *lacks_operator = span_equal(name, type);
  return *lacks_operator ? CLASS_OTHER : CLASS_COMPUTE;
}

// The folder is so many levels above the file, and must lie within the root.
static bool finds_above(const char *path, int levels, const char *root, const char *subfolder,
                        const char *prefix, const char *ending) {
  AUTO_FREE char *above = path_folder(path);
  if (levels > 1)
    return strlen(above) > strlen(root) && finds_above(above, levels - 1, root, subfolder, prefix, ending);
  AUTO_FREE char *folder = path_join(above, subfolder);
  AUTO(text_list_free) text_list names = {0};
  struct error ignored;
  if (folder_list(folder, &names, &ignored))
    ARRAY_EACH (name, names)
      if (span_starts_with(span_of(*name), prefix) && span_contains(span_of(*name), ending)) return true;
  return false;
}

static bool has_frameworks_export(const char *path, int levels, const char *root) {
  return finds_above(path, levels, root, "ASCEND_PROFILER_OUTPUT", "ascend_pytorch_profiler", ".db") ||
         finds_above(path, levels, root, "ASCEND_PROFILER_OUTPUT", "trace_view", ".json");
}

// torch_npu's folder holds msprof's PROF_*, from whose files it makes its own.
bool ascend_has_better_export(const char *path, const char *root) {
  struct span name = span_of(path_name(path));
  if (span_starts_with(name, "trace_view.json"))
    return finds_above(path, 1, root, ".", "ascend_pytorch_profiler", ".db");
  if (!span_starts_with(name, "msprof_")) return false;
  if (span_contains(name, ".db")) return has_frameworks_export(path, 2, root);
  return finds_above(path, 2, root, ".", "msprof_", ".db") || has_frameworks_export(path, 3, root);
}
