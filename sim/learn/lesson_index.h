/* The list of a site's lessons, and its page. The built-in lessons keep their order, and others follow. */
#pragma once

#include "sim/learn/lesson.h"

#define LESSON_INDEX_FILE "index.html"
#define PLAYGROUND_FILE "playground.html"

typedef struct {
    char *file, *title, *question;
} IndexEntry;

/* The name of a lesson's page, for the caller to free. */
char *lesson_page_file(const Lesson *lesson);

/* Fails if two pages of a site would have one name. */
bool lesson_index_check_names(const GPtrArray *lessons, GError **error);

/* An array of IndexEntry: these lessons, and the others that the index in `folder` lists and whose pages are
 * still there. `folder` may be NULL. */
GPtrArray *lesson_index_new(const GPtrArray *lessons, const char *folder);

/* The entry after that lesson's, or NULL. */
const IndexEntry *lesson_index_next(const GPtrArray *index, const Lesson *lesson);

void lesson_index_append_link(GString *page, const IndexEntry *entry);

/* A page that is `served` also leads to the playground. */
GString *lesson_index_page(const GPtrArray *index, bool served);
