// Paths, whole files and folders. Errors name the path.
#pragma once

#include "base/buffer.h"

// The caller frees the results of the first two.
char *path_join(const char *folder, const char *name);
char *path_folder(const char *path);
const char *path_name(const char *path);
// Whether the path stays inside whatever folder it is joined to: no `..` among its parts.
bool path_stays_inside(const char *path);
bool path_is_folder(const char *path);
bool path_is_file(const char *path);

// These two set errno. Reading gives fewer bytes than asked only at the end of the file, and -1 on failure.
bool descriptor_write_all(int descriptor, struct span bytes);
int64_t descriptor_read_at(int descriptor, void *bytes, size_t size, uint64_t offset);
// A long recording keeps more chunks and binaries open than the usual soft limit allows.
void allow_many_open_files(void);

bool file_read(const char *path, buffer *contents, struct error *error);

bool folder_make_all(const char *path, struct error *error);
// The names in a folder, with numbers in numeric order (rank2 before rank10).
bool folder_list(const char *path, text_list *names, struct error *error);
// Removes a file or a whole folder as far as it can, following no links.
void path_remove_all(const char *path);
// Removes a file, and the folders between it and `root` that only it needed.
void path_remove_with_folders(const char *path, const char *root);
