#include "sim/input/manifests/rollout_gaps.h"

void rollout_gaps_add(Reading *reading, const Field *field, const char *what, const char *consequence)
{
    RolloutGap *gap = spec_alloc(reading->spec, RolloutGap, 1);
    *gap = (RolloutGap){what, consequence, reading->workload->rollout_gaps};
    reading->workload->rollout_gaps = gap;
    reading_leave_out(reading, field);
}

static bool starts_rollout(const Spec *spec, const TimedEvent *event, size_t index)
{
    if (event->kind == TIMED_SET) {
        return event->version->workloads[index].template_hash != spec->workloads[index].template_hash;
    }
    return event->kind == TIMED_ROLLOUT && (event->workload == index || event->workload == EVERY_WORKLOAD);
}

bool rollout_happens(const Spec *spec, size_t workload)
{
    bool happens = false;
    for (size_t i = 0; !happens && i < spec->event_count; i++) {
        happens = starts_rollout(spec, &spec->events[i], workload);
    }
    return happens;
}

void rollout_gaps_list(Spec *spec)
{
    for (size_t i = 0; i < spec->workload_count; i++) {
        for (const RolloutGap *gap = spec->workloads[i].rollout_gaps; gap; gap = gap->next) {
            if (rollout_happens(spec, i)) {
                spec_not_modelled(spec, spec->workloads[i].name, gap->what, gap->consequence);
            }
        }
    }
}
