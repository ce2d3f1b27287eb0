// Functions with the kinds of name that symbol tables hold. It is never run.
#include <stdio.h>

#define FUNCTION(identifier, symbol)                                                                         \
  int identifier(void) __asm__(symbol);                                                                      \
  int identifier(void) { return puts(#identifier) + 1; }

FUNCTION(method, "_ZN5space3BoxIiE4openEPKc")
FUNCTION(clone_of_function, "_Z5parsev.cold")
FUNCTION(legacy_rust, "_ZN4core3fmt5write17h0123456789abcdefE")
FUNCTION(current_rust, "_RNvNtCs1234_7mycrate6module8function")
FUNCTION(in_android_loader, "__dl__ZN6Config4readEv")
FUNCTION(not_mangled, "_Zebra")
FUNCTION(strong, "strong")

int weak_alias(void) __attribute__((weak, alias("strong")));
int underscored(void) __asm__("__strong") __attribute__((alias("strong")));

int main(void) { return 0; }
