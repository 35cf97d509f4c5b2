/* The longest that the backlog has been. A peak can be brief, so this looks every second. */
#include "sim/record/recorders.h"

typedef struct {
    Result *result;
    size_t count;
    size_t watched[]; /* workloads */
} Backlogs;

static bool watches(const Spec *spec, const WorkloadSpec *workload)
{
    return spec->expect.has[STAT_BACKLOG] || workload->expect.has[STAT_BACKLOG] ||
           workload->app.model.kind == SERVER_QUEUE;
}

bool backlog_is_watched(const Spec *spec)
{
    for (size_t i = 0; i < spec->workload_count; i++) {
        if (watches(spec, &spec->workloads[i])) {
            return true;
        }
    }
    return false;
}

static void tick(void *context, const World *world, TimeMs now_ms G_GNUC_UNUSED)
{
    const Backlogs *backlogs = context;
    Result *result = backlogs->result;
    for (size_t i = 0; i < backlogs->count; i++) {
        WorkloadResult *workload = &result->workloads[backlogs->watched[i]];
        const double waiting = world_workload(world, backlogs->watched[i]).backlog;
        workload->backlog_max = fmax(workload->backlog_max, waiting);
    }
}

Recorder backlog_recorder(Result *result)
{
    Backlogs *backlogs = g_malloc0(sizeof(Backlogs) + result->workload_count * sizeof(size_t));
    backlogs->result = result;
    for (size_t i = 0; i < result->workload_count; i++) {
        if (watches(result->spec, &result->spec->workloads[i])) {
            backlogs->watched[backlogs->count++] = i;
        }
    }
    return (Recorder){.observer = {.context = backlogs, .tick_ms = SECOND_MS, .tick = tick},
                      .release = g_free};
}
