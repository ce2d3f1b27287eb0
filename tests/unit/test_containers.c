#include "base/intern.h"
#include "base/keys.h"
#include "base/sort.h"
#include "support.h"

TEST(arrays_keep_their_items_as_they_grow) {
  u32_array array = {0};
  for (uint32_t i = 0; i < 1000; i++) ARRAY_PUSH(array, i);
  ARRAY_EXTEND(array, 10, 0);
  ARRAY_EXTEND(array, 5000, 0xFF);
  assert_int_equal(array.count, 5000);
  for (uint32_t i = 0; i < 5000; i++) assert_int_equal(array.items[i], i < 1000 ? i : NONE);
  ARRAY_FREE(array);
}

TEST(arena_blocks_are_aligned_and_never_overlap) {
  struct arena arena = {0};
  struct span blocks[500];
  for (size_t i = 0; i < COUNT_OF(blocks); i++) {
    size_t size = i == 250 ? 3 << 20 : random_below(3000);
    blocks[i] = (struct span){memset(arena_allocate(&arena, size), (char)i, size), size};
    assert_int_equal((uintptr_t)blocks[i].data % 8, 0);
  }
  for (size_t i = 0; i < COUNT_OF(blocks); i++)
    for (size_t at = 0; at < blocks[i].size; at++) assert_true(blocks[i].data[at] == (char)i);
  arena_free(&arena);
}

TEST(equal_texts_share_an_id_and_never_move) {
  struct strings strings = {0}, other = {0};
  assert_int_equal(strings_add_text(&strings, ""), 0);
  assert_int_equal(strings_find(&strings, SPAN("name 1")), 0);
  const char *first = strings_text(&strings, strings_add_text(&strings, "name 1"));
  for (int round = 0; round < 2; round++)
    for (unsigned i = 1; i <= 50000; i++) assert_int_equal(strings_format(&strings, "name %u", i), i);
  assert_ptr_equal(strings_text(&strings, 1), first);
  assert_int_equal(strings_find(&strings, SPAN("name 777")), 777);
  assert_int_equal(strings_add(&strings, SPAN("name 1\0")), 50001);

  u32_array known = {0};
  assert_int_equal(strings_translate(&other, &strings, &known, 0), 0);
  assert_string_equal(strings_text(&other, strings_translate(&other, &strings, &known, 9)), "name 9");
  ARRAY_FREE(known);
  strings_free(&strings);
  strings_free(&other);
}

TEST(every_byte_of_a_text_changes_its_hash) {
  for (size_t size = 1; size < 70; size++) {
    AUTO_FREE char *text = NEW(char, size); // of the exact size, so that a sanitizer sees an over-read
    uint64_t before = hash_span((struct span){text, size});
    for (size_t at = 0; at < size; at++) {
      text[at] = 1;
      assert_int_not_equal(hash_span((struct span){text, size}), before);
      text[at] = 0;
    }
  }
}

TEST(rows_with_one_hash_are_all_found) {
  struct index index = {0};
  for (uint32_t count = 0; count < 200; count++) {
    struct index_probe probe = index_probe(&index, UINT32_MAX); // the last slot, so that probing wraps
    uint32_t sum = 0;
    for (uint32_t row; index_next(&probe, &row);) sum += row + 1;
    assert_int_equal(sum, count * (count + 1) / 2);
    index_insert(&index, &probe, count);
  }
  index_free(&index);
}

TEST(keys_are_numbered_in_order_of_first_appearance) {
  struct keys keys = {0};
  uint32_t numbers[100][100] = {0}, count = 0; // each plus one
  for (int i = 0; i < 30000; i++) {
    uint64_t a = random_below(100), b = random_below(100);
    assert_int_equal(keys_find(&keys, a << 40, b), numbers[a][b] - 1);
    if (!numbers[a][b]) numbers[a][b] = ++count;
    assert_int_equal(keys_add(&keys, a << 40, b), numbers[a][b] - 1);
  }
  keys_clear(&keys);
  assert_int_equal(keys_find(&keys, 0, 1), NONE);
  assert_int_equal(keys_add(&keys, 0, 1), 0);
  keys_free(&keys);
}

static int compare_items(const void *first, const void *second) {
  const struct sort_item *a = first, *b = second;
  if (a->key != b->key) return COMPARE(a->key, b->key);
  return a->tie != b->tie ? COMPARE(a->tie, b->tie) : COMPARE(a->row, b->row);
}

static int64_t key_in_shape(int shape, int64_t position) {
  switch (shape) {
  case 0: return (int64_t)random_bits();
  case 1: return random_below(4);
  case 2: return position;
  case 3: return -position;
  case 4: return position % 211;
  case 5: return position + random_below(40);
  default: return random_below(2) ? INT64_MIN : INT64_MAX;
  }
}

TEST(sorting_agrees_with_qsort_and_is_stable) {
  for (int round = 0; round < 7 * 120; round++) {
    sort_array items = {0}, expected = {0};
    uint32_t count = round < 7 * 100 ? (uint32_t)round / 7 : random_below(8000);
    for (uint32_t row = 0; row < count; row++)
      ARRAY_PUSH(items, (struct sort_item){key_in_shape(round % 7, row), random_below(3), row});
    ARRAY_APPEND(expected, items.items, count);
    ARRAY_SORT(expected, compare_items);
    sort_items(items.items, count);
    assert_memory_equal(items.items, expected.items, count * sizeof *items.items);
    ARRAY_FREE(items);
    ARRAY_FREE(expected);
  }
}
