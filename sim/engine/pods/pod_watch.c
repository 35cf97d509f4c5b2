#include "sim/engine/pods/pod_watch.h"

#include "sim/engine/node.h"
#include "sim/engine/pods/usage.h"

static PodStatus status_of(const Pod *pod)
{
    if (pod->terminating) {
        return POD_STATUS_TERMINATING;
    }
    if (pod->unreachable || pod->process == PROCESS_DEAD) {
        return POD_STATUS_DOWN;
    }
    if (pod->ready) {
        return POD_STATUS_READY;
    }
    if (pod->process == PROCESS_NOT_STARTED) {
        return pod->times.scheduled_ms == TIME_NEVER ? POD_STATUS_PENDING : POD_STATUS_CREATING;
    }
    if (pod->process == PROCESS_STARTING) {
        return POD_STATUS_STARTING;
    }
    return pod->times.ready_ms >= pod->process_start_ms && pod->times.ready_ms != TIME_NEVER
               ? POD_STATUS_UNREADY
               : POD_STATUS_PROBING;
}

static void tell(const Pod *pod, PodStatus status)
{
    const World *world = pod->workload->world;
    const PodView view = {.workload = pod->workload_index,
                          .number = pod->number,
                          .at_ms = world->clock.now_ms,
                          .status = status,
                          .node = pod->node ? pod->node->name : NULL,
                          .cpu_request_milli = usage_request_milli(pod->template)};
    for (size_t i = 0; i < world->observer_count; i++) {
        if (world->observers[i].pod_changed) {
            world->observers[i].pod_changed(world->observers[i].context, &view);
        }
    }
}

static void tell_change(const Pod *pod)
{
    tell(pod, status_of(pod));
}

static void tell_end(Pod *pod)
{
    tell(pod, POD_STATUS_GONE);
}

void pod_watch_start(World *world)
{
    static const Hooks HOOKS = {.pod_changed = tell_change, .pod_ended = tell_end};
    for (size_t i = 0; i < world->observer_count; i++) {
        if (world->observers[i].pod_changed) {
            world_subscribe(world, &HOOKS);
        }
    }
}
