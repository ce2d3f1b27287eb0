#include "wire/json_blocks.h"

#include "base/bounds.h"
#include "base/pipeline.h"
#include "base/units.h"
#include "wire/json_skip.h"

// Small enough to stay in a core's cache between reading and parsing. A short file is quicker still in less
// memory.
enum { BLOCK_SIZE = 192 << 10, FIRST_BLOCK_SIZE = 96 << 10, SHORT_FILE = 8 << 20 };
enum { ELEMENT_LIMIT = 64 << 20 };

struct block {
  buffer text;
  uint64_t offset;
  bool last;
  void *batch;
  void (*release)(void *batch);

  // From parsing
  struct json_blocks_result result;
  size_t parsed; // up to an element that the text cuts, or past the ']'
};

struct run {
  const struct json_blocks *blocks;

  // For filling
  struct stream *stream;
  buffer carried;
  uint64_t offset;
  bool filled_last;

  // For committing
  struct json_blocks_result *result;
  buffer *rest; // an element that a wrong guess cut; or, once the array has closed, what follows it
  size_t retry_size;
};

static const char *skip_space_back(const char *at, const char *start) {
  while (at > start && json_is_space(at[-1])) at--;
  return at;
}

// Looks for `}, {"key"` around a '{'.
static bool seems_to_begin(const struct json_blocks *blocks, const char *brace, const char *start) {
  const char *before = skip_space_back(brace, start), *quote = json_skip_space(brace + 1);
  if (before == start || before[-1] != ',' || *quote != '"') return false;
  before = skip_space_back(before - 1, start);
  return before > start && before[-1] == '}' &&
         blocks->is_first_key(span_between(quote + 1, json_plain_end(quote + 1)));
}

// Looks for `}]` followed by the end of the file, the end of an object or another key.
static bool seems_to_close(const char *bracket, const char *start) {
  const char *before = skip_space_back(bracket, start), *after = json_skip_space(bracket + 1);
  if (before == start || before[-1] != '}') return false;
  return !*after || (*after == '}' && !*json_skip_space(after + 1)) ||
         (*after == ',' && *json_skip_space(after + 1) == '"');
}

static const char *next_after_damage(const struct json_blocks *blocks, const char *start, const char *end) {
  const char *closer = NULL;
  for (const char *at = start + 1; at < end; at++) {
    if (*at == '{' && seems_to_begin(blocks, at, start)) return at;
    if (*at == ']' && !closer && seems_to_close(at, start)) closer = at;
  }
  return closer ? closer : end;
}

// The first block of zeros, or an empty span at the end.
static struct span find_zeros(const char *at, const char *end) {
  static const char shortest[8];
  const char *first = memchr(at, 0, (size_t)(end - at));
  if (first) first = memmem(first, (size_t)(end - first), shortest, sizeof shortest);
  if (!first) return span_between(end, end);
  for (at = first; at < end && !*at;) at++;
  return span_between(first, at);
}

size_t json_count_zeros(struct span text) {
  size_t count = 0;
  const char *end = text.data + text.size;
  for (struct span zeros = {text.data}; (zeros = find_zeros(zeros.data + zeros.size, end)).size;)
    count += zeros.size;
  return count;
}

// What follows zeros is the rest of some element, unless they ended between two.
static const char *next_after_zeros(const struct json_blocks *blocks, const char *start, const char *end) {
  const char *at = json_skip_space(start);
  if (*at == ']' && !*json_skip_space(at + 1)) return at;
  if (*at == ',') at = json_skip_space(at + 1);
  const char *quote = *at == '{' ? json_skip_space(at + 1) : "";
  bool begins = *quote == '"' && blocks->is_first_key(span_between(quote + 1, json_plain_end(quote + 1)));
  // Arguments can begin as an element does, as {"name": "main"}} would, but then they end with it.
  const char *after = begins ? json_skip_quickly(at) : NULL;
  if (after && *json_skip_space(after) != '}') return at;
  return next_after_damage(blocks, start, end);
}

static size_t guess_cut(const struct json_blocks *blocks, buffer *text) {
  const char *start = json_open(text).at;
  for (const char *brace = start + text->count; (brace = memrchr(start, '{', (size_t)(brace - start)));)
    if (seems_to_begin(blocks, brace, start)) return (size_t)(brace - start);
  return text->count;
}

static enum pipeline_fill fill(void *context, void *job, struct error *error) {
  struct run *run = context;
  struct block *block = job;
  if (run->filled_last) return PIPELINE_END;
  block->text.count = 0;
  size_t size = run->offset < SHORT_FILE ? FIRST_BLOCK_SIZE : BLOCK_SIZE;
  buffer_room(&block->text, 2 * size);
  buffer_add(&block->text, buffer_span(&run->carried));
  if (!stream_read(run->stream, &block->text, size, error)) return PIPELINE_FAILED;
  block->last = run->filled_last = block->text.count < run->carried.count + size;
  size_t cut = block->last ? block->text.count : guess_cut(run->blocks, &block->text);
  run->carried.count = 0;
  buffer_add(&run->carried, span_after(buffer_span(&block->text), cut));
  block->text.count = cut;
  block->offset = run->offset;
  run->offset += cut;
  return PIPELINE_FILLED;
}

static void count_oddities(struct json *json, struct json_blocks_result *result) {
  for (int bit = 0; bit < JSON_ODDITY_COUNT; bit++) result->oddities[bit] += json->oddities >> bit & 1;
  json->oddities = 0;
}

// False when the text ends inside the element.
static inline bool parse_element(const struct json_blocks *blocks, struct block *block, struct json *json) {
  const char *start = json->at;
  if (*start == '{')
    blocks->element(blocks->context, block->batch, json);
  else
    json_fail(json, start);
  if (json->failed_at) {
    bool ran_out = json_ran_out(json);
    json->at = ran_out ? start : next_after_damage(blocks, start, json->end);
    json->failed_at = NULL;
    json->oddities = 0;
    json->after_value = false;
    if (ran_out) return false;
    if (!block->result.damaged++)
      block->result.first_damaged_at = block->offset + (uint64_t)(start - block->text.items);
  }
  if (json->oddities) count_oddities(json, &block->result);
  return true;
}

static void parse_elements(const struct json_blocks *blocks, struct block *block, struct json *json) {
  block->result.ending = JSON_ARRAY_UNCLOSED;
  while (block->result.ending == JSON_ARRAY_UNCLOSED) {
    int commas = 0;
    for (; json_peek(json) == ','; json->at++) commas++;
    if (json->at >= json->end) break;
    bool closes = *json->at == ']';
    if (commas != (json->after_value && !closes)) json->oddities |= JSON_STRAY_COMMA;
    json->at += closes;
    if (closes)
      block->result.ending = JSON_ARRAY_CLOSED;
    else if (!parse_element(blocks, block, json))
      block->result.ending = JSON_ELEMENT_CUT;
  }
}

// The text is parsed in stretches, each of which a block of zeros ends as its padding would.
static void work(void *context, void *job) {
  const struct json_blocks *blocks = ((const struct run *)context)->blocks;
  struct block *block = job;
  if (!block->batch) block->batch = memory_zeroed(1, blocks->batch_size);
  block->release = blocks->release;
  blocks->begin(blocks->context, block->batch);
  block->result = (struct json_blocks_result){JSON_ARRAY_UNCLOSED};
  AUTO(json_close) struct json json = json_open(&block->text);
  const char *end = json.end;
  for (struct span zeros = find_zeros(json.at, end);;) {
    json.end = zeros.data;
    parse_elements(blocks, block, &json);
    if (!zeros.size || block->result.ending == JSON_ARRAY_CLOSED) break;
    block->result.zeros += zeros.size;
    const char *after = zeros.data + zeros.size;
    zeros = find_zeros(after, end);
    json.at = next_after_zeros(blocks, after, zeros.data);
    json.after_value = false;
  }
  count_oddities(&json, &block->result);
  block->parsed = (size_t)(json.at - block->text.items);
}

static void add_result(struct json_blocks_result *total, const struct json_blocks_result *more) {
  total->ending = more->ending;
  for (int bit = 0; bit < JSON_ODDITY_COUNT; bit++) total->oddities[bit] += more->oddities[bit];
  if (!total->damaged) total->first_damaged_at = more->first_damaged_at;
  total->damaged += more->damaged;
  total->zeros += more->zeros;
}

static bool check_rest(const struct run *run, struct error *error) {
  if (run->result->ending == JSON_ARRAY_CLOSED) return bounds_check_whole(run->rest->count, error);
  if (run->rest->count <= ELEMENT_LIMIT) return true;
  error_set(error, "one of its events is longer than %s, which is the limit",
            format_bytes(ELEMENT_LIMIT).text);
  return FAIL_FIX(error, "look for a quote or a bracket that is never closed, or record again");
}

static bool commit(void *context, void *job, struct error *error) {
  struct run *run = context;
  struct block *block = job;
  if (run->result->ending != JSON_ARRAY_UNCLOSED) {
    block->offset -= run->rest->count;
    if (!check_rest(run, error)) return false;
    buffer_add(run->rest, buffer_span(&block->text));
    // An element of many blocks is tried again only when the text has doubled, which keeps the cost linear.
    if (run->result->ending == JSON_ARRAY_CLOSED || (run->rest->count < run->retry_size && !block->last))
      return true;
    buffer own = block->text;
    block->text = *run->rest;
    *run->rest = own;
    work(run, block);
  }
  run->blocks->commit(run->blocks->context, block->batch);
  add_result(run->result, &block->result);
  run->rest->count = 0;
  buffer_add(run->rest, span_after(buffer_span(&block->text), block->parsed));
  run->retry_size = MIN(2 * run->rest->count, ELEMENT_LIMIT);
  return true;
}

static void release(void *job) {
  struct block *block = job;
  if (block->batch) block->release(block->batch);
  free(block->batch);
  buffer_free(&block->text);
}

bool json_blocks_run(const struct json_blocks *blocks, struct stream *stream, buffer *text, uint64_t offset,
                     unsigned threads, struct json_blocks_result *result, struct error *error) {
  struct run run = {blocks, stream, *text, offset, .result = result, .rest = text};
  *text = (buffer){0};
  *result = (struct json_blocks_result){JSON_ARRAY_UNCLOSED};
  const struct pipeline pipeline = {&run, sizeof(struct block), fill, work, commit, release};
  bool ok = pipeline_run(&pipeline, threads, error);
  buffer_free(&run.carried);
  return ok;
}
