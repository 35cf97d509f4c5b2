/* Pieces of a page that works offline. Every text given here is escaped, so a user's name never becomes
 * markup; tags and classes are the caller's own constants. */
#pragma once

#include "sim/output/formats/block.h"

/* What tells such a page from a file of the user's; see file_mark.h. */
#define HTML_MARK "<meta name=\"generator\" content=\"hpasim\">"

/* From the doctype to <main>, with the style sheets inline: assets/page.css, and `styles`, a list that ends
 * with NULL and may be NULL. The caller closes <main>, before any script. */
void html_begin(GString *page, const char *title, const char *const *styles);
void html_end(GString *page);

/* The Block pointers from index `from` up to `to`. */
void html_blocks(GString *page, const GPtrArray *document, size_t from, size_t to);

/* Text in which a key or a command between backticks becomes <code>. */
void html_sentence(GString *page, const char *text);
/* The format is markup and its arguments are text: html_printf(page, "<td>%s</td>", name). */
void html_printf(GString *page, const char *format, ...) G_GNUC_PRINTF(2, 3);
/* <tag class="css_class">text</tag>; the class may be NULL. */
void html_element(GString *page, const char *tag, const char *css_class, const char *text);
