/* The Job controller, for the Jobs of a ScaledJob. Each has one pod at a time, which takes one message and
 * ends. The workload's replicas are the Jobs that have not finished. */
#pragma once

#include "sim/engine/workload.h"

typedef struct Jobs Jobs;

Jobs *jobs_new(Workload *workload);
void jobs_free(Jobs *jobs);

void jobs_create(Jobs *jobs, int64_t count);
JobCounts jobs_count(const Jobs *jobs);

/* workload->spec has changed. */
void jobs_reconfigure(Jobs *jobs);
