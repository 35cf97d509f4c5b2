/* The call graph on the screen of a run: who calls whom, where the latency went, and how busy the
 * dependencies were. */
#pragma once

#include "sim/output/formats/screen.h"
#include "sim/record/result.h"

/* One line of the tree. A service with several callers has its figures and callees under the first. */
typedef struct {
    size_t service;
    int depth;
    size_t parent;          /* the line of its caller; its own at depth 0 */
    const CallResult *call; /* NULL at depth 0 */
    bool repeated;
} TierLine;

/* An array of at most `most` TierLine, each caller before its callees. If not all fit, it has the first of
 * the `ranked` workloads with their callers, and then what else has room. */
GArray *tiers_tree(const Result *result, const GPtrArray *ranked, size_t most);

/* The first two cells of a line: the indented name, and the call's share of its caller's latency. */
void tiers_add_cells(Table *table, const Result *result, const TierLine *line);

/* A row that splits a workload's latency among its calls and itself; nothing if it has no calls. */
void tiers_draw_latency(Screen *screen, const WorkloadResult *workload, int column);

/* A row for each of the `most` that came closest to a limit. Returns how many it left off. */
size_t tiers_draw_dependencies(Screen *screen, const Result *result, size_t most, int column);
