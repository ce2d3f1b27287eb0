#include <errno.h>
#include <zlib.h>
#include <zstd.h>

#include "support.h"
#include "wire/inflate.h"
#include "wire/sink.h"
#include "wire/window.h"

enum { PIECE = 64 << 10 }; // how much a stream gives its decoder at a time

static struct error error;

// zlib, so that ISA-L is held to another implementation.
static void add_gzip_with(buffer *out, struct span plain, gz_header *header) {
  z_stream zlib = {.next_in = (Bytef *)plain.data, .avail_in = (uInt)plain.size};
  assert_int_equal(deflateInit2(&zlib, 1, Z_DEFLATED, 31, 8, Z_DEFAULT_STRATEGY), Z_OK);
  if (header) deflateSetHeader(&zlib, header);
  zlib.avail_out = (uInt)deflateBound(&zlib, plain.size);
  zlib.next_out = (Bytef *)buffer_room(out, zlib.avail_out);
  assert_int_equal(deflate(&zlib, Z_FINISH), Z_STREAM_END);
  out->count += zlib.total_out;
  deflateEnd(&zlib);
}

static void add_gzip(buffer *out, struct span plain) { add_gzip_with(out, plain, NULL); }

// With a checksum if the size is even.
static void add_zstd(buffer *out, struct span plain) {
  size_t room = ZSTD_compressBound(plain.size);
  ZSTD_CCtx *context = ZSTD_createCCtx();
  ZSTD_CCtx_setParameter(context, ZSTD_c_compressionLevel, 1);
  ZSTD_CCtx_setParameter(context, ZSTD_c_checksumFlag, plain.size % 2 == 0);
  out->count += ZSTD_compress2(context, buffer_room(out, room), room, plain.data, plain.size);
  ZSTD_freeCCtx(context);
}

static void (*const encoders[])(buffer *, struct span) = {add_gzip, add_zstd};

// Reads in pieces of every size, with peeks between them, and returns the damage.
static const char *read_back(struct span stored, buffer *contents) {
  write_file("input", stored);
  struct stream *stream;
  assert_true(stream_open(&stream, "input", NULL, &error));
  for (size_t size = 0, before = contents->count; contents->count == before + size;) {
    struct span peeked;
    before = contents->count;
    size = 1 + random_below((size_t)1 << random_below(18));
    assert_true(stream_peek(stream, random_below(100), &peeked, &error));
    assert_true(stream_read(stream, contents, size, &error));
    assert_memory_equal(contents->items + before, peeked.data, MIN(peeked.size, size));
  }
  const char *damage = stream_damage(stream);
  stream_close(stream);
  return damage;
}

static void assert_decodes(struct span stored, struct span expected, const char *expected_damage) {
  AUTO_BUFFER contents = {0};
  const char *damage = read_back(stored, &contents);
  if (expected_damage)
    assert_mentions(damage, expected_damage);
  else if (damage)
    fail_msg("%s", damage);
  assert_span(buffer_span(&contents), expected);
}

TEST(plain_bytes_pass_unchanged_but_for_a_byte_order_mark) {
  assert_decodes(SPAN(""), SPAN(""), NULL);
  assert_decodes(SPAN("\x1f"), SPAN("\x1f"), NULL);
  assert_decodes(SPAN("\xef\xbb\xbf[]"), SPAN("[]"), NULL);
}

TEST(members_and_frames_are_joined) {
  for (int round = 0; round < 60; round++) {
    AUTO_BUFFER plain = {0}, stored = {0};
    for (uint32_t members = 1 + random_below(5); members; members--) {
      size_t start = plain.count;
      add_random_bytes(&plain, random_below((size_t)1 << random_below(19)), 16);
      encoders[round % 2](&stored, span_after(buffer_span(&plain), start));
    }
    assert_decodes(buffer_span(&stored), buffer_span(&plain), NULL);
  }
}

TEST(a_gzip_member_may_straddle_two_pieces_anywhere) {
  gz_header full = {.extra = (Bytef *)"BC\2\0xy",
                    .extra_len = 6,
                    .name = (Bytef *)"trace.json",
                    .comment = (Bytef *)"note",
                    .hcrc = 1};
  gz_header named = {.name = (Bytef *)"trace.json"}, *headers[] = {NULL, &named, &full};
  for (size_t i = 0; i < COUNT_OF(headers); i++)
    for (size_t before = 0; before < 70; before++) {
      AUTO_BUFFER stored = {0};
      add_gzip(&stored, SPAN("one "));
      ARRAY_EXTEND(stored, PIECE - before, 0);
      add_gzip_with(&stored, SPAN("two "), headers[i]);
      add_gzip_with(&stored, SPAN("three"), headers[i]);
      assert_decodes(buffer_span(&stored), SPAN("one two three"), NULL);
    }
}

TEST(cut_data_gives_what_it_holds_and_says_so) {
  AUTO_BUFFER plain = {0};
  add_random_bytes(&plain, 400000, 16);
  for (size_t i = 0; i < COUNT_OF(encoders); i++) {
    AUTO_BUFFER stored = {0};
    encoders[i](&stored, buffer_span(&plain));
    for (size_t round = 0; round < 60; round++) {
      size_t size = round < 20   ? 4 + round
                    : round < 40 ? stored.count + round - 40
                                 : 4 + random_below(stored.count - 4);
      AUTO_BUFFER contents = {0};
      const char *damage = read_back((struct span){stored.items, size}, &contents);
      assert_mentions(damage, "cut short");
      assert_in_range(contents.count, size > stored.count / 2 ? plain.count / 4 : 0, plain.count);
      assert_span(buffer_span(&contents), ((struct span){plain.items, contents.count}));
    }
  }
}

TEST(damaged_gzip_is_never_silent) {
  AUTO_BUFFER plain = {0}, stored = {0};
  add_random_bytes(&plain, 1000, 4);
  add_gzip(&stored, buffer_span(&plain));
  for (size_t at = 10; at < stored.count; at++) {
    AUTO_BUFFER contents = {0};
    stored.items[at] ^= 0x11;
    assert_true(read_back(buffer_span(&stored), &contents) ||
                span_equal(buffer_span(&contents), buffer_span(&plain)));
    stored.items[at] ^= 0x11;
  }
  buffer_add_text(&stored, "trailing");
  assert_decodes(buffer_span(&stored), buffer_span(&plain), "follows the gzip data");
}

TEST(all_that_precedes_corrupt_gzip_is_kept) {
  // A stored block, and then one of a type that does not exist.
  assert_decodes(SPAN("\x1f\x8b\x08\0\0\0\0\0\0\3\0\x0a\0\xf5\xff"
                      "0123456789\7"),
                 SPAN("0123456789"), "corrupt");
}

TEST(all_that_precedes_damage_to_zstd_is_kept) {
  for (size_t size = 10; size <= 1000000; size *= 10) {
    AUTO_BUFFER plain = {0}, stored = {0};
    add_random_bytes(&plain, size, 4);
    add_zstd(&stored, buffer_span(&plain));
    buffer_add_text(&stored, "trailing");
    assert_decodes(buffer_span(&stored), buffer_span(&plain), "follows the zstd data");
    stored.count -= strlen("trailing");
    ARRAY_LAST(stored) ^= 1;
    assert_decodes(buffer_span(&stored), buffer_span(&plain), "checksum is wrong");
    AUTO_BUFFER inflated = {0};
    assert_false(inflate_zstd(buffer_span(&stored), &inflated, size));
    assert_span(buffer_span(&inflated), buffer_span(&plain));
  }
}

TEST(zstd_frames_may_be_skippable_or_need_a_dictionary) {
  AUTO_BUFFER stored = {0};
  for (int i = 0; i < 2; i++) {
    buffer_add(&stored, SPAN("\x5e\x2a\x4d\x18\3\0\0\0xyz"));
    add_zstd(&stored, SPAN("ab"));
  }
  assert_decodes(buffer_span(&stored), SPAN("abab"), NULL);
  assert_decodes(SPAN("\x28\xb5\x2f\xfd\x21\7\1\x09\0\0x"), SPAN(""), "dictionary");
}

TEST(layers_nest_up_to_a_limit) {
  AUTO_BUFFER stored = {0};
  buffer_add_text(&stored, "core");
  for (int layers = 1; layers <= 5; layers++) {
    AUTO_BUFFER inner = stored;
    stored = (buffer){0};
    encoders[layers % 2](&stored, buffer_span(&inner));
    if (layers < 5) assert_decodes(buffer_span(&stored), SPAN("core"), NULL);
  }
  write_file("input", buffer_span(&stored));
  struct stream *stream;
  assert_false(stream_open(&stream, "input", NULL, &error));
  assert_mentions(error.message, "more than 4 times");
}

TEST(utf16_becomes_utf8) {
  assert_decodes(SPAN("\xff\xfe[\0\xe9\0\x3d\xd8\0\xde"), SPAN("[é😀"), NULL);
  assert_decodes(SPAN("\xfe\xff\0[\0\xe9\xd8\x3d\xde\0"), SPAN("[é😀"), NULL);
  assert_decodes(SPAN("{\0}\0"), SPAN("{}"), NULL);
  assert_decodes(SPAN("\0{\0}"), SPAN("{}"), NULL);
  assert_decodes(SPAN("[\0x\0\x3d\xd8y\0\0\xde"), SPAN("[x\uFFFDy\uFFFD"), NULL);
  assert_decodes(SPAN("[\0x\0y"), SPAN("[x"), "cut short");
  assert_decodes(SPAN("[\0x\0\x3d\xd8"), SPAN("[x"), "cut short");

  AUTO_BUFFER stored = {0}, expected = {0};
  buffer_add_text(&stored, "\xff\xfe"); // puts the two halves of a pair in different pieces
  buffer_add_repeated(&stored, "\x3d\xd8\x01\xde", PIECE);
  buffer_add_repeated(&expected, "😁", PIECE);
  assert_decodes(buffer_span(&stored), buffer_span(&expected), NULL);
}

TEST(utf32_becomes_utf8) {
  assert_decodes(SPAN("\xff\xfe\0\0[\0\0\0\0\xf6\1\0"), SPAN("[😀"), NULL);
  assert_decodes(SPAN("\0\0\xfe\xff\0\0\0[\0\1\xf6\0"), SPAN("[😀"), NULL);
  assert_decodes(SPAN("{\0\0\0}\0\0\0\0\0\x11\0"), SPAN("{}\uFFFD"), NULL);
  assert_decodes(SPAN("\0\0\0{\0\0\0}\0\0"), SPAN("{}"), "cut short");
  assert_decodes(SPAN("{\0\0\0\0\0\0\0"), SPAN("{\0\0\0\0\0\0\0"), NULL);
}

TEST(what_cannot_be_read_is_an_error) {
  struct stream *stream;
  assert_false(stream_open(&stream, "absent", NULL, &error));
  assert_int_equal(error.system_code, ENOENT);
  assert_false(stream_open(&stream, ".", NULL, &error));
  assert_int_equal(error.system_code, EISDIR);
}

TEST(a_window_reads_any_part_of_plain_and_spooled_files) {
  AUTO_BUFFER plain = {0}, stored = {0};
  add_random_bytes(&plain, 20000, 26);
  add_zstd(&stored, buffer_span(&plain));
  for (int compressed = 0; compressed < 2; compressed++) {
    write_file("input", buffer_span(compressed ? &stored : &plain));
    struct stream *stream;
    struct window window = {.step = 4096};
    assert_true(stream_open(&stream, "input", NULL, &error) && stream_to_blob(stream, &window.blob, &error));
    stream_close(stream);
    for (int round = 0; round < 3000; round++) {
      uint64_t offset = random_below(21000), size = round % 50 ? random_below(5000) : UINT64_MAX;
      struct span expected = span_after(buffer_span(&plain), offset);
      expected.size = MIN(expected.size, size);
      assert_span(window_get(&window, offset, size), expected);
    }
    assert_true(window_finish(&window, &error));
    close(window.blob.descriptor);
    assert_int_equal(window_get(&window, 0, 1).size, 0);
    assert_false(window_finish(&window, &error));
  }
}

TEST(zlib_reads_what_a_sink_writes) {
  for (int round = 0; round < 12; round++) {
    AUTO_BUFFER plain = {0}, found = {0};
    struct sink sink;
    bool gzip = round % 2;
    assert_true(sink_open(&sink, "out", gzip, &error));
    for (int piece = 0; piece < round / 2 * 2; piece++) {
      size_t start = plain.count;
      add_random_bytes(&plain, random_below(200000), round % 3 ? 256 : 2);
      struct span added = span_after(buffer_span(&plain), start);
      if (piece % 4 == 3)
        sink_write(&sink, added);
      else
        buffer_add(&sink.bytes, added);
      sink_drain(&sink);
    }
    assert_true(sink_finish(&sink, &error));

    gzFile file = gzopen("out", "rb");
    found.count = gzfread(buffer_room(&found, plain.count + 1), 1, plain.count + 1, file);
    assert_int_equal(gzdirect(file), !gzip);
    assert_int_equal(gzclose(file), Z_OK);
    assert_span(buffer_span(&found), buffer_span(&plain));
  }
}

TEST(a_sink_reports_a_full_disk_when_it_finishes) {
  for (int gzip = 0; gzip < 2; gzip++) {
    struct sink sink;
    assert_true(sink_open(&sink, "/dev/full", gzip, &error));
    sink_write(&sink, SPAN("bytes"));
    assert_false(sink_finish(&sink, &error));
    assert_int_equal(error.system_code, ENOSPC);
  }
}
