#include "wire/archive_library.h"

#include <dlfcn.h>
#include <pthread.h>

#include "base/memory.h"
#include "base/span.h"

struct archive_library libarchive;
static char *failure;

static void load(void) {
  void *library = dlopen("libarchive.so.13", RTLD_NOW);
#define AND_FOUND(name) &&(libarchive.name = dlsym(library, "archive_" #name))
  if (library ARCHIVE_FUNCTIONS(AND_FOUND) && (libarchive.error_number = dlsym(library, "archive_errno")))
    return;
  failure = memory_copy_text(dlerror());
  // Only the loader's words tell that.
  if (span_contains(span_of(failure), "failed to map") || span_contains(span_of(failure), "allocate"))
    memory_exhausted();
}

bool archive_library_load(struct error *error) {
  static pthread_once_t once = PTHREAD_ONCE_INIT;
  pthread_once(&once, load);
  if (!failure) return true;
  error_set(error, "cannot load the library for archives: %s", failure);
  return FAIL_FIX(error, "install libarchive, or unpack it and give the folder");
}
