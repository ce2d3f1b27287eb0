#include "support.h"
#include "wire/proto_write.h"

TEST(a_cursor_reads_both_byte_orders) {
  struct span bytes = SPAN("\1\2\3\4\5\6\7\10\1\2\3\4\1\2");
  struct cursor little = cursor_over(bytes, false), big = cursor_over(bytes, true);
  assert_int_equal(cursor_u64(&little), 0x0807060504030201);
  assert_int_equal(cursor_u32(&little), 0x04030201);
  assert_int_equal(cursor_u16(&little), 0x0201);
  assert_int_equal(cursor_u64(&big), 0x0102030405060708);
  assert_int_equal(cursor_u32(&big), 0x01020304);
  assert_int_equal(cursor_u16(&big), 0x0102);
  assert_false(little.failed || big.failed);
}

TEST(a_cursor_gives_zeros_past_its_end) {
  struct cursor cursor = cursor_over(SPAN("ab\0\0cd\0efg"), false);
  assert_text(cursor_padded_text(&cursor, 4), "ab");
  assert_text(cursor_text(&cursor), "cd");
  assert_int_equal(cursor_u32(&cursor), 0);
  assert_true(cursor.failed);
  assert_int_equal(cursor_u16(&cursor), 0);

  cursor = cursor_over(SPAN("12345678"), false);
  assert_int_equal(cursor_array(&cursor, (UINT64_C(1) << 61) + 1, 8).size, 0);
  assert_true(cursor.failed);
}

TEST(fields_are_encoded_as_protobuf_defines) {
  AUTO_BUFFER out = {0};
  proto_put_int(&out, 1, 150);
  proto_put_text(&out, 2, SPAN("x\xff"));
  proto_put_double(&out, 16, 1.0);
  proto_put_int(&out, 3, (uint64_t)-2);
  assert_span(buffer_span(&out), SPAN("\x08\x96\x01"
                                      "\x12\x04x\xef\xbf\xbd"
                                      "\x81\x01\0\0\0\0\0\0\xf0\x3f"
                                      "\x18\xfe\xff\xff\xff\xff\xff\xff\xff\xff\x01"));
  assert_true(proto_as_double(proto_find(buffer_span(&out), 16).value) == 1.0);
  assert_int_equal(proto_find(buffer_span(&out), 4).number, 0);
}

TEST(nested_messages_of_any_length_read_back) {
  const size_t sizes[] = {0, 115, 126, 127, 128, 16370, 16383, 16384, 1 << 21};
  for (size_t i = 0; i < 10 * COUNT_OF(sizes); i++) {
    AUTO_BUFFER out = {0}, contents = {0};
    ARRAY_EXTEND(contents, sizes[i % COUNT_OF(sizes)], 'x');
    uint64_t value = random_bits() >> random_below(64);
    size_t outer = proto_open(&out, 1), inner = proto_open(&out, (1U << 29) - 1);
    buffer_add(&out, buffer_span(&contents));
    proto_close(&out, inner);
    proto_put_int(&out, 2, value);
    proto_close(&out, outer);

    struct span message = proto_find(buffer_span(&out), 1).bytes;
    assert_span(proto_find(message, (1U << 29) - 1).bytes, buffer_span(&contents));
    assert_int_equal(proto_find(message, 2).value, value);
  }
}

TEST(malformed_fields_fail) {
  const struct span messages[] = {SPAN("\x08"),
                                  SPAN("\x08\x80"),
                                  SPAN("\x12\x02x"),
                                  SPAN("\0\1"),
                                  SPAN("\x0b"),
                                  SPAN("\x09\1\2\3"),
                                  SPAN("\x0d\1"),
                                  SPAN("\x88\x80\x80\x80\x10\1"),
                                  SPAN("\x08\xff\xff\xff\xff\xff\xff\xff\xff\xff\xff\x01"),
                                  SPAN("\x12\xff\xff\xff\xff\xff\xff\xff\xff\xff\x01")};
  for (size_t i = 0; i < COUNT_OF(messages); i++) {
    struct cursor message = proto_message(messages[i]);
    struct proto_field field;
    assert_false(proto_next(&message, &field));
    assert_true(message.failed);
  }
}
