/* A workload's sleep in words. Both are for the caller to free. */
#pragma once

#include "sim/record/result.h"

/* "asleep for 7h20m (92%), the longest sleep 3h55m; 1 wake" */
char *zero_text_summary(const WorkloadResult *workload, double duration_s);

/* "the slowest took 5m10s, from 4h: noticing 10s, node 2m, ...", or NULL if it never woke. */
char *zero_text_slowest_activation(const ZeroStats *zero);
