#include "sim/engine/nodes/pressure.h"

#include "sim/engine/nodes/cpu_contention.h"
#include "sim/engine/nodes/memory_eviction.h"
#include "sim/engine/workload.h"

typedef struct {
    bool *listed;    /* by workload */
    GArray *indexes; /* of those that are */
} Checked;

struct Pressure {
    World *world;
    Timer timer;
    CpuContention *contention;
    Checked for_cpu, for_memory;
};

static Checked checked_new(const World *world)
{
    return (Checked){g_new0(bool, world->workload_count), g_array_new(FALSE, FALSE, sizeof(size_t))};
}

static void checked_clear(Checked *checked)
{
    g_free(checked->listed);
    g_array_unref(checked->indexes);
}

static void tick(void *owner)
{
    Pressure *pressure = owner;
    Clock *clock = &pressure->world->clock;
    cpu_contention_pass(pressure->contention, pressure->for_cpu.indexes);
    if (clock->now_ms % EVICTION_PERIOD_MS == 0) {
        memory_eviction_pass(pressure->world, pressure->for_memory.indexes);
    }
    clock_set(clock, &pressure->timer, clock->now_ms + CONTENTION_PERIOD_MS, PRIORITY_SCHEDULER, tick,
              pressure);
}

static void pod_changed(const Pod *pod)
{
    cpu_contention_notice_pod(pod->workload->world->pressure->contention, pod);
}

static const Hooks HOOKS = {.pod_changed = pod_changed};

static void check_if(Pressure *pressure, Checked *checked, bool (*is_needed)(const WorkloadSpec *spec))
{
    World *world = pressure->world;
    for (size_t i = 0; i < world->workload_count; i++) {
        if (!checked->listed[i] && is_needed(&world->spec->workloads[i])) {
            checked->listed[i] = true;
            g_array_append_val(checked->indexes, i);
        }
    }
    if (checked->indexes->len > 0 && !timer_is_set(&pressure->timer)) {
        world_subscribe(world, &HOOKS);
        clock_set(&world->clock, &pressure->timer, time_floor(world->clock.now_ms + SECOND_MS - 1),
                  PRIORITY_SCHEDULER, tick, pressure);
    }
}

void pressure_reconfigure(Pressure *pressure)
{
    if (pressure->world->spec->cluster.present) {
        check_if(pressure, &pressure->for_cpu, cpu_contention_is_possible);
        check_if(pressure, &pressure->for_memory, memory_eviction_is_possible);
    }
}

Pressure *pressure_new(World *world)
{
    Pressure *pressure = g_new(Pressure, 1);
    *pressure = (Pressure){.world = world,
                           .contention = cpu_contention_new(world),
                           .for_cpu = checked_new(world),
                           .for_memory = checked_new(world)};
    pressure_reconfigure(pressure);
    return pressure;
}

void pressure_free(Pressure *pressure)
{
    clock_stop(&pressure->world->clock, &pressure->timer);
    cpu_contention_free(pressure->contention);
    checked_clear(&pressure->for_cpu);
    checked_clear(&pressure->for_memory);
    g_free(pressure);
}
