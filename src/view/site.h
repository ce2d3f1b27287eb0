// What the server shows of one timeline: the page, and the answers to its questions.
#pragma once

#include "model/timeline.h"
#include "view/request.h"

struct site;

// The timeline and the folders must outlive it.
struct site *site_open(const struct timeline *timeline, const text_list *source_folders, unsigned threads);
// Builds the index, unless that is done. Meanwhile only the page itself is answered.
void site_prepare(struct site *site);
// From any number of threads. The path has no leading slash, and never names a file.
void site_answer(struct site *site, struct span path, struct request *request, struct reply *reply);
void site_close(struct site *site);
