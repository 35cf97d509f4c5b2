/* YAML as values, read as kubectl reads it: the last of two equal keys wins, `<<` merges, and an anchor lasts
 * until the end of its document. Aliases share their value, and count at full size against the limits. */
#pragma once

#include "sim/input/document/value.h"

/* A list of the documents in `text`, without the empty ones. `file` must be interned. `malformed`, which may
 * be NULL, tells a mistake in the syntax from input that is past a limit. */
Value *yaml_text_documents(const char *text, const char *file, bool *malformed, GError **error);

/* One value, typed on a command line. Its origin is `option`, which must be interned, without a line. */
const Value *yaml_text_option(const char *text, const char *option, GError **error);
