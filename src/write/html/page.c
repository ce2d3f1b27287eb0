#include "write/html/page.h"

#include "base/sha256.h"
#include "base/units.h"
#include "wire/json_write.h"
#include "write/html/answers.h"
#include "write/html/comparison.h"
#include "write/html/values.h"

extern const char *const page_files[][2]; // all of web/page, as paths and texts
extern const char embedded_page_loader_js[];

// Ends with NULL.
static const struct page_section *const sections[] = {
    &overview_section,
    &flame_section,
    &devices_section,
    &memory_section,
    &cycles_section,
    &reports_section,
    &timeline_section, // which has the room that is left
    &notes_section,    // last, since other sections add notes
    NULL,
};
static const struct page_section *const comparison_sections[] = {&comparison_section, &flame_diff_section,
                                                                 NULL};

// With no "<" left in it, nothing that a name holds can end the element or begin a comment.
static void put_json_element(buffer *html, const char *id, struct span json) {
  buffer_format(html, "<script type=\"application/json\" id=\"%s\">", id);
  for (const char *angle; (angle = memchr(json.data, '<', json.size));) {
    size_t length = (size_t)(angle - json.data);
    buffer_add(html, (struct span){json.data, length});
    buffer_add_text(html, "\\u003c");
    json = span_after(json, length + 1);
  }
  buffer_add(html, json);
  buffer_add_text(html, "</script>\n");
}

// The inputs' names, for the window's title.
static void put_title(buffer *json, const struct timeline *timeline) {
  AUTO_BUFFER title = {0};
  const struct trace *first = timeline->traces.items;
  if (timeline->traces.count) buffer_add(&title, trace_span(first, first->name));
  if (timeline->traces.count > 1) buffer_format(&title, " and %zu more", timeline->traces.count - 1);
  json_put_text_member(json, "title", buffer_span(&title));
}

// With the moment from which the reports count each one's times.
static void put_inputs(buffer *json, const struct timeline *timeline) {
  json_put_open(json, "inputs", '[');
  ARRAY_EACH (trace, timeline->traces) {
    json_put_open(json, NULL, '{');
    json_put_text_member(json, "name", trace_span(trace, trace->name));
    json_put_int_member(json, "origin", trace->origin);
    json_put_int_member(json, "end", trace->extent.end);
    buffer_add_char(json, '}');
  }
  buffer_add_char(json, ']');
}

static void put_selection(buffer *json, const struct selection *selection) {
  AUTO(text_list_free) text_list parts = {0};
  if (selection->step != UNKNOWN) ARRAY_PUSH(parts, memory_format("step %lld", (long long)selection->step));
  if (selection->from != UNKNOWN)
    ARRAY_PUSH(parts, memory_format("from %s", format_duration(selection->from).text));
  if (selection->until != UNKNOWN)
    ARRAY_PUSH(parts, memory_format("until %s", format_duration(selection->until).text));
  ARRAY_EACH (name, selection->names) ARRAY_PUSH(parts, memory_format("names like %s", *name));
  ARRAY_EACH (track, selection->tracks) ARRAY_PUSH(parts, memory_format("tracks like %s", *track));
  if (selection->hides_side[SIDE_HOST]) text_list_add(&parts, "the devices' side");
  if (selection->hides_side[SIDE_DEVICE]) text_list_add(&parts, "the host's side");
  if (selection->min_duration)
    ARRAY_PUSH(parts, memory_format("slices of %s or more", format_duration(selection->min_duration).text));
  page_put_texts(json, "selection", &parts);
}

static void put_comparison_title(buffer *json, const struct page_comparison *comparison) {
  AUTO_BUFFER title = {0};
  buffer_format(&title, "%s → %s", comparison->names[RUN_BEFORE], comparison->names[RUN_AFTER]);
  json_put_text_member(json, "title", buffer_span(&title));
}

const struct page_section *page_section_named(struct span name) {
  for (size_t i = 0; sections[i]; i++)
    if (span_is(name, sections[i]->name)) return sections[i];
  return NULL;
}

static void put_section_names(buffer *json) {
  json_put_open(json, "late", '[');
  for (size_t i = 0; sections[i]; i++) {
    json_put_separator(json);
    json_put_string(json, span_of(sections[i]->name));
  }
  buffer_add_char(json, ']');
}

static void put_data(buffer *html, const struct page_content *content) {
  AUTO_BUFFER json = {0};
  buffer_format(&json, "{\"served\":%s", content->served ? "true" : "false");
  if (content->comparison)
    put_comparison_title(&json, content->comparison);
  else
    put_title(&json, content->timeline);
  if (!content->comparison) put_inputs(&json, content->timeline);
  if (!content->comparison && content->timeline->narrowed)
    put_selection(&json, &content->timeline->selection);
  if (content->sections_come_late) put_section_names(&json);
  json_put_open(&json, "sections", '{');
  const struct page_section *const *table = content->comparison ? comparison_sections : sections;
  for (size_t i = 0; table[i] && !content->sections_come_late; i++) {
    size_t before = json.count;
    json_put_key(&json, table[i]->name);
    if (!table[i]->put(&json, content)) json.count = before;
  }
  buffer_add_text(&json, "}}");
  put_json_element(html, "data", buffer_span(&json));
}

static void put_modules(buffer *html) {
  AUTO_BUFFER json = {0};
  buffer_add_char(&json, '{');
  for (size_t i = 0; page_files[i][0]; i++)
    if (span_ends_with(span_of(page_files[i][0]), ".js"))
      json_put_text_member(&json, page_files[i][0], span_of(page_files[i][1]));
  buffer_add_char(&json, '}');
  put_json_element(html, "modules", buffer_span(&json));
}

// The theme comes first, so that any other sheet can overrule it.
static void put_styles(buffer *html) {
  buffer_add_text(html, "<style>\n");
  for (int pass = 0; pass < 2; pass++)
    for (size_t i = 0; page_files[i][0]; i++) {
      struct span path = span_of(page_files[i][0]);
      if (span_ends_with(path, ".css") && span_is(path, "theme.css") == (pass == 0))
        buffer_add_text(html, page_files[i][1]);
    }
  buffer_add_text(html, "</style>\n");
}

static void put_digest_in_base64(buffer *html, struct sha256 digest) {
  char raw[SHA256_DIGITS / 2];
  for (size_t i = 0; i < sizeof raw; i++)
    raw[i] = (char)(hex_digit_value(digest.hex[2 * i]) * 16 + hex_digit_value(digest.hex[2 * i + 1]));
  buffer_add_base64(html, (struct span){raw, sizeof raw});
}

// The browser runs the loader and the modules that it makes, and fetches nothing but from the page's server.
static void put_policy(buffer *html, bool served) {
  buffer_add_text(html, "<meta http-equiv=\"Content-Security-Policy\" content=\"default-src 'none'; "
                        "base-uri 'none'; form-action 'none'; style-src 'unsafe-inline'; img-src data:; "
                        "script-src blob: 'sha256-");
  put_digest_in_base64(html, sha256_of(span_of(embedded_page_loader_js)));
  buffer_format(html, "'%s\">\n", served ? "; connect-src 'self'" : "");
}

void page_put(buffer *html, const struct page_content *content) {
  buffer_add_text(html, "<!DOCTYPE html>\n<html lang=\"en\">\n<head>\n<meta charset=\"utf-8\">\n");
  put_policy(html, content->served);
  buffer_add_text(html, "<meta name=\"viewport\" content=\"width=device-width, initial-scale=1\">\n"
                        "<meta name=\"referrer\" content=\"no-referrer\">\n"
                        "<link rel=\"icon\" href=\"data:,\">\n<title>Sonde</title>\n");
  put_styles(html);
  buffer_add_text(html, "</head>\n<body>\n<noscript>This page needs JavaScript.</noscript>\n");
  put_data(html, content);
  put_modules(html);
  buffer_format(html, "<script>%s</script>\n</body>\n</html>\n", embedded_page_loader_js);
}

static bool write_page(struct sink *sink, const struct timeline *timeline,
                       const struct write_options *options, struct error *error UNUSED) {
  page_put(&sink->bytes, &(struct page_content){.timeline = timeline, .options = options});
  return true;
}

const struct writer html_writer = {
    .name = "html",
    .description = "one page for any browser, which needs no network",
    .extensions = {".html", ".htm"},
    .needs = NEED_EVERYTHING,
    .write = write_page,
};
