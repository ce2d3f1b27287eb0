// Finding slices by a name or an argument. Matches are in order of start, then of track, row and place.
#include "write/html/timeline/contents.h"
#include "write/html/timeline/index.h"

void search_set(struct timeline_index *index, struct span text) {
  struct pattern pattern = pattern_parse(text);
  bool is_new = !pattern_equal(&pattern, &index->search);
  pattern_free(&index->search);
  index->search = pattern;
  if (!is_new) return;
  index->flags_version++;
  ARRAY_EACH (input, index->inputs) {
    memset(input->matcher.known, 0, strings_count(input->matcher.strings));
    match_arguments(input);
  }
}

void search_refresh(const struct timeline_index *index, struct shown_track *track) {
  ARRAY_EACH (row, track->rows) {
    if (row->flags_version != index->flags_version) row_set_flags(row, &track->input->matcher);
    row->flags_version = index->flags_version;
  }
}

struct match {
  bool found;
  int64_t start;
  struct place place;
};

static int compare_rows(struct place a, struct place b) {
  return a.track != b.track ? COMPARE(a.track, b.track) : COMPARE(a.row, b.row);
}

// The first place in a row that comes after `origin`, or going backwards, the first that is not before it.
static int64_t boundary(const struct row *row, struct place here, struct match origin, bool backwards) {
  int order = origin.found ? compare_rows(here, origin.place) : 1;
  if (!order) return (int64_t)origin.place.at + !backwards;
  return row_first_from(row, origin.start + (order < 0));
}

static struct match next_match(const struct timeline_index *index, struct match origin, bool backwards) {
  struct match best = {0};
  for (struct place here = {0}; here.track < index->tracks.count; here.track++) {
    const struct shown_track *track = &index->tracks.items[here.track];
    for (here.row = 0; here.row < track->rows.count; here.row++) {
      const struct row *row = &track->rows.items[here.row];
      if (!row->matches) continue;
      int64_t count = (int64_t)row->marks.count, at = boundary(row, here, origin, backwards) - backwards;
      while (at >= 0 && at < count && !mark_matches(row, (size_t)at, &track->input->matcher))
        at += backwards ? -1 : 1;
      if (at < 0 || at >= count) continue;
      here.at = (uint32_t)at;
      int64_t start = row_start(row, here.at);
      if (!best.found || (backwards ? start >= best.start : start < best.start))
        best = (struct match){true, start, here};
    }
  }
  return best;
}

static int64_t count_before(const struct timeline_index *index, struct match match) {
  int64_t count = 0;
  for (struct place here = {0}; here.track < index->tracks.count; here.track++) {
    const struct shown_track *track = &index->tracks.items[here.track];
    for (here.row = 0; here.row < track->rows.count; here.row++) {
      const struct row *row = &track->rows.items[here.row];
      for (int64_t at = row->matches ? boundary(row, here, match, true) : 0; at-- > 0;)
        count += mark_matches(row, (size_t)at, &track->input->matcher);
    }
  }
  return count;
}

void timeline_index_search(struct timeline_index *index, const struct search_request *request, buffer *json) {
  search_set(index, request->text);
  int64_t count = 0;
  ARRAY_EACH (track, index->tracks) {
    search_refresh(index, track);
    ARRAY_EACH (row, track->rows) count += row->matches;
  }
  struct match origin = {.start = time_clamp(request->time)};
  origin.found = place_find(index, request->current, &origin.place);
  if (origin.found) origin.start = row_start(place_row(index, origin.place), origin.place.at);
  struct match match = next_match(index, origin, request->backwards);
  if (!match.found)
    match = next_match(index, (struct match){.start = request->backwards ? INT64_MAX : INT64_MIN},
                       request->backwards);
  buffer_add_char(json, '{');
  json_put_int_member(json, "count", count);
  json_put_int_member(json, "ordinal", match.found ? count_before(index, match) + 1 : 0);
  json_put_key(json, "found");
  buffer_add_text(json, match.found ? "{" : "null");
  if (match.found) place_put(index, match.place, json);
  buffer_add_text(json, match.found ? "}}" : "}");
}
