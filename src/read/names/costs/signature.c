#include "read/names/costs/signature.h"

#include <strings.h>

enum dtype dtype_named(struct span name) {
  static const char *const spellings[][6] = {
      [DTYPE_FLOAT64] = {"double", "fp64"},
      [DTYPE_FLOAT32] = {"float", "fp32"},
      [DTYPE_FLOAT16] = {"half", "fp16"},
      [DTYPE_BFLOAT16] = {"bfloat16", "bfp16", "bf16"},
      [DTYPE_INT64] = {"long", "long int", "long long", "__int64", "int64", "uint64"},
      [DTYPE_INT32] = {"int", "unsigned int", "int32", "uint32"},
      [DTYPE_INT16] = {"short", "short int", "int16", "uint16"},
      [DTYPE_INT8] = {"signed char", "unsigned char", "char", "byte", "int8", "uint8"},
      [DTYPE_BOOL] = {"bool"},
      [DTYPE_COMPLEX64] = {"complex<float>", "complexfloat"},
      [DTYPE_COMPLEX128] = {"complex<double>", "complexdouble"},
  };
  span_take_prefix(&name, "c10::");
  if (span_starts_with(name, "Float8_")) return DTYPE_FLOAT8;
  for (size_t type = 0; type < COUNT_OF(spellings); type++)
    for (size_t i = 0; i < COUNT_OF(spellings[0]) && spellings[type][i]; i++)
      if (name.size == strlen(spellings[type][i]) &&
          strncasecmp(name.data, spellings[type][i], name.size) == 0)
        return (enum dtype)type;
  return DTYPE_UNKNOWN;
}

double numbers_product(const struct numbers *numbers, size_t first) {
  double product = 1;
  for (size_t i = first; i < numbers->count; i++) product *= numbers->items[i];
  return product;
}

// "[2, 2]", "2,2", "True" or "0.". False for anything else, such as the dimensions of a list of tensors.
static bool parse_numbers(struct span text, struct numbers *numbers) {
  text = span_trim(text);
  if (span_ends_with(text, "]") && span_take_prefix(&text, "[")) text.size--;
  for (text = span_trim(text); text.size; numbers->count++) {
    struct span item = span_trim(span_take_until(&text, ','));
    if (numbers->count == RANK_LIMIT) return false;
    double *value = &numbers->items[numbers->count];
    char digits[40] = "", *end;
    memcpy(digits, item.data, MIN(item.size, sizeof digits - 1));
    *value = strtod(digits, &end);
    if (span_is(item, "True") || span_is(item, "False"))
      *value = item.data[0] == 'T';
    else if (*end || end == digits)
      return false;
  }
  return true;
}

struct items {
  size_t count;
  struct span texts[ARGUMENT_LIMIT];
};

// torch_npu writes one string, with semicolons between the arguments. Texts last until `json` is closed.
static bool split(struct json *json, struct json_value list, struct items *items) {
  items->count = 0;
  *json = json_over(list.type == JSON_ARRAY ? list.text : (struct span){0});
  for (bool entered = json_enter(json, '['); entered && json_next_element(json);) {
    if (items->count == ARGUMENT_LIMIT) return false;
    items->texts[items->count++] = json_value(json).text;
  }
  for (struct span rest = list.type == JSON_STRING ? list.text : SPAN(""); rest.size;) {
    if (items->count == ARGUMENT_LIMIT) return false;
    items->texts[items->count++] = span_trim(span_take_until(&rest, ';'));
  }
  return !json->failed_at;
}

static struct span item_at(const struct items *items, size_t index) {
  return index < items->count ? items->texts[index] : SPAN("");
}

static void parse_tensor(struct operand *operand, struct span dims, struct span strides) {
  struct numbers steps = {0};
  operand->is_tensor = operand->type && parse_numbers(dims, &operand->dims);
  bool has_steps = parse_numbers(strides, &steps) && steps.count == operand->dims.count;
  operand->stored = 1;
  for (size_t i = 0; i < operand->dims.count; i++) {
    double size = operand->dims.items[i];
    operand->is_tensor &= size >= 0 && size < 0x1p53;
    operand->stored *= has_steps && steps.items[i] == 0 ? MIN(size, 1) : size;
  }
}

bool signature_parse(struct signature *signature, const struct recorded_arguments *recorded) {
  enum { DIMS, TYPES, SCALARS, STRIDES, LISTS };
  const struct json_value lists[LISTS] = {recorded->dims, recorded->types, recorded->scalars,
                                          recorded->strides};
  struct json parsers[LISTS];
  struct items items[LISTS];
  bool ok = recorded->dims.type && recorded->types.type;
  for (size_t i = 0; i < LISTS; i++) ok &= split(&parsers[i], lists[i], &items[i]);
  *signature = (struct signature){items[TYPES].count};
  for (size_t i = 0; ok && i < signature->count; i++) {
    struct operand *operand = &signature->operands[i];
    operand->type = dtype_named(item_at(&items[TYPES], i));
    parse_tensor(operand, item_at(&items[DIMS], i), item_at(&items[STRIDES], i));
    if (!parse_numbers(item_at(&items[SCALARS], i), &operand->scalar)) operand->scalar.count = 0;
  }
  for (size_t i = 0; i < LISTS; i++) json_close(&parsers[i]);
  return ok;
}
