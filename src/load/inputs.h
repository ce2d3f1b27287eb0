// Turning the paths that a user gives into a list of inputs.
#pragma once

#include "load/input_list.h"

// A file, "-", a capture folder, any other folder, or an archive. Errors name the path.
bool input_list_add(struct input_list *list, const char *path, struct error *error);

bool input_list_add_summary(struct input_list *list, const char *folder, const char *name,
                            struct error *error);
// When all are added: drops stored inputs that are there twice, and renames those whose name is taken.
void input_list_settle_summaries(struct input_list *list);

// Of a profiler's own file, from which nothing has been taken yet.
struct provenance file_provenance(const struct stream *stream, struct span head);
// Remembers that some file holds this recording.
void recordings_add(struct keys *recordings, struct provenance provenance);

// If the list's last input is an export, puts the inputs that it holds in its place.
bool input_list_open_export(struct input_list *list, struct span head, struct error *error);
bool input_list_has_export(const struct input_list *list);
// When all are added: takes out the traces of graphs being captured, and gives them to the others.
void input_list_settle_graph_captures(struct input_list *list);
// When all are added: drops the inputs of exports in folders that other files hold too, and renames those
// whose name is taken.
void input_list_settle_exports(struct input_list *list);
