// libarchive, which is loaded only when an input needs it. It brings libxml2 and ICU, which would be a third
// of every command's start-up and memory.
#pragma once

#include <archive.h>
#include <archive_entry.h>

#include "base/error.h"

// clang-format off
#define ARCHIVE_FUNCTIONS(X) \
  X(entry_filetype) X(entry_hardlink) X(entry_is_encrypted) X(entry_pathname) X(entry_size) X(error_string) \
  X(filter_bytes) X(filter_code) X(format) X(read_data) X(read_data_block) X(read_free) \
  X(read_header_position) X(read_new) X(read_next_header) X(read_open) X(read_open_fd) X(read_open_memory) \
  X(read_set_format_option) X(read_support_filter_xz) X(read_support_format_raw) X(read_support_format_tar) \
  X(read_support_format_zip)
// clang-format on

#define AS_ARCHIVE_FUNCTION(name) __typeof__(archive_##name) *name;
extern struct archive_library {
  ARCHIVE_FUNCTIONS(AS_ARCHIVE_FUNCTION)
  __typeof__(archive_errno) *error_number;
} libarchive;

// From any thread.
bool archive_library_load(struct error *error);
