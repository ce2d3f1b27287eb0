#include "base/folder_output.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <sys/stat.h>

#include "base/files.h"
#include "base/scratch.h"

// A link stays a link: the folder that it points to is replaced.
static char *resolve(const char *path) {
  char *resolved = realpath(path, NULL);
  struct span plain = span_of(path);
  while (plain.size > 1 && span_ends_with(plain, "/")) plain.size--;
  return resolved ? resolved : span_copy(plain);
}

bool folder_output_open(struct folder_output *output, const char *path, struct error *error) {
  *output = (struct folder_output){path, resolve(path)};
  output->temporary = scratch_path_beside(output->target);
  scratch_remember(output->temporary);
  // What replaces a private folder is private too.
  struct stat older;
  if (mkdir(output->temporary, stat(path, &older) == 0 ? (older.st_mode & 0777) | 0700 : 0777) == 0)
    return true;
  error_set_system(error, "%s: cannot write it", path);
  folder_output_abandon(output);
  return false;
}

// For file systems that cannot exchange two names in one step, such as NFS.
static bool replace_in_two_steps(const struct folder_output *output) {
  AUTO_FREE char *aside = memory_format("%s.old", output->temporary);
  if (rename(output->target, aside) != 0) return false;
  bool ok = rename(output->temporary, output->target) == 0;
  int cause = errno;
  if (ok)
    path_remove_all(aside);
  else
    rename(aside, output->target);
  errno = cause;
  return ok;
}

bool folder_output_commit(struct folder_output *output, struct error *error) {
  bool ok = rename(output->temporary, output->target) == 0;
  if (!ok && (errno == ENOTEMPTY || errno == EEXIST))
    ok = renameat2(AT_FDCWD, output->temporary, AT_FDCWD, output->target, RENAME_EXCHANGE) == 0 ||
         replace_in_two_steps(output);
  if (!ok) error_set_system(error, "%s: cannot write it", output->name);
  folder_output_abandon(output);
  return ok;
}

void folder_output_abandon(struct folder_output *output) {
  scratch_remove(output->temporary);
  free(output->temporary);
  free(output->target);
  *output = (struct folder_output){output->name};
}
