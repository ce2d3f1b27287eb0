#include "read/nx/spirv.h"

#include "wire/cursor.h"

enum { SPIRV_MAGIC = 0x07230203, HEADER_WORDS = 5, WORD_SIZE = 4 };
enum { OP_STRING = 7, OP_EXT_INST_IMPORT = 11, OP_EXT_INST = 12, DEBUG_OPERATION = 2 };

struct module {
  struct keys debug_sets, strings;
  ARRAY(struct span) texts; // by string
};

static bool next_instruction(struct cursor *cursor, uint32_t *opcode, struct cursor *operands) {
  uint32_t first = cursor_u32(cursor), count = first >> 16;
  if (!count) return false;
  *opcode = first & 0xFFFF;
  *operands = cursor_over(cursor_array(cursor, count - 1, WORD_SIZE), false);
  return !cursor->failed;
}

static void take_definition(struct module *module, uint32_t opcode, struct cursor operands) {
  if (opcode != OP_STRING && opcode != OP_EXT_INST_IMPORT) return;
  uint32_t id = cursor_u32(&operands);
  struct span text = cursor_text(&operands);
  if (opcode == OP_STRING && keys_add(&module->strings, id, 0) == module->texts.count)
    ARRAY_PUSH(module->texts, text);
  if (opcode == OP_EXT_INST_IMPORT && span_is(text, "NonSemantic.Graph.DebugInfo.1"))
    keys_add(&module->debug_sets, id, 0);
}

static void take_name(struct nx_names *names, const struct module *module, struct cursor operands) {
  cursor_array(&operands, 2, WORD_SIZE); // its own type and result
  uint32_t set = cursor_u32(&operands), instruction = cursor_u32(&operands);
  cursor_u32(&operands); // the graph
  uint32_t string = keys_find(&module->strings, cursor_u32(&operands), 0);
  if (instruction != DEBUG_OPERATION || keys_find(&module->debug_sets, set, 0) == NONE ||
      string >= module->texts.count)
    return;
  string_id name = strings_add(&names->texts, module->texts.items[string]);
  names->longest = MAX(names->longest, module->texts.items[string].size);
  while (cursor_left(&operands)) {
    uint32_t result = cursor_u32(&operands);
    if (keys_find(&module->strings, result, 0) == NONE &&
        keys_add(&names->results, result, 0) == names->by_result.count)
      ARRAY_PUSH(names->by_result, name);
  }
}

void nx_names_read(struct nx_names *names, struct span bytes) {
  struct cursor body = cursor_over(bytes, false), operands;
  if (cursor_u32(&body) != SPIRV_MAGIC) return;
  cursor_array(&body, HEADER_WORDS - 1, WORD_SIZE);
  struct module module = {0};
  uint32_t opcode;
  for (struct cursor cursor = body; next_instruction(&cursor, &opcode, &operands);)
    take_definition(&module, opcode, operands);
  for (struct cursor cursor = body; next_instruction(&cursor, &opcode, &operands);)
    if (opcode == OP_EXT_INST) take_name(names, &module, operands);
  keys_free(&module.debug_sets);
  keys_free(&module.strings);
  ARRAY_FREE(module.texts);
}

struct span nx_name_of(const struct nx_names *names, uint64_t result) {
  uint32_t row = keys_find(&names->results, result, 0);
  return strings_span(&names->texts, row == NONE ? 0 : names->by_result.items[row]);
}

void nx_names_free(struct nx_names *names) {
  strings_free(&names->texts);
  keys_free(&names->results);
  ARRAY_FREE(names->by_result);
}
