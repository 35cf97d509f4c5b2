/* Commands that users can paste into a shell. */
#pragma once

#include <glib.h>

/* Appends a space and the word, in quotes if it needs them. */
void shell_append_word(GString *command, const char *word);
