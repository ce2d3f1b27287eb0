#include "base/error.h"

#include <errno.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>

static const char *usual_fix(int code) {
  switch (code) {
  case ENOENT:
  case ENOTDIR: return "check the path, and that its folder exists";
  case EACCES:
  case EPERM: return "check its permissions, or choose another path";
  case EROFS: return "choose a path on a writable file system";
  case ENOSPC:
  case EDQUOT: return "free some space, or choose a path on another disk";
  case EFBIG: return "raise the file size limit (ulimit -f), or write less";
  case EISDIR: return "give the path of a file";
  case EMFILE: return "raise the limit on open files (ulimit -n)";
  default: return "";
  }
}

static void append_cause(struct error *error, const char *cause) {
  size_t used = strlen(error->message);
  snprintf(error->message + used, sizeof error->message - used, ": %s", cause);
}

void error_set(struct error *error, const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  vsnprintf(error->message, sizeof error->message, format, arguments);
  va_end(arguments);
  error->fix[0] = '\0';
  error->system_code = 0;
}

void error_set_system(struct error *error, const char *format, ...) {
  error->system_code = errno;
  va_list arguments;
  va_start(arguments, format);
  vsnprintf(error->message, sizeof error->message, format, arguments);
  va_end(arguments);
  char text[128];
  append_cause(error, strerror_r(error->system_code, text, sizeof text));
  error_set_fix(error, "%s", usual_fix(error->system_code));
}

void error_set_fix(struct error *error, const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  vsnprintf(error->fix, sizeof error->fix, format, arguments);
  va_end(arguments);
}

void error_set_subject(struct error *error, const char *format, ...) {
  char cause[sizeof error->message];
  memcpy(cause, error->message, sizeof cause);
  va_list arguments;
  va_start(arguments, format);
  vsnprintf(error->message, sizeof error->message, format, arguments);
  va_end(arguments);
  append_cause(error, cause);
}
