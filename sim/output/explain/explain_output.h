/* What `explain` gives: the episodes of a run, and a remedy for the worst of them. */
#pragma once

#include "sim/output/formats/json_parts.h"
#include "sim/output/formats/screen.h"
#include "sim/study/remedies.h"

typedef struct {
    const Result *result;   /* with its episodes and findings */
    const GPtrArray *worst; /* of Episode: the shortages, then the surpluses */
    const GArray *remedies; /* of Remedy, one for each of those */
} Explanation;

json_t *json_of_explanation(const Explanation *explanation);
void explain_screen_draw(Screen *screen, const Explanation *explanation);
