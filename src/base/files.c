#include "base/files.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <ftw.h>
#include <stdio.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>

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

bool file_read(const char *path, buffer *contents, struct error *error) {
  enum { STEP = 64 << 10 };
  int descriptor = open(path, O_RDONLY | O_CLOEXEC);
  if (descriptor < 0) return FAIL_SYSTEM(error, "%s: cannot open it", path);
  ssize_t got;
  while ((got = read(descriptor, buffer_room(contents, STEP), STEP)) > 0 || (got < 0 && errno == EINTR))
    contents->count += (size_t)MAX(got, 0);
  if (got < 0) error_set_system(error, "%s: cannot read it", path);
  close(descriptor);
  return got == 0;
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

bool folder_list(const char *path, text_list *names, struct error *error) {
  DIR *folder = opendir(path);
  if (!folder) return FAIL_SYSTEM(error, "%s: cannot list the folder", path);
  for (const struct dirent *entry; (entry = readdir(folder));)
    if (strcmp(entry->d_name, ".") != 0 && strcmp(entry->d_name, "..") != 0)
      text_list_add(names, entry->d_name);
  closedir(folder);
  ARRAY_SORT(*names, compare_names);
  return true;
}

static int remove_entry(const char *path, const struct stat *status, int type, struct FTW *walk) {
  (void)status, (void)type, (void)walk;
  remove(path);
  return 0;
}

void path_remove_all(const char *path) {
  if (remove(path) != 0) nftw(path, remove_entry, 16, FTW_DEPTH | FTW_PHYS);
}

void allow_many_open_files(void) {
  struct rlimit limit;
  if (getrlimit(RLIMIT_NOFILE, &limit) != 0) return;
  limit.rlim_cur = limit.rlim_max;
  setrlimit(RLIMIT_NOFILE, &limit);
}
