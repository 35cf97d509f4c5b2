/* Users' text, made fit to be shown: one line of valid UTF-8 that cannot control a terminal or break XML. */
#pragma once

#include <glib.h>

/* Line breaks and tabs become spaces, and any other character that does not print becomes U+FFFD. For the
 * caller to free. */
char *plain_text(const char *text);

/* The cells of a terminal that plain text takes up. */
int plain_text_width(const char *plain);

/* Plain text of at most `width` cells, with an ellipsis in place of its middle if need be. */
char *plain_text_within(const char *text, int width);

/* Likewise, with an ellipsis in place of its last words. */
char *plain_text_start(const char *text, int width);

/* A sentence cut at the backticks around a key or a command, as in "without `behavior`, it may double": every
 * second piece is such code, and has only letters, digits, spaces and "_.=-". For the caller to free. */
GStrv plain_text_split_code(const char *sentence);
