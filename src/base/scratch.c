#include "base/scratch.h"

#include <fcntl.h>
#include <pthread.h>
#include <stdatomic.h>
#include <unistd.h>

#include "base/files.h"
#include "base/unnamed_file.h"

// Recursive, because running out of memory while it is held leads to scratch_remove_all.
static pthread_mutex_t lock = PTHREAD_RECURSIVE_MUTEX_INITIALIZER_NP;
static text_list remembered;

static const char *scratch_root(void) {
  const char *root = getenv("TMPDIR");
  return root && *root ? root : "/tmp";
}

void scratch_explain_failure(struct error *error) {
  error_set_system(error, "cannot write a temporary file in %s", scratch_root());
  error_set_fix(error, "set TMPDIR to a writable folder with enough free space");
}

bool scratch_folder(char **path, struct error *error) {
  char *made = path_join(scratch_root(), "sonde-XXXXXX");
  pthread_mutex_lock(&lock);
  // Once the folder exists, remembering it must need no memory.
  ARRAY_RESERVE(remembered, remembered.count + 1);
  bool ok = mkdtemp(made);
  if (ok) {
    ARRAY_PUSH(remembered, made);
    *path = memory_copy_text(made);
  } else {
    scratch_explain_failure(error);
    free(made);
  }
  pthread_mutex_unlock(&lock);
  return ok;
}

bool scratch_descriptor(int *descriptor, struct error *error) {
  if ((*descriptor = unnamed_file_open(scratch_root(), 0600)) >= 0) return true;
  AUTO_FREE char *path = path_join(scratch_root(), "sonde-XXXXXX");
  *descriptor = mkostemp(path, O_CLOEXEC);
  if (*descriptor < 0)
    scratch_explain_failure(error);
  else
    unlink(path);
  return *descriptor >= 0;
}

char *scratch_path_beside(const char *target) {
  static atomic_uint made;
  // Machines that share a folder can have the same process id, and so can each run in a container.
  unsigned nonce;
  if (getentropy(&nonce, sizeof nonce) != 0) nonce = 0;
  AUTO_FREE char *folder = path_folder(target);
  return memory_format("%s/.sonde-%d-%u.partial", folder, getpid(), nonce + atomic_fetch_add(&made, 1));
}

void scratch_remember(const char *path) {
  pthread_mutex_lock(&lock);
  text_list_add(&remembered, path);
  pthread_mutex_unlock(&lock);
}

void scratch_forget(const char *path) {
  pthread_mutex_lock(&lock);
  ARRAY_EACH (item, remembered) {
    if (strcmp(*item, path) != 0) continue;
    free(*item);
    *item = remembered.items[--remembered.count];
    break;
  }
  pthread_mutex_unlock(&lock);
}

void scratch_forget_all(void) {
  pthread_mutex_lock(&lock);
  text_list_free(&remembered);
  pthread_mutex_unlock(&lock);
}

void scratch_remove(const char *path) {
  path_remove_all(path);
  scratch_forget(path);
}

int scratch_create(const char *path, mode_t mode) {
  pthread_mutex_lock(&lock);
  scratch_remember(path);
  int descriptor = open(path, O_RDWR | O_CREAT | O_TRUNC | O_NOFOLLOW | O_CLOEXEC, mode);
  pthread_mutex_unlock(&lock);
  return descriptor;
}

void scratch_end(void) {
  pthread_mutex_lock(&lock);
  scratch_remove_all();
}

void scratch_remove_all(void) {
  pthread_mutex_lock(&lock);
  ARRAY_EACH (item, remembered) path_remove_all(*item);
  text_list_free(&remembered);
  pthread_mutex_unlock(&lock);
}
