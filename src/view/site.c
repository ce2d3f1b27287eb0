#include "view/site.h"

#include <pthread.h>

#include "view/prediction.h"
#include "view/served_page.h"
#include "view/window_trace.h"
#include "write/html/stacks/stacks.h"

struct site {
  const struct timeline *timeline;
  const text_list *source_folders;
  struct served_page page;
  struct timeline_index *index;
  struct prediction prediction; // the last that was asked for
  // Each kind of work is done one at a time, which bounds memory, and waits for no other kind.
  pthread_mutex_t index_lock, path_lock, export_lock, stacks_lock;
};

struct route {
  const char *path;
  void (*answer)(struct site *site, struct request *request, struct reply *reply);
};

void site_prepare(struct site *site) {
  pthread_mutex_lock(&site->index_lock);
  if (!site->index) site->index = timeline_index_open(site->timeline, NULL);
  pthread_mutex_unlock(&site->index_lock);
}

static void answer_page(struct site *site, struct request *request UNUSED, struct reply *reply) {
  reply->type = "text/html; charset=utf-8";
  served_page_put(&site->page, &reply->body);
}

static void answer_section(struct site *site, struct request *request, struct reply *reply) {
  if (!served_page_put_section(&site->page, request_text(request, "name"), site->index, &reply->body))
    reply_refuse(reply, MHD_HTTP_NOT_FOUND, "There is no such section.");
}

// With the parameter `what-if`, it also has that prediction, if there is one. Unlock `index_lock` afterwards.
static struct timeline_index *lock_index(struct site *site, const struct request *request) {
  struct span words = request_text(request, "what-if");
  pthread_mutex_lock(&site->index_lock);
  if (words.size) prediction_make(&site->prediction, site->timeline, words);
  return words.size && site->prediction.index ? site->prediction.index : site->index;
}

static void answer_prediction(struct site *site, struct request *request, struct reply *reply) {
  pthread_mutex_lock(&site->index_lock);
  prediction_make(&site->prediction, site->timeline, request_text(request, "what-if"));
  buffer_add(&reply->body, buffer_span(&site->prediction.answer));
  pthread_mutex_unlock(&site->index_lock);
}

static void answer_layout(struct site *site, struct request *request, struct reply *reply) {
  struct timeline_index *index = lock_index(site, request);
  timeline_index_layout(index, &reply->body);
  pthread_mutex_unlock(&site->index_lock);
}

static void answer_window(struct site *site, struct request *request, struct reply *reply) {
  int64_t pixels = request_int(request, "pixels");
  struct window_request window = {request_int(request, "from"), request_int(request, "until"),
                                  (uint32_t)MIN(MAX(pixels, 0), UINT32_MAX),
                                  .search = request_text(request, "search")};
  request_ids(request, "tracks", &window.tracks);
  request_ids(request, "counters", &window.counters);
  struct timeline_index *index = lock_index(site, request);
  if (!request->bad_parameter) timeline_index_window(index, &window, &reply->body);
  pthread_mutex_unlock(&site->index_lock);
  ARRAY_FREE(window.tracks);
  ARRAY_FREE(window.counters);
}

static void answer_slice(struct site *site, struct request *request, struct reply *reply) {
  int64_t id = request_int(request, "id");
  struct timeline_index *index = lock_index(site, request);
  if (!timeline_index_slice(index, id, &reply->body))
    reply_refuse(reply, MHD_HTTP_NOT_FOUND, "There is no such slice.");
  pthread_mutex_unlock(&site->index_lock);
}

static void answer_search(struct site *site, struct request *request, struct reply *reply) {
  const struct search_request search = {request_text(request, "text"), request_int(request, "current"),
                                        request_int(request, "time"), request_int(request, "backwards") != 0};
  struct timeline_index *index = lock_index(site, request);
  if (!request->bad_parameter) timeline_index_search(index, &search, &reply->body);
  pthread_mutex_unlock(&site->index_lock);
}

static void answer_sum(struct site *site, struct request *request, struct reply *reply) {
  int64_t from = request_int(request, "from"), until = request_int(request, "until");
  AUTO_FREE u32_array origins = {0};
  request_ids(request, "origins", &origins);
  struct timeline_index *index = lock_index(site, request);
  if (!request->bad_parameter) timeline_index_sum(index, from, until, &origins, &reply->body);
  pthread_mutex_unlock(&site->index_lock);
}

// It is answered once windows have the critical path.
static void answer_path(struct site *site, struct request *request UNUSED, struct reply *reply) {
  pthread_mutex_lock(&site->path_lock);
  timeline_index_find_path(site->index);
  pthread_mutex_unlock(&site->path_lock);
  pthread_mutex_lock(&site->index_lock);
  timeline_index_show_path(site->index);
  pthread_mutex_unlock(&site->index_lock);
  buffer_add_text(&reply->body, "null");
}

static void answer_stacks(struct site *site, struct request *request, struct reply *reply) {
  struct stacks_request stacks = {request_int(request, "metric"), request_int(request, "from"),
                                  request_int(request, "until")};
  request_ids(request, "origins", &stacks.tracks);
  pthread_mutex_lock(&site->stacks_lock);
  if (!request->bad_parameter && !stacks_put_range(site->timeline, &stacks, &reply->body))
    reply_refuse(reply, MHD_HTTP_NOT_FOUND, "There is no such metric.");
  pthread_mutex_unlock(&site->stacks_lock);
  ARRAY_FREE(stacks.tracks);
}

static void answer_source(struct site *site, struct request *request, struct reply *reply) {
  pthread_mutex_lock(&site->stacks_lock);
  stacks_put_source(site->timeline, request_text(request, "file"), site->source_folders, &reply->body);
  pthread_mutex_unlock(&site->stacks_lock);
}

static void answer_trace(struct site *site, struct request *request, struct reply *reply) {
  int64_t from = request_int(request, "from"), until = request_int(request, "until");
  if (request->bad_parameter) return;
  struct error error;
  reply->type = "application/octet-stream";
  pthread_mutex_lock(&site->export_lock);
  reply->has_file = window_trace_write(site->timeline, from, until, &reply->descriptor, &error);
  pthread_mutex_unlock(&site->export_lock);
  if (!reply->has_file)
    reply_refuse(reply, MHD_HTTP_INTERNAL_SERVER_ERROR, "%s%s%s", error.message, *error.fix ? "; " : "",
                 error.fix);
}

static const struct route routes[] = {
    {"", answer_page},         {"section", answer_section}, {"layout", answer_layout},
    {"window", answer_window}, {"slice", answer_slice},     {"search", answer_search},
    {"sum", answer_sum},       {"trace", answer_trace},     {"path", answer_path},
    {"stacks", answer_stacks}, {"source", answer_source},   {"prediction", answer_prediction},
};

void site_answer(struct site *site, struct span path, struct request *request, struct reply *reply) {
  for (size_t i = 0; i < COUNT_OF(routes); i++) {
    if (!span_is(path, routes[i].path)) continue;
    *reply = (struct reply){MHD_HTTP_OK, "application/json"};
    if (routes[i].answer != answer_page) site_prepare(site);
    routes[i].answer(site, request, reply);
    if (request->bad_parameter)
      reply_refuse(reply, MHD_HTTP_BAD_REQUEST, "The parameter %s is missing or malformed.",
                   request->bad_parameter);
    return;
  }
  reply_refuse(reply, MHD_HTTP_NOT_FOUND, "There is no such page.");
}

struct site *site_open(const struct timeline *timeline, const text_list *source_folders, unsigned threads) {
  struct site *site = NEW(struct site, 1);
  *site = (struct site){timeline,
                        source_folders,
                        .index_lock = PTHREAD_MUTEX_INITIALIZER,
                        PTHREAD_MUTEX_INITIALIZER,
                        PTHREAD_MUTEX_INITIALIZER,
                        PTHREAD_MUTEX_INITIALIZER};
  served_page_open(&site->page, timeline, threads);
  return site;
}

void site_close(struct site *site) {
  prediction_free(&site->prediction);
  timeline_index_close(site->index);
  served_page_close(&site->page);
  free(site);
}
