/* Sets of words, to hold two lists of names to each other. A set owns its words. */
#pragma once

#include <glib.h>

GHashTable *word_set_new(void);

/* Adds the pattern's first group, wherever it matches. */
void add_matches(GHashTable *words, const char *pattern, const char *text);

/* The test fails with "PLACE: WORD FAULT" for each word that `others` lacks. */
void expect_within(GHashTable *words, GHashTable *others, const char *place, const char *fault);
