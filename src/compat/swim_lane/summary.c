// The counts and the utilisation that the script prints.
#include "compat/swim_lane/outputs.h"
#include "compat/swim_lane/text.h"

static void put_utilisation(buffer *out, const struct swim_graph *graph) {
  double busy = 0, cores = 0;
  int64_t first = INT64_MAX, last = INT64_MIN;
  ARRAY_EACH (core, graph->recorded.cores) cores += core->unit != UNIT_AICPU;
  ARRAY_EACH (task, graph->tasks) {
    if (!task->record || swim_core_of(graph, task)->unit == UNIT_AICPU || task->end < task->start) continue;
    busy += (double)(task->end - task->start);
    first = MIN(first, task->start);
    last = MAX(last, task->end);
  }
  double span = last > first ? (double)(last - first) : 0;
  buffer_format(out, "AICore End-to-End Time: %.2f\n", swim_microseconds(graph, span));
  buffer_format(out, "AICore Utilization:     %.2f%%\n", span > 0 ? busy / (cores * span) * 100 : 0);
}

void swim_put_summary(buffer *out, const struct swim_graph *graph) {
  buffer_format(out, "Total Core:%zu\n", graph->recorded.cores.count);
  buffer_format(out, "Total Task Count:%zu\n", graph->tasks.count);
  buffer_format(out, "|--Fake Task Count:%zu\n", swim_placeholder_count(graph));
  PUT(out, "Parse Swim json and Topo json Data End\n\n-------- AICORE Prof Summary --------\n");
  put_utilisation(out, graph);
  PUT(out, "-------------------------------------\n");
}
