#include "sim/engine/run.h"
#include "models/cluster/placement_rules.h"

#include "models/base/compare.h"
#include "sim/engine/autoscaler.h"
#include "sim/engine/controllers/rollout.h"
#include "sim/engine/dependencies.h"
#include "sim/engine/effort.h"
#include "sim/engine/lanes.h"
#include "sim/engine/metrics/resource_metrics.h"
#include "sim/engine/metrics/watch.h"
#include "sim/engine/nodes/nodes.h"
#include "sim/engine/nodes/pressure.h"
#include "sim/engine/pods/pod_prefetch.h"
#include "sim/engine/pods/pod_watch.h"
#include "sim/engine/pods/process.h"
#include "sim/engine/timed_events.h"
#include "sim/engine/workload_setup.h"
#include "sim/spec/error.h"
#include "sim/spec/limits.h"

/* About a second of the requests engine. */
#define AUTO_MOST_REQUESTS 12e6

TrafficEngine run_choose_engine(const Spec *spec, EngineChoice choice)
{
    if (choice == ENGINE_AUTO) {
        const bool affordable = effort_in_requests(spec, AUTO_MOST_REQUESTS) <= AUTO_MOST_REQUESTS;
        return affordable ? TRAFFIC_REQUESTS : TRAFFIC_FLOW;
    }
    return choice == ENGINE_REQUESTS ? TRAFFIC_REQUESTS : TRAFFIC_FLOW;
}

static int highest_priority_first(const void *a, const void *b)
{
    const int32_t first = (*(const Workload *const *)a)->spec->pod.priority;
    const int32_t second = (*(const Workload *const *)b)->spec->pod.priority;
    return COMPARE(second, first);
}

/* A workload of the same priority, not yet `seen`, whose pods a required pod affinity of this one selects. */
static Workload *unseen_affinity_target(const Workload *workload, const bool *seen)
{
    const World *world = workload->world;
    const PodTemplate *pod = &workload->spec->pod;
    const PlacementRules *rules = placement_rules_of(pod);
    for (size_t r = 0; r < rules->pod_rule_count; r++) {
        const PodRule *rule = &rules->pod_rules[r];
        for (size_t i = 0; rule->kind == RULE_AFFINITY && rule->required && i < world->workload_count; i++) {
            const PodTemplate *other = &world->workloads[i].spec->pod;
            if (!seen[i] && other->priority == pod->priority &&
                pod_selector_selects(&rule->selector, rules->namespace_name, other)) {
                return &world->workloads[i];
            }
        }
    }
    return NULL;
}

/* Depth first, so that pods find those that they must be near already placed. */
static void populate_after_targets(Workload *first, bool *seen, Lanes *lanes)
{
    g_autoptr(GPtrArray) path = g_ptr_array_new();
    g_ptr_array_add(path, first);
    while (path->len > 0) {
        Workload *workload = path->pdata[path->len - 1];
        seen[workload->index] = true;
        Workload *target = unseen_affinity_target(workload, seen);
        if (target) {
            g_ptr_array_add(path, target);
            continue;
        }
        lanes_enter(lanes, workload->index);
        workload_populate(workload);
        lanes_leave(lanes, workload->index);
        g_ptr_array_remove_index(path, path->len - 1);
    }
}

/* Where nodes are short, preemption has long since given them to the pods of higher priority. */
static void populate(World *world, Lanes *lanes)
{
    g_autoptr(GPtrArray) workloads = g_ptr_array_new();
    for (size_t i = 0; i < world->workload_count; i++) {
        g_ptr_array_add(workloads, &world->workloads[i]);
    }
    g_ptr_array_sort(workloads, highest_priority_first);
    g_autofree bool *seen = g_new0(bool, world->workload_count);
    for (guint i = 0; i < workloads->len; i++) {
        Workload *workload = workloads->pdata[i];
        if (!seen[workload->index]) {
            populate_after_targets(workload, seen, lanes);
        }
    }
}

static void world_start(World *world, Lanes *lanes)
{
    world->subscribers = g_ptr_array_new();
    world_subscribe(world, &PROCESS_HOOKS);
    world_subscribe(world, &ROLLOUT_HOOKS);
    world_subscribe(world, &RESOURCE_METRICS_HOOKS);
    pod_watch_start(world);
    world->workload_count = world->spec->workload_count;
    world->workloads = g_new(Workload, world->workload_count);
    world->quota_used = g_new0(QuotaAmounts, world->spec->namespace_count);
    world->table_requests = effort_for_table_entry(world->spec);
    world->latencies = g_new0(Histogram, 1);
    for (size_t i = 0; i < world->workload_count; i++) {
        lanes_enter(lanes, i);
        workload_init(&world->workloads[i], world, i);
        lanes_leave(lanes, i);
    }
    dependencies_connect(world);
    world->nodes = nodes_new(world);
    populate(world, lanes);
    for (size_t i = 0; i < world->workload_count; i++) {
        lanes_enter(lanes, i);
        traffic_start(world->workloads[i].traffic);
        autoscalers_start(&world->workloads[i]);
        lanes_leave(lanes, i);
    }
    dependencies_start(world);
    world->pressure = pressure_new(world);
}

static void world_clear(World *world, Lanes *lanes)
{
    /* With the queue emptied first, owners of timers may be freed in any order. */
    lanes_clear(lanes);
    pressure_free(world->pressure);
    nodes_free(world->nodes);
    for (size_t i = 0; i < world->workload_count; i++) {
        workload_clear(&world->workloads[i]);
    }
    dependencies_clear(world);
    watch_close_sessions(world);
    clock_clear(&world->clock);
    g_free(world->workloads);
    g_free(world->quota_used);
    g_free(world->latencies);
    g_ptr_array_unref(world->subscribers);
}

static TimeMs next_tick_ms(const World *world, TimeMs end_ms)
{
    TimeMs next_ms = end_ms;
    for (size_t i = 0; i < world->observer_count; i++) {
        const Observer *observer = &world->observers[i];
        if (observer->tick_ms > 0) {
            const TimeMs rests_ms =
                observer->rests_until_ms ? observer->rests_until_ms(observer->context) : 0;
            const TimeMs from_ms = MAX(world->clock.now_ms, rests_ms - 1);
            next_ms = MIN(next_ms, (from_ms / observer->tick_ms + 1) * observer->tick_ms);
        }
    }
    return next_ms;
}

static void fire_timers(World *world, TimeMs until_ms)
{
    while (!world->error && clock_step(&world->clock, until_ms)) {
    }
    world->clock.now_ms = until_ms;
}

/* The control plane and all traffic. */
static void advance(World *world, Lanes *lanes, TimeMs until_ms)
{
    fire_timers(world, until_ms);
    for (size_t i = 0; i < world->workload_count; i++) {
        if (lanes->clocks && i + 1 < world->workload_count) {
            workload_prefetch(&world->workloads[i + 1]);
        }
        lanes_enter(lanes, i);
        fire_timers(world, until_ms);
        if (until_ms > 0 && !world->error) {
            workload_advance(&world->workloads[i]);
            watch_share_latencies(&world->workloads[i]);
        }
        lanes_leave(lanes, i);
    }
    if (until_ms > 0 && !world->error) {
        dependencies_advance(world);
    }
}

static void tick_observers(World *world, TimeMs end_ms)
{
    const TimeMs now_ms = world->clock.now_ms;
    for (size_t i = 0; i < world->observer_count; i++) {
        const Observer *observer = &world->observers[i];
        const bool due =
            now_ms == 0 || now_ms == end_ms || (observer->tick_ms > 0 && now_ms % observer->tick_ms == 0);
        if (observer->tick && due) {
            observer->tick(observer->context, world, now_ms);
        }
    }
}

static bool an_observer_ends(const World *world)
{
    for (size_t i = 0; i < world->observer_count; i++) {
        const Observer *observer = &world->observers[i];
        if (observer->ends_run && observer->ends_run(observer->context)) {
            return true;
        }
    }
    return false;
}

bool run_simulate(const Spec *spec, TrafficEngine engine, uint64_t seed, const Observer *observers,
                  size_t observer_count, GError **error)
{
    if (effort_of_users(spec, LIMIT_FOLLOWED) > LIMIT_FOLLOWED) {
        g_set_error(
            error, HPASIM_ERROR, ERROR_INPUT,
            "users: they may send more than the limit of %.0f billion requests, expected a shorter run, "
            "fewer users, or a `load`",
            LIMIT_FOLLOWED / 1e9);
        return false;
    }
    if (engine == TRAFFIC_REQUESTS && effort_in_requests(spec, LIMIT_FOLLOWED) > LIMIT_FOLLOWED) {
        g_set_error(error, HPASIM_ERROR, ERROR_INPUT,
                    "--engine: this run is more than the requests engine's limit of %.0f billion requests, "
                    "expected flow, a shorter run or less load",
                    LIMIT_FOLLOWED / 1e9);
        return false;
    }
    World world = {.spec = spec,
                   .seed = seed,
                   .engine = engine,
                   .request_allowance = LIMIT_REQUESTS_KEPT,
                   .observers = observers,
                   .observer_count = observer_count};
    Lanes lanes = lanes_new(&world);
    world_start(&world, &lanes);
    TimedEvents events;
    timed_events_start(&events, &world);
    for (TimeMs until_ms = 0;; until_ms = next_tick_ms(&world, spec->duration_ms)) {
        advance(&world, &lanes, until_ms);
        if (world.error) {
            break;
        }
        tick_observers(&world, spec->duration_ms);
        if (until_ms == spec->duration_ms || an_observer_ends(&world)) {
            break;
        }
    }
    world_clear(&world, &lanes);
    if (world.error) {
        g_propagate_error(error, world.error);
        return false;
    }
    return true;
}
