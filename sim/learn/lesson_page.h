/* Lessons as pages that need no other file, script or network. */
#pragma once

#include "sim/learn/telling.h"

#define LESSON_INDEX_FILE "index.html"

/* The name of a lesson's page, for the caller to free. */
char *lesson_page_file(const Lesson *lesson);

GString *lesson_page_index(const GPtrArray *lessons);

/* `next` may be NULL. Without gnuplot, the charts are the terminal's. NULL if gnuplot fails. */
GString *lesson_page(const Telling *telling, const Lesson *next, GError **error);
