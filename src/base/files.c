#include "base/files.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "base/bounds.h"

char *path_join(const char *folder, const char *name) {
  while (*name == '/') name++;
  bool joined = !*folder || span_ends_with(span_of(folder), "/");
  return memory_format("%s%s%s", folder, joined ? "" : "/", name);
}

const char *path_name(const char *path) {
  const char *slash = strrchr(path, '/');
  return slash ? slash + 1 : path;
}

char *path_folder(const char *path) {
  const char *slash = strrchr(path, '/');
  if (!slash) return memory_copy_text(".");
  return span_copy(span_between(path, slash == path ? slash + 1 : slash));
}

bool path_stays_inside(const char *path) {
  for (struct span rest = span_of(path); rest.size;)
    if (span_is(span_take_until(&rest, '/'), "..")) return false;
  return true;
}

bool path_is_folder(const char *path) {
  struct stat status;
  return stat(path, &status) == 0 && S_ISDIR(status.st_mode);
}

bool path_is_file(const char *path) {
  struct stat status;
  return stat(path, &status) == 0 && S_ISREG(status.st_mode);
}

bool descriptor_write_all(int descriptor, struct span bytes) {
  while (bytes.size) {
    ssize_t written = write(descriptor, bytes.data, bytes.size);
    if (written < 0 && errno != EINTR) return false;
    if (written > 0) bytes = span_after(bytes, (size_t)written);
  }
  return true;
}

int64_t descriptor_read_at(int descriptor, void *bytes, size_t size, uint64_t offset) {
  size_t done = 0;
  while (done < size) {
    ssize_t got = pread(descriptor, (char *)bytes + done, size - done, (off_t)(offset + done));
    if (got == 0) break;
    if (got < 0 && errno != EINTR) return -1;
    if (got > 0) done += (size_t)got;
  }
  return (int64_t)done;
}

static bool read_to_end(int descriptor, buffer *contents, struct error *error) {
  enum { STEP = 64 << 10 };
  struct stat status;
  if (fstat(descriptor, &status) == 0 && !bounds_check_whole((uint64_t)status.st_size, error)) return false;
  for (ssize_t got; (got = read(descriptor, buffer_room(contents, STEP), STEP)) != 0;) {
    if (got < 0 && errno != EINTR) return FAIL_SYSTEM(error, "cannot read it");
    contents->count += (size_t)MAX(got, 0);
    if (!bounds_check_whole(contents->count, error)) return false;
  }
  return true;
}

bool file_read(const char *path, buffer *contents, struct error *error) {
  int descriptor = open(path, O_RDONLY | O_CLOEXEC);
  if (descriptor < 0) return FAIL_SYSTEM(error, "%s: cannot open it", path);
  bool ok = read_to_end(descriptor, contents, error) || FAIL_IN(error, "%s", path);
  close(descriptor);
  return ok;
}

bool folder_make_all(const char *path, struct error *error) {
  AUTO_FREE char *partial = memory_format("%s/", path);
  for (char *slash = strchr(partial + 1, '/'); slash; slash = strchr(slash + 1, '/')) {
    *slash = '\0';
    if (mkdir(partial, 0777) != 0 && (errno != EEXIST || !path_is_folder(partial)))
      return FAIL_SYSTEM(error, "%s: cannot make the folder", partial);
    *slash = '/';
  }
  return true;
}

static int compare_names(const void *a, const void *b) {
  return strverscmp(*(char *const *)a, *(char *const *)b);
}

static bool is_self_or_parent(const char *name) { return strcmp(name, ".") == 0 || strcmp(name, "..") == 0; }

bool folder_list(const char *path, text_list *names, struct error *error) {
  DIR *folder = opendir(path);
  if (!folder && errno == ENOMEM) memory_exhausted();
  if (!folder) return FAIL_SYSTEM(error, "%s: cannot list the folder", path);
  // Only errno tells a failure from the end.
  for (const struct dirent *entry; errno = 0, (entry = readdir(folder));)
    if (!is_self_or_parent(entry->d_name)) text_list_add(names, entry->d_name);
  bool ok = !errno || FAIL_SYSTEM(error, "%s: cannot list the folder", path);
  closedir(folder);
  ARRAY_SORT(*names, compare_names);
  return ok;
}

// Allocates nothing, since it also runs when memory has run out. Links are not followed.
static void remove_at(int parent, const char *name) {
  if (unlinkat(parent, name, 0) == 0) return;
  int folder = openat(parent, name, O_RDONLY | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC);
  _Alignas(struct dirent64) char entries[1024];
  for (ssize_t size; folder >= 0 && (size = syscall(SYS_getdents64, folder, entries, sizeof entries)) > 0;)
    for (ssize_t at = 0; at < size;) {
      const struct dirent64 *entry = (const void *)(entries + at);
      if (!is_self_or_parent(entry->d_name)) remove_at(folder, entry->d_name);
      at += entry->d_reclen;
    }
  if (folder >= 0) close(folder);
  unlinkat(parent, name, AT_REMOVEDIR);
}

void path_remove_all(const char *path) { remove_at(AT_FDCWD, path); }

void allow_many_open_files(void) {
  struct rlimit limit;
  if (getrlimit(RLIMIT_NOFILE, &limit) != 0) return;
  limit.rlim_cur = limit.rlim_max;
  setrlimit(RLIMIT_NOFILE, &limit);
}

void path_remove_with_folders(const char *path, const char *root) {
  AUTO_FREE char *rest = memory_copy_text(path);
  unlink(rest);
  for (char *slash; (slash = strrchr(rest + strlen(root) + 1, '/'));) {
    *slash = '\0';
    if (rmdir(rest) != 0) break;
  }
}
