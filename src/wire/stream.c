// A stream is a file under any number of decoding layers, each of them a stream itself.
#include "wire/stream.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/bounds.h"
#include "base/files.h"
#include "base/scratch.h"
#include "wire/decoder.h"

enum { PIECE_SIZE = 64 << 10, LAYER_LIMIT = 4 };

struct stream {
  buffer peeked;
  size_t peeked_taken;
  bool ended;
  bool had_mark;  // of byte order
  uint64_t given; // bytes so far

  // The file
  int descriptor;
  bool used_in_place; // its bytes are the stream's, and it can seek
  struct progress *progress;

  // A layer
  struct stream *below;
  const struct decoder *decoder;
  void *state;
  buffer piece;
  struct span undecoded;
  const char *damage;
};

static bool read_file(struct stream *stream, struct decoder_room *room, struct error *error) {
  ssize_t got = read(stream->descriptor, room->at, room->size);
  if (got < 0) return errno == EINTR || FAIL_SYSTEM(error, "cannot read it");
  stream->ended = got == 0;
  room->at += got;
  room->size -= (size_t)got;
  progress_advance(stream->progress, (uint64_t)got);
  return true;
}

static bool read_layer(struct stream *stream, struct decoder_room *room, struct error *error) {
  if (!stream->undecoded.size) {
    stream->piece.count = 0;
    if (!stream_read(stream->below, &stream->piece, PIECE_SIZE, error)) return false;
    stream->undecoded = buffer_span(&stream->piece);
  }
  size_t room_before = room->size;
  stream->damage = stream->decoder->step(stream->state, &stream->undecoded, room);
  bool drained = !stream->piece.count && room->size == room_before;
  if (drained && !stream->damage) stream->damage = stream->decoder->ending(stream->state);
  stream->ended = drained || stream->damage;
  return true;
}

uint64_t stream_file_bytes(const struct stream *stream) {
  while (stream->below) stream = stream->below;
  return stream->given;
}

static bool read_fresh(struct stream *stream, buffer *bytes, size_t size, struct error *error) {
  struct decoder_room room = {buffer_room(bytes, size), size};
  while (room.size && !stream->ended)
    if (!(stream->below ? read_layer(stream, &room, error) : read_file(stream, &room, error))) return false;
  bytes->count += size - room.size;
  stream->given += size - room.size;
  return bounds_check_expansion(stream_file_bytes(stream), stream->given, error);
}

static struct span peeked_bytes(const struct stream *stream, size_t size) {
  struct span waiting = span_after(buffer_span(&stream->peeked), stream->peeked_taken);
  return (struct span){waiting.data, MIN(waiting.size, size)};
}

bool stream_read(struct stream *stream, buffer *bytes, size_t size, struct error *error) {
  struct span waiting = peeked_bytes(stream, size);
  buffer_add(bytes, waiting);
  stream->peeked_taken += waiting.size;
  return read_fresh(stream, bytes, size - waiting.size, error);
}

bool stream_check_whole(const struct stream *stream, struct error *error) {
  struct stat status;
  return !stream->used_in_place || fstat(stream->descriptor, &status) != 0 ||
         bounds_check_whole((uint64_t)status.st_size, error);
}

bool stream_read_all(struct stream *stream, buffer *text, struct error *error) {
  enum { PIECE = 1 << 20 };
  if (!stream_check_whole(stream, error)) return false;
  for (size_t had = SIZE_MAX; had != text->count;) {
    had = text->count;
    if (had >= PIECE) ARRAY_PREFAULT(*text, PIECE);
    if (!stream_read(stream, text, PIECE, error) || !bounds_check_whole(text->count, error)) return false;
  }
  return true;
}

bool stream_peek(struct stream *stream, size_t size, struct span *bytes, struct error *error) {
  if (!read_fresh(stream, &stream->peeked, size - peeked_bytes(stream, size).size, error)) return false;
  *bytes = peeked_bytes(stream, size);
  return true;
}

static const struct decoder *decoder_for(struct span head) {
  static const struct decoder *const decoders[] = {&gzip_decoder, &zstd_decoder, &wide_text_decoder};
  for (size_t i = 0; i < COUNT_OF(decoders); i++)
    if (decoders[i]->recognises(head)) return decoders[i];
  return NULL;
}

static bool add_layers(struct stream **stream, struct error *error) {
  for (int layers = 0;; layers++) {
    struct span head;
    // ISA-L decodes a piece ahead, and on meeting damage hands out only as much as it has room for.
    if (!stream_peek(*stream, layers ? PIECE_SIZE : DECODER_HEAD_SIZE, &head, error)) return false;
    if (span_starts_with(head, "\xef\xbb\xbf")) {
      (*stream)->peeked_taken += 3;
      (*stream)->used_in_place = false;
      (*stream)->had_mark = true;
    }
    const struct decoder *decoder = decoder_for(head);
    if (!decoder) return true;
    if (layers == LAYER_LIMIT) {
      error_set(error, "it is compressed more than %d times over", LAYER_LIMIT);
      return FAIL_FIX(error, "decompress it first");
    }
    struct stream *layer = NEW(struct stream, 1);
    *layer = (struct stream){.below = *stream, .decoder = decoder, .state = decoder->open(head)};
    *stream = layer;
  }
}

// The stream owns the descriptor.
static bool adopt(struct stream **stream, int descriptor, struct progress *progress, struct error *error) {
  if (descriptor < 0) return FAIL_SYSTEM(error, "cannot open it");
  struct stat status;
  bool regular = fstat(descriptor, &status) == 0 && S_ISREG(status.st_mode);
  *stream = NEW(struct stream, 1);
  (*stream)->descriptor = descriptor;
  (*stream)->used_in_place = regular && lseek(descriptor, 0, SEEK_CUR) == 0;
  (*stream)->progress = progress;
  if (add_layers(stream, error)) return true;
  stream_close(*stream);
  return false;
}

bool stream_open(struct stream **stream, const char *path, struct progress *progress, struct error *error) {
  bool standard = strcmp(path, "-") == 0;
  return adopt(stream, standard ? fcntl(STDIN_FILENO, F_DUPFD_CLOEXEC, 0) : open(path, O_RDONLY | O_CLOEXEC),
               progress, error);
}

void stream_close(struct stream *stream) {
  while (stream) {
    struct stream *below = stream->below;
    if (below)
      stream->decoder->close(stream->state);
    else
      close(stream->descriptor);
    buffer_free(&stream->peeked);
    buffer_free(&stream->piece);
    free(stream);
    stream = below;
  }
}

const char *stream_damage(const struct stream *stream) {
  const char *innermost = NULL;
  for (; stream; stream = stream->below)
    if (stream->damage) innermost = stream->damage;
  return innermost;
}

bool stream_is_marked_as_text(const struct stream *stream) {
  for (; stream; stream = stream->below)
    if (stream->had_mark || stream->decoder == &wide_text_decoder) return true;
  return false;
}

bool stream_read_file(const char *path, buffer *text, struct error *error) {
  struct stream *stream;
  if (!stream_open(&stream, path, NULL, error)) return FAIL_IN(error, "%s", path);
  bool ok = stream_read_all(stream, text, error);
  if (ok && stream_damage(stream)) ok = FAIL(error, "%s", stream_damage(stream));
  stream_close(stream);
  return ok || FAIL_IN(error, "%s", path);
}

static bool spool(struct stream *stream, struct blob *blob, struct error *error) {
  AUTO_BUFFER piece = {0};
  do {
    piece.count = 0;
    if (!stream_read(stream, &piece, 1 << 20, error)) return false;
    if (!descriptor_write_all(blob->descriptor, buffer_span(&piece))) {
      scratch_explain_failure(error);
      return false;
    }
    blob->size += piece.count;
  } while (piece.count);
  return true;
}

bool stream_to_blob(struct stream *stream, struct blob *blob, struct error *error) {
  *blob = (struct blob){.descriptor = -1};
  if (stream->used_in_place) {
    struct stat status;
    if (fstat(stream->descriptor, &status) != 0) return FAIL_SYSTEM(error, "cannot read it");
    *blob = (struct blob){fcntl(stream->descriptor, F_DUPFD_CLOEXEC, 0), (uint64_t)status.st_size};
    stream->given = blob->size;
    return blob->descriptor >= 0 || FAIL_SYSTEM(error, "cannot open it");
  }
  if (!scratch_descriptor(&blob->descriptor, error)) return false;
  if (spool(stream, blob, error)) return true;
  close(blob->descriptor);
  blob->descriptor = -1;
  return false;
}

bool stream_rewind(struct stream **stream, struct blob blob, struct error *error) {
  lseek(blob.descriptor, 0, SEEK_SET);
  struct stream *fresh;
  if (!adopt(&fresh, fcntl(blob.descriptor, F_DUPFD_CLOEXEC, 0), NULL, error)) return false;
  fresh->damage = stream_damage(*stream);
  stream_close(*stream);
  *stream = fresh;
  return true;
}

bool stream_peek_end(const struct stream *stream, size_t size, buffer *end) {
  struct stat status;
  if (!stream->used_in_place || fstat(stream->descriptor, &status) != 0) return false;
  size = MIN(size, (size_t)status.st_size);
  ssize_t got = pread(stream->descriptor, buffer_room(end, size), size, status.st_size - (off_t)size);
  end->count += (size_t)MAX(got, 0);
  return got == (ssize_t)size;
}

char *path_without_compression(const char *path) {
  const char *dot = strrchr(path, '.');
  bool has_ending = dot && (strcmp(dot, ".gz") == 0 || strcmp(dot, ".zst") == 0);
  return has_ending ? span_copy(span_between(path, dot)) : NULL;
}

bool stream_read_head(const char *path, size_t size, buffer *head) {
  struct stream *stream;
  struct error ignored;
  if (!path_is_file(path) || !stream_open(&stream, path, NULL, &ignored)) return false;
  bool ok = stream_read(stream, head, size, &ignored);
  stream_close(stream);
  return ok;
}
