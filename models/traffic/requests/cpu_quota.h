/* A container's CPU limit, as the kernel enforces it (CFS bandwidth control).
 *
 * The container runs at full speed until the quota of its period is spent, and then all of it waits for the
 * next period. The kernel looks only at a tick or when the container wakes, so it overruns a little, and
 * repays that from the next quota. Unused quota is lost. */
#pragma once

#include "models/traffic/capacity.h"

typedef struct {
    double per_period_s; /* INFINITY: no limit */
    double left_s;       /* its owner subtracts the CPU that is used */
    double period_end_s;
    double tick_s, phase_s;
    bool throttled, awake;
    double periods, throttled_periods; /* for its owner to take */
} CpuQuota;

/* Begins with a whole quota, in the period that holds `now_s`. */
void cpu_quota_restart(CpuQuota *quota, double now_s);

/* `cores` may be INFINITY. */
void cpu_quota_set(CpuQuota *quota, double cores, double tick_s, double now_s);

static inline bool cpu_quota_is_set(const CpuQuota *quota)
{
    return quota->per_period_s < INFINITY;
}

static inline void cpu_quota_check(CpuQuota *quota)
{
    quota->throttled = quota->left_s <= 0;
    quota->throttled_periods += quota->throttled;
}

static inline void cpu_quota_pass_periods(CpuQuota *quota, double periods)
{
    const double left_s = quota->left_s + periods * quota->per_period_s;
    quota->left_s = MIN(left_s, quota->per_period_s);
    quota->period_end_s += periods * CPU_QUOTA_PERIOD_S;
}

/* The kernel's period timer runs on for one idle period before it stops, and counts that too. */
static inline void cpu_quota_resume(CpuQuota *quota, double now_s)
{
    if (now_s >= quota->period_end_s) {
        const double passed = (double)(int64_t)((now_s - quota->period_end_s) / CPU_QUOTA_PERIOD_S) + 1;
        cpu_quota_pass_periods(quota, passed);
        quota->periods += MIN(passed, 2);
    }
    cpu_quota_check(quota);
}

/* The container wants so many cores from now on. Returns when cpu_quota_act is next due. */
static inline double cpu_quota_plan(CpuQuota *quota, double now_s, double cores)
{
    if (cores > 0 && !quota->awake && !quota->throttled) {
        cpu_quota_resume(quota, now_s);
    }
    quota->awake = cores > 0;
    if (!quota->awake && !quota->throttled) {
        return INFINITY;
    }
    const double rest_s = quota->period_end_s - now_s;
    if (quota->throttled || quota->left_s >= cores * rest_s) {
        return quota->period_end_s;
    }
    const double over_s = rest_s - MAX(quota->left_s, 0) / cores;
    return quota->period_end_s - (double)(int64_t)(over_s / quota->tick_s) * quota->tick_s;
}

/* At the time that cpu_quota_plan gave: a tick finds the quota spent, or the period ends. */
static inline void cpu_quota_act(CpuQuota *quota, double at_s)
{
    if (at_s < quota->period_end_s) {
        quota->throttled = true;
        quota->throttled_periods++;
    } else {
        cpu_quota_pass_periods(quota, 1);
        quota->periods++;
        cpu_quota_check(quota);
    }
}
