#include "sim/engine/metrics/outage.h"

void outage_begin(World *world, const TimedEvent *event)
{
    MetricsOutages *outages = &world->outages;
    if (event->at_ms >= outages->until_ms) {
        outages->first = event;
    }
    outages->end = event + 1;
    outages->until_ms = MAX(outages->until_ms, event->at_ms + event->duration_ms);
}

bool outage_hides(const Workload *workload, const char *source, const char *metric)
{
    const MetricsOutages *outages = &workload->world->outages;
    const TimeMs now_ms = workload_now_ms(workload);
    for (const TimedEvent *event = outages->first; now_ms < outages->until_ms && event != outages->end;
         event++) {
        if (event->kind == TIMED_METRICS_OUTAGE && now_ms < event->at_ms + event->duration_ms &&
            (event->workload == EVERY_WORKLOAD || event->workload == workload->index) &&
            (!event->source || g_str_equal(event->source, source) || g_strcmp0(event->source, metric) == 0)) {
            return true;
        }
    }
    return false;
}
