/* A function in Lua. It has no settings, and may follow anything that it is shown. */
#include "sim/spec/limits.h"
#include "sim/spec/workload.h"

static ReplicaBounds bounds(const WorkloadSpec *workload G_GNUC_UNUSED)
{
    return (ReplicaBounds){0, LIMIT_PODS};
}

static LoadTarget load_target(const WorkloadSpec *workload G_GNUC_UNUSED)
{
    return (LoadTarget){SIGNAL_INFLIGHT, NAN, 0};
}

const Autoscaler SCRIPT_AUTOSCALER = {.name = "app.autoscaler", .bounds = bounds, .load_target = load_target};
