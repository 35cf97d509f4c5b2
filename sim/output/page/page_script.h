/* The script of a page. Its modules (assets/) and its data go into the page itself, which therefore works
 * from any host and from a disk, and fetches nothing. */
#pragma once

#include "sim/output/formats/json_parts.h"

/* For the end of <body>: `entry`, such as "lesson.js", with all that it imports, and what pageData() gives
 * it. Takes over `data`. */
void page_script_append(GString *page, const char *entry, json_t *data);

/* A large value as a short string, which unpack() of page.js turns back. Takes over `value`. */
json_t *page_script_pack(json_t *value);

/* Without spaces, and with nothing in it that could end a <script>. For the caller to free. */
char *page_script_json(const json_t *value);
