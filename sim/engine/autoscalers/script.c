/* A policy in Lua: at each of the HPA's sync times it is shown the workload's state, and its answer is
 * applied as it is. */
#include "sim/engine/autoscaler.h"
#include "sim/engine/metrics/watch.h"
#include "sim/spec/limits.h"
#include "sim/spec/steps.h"

/* Of a pod's capacity. */
#define SETTLED_SHARE 0.7

typedef struct {
    Workload *workload;
    Watch *watch;
    Timer timer;
    double proposes;
} ScriptAdapter;

static bool manages(const WorkloadSpec *spec)
{
    return spec->app.autoscaler != NULL;
}

/* A function may keep a history, so it is not tried out before the run. */
static int32_t settle(const Workload *workload, double offered_rps, int32_t replicas G_GNUC_UNUSED)
{
    const WorkloadSpec *spec = workload->spec;
    const TrafficPodState state = workload_pod_state(&spec->app, &spec->pod);
    const double pod_rps = SETTLED_SHARE * capacity_rps(&spec->app.model, &state);
    return (int32_t)fmin(fmax(ceil(offered_rps / pod_rps), 1), LIMIT_PODS);
}

static void run_sync(void *owner)
{
    ScriptAdapter *adapter = owner;
    Workload *workload = adapter->workload;
    World *world = workload->world;
    const TimeMs now_ms = workload_now_ms(workload);
    const double answer = watch_call(adapter->watch, workload->spec->app.autoscaler);
    if (isnan(answer)) {
        return;
    }
    if (answer < 0 || answer > LIMIT_PODS) {
        world_fail(world,
                   "%s: autoscaler: the function returned %.15g at t = %.15g, expected 0 to %d replicas",
                   workload->spec->name, answer, time_to_s(now_ms), LIMIT_PODS);
        return;
    }
    adapter->proposes = ceil(answer);
    const TimeMs next_ms = now_ms + world->spec->control.hpa.sync_period_ms;
    GArray *steps =
        autoscaler_steps(workload, (Turn){.by = &SCRIPT_AUTOSCALER, .name = "call", .until_ms = next_ms});
    if (steps) {
        steps_add(steps, "function", "returns %.12g", answer);
        steps_add(steps, "rounding", "rounded up to %.0f, and applied with no window, rate limit or bounds",
                  adapter->proposes);
    }
    autoscaler_decide(workload, (Decision){.by = &SCRIPT_AUTOSCALER, .after = (int32_t)adapter->proposes});
    clock_set(&world->clock, &adapter->timer, next_ms, PRIORITY_AUTOSCALERS, run_sync, adapter);
}

static void *start(Workload *workload)
{
    World *world = workload->world;
    ScriptAdapter *adapter = g_new(ScriptAdapter, 1);
    *adapter =
        (ScriptAdapter){.workload = workload, .watch = watch_new(workload, "autoscaler"), .proposes = NAN};
    /* The phase of the first HPA, so that a comparison with it is fair. */
    clock_set(&world->clock, &adapter->timer, autoscaler_first_sync_ms(workload, 0), PRIORITY_AUTOSCALERS,
              run_sync, adapter);
    return adapter;
}

static void release(void *state)
{
    ScriptAdapter *adapter = state;
    watch_free(adapter->watch);
    g_free(adapter);
}

static AutoscalerReading reading(const void *state)
{
    return (AutoscalerReading){NAN, ((const ScriptAdapter *)state)->proposes};
}

const AutoscalerAdapter SCRIPT_ADAPTER = {
    .manages = manages, .settle = settle, .start = start, .free = release, .reading = reading};
