#include "view/http_library.h"

#include <dlfcn.h>

struct http_library http;

bool http_library_load(struct error *error) {
  void *library = dlopen("libmicrohttpd.so.12", RTLD_NOW);
#define AND_FOUND(name) &&(http.name = dlsym(library, "MHD_" #name))
  if (library HTTP_FUNCTIONS(AND_FOUND)) return true;
  error_set(error, "cannot load the server's library: %s", dlerror());
  return FAIL_FIX(error, "install libmicrohttpd, or write the page with sonde convert -o page.html");
}
