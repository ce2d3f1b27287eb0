// The folder that a target runs in, and the guards that keep it there.
#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/files.h"
#include "base/scratch.h"
#include "fuzz.h"
#include "wire/stream.h"

enum { DESCRIPTORS_WATCHED = 16 };

static char *root;
static int outside, open_before;

static void remove_root(void) { path_remove_all(root); }

void sandbox_open(void) {
  struct error error;
  AUTO_FREE char *made = NULL;
  REQUIRE(scratch_folder(&made, &error));
  scratch_forget(made);
  root = realpath(made, NULL);
  atexit(remove_root);
  outside = open(".", O_PATH | O_CLOEXEC);
  setenv("TMPDIR", ".", 1);
  setenv("XDG_STATE_HOME", root, 1);
}

static int count_descriptors(void) {
  int count = 0;
  for (int i = 0; i < DESCRIPTORS_WATCHED; i++) count += fcntl(i, F_GETFD) >= 0;
  return count;
}

void sandbox_enter(void) {
  mkdir(root, 0700);
  REQUIRE(chdir(root) == 0);
  open_before = count_descriptors();
}

void sandbox_leave(void) {
  scratch_remove_all();
  REQUIRE(fchdir(outside) == 0);
  remove_root();
  REQUIRE(count_descriptors() == open_before);
}

static bool is_inside(const char *path) {
  return path_stays_inside(path) && (*path != '/' || span_starts_with(span_of(path), root));
}

// The linker sends Sonde's calls to the __wrap_ functions.
bool __real_path_is_file(const char *path), __wrap_path_is_file(const char *path);
__typeof__(folder_list) __real_folder_list, __wrap_folder_list;
__typeof__(stream_open) __real_stream_open, __wrap_stream_open;

// A recording may name any binary on this machine. None is found.
bool __wrap_path_is_file(const char *path) { return is_inside(path) && __real_path_is_file(path); }

bool __wrap_folder_list(const char *path, text_list *names, struct error *error) {
  REQUIRE(is_inside(path));
  return __real_folder_list(path, names, error);
}

bool __wrap_stream_open(struct stream **stream, const char *path, struct progress *progress,
                        struct error *error) {
  REQUIRE(is_inside(path));
  return __real_stream_open(stream, path, progress, error);
}
