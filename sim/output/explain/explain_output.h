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

/* --workload narrows it to that workload, and to the shortages of those that it calls. */
bool explain_covers(const Spec *spec, const char *workload, bool surplus);

/* Whether slow calls are followed from here: the picked workload, or else each front door. */
bool explain_starts_at(const Spec *spec, const WorkloadSpec *workload);

/* Pointers to the worst `most` episodes that it covers, worst first. */
GPtrArray *explain_worst(const Result *result, bool surplus, size_t most);

json_t *json_of_explanation(const Explanation *explanation);
void explain_screen_draw(Screen *screen, const Explanation *explanation);
