/* A KEDA ScaledJob: a queue's consumer without replicas, whose pods each take one message and end. Plain
 * data. */
#pragma once

#include "models/autoscalers/scaled_job.h"
#include "sim/spec/autoscalers/keda.h"

typedef struct {
    KedaTrigger trigger;
    const char *name; /* of its metric */
    double target;
} JobTrigger;

/* What a Job's pod must have reached for the Job not to count as pending. */
typedef enum {
    JOB_PENDING_UNTIL_SCHEDULED,
    JOB_PENDING_UNTIL_RUNNING,
    JOB_PENDING_UNTIL_READY,
} JobPending;

typedef struct {
    ScaledJobRules rules;
    TimeMs polling_ms;
    bool paused;
    const JobTrigger *triggers;
    size_t trigger_count;
    JobPending pending;
    bool gradual;       /* a new template leaves the running Jobs alone */
    TimeMs deadline_ms; /* of a Job, from its creation; or TIME_NEVER */
    int32_t backoff_limit;
} ScaledJobSpec;

/* By JobStrategy; then NULL. */
extern const char *const JOB_STRATEGY_NAMES[];
