// Keeping what matters of each dict and list of the pickle, as it is built.
#include "read/snapshot/snapshot.h"

static uint32_t item_of(enum item_kind kind, size_t place) {
  return (uint32_t)MIN(place << ITEM_KIND_BITS | kind, PICKLE_NUMBER_LIMIT);
}

static uint32_t item_in(struct pickle_value value) {
  return value.kind == PICKLE_LIST || value.kind == PICKLE_DICT ? (uint32_t)value.number : 0;
}

// A dict's values, by key.
struct members {
  const struct pickle_value *by_key[KEY_COUNT];
};

static int64_t int_of(const struct members *members, enum word key, int64_t otherwise) {
  const struct pickle_value *value = members->by_key[key];
  return value && value->kind == PICKLE_INT ? value->number : otherwise;
}

static string_id text_of(const struct members *members, enum word key) {
  const struct pickle_value *value = members->by_key[key];
  return value && value->kind == PICKLE_TEXT ? (string_id)value->number : 0;
}

static uint32_t item_at(const struct members *members, enum word key) {
  return members->by_key[key] ? item_in(*members->by_key[key]) : 0;
}

static int64_t size_of(const struct members *members, enum word key) {
  return MAX(int_of(members, key, 0), 0);
}

static int64_t time_of(const struct members *members) {
  int64_t microseconds = int_of(members, WORD_time_us, 0);
  return microseconds > 0 && microseconds < TIME_LIMIT / 1000 ? microseconds * 1000 : UNKNOWN;
}

static uint32_t add_entry(struct snapshot *snapshot, const struct members *members) {
  string_id action = text_of(members, WORD_action);
  int64_t time = time_of(members);
  if (time != UNKNOWN) extent_cover(&snapshot->extent, time, time);
  snapshot->has_completions |= action == WORD_free_completed;
  // A third of all entries only announce a release that another completes.
  if (action < WORD_alloc || action > WORD_oom ||
      (action == WORD_free_requested && snapshot->has_completions))
    return 0;
  ARRAY_PUSH(snapshot->entries,
             (struct entry){(uint64_t)int_of(members, action == WORD_oom ? WORD_device_free : WORD_addr, 0),
                            size_of(members, WORD_size), time, item_at(members, WORD_frames), action});
  return item_of(ITEM_ENTRY, snapshot->entries.count - 1);
}

static uint32_t add_frame(struct snapshot *snapshot, const struct members *members) {
  uint64_t place = (uint64_t)text_of(members, WORD_filename) << 32 | text_of(members, WORD_name);
  return item_of(ITEM_FRAME, keys_add(&snapshot->frames, place, (uint32_t)size_of(members, WORD_line)));
}

// Before PyTorch 2.1, a block's frames are in a list of its holders, of which a live block has one.
static void take_holder(const struct snapshot *snapshot, struct piece *block, uint32_t list) {
  u32_array holders = snapshot_list(snapshot, list);
  const struct piece *holder =
      holders.count ? snapshot_piece(snapshot, *holders.items, WORD_real_size) : NULL;
  if (!holder) return;
  block->list = holder->list;
  block->requested = holder->size;
}

static uint32_t add_piece(struct snapshot *snapshot, const struct members *members, enum word key) {
  int64_t size = size_of(members, key == WORD_blocks      ? WORD_total_size
                                  : key == WORD_real_size ? key
                                                          : WORD_size);
  ARRAY_PUSH(snapshot->pieces,
             (struct piece){key, text_of(members, key),
                            item_at(members, key == WORD_blocks ? key : WORD_frames),
                            text_of(members, WORD_name), int_of(members, WORD_device, 0),
                            int_of(members, WORD_address, UNKNOWN), size,
                            MAX(int_of(members, WORD_requested_size, size), 0), time_of(members)});
  if (key == WORD_state) take_holder(snapshot, &ARRAY_LAST(snapshot->pieces), item_at(members, WORD_history));
  return item_of(ITEM_PIECE, snapshot->pieces.count - 1);
}

// Writers add a thousand members at once, so each of these dicts comes whole.
static uint32_t fill_dict(struct snapshot *snapshot, uint32_t dict, const struct pickle_value *items,
                          size_t count) {
  struct members members = {0};
  for (size_t i = 0; i < count; i += 2)
    if (items[i].kind == PICKLE_TEXT && items[i].number < KEY_COUNT)
      members.by_key[items[i].number] = &items[i + 1];
  if (members.by_key[WORD_action]) return add_entry(snapshot, &members);
  if (members.by_key[WORD_filename]) return add_frame(snapshot, &members);
  for (enum word key = WORD_blocks; key <= WORD_stage; key++)
    if (members.by_key[key]) return add_piece(snapshot, &members, key);
  for (enum word key = WORD_segments; key < KEY_COUNT; key++) {
    if (!members.by_key[key]) continue;
    snapshot->root[key] = item_at(&members, key);
    dict = ITEM_ROOT;
  }
  return dict;
}

// Equal stacks are written again and again, and are kept once.
static uint32_t fill_frames(struct snapshot *snapshot, uint32_t list, const struct pickle_value *items,
                            size_t count) {
  enum { BATCH = 256 };
  for (size_t i = 0; i < count;) {
    uint32_t frames[BATCH];
    size_t size = 0;
    for (; i < count && size < BATCH; i++)
      if (item_kind(item_in(items[i])) == ITEM_FRAME) frames[size++] = item_place(item_in(items[i]));
    string_id batch = strings_add(&snapshot->batches, (struct span){(char *)frames, size * sizeof *frames});
    list = item_of(ITEM_FRAMES, keys_add(&snapshot->frame_lists, list, batch));
  }
  return list;
}

static uint32_t fill_list(struct snapshot *snapshot, uint32_t list, const struct pickle_value *items,
                          size_t count) {
  if (item_kind(list) == ITEM_FRAMES || (!list && item_kind(item_in(*items)) == ITEM_FRAME))
    return fill_frames(snapshot, list, items, count);
  if (item_kind(list) != ITEM_LIST) {
    ARRAY_PUSH(snapshot->lists, (u32_array){0});
    list = item_of(ITEM_LIST, snapshot->lists.count - 1);
  }
  // A device's number is its history's place, so empty lists count.
  for (size_t i = 0; i < count; i++)
    if (item_in(items[i]) || items[i].kind == PICKLE_LIST)
      ARRAY_PUSH(snapshot->lists.items[item_place(list)], item_in(items[i]));
  return list;
}

static uint32_t fill(void *snapshot, struct pickle_value container, const struct pickle_value *items,
                     size_t count) {
  return (container.kind == PICKLE_DICT ? fill_dict : fill_list)(snapshot, item_in(container), items, count);
}

bool snapshot_parse(struct snapshot *snapshot, struct stream *stream, struct error *error) {
#define ADD_WORD(word) strings_add_text(&snapshot->texts, #word);
  SNAPSHOT_WORDS(ADD_WORD)
  struct pickle_value root;
  if (!pickle_read(stream, &(struct pickle_builder){&snapshot->texts, fill, snapshot}, &root, &snapshot->size,
                   error))
    return false;
  if (item_in(root) == ITEM_ROOT) return true;
  error_set(error, "its pickle is no memory snapshot, having neither segments nor device_traces");
  return FAIL_FIX(error, "give the file that torch.cuda.memory._dump_snapshot writes");
}

void snapshot_free(struct snapshot *snapshot) {
  strings_free(&snapshot->texts);
  ARRAY_FREE(snapshot->entries);
  ARRAY_FREE(snapshot->pieces);
  keys_free(&snapshot->frames);
  strings_free(&snapshot->batches);
  keys_free(&snapshot->frame_lists);
  ARRAY_EACH (list, snapshot->lists) ARRAY_FREE(*list);
  ARRAY_FREE(snapshot->lists);
}

u32_array snapshot_list(const struct snapshot *snapshot, uint32_t item) {
  return item_kind(item) == ITEM_LIST ? snapshot->lists.items[item_place(item)] : (u32_array){0};
}

const struct piece *snapshot_piece(const struct snapshot *snapshot, uint32_t item, enum word key) {
  const struct piece *piece =
      item_kind(item) == ITEM_PIECE ? &snapshot->pieces.items[item_place(item)] : NULL;
  return piece && piece->key == key ? piece : NULL;
}

void snapshot_frames(const struct snapshot *snapshot, uint32_t item, u32_array *frames) {
  AUTO_FREE u32_array batches = {0};
  for (; item_kind(item) == ITEM_FRAMES;
       item = (uint32_t)snapshot->frame_lists.list.items[item_place(item)].a)
    ARRAY_PUSH(batches, (uint32_t)snapshot->frame_lists.list.items[item_place(item)].b);
  while (batches.count) {
    struct span batch = strings_span(&snapshot->batches, batches.items[--batches.count]);
    ARRAY_APPEND(*frames, batch.data, batch.size / sizeof *frames->items);
  }
}

struct source_frame snapshot_frame(const struct snapshot *snapshot, uint32_t frame) {
  struct key key = snapshot->frames.list.items[frame];
  return (struct source_frame){(string_id)(key.a >> 32), (string_id)key.a, (uint32_t)key.b};
}
