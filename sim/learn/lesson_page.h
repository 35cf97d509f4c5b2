/* A lesson as a page that needs no other file and no network. It holds the text as plain HTML, and a run for
 * every position of its controls, so it is the same from a disk as from `serve`. */
#pragma once

#include "sim/learn/lesson_index.h"
#include "sim/learn/telling.h"

typedef struct {
    const GPtrArray *index; /* of IndexEntry */
    bool served;            /* the playground is at hand */
} LessonSite;

/* Fails as figure_runs_json() does. */
GString *lesson_page(const Telling *telling, const LessonSite *site, GError **error);
