/* Where the keys of a script's table constructors are written. Lua keeps no such record, so the text is
 * scanned. Only messages depend on the answer. */
#pragma once

#include <glib.h>

GHashTable *key_lines_scan(const char *text);

/* The line of `key` in the table that is made on `table_line`; that line, if the key is not written there. */
int key_lines_find(GHashTable *lines, int table_line, const char *key);
