// What the server shows of one timeline: the page, and the answers to its questions.
#pragma once

#include "model/timeline.h"
#include "view/request.h"

struct site;

// The timeline must outlive it.
struct site *site_open(const struct timeline *timeline, unsigned threads);
// From any number of threads. The path has no leading slash, and never names a file.
void site_answer(struct site *site, struct span path, struct request *request, struct reply *reply);
void site_close(struct site *site);
