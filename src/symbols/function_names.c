// The names of functions in DWARF, spelled as their symbols would be, so that inlined and separate copies of
// one function share a name. GCC gives no mangled name to a function that is private to its file.
#include <dwarf.h>

#include "symbols/debug_info.h"
#include "symbols/demangle.h"

enum { SCOPE_LIMIT = 32, REFERENCE_LIMIT = 8 };

static const char *text_of(Dwarf_Die *entry, unsigned name) {
  Dwarf_Attribute attribute;
  return dwarf_formstring(dwarf_attr_integrate(entry, name, &attribute));
}

static const char *mangled_name_of(Dwarf_Die *entry) {
  const char *name = text_of(entry, DW_AT_linkage_name);
  name = name ? name : text_of(entry, DW_AT_MIPS_linkage_name);
  // In C it is only an alias for the linker.
  return name && (span_starts_with(span_of(name), "_Z") || span_starts_with(span_of(name), "_R")) ? name
                                                                                                  : NULL;
}

static Dwarf_Die declaration_of(Dwarf_Die entry) {
  Dwarf_Attribute attribute;
  Dwarf_Die next;
  for (int i = 0; i < REFERENCE_LIMIT; i++, entry = next)
    if (!dwarf_formref_die(dwarf_attr(&entry, DW_AT_abstract_origin, &attribute), &next) &&
        !dwarf_formref_die(dwarf_attr(&entry, DW_AT_specification, &attribute), &next))
      break;
  return entry;
}

// Entries lie in depth-first order, so the way down to one is through the last child that is not after it.
static bool child_toward(Dwarf_Die *parent, const Dwarf_Die *target, Dwarf_Die *child) {
  if (dwarf_child(parent, child) != 0) return false;
  for (Dwarf_Die next; child->addr != target->addr && dwarf_siblingof(child, &next) == 0 &&
                       (const char *)next.addr <= (const char *)target->addr;)
    *child = next;
  return true;
}

static void add_name(buffer *out, Dwarf_Die *function, int depth);

static void add_scope(buffer *out, size_t start, Dwarf_Die *scope, bool is_callable, int depth) {
  int tag = dwarf_tag(scope);
  const char *name = dwarf_diename(scope);
  if (tag == DW_TAG_lexical_block) return;
  if (tag == DW_TAG_subprogram) {
    out->count = start;
    add_name(out, scope, depth + 1);
  } else if (name) {
    buffer_add_text(out, name);
  } else {
    buffer_add_text(out, tag == DW_TAG_namespace ? "(anonymous namespace)"
                         : is_callable           ? "{lambda}"
                                                 : "{unnamed type}");
  }
  buffer_add_text(out, "::");
}

static void add_scopes(buffer *out, Dwarf_Die *function, bool is_callable, int depth) {
  Dwarf_Die target = declaration_of(*function), scope, child;
  if (!dwarf_diecu(&target, &scope, NULL, NULL)) return;
  int language = dwarf_srclang(&scope);
  if (language == DW_LANG_C89 || language == DW_LANG_C || language == DW_LANG_C99 || language == DW_LANG_C11)
    return;
  size_t start = out->count;
  for (int level = 0;
       level < SCOPE_LIMIT && child_toward(&scope, &target, &child) && child.addr != target.addr;
       level++, scope = child)
    add_scope(out, start, &child, is_callable, depth);
}

static void add_name(buffer *out, Dwarf_Die *function, int depth) {
  const char *mangled = mangled_name_of(function), *plain = text_of(function, DW_AT_name);
  if (mangled) demangle(out, span_of(mangled));
  if (mangled || !plain) return;
  if (depth < 2) add_scopes(out, function, span_starts_with(span_of(plain), "operator()"), depth);
  buffer_add_text(out, plain);
}

void dwarf_function_name(buffer *out, Dwarf_Die *function) { add_name(out, function, 0); }
