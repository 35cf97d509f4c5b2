/* How many Jobs a KEDA ScaledJob creates at one poll. The rules are those of pkg/scaling/scaledjob and
 * pkg/scaling/executor/scale_jobs.go. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

typedef enum {
    JOB_STRATEGY_DEFAULT,
    JOB_STRATEGY_CUSTOM,
    JOB_STRATEGY_ACCURATE,
    JOB_STRATEGY_EAGER,
} JobStrategy;

/* multipleScalersCalculation. */
typedef enum {
    JOB_TRIGGERS_MAX,
    JOB_TRIGGERS_MIN,
    JOB_TRIGGERS_AVG,
    JOB_TRIGGERS_SUM,
} JobTriggerRule;

typedef struct {
    int32_t min_jobs; /* at most `max_jobs` */
    int32_t max_jobs;
    int32_t most_scaled; /* what the strategies take for the maximum: usually max_jobs - min_jobs */
    JobStrategy strategy;
    JobTriggerRule triggers;
    int32_t deduction; /* these two are the custom strategy's */
    double running_share;
} ScaledJobRules;

typedef struct {
    double length, target;
    bool active;
} JobTriggerReading;

typedef struct {
    int64_t running; /* every Job that has not finished */
    int64_t pending; /* those of them whose pod has yet to run */
} JobCounts;

typedef struct {
    bool active, below_minimum;
    int64_t length;  /* of the queue, over all triggers */
    int64_t wanted;  /* length / target, within the maximum */
    int64_t allowed; /* by the strategy */
    int64_t created;
} ScaledJobDecision;

ScaledJobDecision scaled_job_decide(const ScaledJobRules *rules, const JobTriggerReading *readings,
                                    size_t count, JobCounts jobs);
