#include "model/clock.h"
#include "model/stacks.h"
#include "model/table.h"
#include "support.h"

TEST(a_clock_interpolates_between_its_points) {
  clock_points clock = {0};
  assert_int_equal(clock_convert(&clock, 123), 123);
  clock_add_point(&clock, 2000, 12100);
  assert_int_equal(clock_convert(&clock, 0), 10100);
  clock_add_point(&clock, 3000, 13100);
  clock_add_point(&clock, 1000, 11000);
  clock_add_point(&clock, 1000, 99999); // the first reading of an instant stands
  const struct clock_point expected[] = {
      {0, 10000}, {1000, 11000}, {1500, 11550}, {2500, 12600}, {4000, 14100}};
  for (size_t i = 0; i < COUNT_OF(expected); i++)
    assert_int_equal(clock_convert(&clock, expected[i].time), expected[i].wall);
  ARRAY_FREE(clock);
}

TEST(a_clock_stays_within_the_limit) {
  clock_points clock = {0};
  clock_add_point(&clock, INT64_MIN, INT64_MAX);
  clock_add_point(&clock, INT64_MAX, INT64_MIN);
  assert_int_equal(clock_convert(&clock, 5), -5);
  assert_int_equal(clock_convert(&clock, INT64_MAX), 1);
  clock.count = 1;
  assert_int_equal(clock_convert(&clock, INT64_MAX), TIME_LIMIT);
  ARRAY_FREE(clock);
}

TEST(unknown_values_are_null_and_sort_first) {
  assert_int_equal(cell_text(SPAN("")).type, CELL_NULL);
  assert_int_equal(cell_ratio(1, 0).type, CELL_NULL);
  assert_true(cell_ratio(1, 4).real == 0.25);
  assert_true(cell_compare(cell_int(INT64_MIN), cell_text(SPAN("a"))) < 0);
  assert_true(cell_compare(cell_text(SPAN("a")), cell_text(SPAN("ab"))) < 0);
  assert_true(cell_compare(cell_real(2), cell_real(1.5)) > 0);
}

TEST(rows_sort_stably_and_stay_whole) {
  typedef struct {
    struct cell name, weight, id, absent;
  } output_row;
  for (int64_t count = 0; count < 200; count++) {
    struct table table = {0};
    TABLE_SET_COLUMNS(&table, COLUMN(name, COLUMN_NAME), COLUMN(weight, COLUMN_COUNT),
                      COLUMN(id, COLUMN_NUMBER), COLUMN(absent, COLUMN_COUNT));
    int64_t ranks[200]; // by id: ascends in the expected order
    for (int64_t id = 0; id < count; id++) {
      int64_t letter = random_below(3), weight = random_below(5);
      ranks[id] = ((4 - weight) * 3 + letter) * count + id;
      TABLE_ADD_ROW(&table, cell_text((struct span){&"abc"[letter], 1}), cell_int(weight), cell_int(id));
      ARRAY_LAST(table.quiet) = id % 2;
    }
    TABLE_SORT(&table, DOWN(weight), UP(absent), UP(name));
    assert_int_equal(table_rows(&table), count);
    for (int64_t row = 0, before = -1; row < count; row++) {
      const output_row *cells = table_typed_row(&table, (size_t)row, sizeof *cells);
      int64_t id = cells->id.integer;
      assert_true(ranks[id] > before);
      before = ranks[id];
      assert_int_equal(cells->weight.integer, 4 - before / count / 3);
      assert_int_equal(cells->absent.type, CELL_NULL);
      assert_int_equal(table.quiet.items[row], id % 2);
    }
    table_free(&table);
  }
}

TEST(frames_differ_by_address_function_and_module) {
  struct stacks stacks = {0};
  const struct frame frames[] = {{1, 1, 0}, {2, 1, 0}, {1, 2, 0}, {1, 1, NONE}};
  for (size_t i = 0; i < 2 * COUNT_OF(frames); i++)
    assert_int_equal(stacks_add_frame(&stacks, frames[i % COUNT_OF(frames)]), i % COUNT_OF(frames));
  assert_int_equal(stacks_top(&stacks, stacks_add(&stacks, NONE, 1))->address, 2);
  stacks_free(&stacks);
}

TEST(stacks_that_were_appended_are_found_again) {
  struct stacks stacks = {0};
  for (uint32_t frame = 0; frame < 1000; frame++) {
    uint32_t caller = frame && random_below(9) ? frame - 1 - random_below(MIN(frame, 3)) : NONE;
    assert_int_equal((random_below(20) ? stacks_append : stacks_add)(&stacks, caller, frame), frame);
  }
  for (uint32_t id = 0; id < 1000; id++)
    assert_int_equal(stacks_add(&stacks, stacks.list.items[id].caller, id), id);
  stacks_free(&stacks);
}

TEST(equal_stacks_share_an_id_in_one_tree) {
  struct stacks stacks = {0};
  u32_array unfolded = {0};
  for (int round = 0; round < 5000; round++) {
    uint32_t frames[4], depth = 1 + random_below(4), stack = NONE;
    for (uint32_t i = depth; i-- > 0;) stack = stacks_add(&stacks, stack, frames[i] = random_below(3));
    stacks_unfold(&stacks, stack, &unfolded);
    assert_int_equal(unfolded.count, depth);
    assert_memory_equal(unfolded.items, frames, depth * sizeof *frames);
  }
  uint32_t root = 3 + 9 + 27 + 81, reached = 0;
  assert_int_equal(stacks.list.count, root);
  struct stack_children children = stacks_children(&stacks);
  for (uint32_t caller = 0; caller <= root; caller++)
    for (uint32_t child = children.first[caller]; child != NONE; child = children.next[child], reached++)
      assert_int_equal(stacks.list.items[child].caller, caller == root ? NONE : caller);
  assert_int_equal(reached, root);
  stack_children_free(&children);
  ARRAY_FREE(unfolded);
  stacks_free(&stacks);
}
