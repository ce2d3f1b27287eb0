#include "probe/pypto_runtime.h"

#include <dlfcn.h>

enum { HOST_TO_DEVICE = 1, DEVICE_TO_HOST = 2, RELAXED_MODE = 2 };

// Loads nothing: device addresses mean something only to the runtime that gave them out. Python loads
// libraries privately, so they are asked for by name, and then held for good. Our own dlsym passes these
// names straight on.
static void *find_in(const char *library, const char *name) {
  void *handle = dlopen(library, RTLD_LAZY | RTLD_NOLOAD);
  return handle ? dlsym(handle, name) : NULL;
}

bool pypto_runtime_find(struct pypto_runtime *runtime) {
  void *copy = find_in("libruntime.so", "rtMemcpy");
  if (!copy) copy = find_in("libruntime_camodel.so", "rtMemcpy");
  runtime->copy = copy;
  runtime->exchange_mode = find_in("libascendcl.so", "aclmdlRICaptureThreadExchangeMode");
  return copy;
}

// While a graph is being captured, only a thread in relaxed mode may copy. At other times the mode has no
// effect, so a failure to set it is left for the copy to show.
int pypto_runtime_copy(void *context, void *host, uint64_t device, size_t size, int to_device) {
  const struct pypto_runtime *runtime = context;
  void *address = (void *)(uintptr_t)device; // NOLINT(performance-no-int-to-ptr): it is never followed here
  int mode = RELAXED_MODE;
  bool relaxed = runtime->exchange_mode && runtime->exchange_mode(&mode) == 0;
  int status = to_device ? runtime->copy(address, size, host, size, HOST_TO_DEVICE)
                         : runtime->copy(host, size, address, size, DEVICE_TO_HOST);
  int restored = relaxed ? runtime->exchange_mode(&mode) : 0;
  return status ? status : restored;
}
