/* Many workloads, each studied alone from what was measured of it: a fit, its test on days that it has not
 * seen, and a proposal.
 *
 * Whatever keeps one workload from a proposal becomes its `why`, and never an error. Workloads share nothing
 * that changes, so several threads may each study one. */
#pragma once

#include "sim/input/live/collect.h"
#include "sim/study/scan/scan_workload.h"

typedef struct {
    GPtrArray *workloads; /* of ScanWorkload */
    char *source;         /* the server's URL */
    double since_s;
    int64_t until_unix_s;
    GPtrArray *notes; /* sentences about all of them */
} Scan;

/* Where a workload's measurements come from. As live_source_fetch(). */
typedef Collected *(*ScanFetch)(void *source, const CollectTarget *target, GError **error);

Scan *scan_new(void);
void scan_free(Scan *scan);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Scan, scan_free)

/* Studies the workloads of `inputs` that may be in the namespace, or with NULL all, and ranks them by risk
 * and then by saving. It fails if there is none, if `fetch` does, or after an interruption. */
bool scan_run(Scan *scan, const Inputs *inputs, const char *namespace_name, ScanFetch fetch, void *source,
              const ScanPlan *plan, GError **error);
