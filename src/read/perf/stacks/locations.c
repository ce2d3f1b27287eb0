#include "read/perf/stacks/locations.h"

enum { RECENT_BITS = 12 };

struct location_entry {
  uint64_t address;
  uint32_t context, frame;
  struct validity validity;
};

struct place perf_place_of(const struct perf_recording *recording, uint32_t context, uint64_t address,
                           uint64_t moment, struct validity *validity) {
  if (context == CONTEXT_OF_GUEST_KERNEL) return (struct place){GUEST_KERNEL_MODULE, 0};
  const struct mapping *mapping =
      perf_history_mapping(&recording->history, context, address, moment, validity);
  if (mapping) return (struct place){mapping->module, address - mapping->bias};
  // Skid gives kernel-mode samples with user addresses, which lie below the kernel.
  if (context == KERNEL_SPACE && (address >= recording->kernel_start || recording->kernel_has_no_start))
    return (struct place){KERNEL_MODULE, address};
  return (struct place){UNKNOWN_MODULE, 0};
}

struct walk {
  struct locations *locations;
  struct perf_recording *recording;
  uint64_t moment;
  uint32_t space;
  bool user_calls_exact; // user entries are the calls themselves, and not return addresses
  uint32_t *out;
};

__attribute__((noinline)) static void remember(const struct walk *walk, struct location_entry *entry,
                                               uint32_t context, uint64_t address) {
  *entry = (struct location_entry){address, context, .validity = ALWAYS_VALID};
  struct place place = perf_place_of(walk->recording, context, address, walk->moment, &entry->validity);
  entry->frame = symbolizer_frame(&walk->recording->symbolizer, place.module, place.address);
}

static inline uint32_t frame_of(const struct walk *walk, struct location_entry *recent, uint64_t moment,
                                uint32_t context, uint64_t address) {
  struct location_entry *entry = &recent[(address + context) * 0x9e3779b97f4a7c15U >> (64 - RECENT_BITS)];
  if (__builtin_expect(entry->address != address || entry->context != context ||
                           !validity_holds(entry->validity, moment),
                       0))
    remember(walk, entry, context, address);
  return entry->frame;
}

static inline void add_address(struct walk *walk, uint32_t context, uint64_t address) {
  *walk->out++ = frame_of(walk, walk->locations->recent, walk->moment, context, address);
}

// Up to the next marker. This is the innermost loop, so it keeps everything in locals.
static inline void add_return_addresses(struct walk *walk, struct cursor *chain, uint32_t context,
                                        bool step_back) {
  struct location_entry *recent = walk->locations->recent;
  const uint64_t moment = walk->moment;
  const bool swapped = chain->swapped;
  uint32_t *out = walk->out;
  const char *at = chain->at;
  for (const char *end = at + cursor_left(chain) / 8 * 8; at < end; at += 8) {
    uint64_t entry = swapped ? __builtin_bswap64(load_u64(at)) : load_u64(at);
    if (entry >= CONTEXT_FIRST) break;
    // A return address can be the first byte of the next function.
    *out++ = frame_of(walk, recent, moment, context, entry - (step_back & (entry > 0)));
  }
  walk->out = out;
  chain->at = at;
}

static uint32_t context_of_mode(enum cpu_mode mode, uint32_t space) {
  if (mode == MODE_KERNEL) return KERNEL_SPACE;
  if (mode == MODE_GUEST_KERNEL) return CONTEXT_OF_GUEST_KERNEL;
  return mode == MODE_USER ? space : CONTEXT_OF_NOBODY;
}

static enum cpu_mode mode_of_marker(uint64_t marker) {
  if (marker == CONTEXT_KERNEL) return MODE_KERNEL;
  if (marker == CONTEXT_USER) return MODE_USER;
  if (marker == CONTEXT_HYPERVISOR) return MODE_HYPERVISOR;
  if (marker == CONTEXT_GUEST_USER) return MODE_GUEST_USER;
  return marker == CONTEXT_GUEST_KERNEL ? MODE_GUEST_KERNEL : MODE_UNKNOWN;
}

// `covered` is the mode whose first entry repeats the sample's own address, which has been added.
// Stops at a deferred part, with the cursor on its cookie.
static inline void add_entries(struct walk *walk, struct cursor *chain, enum cpu_mode mode,
                               enum cpu_mode covered) {
  uint32_t context = context_of_mode(mode, walk->space);
  while (cursor_left(chain) >= 8) {
    uint64_t entry = cursor_u64(chain);
    if (entry == CONTEXT_USER_DEFERRED) return;
    if (entry >= CONTEXT_FIRST) {
      mode = mode_of_marker(entry);
      context = context_of_mode(mode, walk->space);
      continue;
    }
    if (mode != covered) add_address(walk, context, entry);
    covered = (enum cpu_mode)NONE;
    add_return_addresses(walk, chain, context, !(walk->user_calls_exact && mode == MODE_USER));
  }
}

// With --call-graph lbr the user stack is in the branches, and the chain's user part is not to be trusted.
static struct span before_user_part(struct span chain, bool swapped) {
  struct cursor cursor = cursor_over(chain, swapped);
  while (cursor_left(&cursor) && cursor_u64(&cursor) != CONTEXT_USER) {
  }
  cursor_u64(&cursor); // where the user code was interrupted
  return span_between(chain.data, cursor.at);
}

static void add_branches(struct walk *walk, struct cursor branches) {
  while (cursor_left(&branches)) {
    add_address(walk, walk->space, cursor_u64(&branches));
    cursor_bytes(&branches, BRANCH_ENTRY_SIZE - 8);
  }
}

static inline void make_room(struct walk *walk, u32_array *out, size_t more) {
  out->count = walk->out ? (size_t)(walk->out - out->items) : out->count;
  ARRAY_RESERVE(*out, out->count + more + 1);
  walk->out = out->items + out->count;
}

static bool add_callers(struct walk *walk, const struct perf_sample *sample, bool swapped, u32_array *out) {
  struct cursor chain =
      cursor_over(sample->branches.size ? before_user_part(sample->chain, swapped) : sample->chain, swapped);
  add_entries(walk, &chain, sample->mode, sample->mode);
  if (sample->branches.size) add_branches(walk, cursor_over(sample->branches, swapped));
  if (cursor_left(&chain) < 8) return true;
  uint32_t deferred = keys_find(&walk->recording->deferred_keys, sample->tid, cursor_u64(&chain));
  if (deferred == NONE) return false;
  chain = cursor_over(walk->recording->deferred_chains.items[deferred], swapped);
  make_room(walk, out, cursor_left(&chain) / 8);
  add_entries(walk, &chain, MODE_USER, sample->mode);
  return true;
}

void locations_open(struct locations *locations) {
  locations->recent = NEW(struct location_entry, 1 << RECENT_BITS);
  // A zeroed entry would answer for address 0 in the kernel at moment 0.
  locations->recent[0].address = 1;
}

uint32_t locations_frame(struct locations *locations, struct perf_recording *recording, enum cpu_mode mode,
                         uint64_t address, uint32_t space, uint64_t moment) {
  const struct walk walk = {locations, recording, moment, space};
  return frame_of(&walk, locations->recent, moment, context_of_mode(mode, space), address);
}

bool locations_add_chain(struct locations *locations, struct perf_recording *recording,
                         const struct perf_sample *sample, bool swapped, uint32_t space, uint64_t moment,
                         u32_array *out) {
  // Android's unwinder has already stepped back to each call, and a Java frame can be at its method's first
  // byte.
  bool unwound_on_device = recording->from_simpleperf && sample->attr->sample_type & SAMPLE_STACK_USER;
  struct walk walk = {locations, recording, moment, space, unwound_on_device};
  make_room(&walk, out, (sample->chain.size + sample->branches.size) / 8);
  add_address(&walk, context_of_mode(sample->mode, space), sample->ip);
  bool whole = !(recording->options->needs & NEED_CALLERS) || add_callers(&walk, sample, swapped, out);
  out->count = (size_t)(walk.out - out->items);
  return whole;
}

void locations_free(struct locations *locations) { free(locations->recent); }
