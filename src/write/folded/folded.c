// Folded stacks: one line for each stack, "thread;outer;inner weight".
#include <inttypes.h>

#include "base/pipeline.h"
#include "base/utf8.h"
#include "write/profile/diff.h"

// The format has no escapes, so its two separators cannot stay in a name.
static void add_name(buffer *line, struct span name, note_list *notes) {
  size_t start = line->count;
  utf8_add_repaired(line, name);
  for (char *c = line->items + start; c < line->items + line->count; c++) {
    if (*c != ';' && (uint8_t)*c >= ' ') continue;
    *c = *c == ';' ? ':' : ' ';
    NOTE(notes, name_changed, 1, "semicolons in names became colons, and control characters became spaces");
  }
}

// Each frame's name, made fit once and with a semicolon before it.
struct frame_names {
  buffer text;
  uint64_t *starts; // by frame, and then the end
};

static struct frame_names frame_names_of(const struct profile *profile, note_list *notes) {
  struct frame_names names = {.starts = NEW(uint64_t, profile->stacks.frames.count + 1)};
  for (size_t frame = 0; frame < profile->stacks.frames.count; frame++) {
    buffer_add_char(&names.text, ';');
    add_name(&names.text, strings_span(&profile->strings, profile->stacks.frames.items[frame].function),
             notes);
    names.starts[frame + 1] = names.text.count;
  }
  return names;
}

static void add_frame(buffer *line, const struct frame_names *names, uint32_t frame, bool is_first) {
  const char *text = names->text.items;
  buffer_add(line, span_between(text + names->starts[frame] + is_first, text + names->starts[frame + 1]));
}

static void frame_names_free(struct frame_names *names) {
  buffer_free(&names->text);
  free(names->starts);
}

struct visit {
  uint32_t stack, depth;
};

// Consecutive stacks of the walk, and their lines.
struct piece {
  ARRAY(struct visit) visits;
  buffer text, line;
  u64_array ends; // of the line so far, by depth
  u32_array frames;
};

struct folding {
  struct sink *sink;
  const struct profile_tree *tree;
  struct frame_names names;
  bool count;
  uint32_t next; // of the walk, or NONE
  size_t depth;
};

static enum pipeline_fill fill(void *context, void *job, struct error *error UNUSED) {
  enum { PIECE_FRAMES = 32 << 10 };
  struct folding *folding = context;
  struct piece *piece = job;
  piece->visits.count = 0;
  for (size_t frames = 0; folding->next != NONE && frames < PIECE_FRAMES; frames += folding->depth) {
    ARRAY_PUSH(piece->visits, (struct visit){folding->next, (uint32_t)folding->depth});
    folding->next = profile_tree_next(folding->tree, folding->next, true, &folding->depth);
  }
  return piece->visits.count ? PIPELINE_FILLED : PIPELINE_END;
}

// The line's first `kept` frames are the stack's already.
static void spell_stack(const struct folding *folding, struct piece *piece, struct visit visit, size_t kept) {
  const struct stack *list = folding->tree->profile.stacks.list.items;
  for (uint32_t stack = visit.stack; piece->frames.count < visit.depth - kept; stack = list[stack].caller)
    ARRAY_PUSH(piece->frames, list[stack].frame);
  ARRAY_EXTEND(piece->ends, (size_t)visit.depth + 1, 0);
  piece->line.count = piece->ends.items[kept];
  while (piece->frames.count) {
    add_frame(&piece->line, &folding->names, piece->frames.items[--piece->frames.count], !kept);
    piece->ends.items[++kept] = piece->line.count;
  }
}

static void work(void *context, void *job) {
  const struct folding *folding = context;
  struct piece *piece = job;
  size_t kept = 0;
  piece->text.count = 0;
  ARRAY_EACH (visit, piece->visits) {
    int64_t value = metric_value(folding->tree->metric, visit->stack, folding->count);
    kept = MIN(kept, visit->depth - 1);
    if (!value) continue;
    spell_stack(folding, piece, *visit, kept);
    kept = visit->depth;
    buffer_add(&piece->text, buffer_span(&piece->line));
    buffer_add_char(&piece->text, ' ');
    buffer_add_int(&piece->text, value);
    buffer_add_char(&piece->text, '\n');
  }
}

static bool commit(void *context, void *job, struct error *error UNUSED) {
  sink_write(((struct folding *)context)->sink, buffer_span(&((struct piece *)job)->text));
  return true;
}

static void release(void *job) {
  struct piece *piece = job;
  ARRAY_FREE(piece->visits);
  buffer_free(&piece->text);
  buffer_free(&piece->line);
  ARRAY_FREE(piece->ends);
  ARRAY_FREE(piece->frames);
}

static bool write_lines(struct sink *sink, const struct profile_tree *tree,
                        const struct write_options *options, struct error *error) {
  struct folding folding = {sink, tree, frame_names_of(&tree->profile, options->notes), options->count};
  folding.next = profile_tree_next(tree, (uint32_t)tree->profile.stacks.list.count, true, &folding.depth);
  const struct pipeline pipeline = {&folding, sizeof(struct piece), fill, work, commit, release};
  bool ok = pipeline_run(&pipeline, options->threads, error);
  frame_names_free(&folding.names);
  return ok;
}

// "stack before after", as difffolded.pl writes it.
void folded_write_diff(struct sink *sink, const struct profile_diff *diff, note_list *notes) {
  const struct stacks *stacks = &diff->profile.stacks;
  AUTO(frame_names_free) struct frame_names names = frame_names_of(&diff->profile, notes);
  AUTO_FREE u32_array frames = {0};
  for (uint32_t stack = 0; stack < stacks->list.count; stack++) {
    int64_t before = profile_diff_self(diff, RUN_BEFORE, stack),
            after = profile_diff_self(diff, RUN_AFTER, stack);
    if (!before && !after) continue;
    stacks_unfold(stacks, stack, &frames);
    for (size_t i = frames.count; i-- > 0;)
      add_frame(&sink->bytes, &names, frames.items[i], i + 1 == frames.count);
    buffer_format(&sink->bytes, " %" PRId64 " %" PRId64 "\n", before, after);
    sink_drain(sink);
  }
}

static bool write_folded(struct sink *sink, const struct timeline *timeline,
                         const struct write_options *options, struct error *error) {
  AUTO(profile_tree_free) struct profile_tree tree;
  return profile_tree_build(&tree, timeline, options, false, error) &&
         write_lines(sink, &tree, options, error);
}

const struct writer folded_writer = {
    .name = "folded",
    .description = "folded stacks, for other flame graph tools",
    .extensions = {".folded"},
    .needs = PROFILE_NEEDS,
    .write = write_folded,
};
