#include "sim/engine/autoscaler.h"

#define ADDRESS_OF(name) &name##_ADAPTER,
static const AutoscalerAdapter *const ADAPTERS[] = {EACH_AUTOSCALER(ADDRESS_OF)};

#define ADAPTER_COUNT G_N_ELEMENTS(ADAPTERS)

static void *state_at(const Workload *workload, size_t row)
{
    return workload->autoscalers ? workload->autoscalers[row] : NULL;
}

bool autoscalers_manage(const WorkloadSpec *spec)
{
    bool any = false;
    for (size_t i = 0; i < ADAPTER_COUNT; i++) {
        any |= ADAPTERS[i]->manages(spec);
    }
    return any;
}

int32_t autoscalers_settle(const Workload *workload, double offered_rps)
{
    int32_t replicas = workload->spec->replicas;
    for (size_t i = 0; i < ADAPTER_COUNT; i++) {
        if (ADAPTERS[i]->settle && ADAPTERS[i]->manages(workload->spec)) {
            replicas = ADAPTERS[i]->settle(workload, offered_rps, replicas);
        }
    }
    return replicas;
}

void autoscalers_start(Workload *workload)
{
    workload->autoscalers = g_new0(void *, ADAPTER_COUNT);
    for (size_t i = 0; i < ADAPTER_COUNT; i++) {
        if (ADAPTERS[i]->manages(workload->spec)) {
            workload->autoscalers[i] = ADAPTERS[i]->start(workload);
        }
    }
}

void autoscalers_reconfigure(Workload *workload)
{
    for (size_t i = 0; i < ADAPTER_COUNT; i++) {
        g_assert(ADAPTERS[i]->manages(workload->spec) == (state_at(workload, i) != NULL));
        if (state_at(workload, i) && ADAPTERS[i]->reconfigure) {
            ADAPTERS[i]->reconfigure(state_at(workload, i));
        }
    }
}

void autoscalers_free(Workload *workload)
{
    for (size_t i = 0; i < ADAPTER_COUNT; i++) {
        if (state_at(workload, i)) {
            ADAPTERS[i]->free(state_at(workload, i));
        }
    }
    g_clear_pointer(&workload->autoscalers, g_free);
}

AutoscalerReading autoscalers_reading(const Workload *workload)
{
    for (size_t i = 0; i < ADAPTER_COUNT; i++) {
        if (state_at(workload, i) && ADAPTERS[i]->reading) {
            return ADAPTERS[i]->reading(state_at(workload, i));
        }
    }
    return (AutoscalerReading){NAN, NAN};
}

GArray *autoscaler_steps(const Workload *workload, Turn turn)
{
    const World *world = workload->world;
    for (size_t i = 0; i < world->observer_count; i++) {
        if (world->observers[i].steps_for) {
            turn.workload = workload->index;
            turn.at_ms = workload_now_ms(workload);
            return world->observers[i].steps_for(world->observers[i].context, world, &turn);
        }
    }
    return NULL;
}

void autoscaler_decide(Workload *workload, Decision decision)
{
    const World *world = workload->world;
    decision.workload = workload->index;
    decision.at_ms = workload_now_ms(workload);
    decision.before = workload->replicas;
    for (size_t i = 0; i < world->observer_count; i++) {
        if (world->observers[i].decided) {
            world->observers[i].decided(world->observers[i].context, world, &decision);
        }
    }
    workload_scale(workload, decision.after, decision.by, false);
}

TimeMs autoscaler_first_sync_ms(const Workload *workload, size_t index)
{
    const ControlSpec *control = &workload->world->spec->control;
    g_autofree char *purpose = g_strdup_printf("sync %zu", index);
    return world_phase_ms(workload->world, control->sync_phase_ms, control->hpa.sync_period_ms,
                          workload->spec->name, purpose);
}

void *autoscaler_state(const Workload *workload, const AutoscalerAdapter *adapter)
{
    for (size_t i = 0; i < ADAPTER_COUNT; i++) {
        if (ADAPTERS[i] == adapter) {
            return state_at(workload, i);
        }
    }
    return NULL;
}
