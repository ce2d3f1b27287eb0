// The driver's two descriptions of a pipeline, which may each come in a frame. Errors give the cause alone.
#pragma once

#include "base/buffer.h"

// Narrows the file to the debug database's text.
bool nx_database_payload(struct span *file, struct error *error);
// The info file: the stripes in use, in the order in which they run.
bool nx_info_parse(struct span file, bool is_text, u32_array *stripes, struct error *error);
