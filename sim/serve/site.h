/* What `serve` was started on, and its pages. Files are read afresh for each page and each run. */
#pragma once

#include "sim/commands/commands.h"
#include "sim/learn/lesson.h"

typedef struct {
    const Options *options;
    GStrv files;        /* the user's scenario and manifests; NULL for none */
    GStrv lesson_files; /* a teacher's own; likewise */
} Site;

/* Tells the lessons from the other files, for which it runs each script in a process of its own. */
void site_open(Site *site, const Options *options);
void site_clear(Site *site);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Site, site_clear)

/* An array that owns its Lessons. A teacher's takes the place of a built-in one of the same name. */
GPtrArray *site_lessons(const Site *site, GError **error);

/* The page in that file of the site, such as "lag.html"; "" is the one to start on. For the caller to free.
 * Where there is no such page it is empty. */
char *site_page(const Site *site, const char *file, GError **error);
