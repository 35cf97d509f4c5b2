/* Advice about the timeouts and retries that a workload's requests come with. Those of its own load are in
 * its `app`, and those of a call are in the caller's entry. */
#pragma once

#include "sim/record/findings/advice.h"

/* The shortest timeout and the most retries among all who send it requests. */
typedef struct {
    double timeout_s;
    int32_t retries;
} CallerPolicy;

CallerPolicy report_callers(const Report *report, double at_s);

/* For all who send it requests. The first leaves a longer timeout as it is. */
void report_raise_timeout(Report *report, double timeout_s);
void report_set_retries(Report *report, int32_t retries);

/* A setting of one entry of any workload's calls. */
void report_set_in_call(Report *report, const WorkloadSpec *caller, size_t entry, const char *key,
                        double value);

/* Says which service's calls the latest finding is about. */
void report_callee(Report *report, size_t service);
