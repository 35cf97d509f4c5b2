#include "models/traffic/requests/cpu_quota.h"

void cpu_quota_restart(CpuQuota *quota, double now_s)
{
    const double begun = floor((now_s - quota->phase_s) / CPU_QUOTA_PERIOD_S);
    quota->period_end_s = quota->phase_s + (begun + 1) * CPU_QUOTA_PERIOD_S;
    quota->left_s = quota->per_period_s;
    quota->throttled = quota->awake = false;
}

void cpu_quota_set(CpuQuota *quota, double cores, double tick_s, double now_s)
{
    quota->tick_s = tick_s;
    if (quota->per_period_s != cores * CPU_QUOTA_PERIOD_S) {
        quota->per_period_s = cores * CPU_QUOTA_PERIOD_S;
        cpu_quota_restart(quota, now_s);
    }
}
