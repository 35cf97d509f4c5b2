/* A workload's time scaled to zero, in words. Both are for the caller to free. */
#pragma once

#include "sim/record/result.h"

/* "for 7h20m (92%), at most 3h55m at a time; 1 activation" */
char *zero_text_summary(const WorkloadResult *workload, double duration_s);

/* "the slowest took 5m10s, from 4h: noticing 10s, node 2m, ...", or NULL if it was never activated. */
char *zero_text_slowest_activation(const ZeroStats *zero);
