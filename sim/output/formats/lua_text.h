/* Users' text as Lua source. What is appended is one line of valid UTF-8, which Lua reads back as the same
 * bytes; so it is safe in a comment too. */
#pragma once

#include <glib.h>

void lua_text_append_string(GString *text, const char *string);

/* `name = `, or `["any other text"] = `. */
void lua_text_append_key(GString *text, const char *key);
