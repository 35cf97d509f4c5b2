#include "sim/engine/metrics/watch.h"

struct Watch {
    Workload *workload;
    const char *role;
    WorkloadView before;
    TimeMs before_ms;
    Histogram latencies;
};

typedef struct {
    const Script *opened_by;
    void *state;
} ScriptSession;

Watch *watch_new(Workload *workload, const char *role)
{
    workload_advance(workload);
    watch_share_latencies(workload);
    Watch *watch = g_new0(Watch, 1);
    watch->workload = workload;
    watch->role = role;
    watch->before = world_workload(workload->world, workload->index);
    watch->before_ms = workload_now_ms(workload);
    g_ptr_array_add(workload->watches, watch);
    return watch;
}

void watch_free(Watch *watch)
{
    if (watch) {
        g_ptr_array_remove_fast(watch->workload->watches, watch);
        g_free(watch);
    }
}

void watch_share_latencies(Workload *workload)
{
    const World *world = workload->world;
    histogram_clear(world->latencies);
    traffic_take_latencies(workload->traffic, world->latencies);
    for (size_t i = 0; i < world->observer_count; i++) {
        if (world->observers[i].served) {
            world->observers[i].served(world->observers[i].context, workload->index, world->latencies);
        }
    }
    for (guint i = 0; i < workload->watches->len; i++) {
        Watch *watch = g_ptr_array_index(workload->watches, i);
        histogram_merge(&watch->latencies, world->latencies);
    }
}

static void *session_for(World *world, const Script *script)
{
    if (!world->script_sessions) {
        world->script_sessions = g_array_new(FALSE, FALSE, sizeof(ScriptSession));
    }
    for (guint i = 0; i < world->script_sessions->len; i++) {
        const ScriptSession *session = &g_array_index(world->script_sessions, ScriptSession, i);
        if (session->opened_by->program == script->program) {
            return session->state;
        }
    }
    const ScriptSession session = {script, script->open(script->program, world->seed, &world->error)};
    if (session.state) {
        g_array_append_val(world->script_sessions, session);
    }
    return session.state;
}

double watch_call(Watch *watch, const Script *script)
{
    Workload *workload = watch->workload;
    World *world = workload->world;
    void *session = world->error ? NULL : session_for(world, script);
    if (!session) {
        return NAN;
    }
    workload_advance(workload);
    watch_share_latencies(workload);
    Snapshot state = world_snapshot(world, workload->index, &watch->before, watch->before_ms);
    state.p95_s = histogram_quantile_s(&watch->latencies, 0.95);
    histogram_clear(&watch->latencies);
    watch->before = world_workload(world, workload->index);
    watch->before_ms = world->clock.now_ms;
    double result = NAN;
    return script->call(session, script->function, watch->role, &state, &result, &world->error) ? result
                                                                                                : NAN;
}

void watch_close_sessions(World *world)
{
    for (guint i = 0; world->script_sessions && i < world->script_sessions->len; i++) {
        const ScriptSession *session = &g_array_index(world->script_sessions, ScriptSession, i);
        session->opened_by->close(session->state);
    }
    g_clear_pointer(&world->script_sessions, g_array_unref);
}
