#include "read/xspace/hlo.h"

#include "abi/xspace.h"
#include "base/buffer.h"
#include "wire/proto_read.h"

enum { TUPLE_DEPTH_LIMIT = 8 };

typedef ARRAY(struct span) span_list;

struct module {
  struct hlo_ops *hlo;
  struct strings *strings;
  uint64_t program;
  span_list files, locations, frames;
  buffer text;
  struct hlo_index index;
};

static void load_frame_index(struct module *module, struct span index) {
  struct proto_field field;
  for (struct cursor message = proto_message(index); proto_next(&message, &field);) {
    if (field.number == HLO_INDEX_FILE) ARRAY_PUSH(module->files, field.bytes);
    if (field.number == HLO_INDEX_LOCATION) ARRAY_PUSH(module->locations, field.bytes);
    if (field.number == HLO_INDEX_FRAME) ARRAY_PUSH(module->frames, field.bytes);
  }
}

static struct span follow(struct span message, uint32_t number, const span_list *table) {
  uint64_t position = proto_find(message, number).value;
  return position && position <= table->count ? table->items[position - 1] : SPAN("");
}

// Older compilers give the file and line in place; newer ones give the innermost frame of a stack.
static string_id source_of(struct module *module, struct span metadata) {
  struct span file = proto_find(metadata, HLO_METADATA_FILE).bytes;
  uint64_t line = proto_find(metadata, HLO_METADATA_LINE).value;
  if (!file.size) {
    struct span frame = follow(metadata, HLO_METADATA_FRAME, &module->frames);
    struct span location = follow(frame, HLO_FRAME_LOCATION, &module->locations);
    file = follow(location, HLO_LOCATION_FILE, &module->files);
    line = proto_find(location, HLO_LOCATION_LINE).value;
  }
  return file.size ? strings_format(module->strings, "%.*s:%lld", SPAN_FORMAT(file), (long long)line) : 0;
}

static void add_type(buffer *text, uint64_t type) {
  static const char *const names[] = {
      "invalid", "pred",   "s8",       "s16", "s32", "s64",           "u8",         "u16",       "u32",
      "u64",     "f16",    "f32",      "f64", "",    "opaque",        "c64",        "bf16",      "token",
      "c128",    "f8e5m2", "f8e4m3fn", "s4",  "u4",  "f8e4m3b11fnuz", "f8e5m2fnuz", "f8e4m3fnuz"};
  if (type < COUNT_OF(names))
    buffer_add_text(text, names[type]);
  else
    buffer_format(text, "type%llu", (unsigned long long)type);
}

static void add_dimension(buffer *text, uint64_t size) {
  if (ARRAY_LAST(*text) != '[') buffer_add_char(text, ',');
  buffer_add_int(text, (int64_t)size);
}

// As XLA prints it: f32[8,128], or (f32[8], s32[]) for a tuple.
static void add_shape(buffer *text, struct span shape, unsigned depth) {
  uint64_t type = proto_find(shape, HLO_SHAPE_TYPE).value;
  bool tuple = type == HLO_TYPE_TUPLE;
  add_type(text, type);
  buffer_add_char(text, tuple ? '(' : '[');
  struct proto_field field;
  for (struct cursor message = proto_message(shape); proto_next(&message, &field);) {
    if (tuple && field.number == HLO_SHAPE_MEMBER && depth < TUPLE_DEPTH_LIMIT) {
      if (ARRAY_LAST(*text) != '(') buffer_add_text(text, ", ");
      add_shape(text, field.bytes, depth + 1);
    }
  }
  AUTO_FREE u64_array dimensions = {0};
  if (!tuple) proto_gather(&dimensions, shape, HLO_SHAPE_DIMENSION, PROTO_VARINT);
  ARRAY_EACH (dimension, dimensions) add_dimension(text, *dimension);
  buffer_add_char(text, tuple ? ')' : ']');
}

static bool add_instruction(struct module *module, struct span instruction) {
  struct span name = {0}, metadata = {0};
  struct proto_field field;
  struct cursor message = proto_message(instruction);
  module->text.count = 0;
  while (proto_next(&message, &field)) {
    if (field.number == HLO_INSTRUCTION_NAME) name = field.bytes;
    if (field.number == HLO_INSTRUCTION_METADATA) metadata = field.bytes;
    if (field.number == HLO_INSTRUCTION_SHAPE) add_shape(&module->text, field.bytes, 0);
  }
  struct hlo_ops *hlo = module->hlo;
  if (name.size &&
      keys_add(&hlo->keys, module->program, strings_add(module->strings, name)) == hlo->ops.count)
    ARRAY_PUSH(
        hlo->ops,
        (struct hlo_op){strings_add(module->strings, proto_find(metadata, HLO_METADATA_SCOPE).bytes),
                        source_of(module, metadata), strings_add(module->strings, buffer_span(&module->text)),
                        hlo->with_costs ? hlo_cost_of(&module->index, instruction) : (struct hlo_cost){0}});
  return !message.failed;
}

static bool add_each(struct module *module, struct span bytes, uint32_t number,
                     bool (*add)(struct module *, struct span)) {
  struct proto_field field;
  struct cursor message = proto_message(bytes);
  bool whole = true;
  while (proto_next(&message, &field))
    if (field.number == number) whole &= add(module, field.bytes);
  return whole && !message.failed;
}

static bool add_computation(struct module *module, struct span computation) {
  return add_each(module, computation, HLO_COMPUTATION_INSTRUCTION, add_instruction);
}

static bool index_computation(struct module *module, struct span computation) {
  hlo_index_add(&module->index, computation);
  return true;
}

static bool add_module(struct module *module, struct span bytes) {
  struct hlo_ops *hlo = module->hlo;
  string_id name = strings_add(module->strings, proto_find(bytes, HLO_MODULE_NAME).bytes);
  if (name && keys_add(&hlo->modules, name, 0) == hlo->programs.count)
    ARRAY_PUSH(hlo->programs, module->program);
  load_frame_index(module, proto_find(bytes, HLO_MODULE_FRAME_INDEX).bytes);
  if (hlo->with_costs) add_each(module, bytes, HLO_MODULE_COMPUTATION, index_computation);
  return add_each(module, bytes, HLO_MODULE_COMPUTATION, add_computation);
}

bool hlo_ops_add(struct hlo_ops *hlo, struct strings *strings, uint64_t program, struct span proto) {
  struct module module = {hlo, strings, program};
  bool whole = add_each(&module, proto, HLO_MODULE, add_module);
  ARRAY_FREE(module.files);
  ARRAY_FREE(module.locations);
  ARRAY_FREE(module.frames);
  buffer_free(&module.text);
  hlo_index_free(&module.index);
  return whole;
}

bool hlo_program_named(const struct hlo_ops *hlo, string_id module, uint64_t *program) {
  uint32_t row = keys_find(&hlo->modules, module, 0);
  if (row != NONE) *program = hlo->programs.items[row];
  return row != NONE;
}

struct hlo_op hlo_op_find(const struct hlo_ops *hlo, uint64_t program, string_id name) {
  uint32_t row = keys_find(&hlo->keys, program, name);
  return row == NONE ? (struct hlo_op){0} : hlo->ops.items[row];
}

void hlo_ops_free(struct hlo_ops *hlo) {
  keys_free(&hlo->keys);
  keys_free(&hlo->modules);
  ARRAY_FREE(hlo->ops);
  ARRAY_FREE(hlo->programs);
}
