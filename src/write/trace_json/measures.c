// Measures go in twice: as a layout for viewers, whose events Sonde passes over, and as rows that it reads.
#include "write/cycle_layout.h"
#include "write/trace_json/export.h"

static void put_track(struct json_export *export, const struct track *track, uint32_t pid) {
  const struct trace *layout = export->trace;
  uint32_t tid = numbering_take(&export->numbering, ID_THREAD, UNKNOWN);
  put_layout_name(export, "thread_name", pid, tid, trace_span(export->trace, track->name));
  for (uint32_t i = 0; i < track->count; i++) {
    uint32_t id = layout->order.items[track->first + i];
    const struct slice *slice = &layout->slices.items[id];
    event_open(export, "X", trace_span(layout, slice->name), pid, tid);
    put_time(export->out, "ts", slice->start);
    put_time(export->out, "dur", slice->duration);
    put_known_text(export, "cat", trace_details(layout, id).category);
    put_arguments(export->out, layout, trace_details(layout, id));
    layout_event_close(export->out);
  }
}

void export_json_layout(struct json_export *export, const struct timeline *timeline, note_list *notes) {
  AUTO(trace_free) struct trace layout = {0};
  cycle_layout_build(&layout, timeline, notes);
  export->trace = &layout;
  for (uint32_t group = 0; group < layout.groups.count; group++) {
    uint32_t pid = numbering_take(&export->numbering, ID_PROCESS, UNKNOWN);
    put_layout_name(export, "process_name", pid, 0,
                    trace_span(export->trace, layout.groups.items[group].name));
    ARRAY_EACH (track, layout.tracks)
      if (track->group == group) put_track(export, track, pid);
  }
  export->trace = NULL;
}

// Leaves its list of stripes open.
static void open_dispatch(struct json_export *export, const struct measure *first) {
  const struct trace *trace = export->trace;
  json_put_open(export->out, NULL, '{');
  put_input(export);
  put_own_columns(export, TABLE_DISPATCHES, &trace->dispatches.items[first->dispatch]);
  json_put_open(export->out, "counters", '{');
  for (uint32_t i = 0; i < first->figure_count; i++) {
    const struct figure *figure = &trace->figures.items[first->first_figure + i];
    json_put_text_member(export->out, trace_text(trace, figure->name),
                         span_of(figure_kind_name(figure->kind)));
  }
  buffer_add_char(export->out, '}');
  json_put_open(export->out, "stripes", '[');
}

static void put_stripe(struct json_export *export, const struct measure *measure) {
  json_put_open(export->out, NULL, '{');
  put_own_columns(export, TABLE_MEASURES, measure);
  json_put_open(export->out, "counters", '[');
  for (uint32_t i = 0; i < measure->figure_count; i++) {
    json_put_separator(export->out);
    buffer_add_int(export->out, export->trace->figures.items[measure->first_figure + i].cycles);
  }
  buffer_add_text(export->out, "]}");
}

void export_json_dispatches(struct json_export *export) {
  bool opened = false;
  EACH_INPUT (export) {
    const struct trace *trace = export->trace;
    ARRAY_EACH (measure, trace->measures) {
      if (measure == trace->measures.items || measure->dispatch != measure[-1].dispatch) {
        sink_drain(export->sink);
        buffer_add_text(export->out, opened ? "]}" : ",\"dispatches\":[");
        opened = true;
        open_dispatch(export, measure);
      }
      put_stripe(export, measure);
    }
  }
  if (opened) buffer_add_text(export->out, "]}]");
}
