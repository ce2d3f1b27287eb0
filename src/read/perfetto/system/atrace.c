// The marks that Android's programs print into the kernel's trace, such as "B|1234|draw".
#include "base/units.h"
#include "read/perfetto/system/system.h"

// Takes the text after the last bar, since names may hold bars too.
static struct span take_last(struct span *text) {
  const char *bar = text->size ? memrchr(text->data, '|', text->size) : NULL;
  struct span last = bar ? span_between(bar + 1, text->data + text->size) : *text;
  text->size -= bar ? last.size + 1 : last.size;
  return last;
}

static bool take_fields(struct reading *reading, struct span text, struct kernel_event *event) {
  char kind = (char)event->kind;
  if (kind == 'N' || kind == 'G' || kind == 'H')
    event->place = add_text(reading, span_take_until(&text, '|'));
  struct span name = kind == 'C' ? span_take_until(&text, '|') : text;
  int64_t value = 0;
  if (kind == 'C' && !decimal_parse(span_take_until(&text, '|'), 0, &value)) return false;
  if (strchr("SFGH", kind) && !span_to_int(take_last(&name), &value)) return false;
  if (kind != 'E') event->name = add_text(reading, name);
  event->value = value;
  return true;
}

bool parse_mark(struct reading *reading, struct span text, struct kernel_event *event) {
  while (text.size && (text.data[text.size - 1] == '\n' || !text.data[text.size - 1])) text.size--;
  struct span letter = span_take_until(&text, '|');
  if (letter.size != 1 || !*letter.data || !strchr("BESFCINGH", *letter.data)) return false;
  event->kind = (uint8_t)*letter.data;
  int64_t pid = 0;
  if (!span_to_int(span_take_until(&text, '|'), &pid) && event->kind != 'E') return false;
  event->other = (uint32_t)pid;
  return take_fields(reading, text, event);
}

static void begin_on_thread(struct reading *reading, const struct kernel_event *event) {
  struct trace *trace = reading->trace;
  uint32_t slice =
      begin_slice(trace, event->time, event->name, kernel_thread_track(reading, event->actor), 0);
  struct kernel_thread *thread = &reading->system->threads.items[event->actor];
  ARRAY_PUSH(thread->open, slice);
}

static void end_on_thread(struct reading *reading, const struct kernel_event *event) {
  u32_array *open = &reading->system->threads.items[event->actor].open;
  if (open->count)
    end_slice(reading->trace, open->items[--open->count], event->time);
  else
    reading->system->cut_off++;
}

static void play_asynchronous(struct reading *reading, const struct kernel_event *event, uint32_t group) {
  bool on_track = event->kind == 'G' || event->kind == 'H';
  string_id track = on_track ? event->place : event->name;
  uint32_t *open = open_slice_at(reading->system, (uint64_t)group << 33 | (uint64_t)on_track << 32 | track,
                                 (uint64_t)event->value);
  if (event->kind == 'S' || event->kind == 'G') {
    if (*open == NONE)
      *open = begin_slice(reading->trace, event->time, event->name, named_track(reading, group, track),
                          SLICE_ASYNC);
    return;
  }
  reading->system->cut_off += *open == NONE;
  if (*open != NONE) end_slice(reading->trace, *open, event->time);
  *open = NONE;
}

static void add_instant(struct trace *trace, const struct kernel_event *event, uint32_t track) {
  trace_add_slice(trace, (struct slice){event->time, 0, event->name, track, NONE, CLASS_OTHER});
}

static uint32_t process_of(struct reading *reading, const struct kernel_event *event) {
  return group_for(reading, reading->system->thread_keys.list.items[event->actor].a, event->other);
}

void play_mark(struct reading *reading, const struct kernel_event *event) {
  struct trace *trace = reading->trace;
  switch (event->kind) {
  case 'B': begin_on_thread(reading, event); break;
  case 'E': end_on_thread(reading, event); break;
  case 'I': add_instant(trace, event, kernel_thread_track(reading, event->actor)); break;
  case 'N': add_instant(trace, event, named_track(reading, process_of(reading, event), event->place)); break;
  case 'C':
    add_named_point(reading, process_of(reading, event), event->name, event->time, (double)event->value);
    break;
  default: play_asynchronous(reading, event, process_of(reading, event));
  }
}
