/* Findings as people read them. A story is a root cause, all that it explains, and the fix; the same fault in
 * several workloads is told once. Words that were never run are shown only as advice, and say so. */
#pragma once

#include "sim/output/formats/screen.h"
#include "sim/record/result.h"

typedef struct {
    size_t stories; /* the other root causes are only named */
    size_t effects; /* of each story, those that get a sentence; the others are only named */
    int column;     /* of the rows' text */
} StoryLayout;

/* The cause of the verdict comes first. Returns the findings that it told in full, as an array that borrows
 * them. */
GPtrArray *story_draw(Screen *screen, const Result *result, StoryLayout layout);

/* Every finding under its cause; those in `told` by name only. Under `check`, `result` and `told` are NULL.
 */
void story_draw_all(Screen *screen, const GPtrArray *findings, const Result *result, GPtrArray *told);
