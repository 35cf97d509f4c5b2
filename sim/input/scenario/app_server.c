#include "sim/input/scenario/app_server.h"

#include "models/cluster/site.h"
#include "sim/input/scenario/keys/scenario_keys.h"

void app_server_take_runtime(AppSpec *spec, const Field *app)
{
    const char *names[RUNTIME_COUNT + 1] = {0};
    for (size_t i = 0; i < RUNTIME_COUNT; i++) {
        names[i] = RUNTIMES[i].name;
    }
    const Field name = field_get(app, "runtime");
    const int index = field_choice(&name, -1, names);
    const Runtime *runtime = spec->runtime = index < 0 ? &RUNTIME_UNNAMED : &RUNTIMES[index];
    spec->model.workers = runtime->workers;
    spec->model.shares_cores = runtime->shares_cores;
    spec->cores = runtime->cores == CORES_ONE;
    spec->on_sigterm = runtime->on_sigterm;
}

static void check_users(ServerModel *model, const Field *app)
{
    const Field load = field_get(app, "load"), users = field_get(app, "users"),
                think = field_get(app, "think");
    model->has_users = field_present(&users);
    if (!model->has_users) {
        if (field_present(&think)) {
            field_fail(&think, "this is the pause of `users`, and the app has none");
        }
        model->think = (Dist){0};
    } else if (field_present(&load)) {
        field_fail(&users,
                   "the app also has a `load`, expected one of the two (a setting of null removes a key)");
    } else if (model->kind == SERVER_QUEUE) {
        field_fail(&users, "nobody waits for the jobs of a queue, expected `load`, or kind = \"http\"");
    }
}

/* A runtime's workers are those of its HTTP server: a consumer takes one job at a time. Its jobs wait for
 * ever, and do not come through the port that answers its probes. It has no callers and no balancer. */
static void shape_queue(AppSpec *spec, const Field *app)
{
    ServerModel *model = &spec->model;
    model->workers = keys_written(app, "workers") ? model->workers : 1;
    model->timeout_s = keys_written(app, "timeout") ? model->timeout_s : INFINITY;
    spec->shared_probes = spec->shared_probes && keys_written(app, "probes");
    model->max_waiting = SERVER_UNLIMITED;
    model->serves_abandoned = false;
    model->retries = 0;
    model->retry_backoff_s = model->connection_lifetime_s = 0;
    model->balance = BALANCE_RANDOM;
}

void app_server_complete(AppSpec *spec, const Field *app)
{
    check_users(&spec->model, app);
    if (spec->model.kind == SERVER_QUEUE) {
        shape_queue(spec, app);
    }
    spec->node_cores = spec->cores == 0 && spec->runtime->cores == CORES_OF_NODE ? APP_DEFAULT_CORES : 0;
}

/* The cheapest type that holds the pod, in the first pool that takes it. */
static const NodeType *likeliest_node(const ClusterSpec *cluster, const PodTemplate *pod)
{
    const Resources requests = pod_template_requests(pod);
    for (size_t i = 0; cluster->present && i < cluster->pool_count; i++) {
        const NodePool *pool = &cluster->pools[i];
        for (size_t type = 0; type < pool->type_count; type++) {
            if (node_type_pod_count(pool, &pool->types[type], pod, requests) > 0) {
                return &pool->types[type];
            }
        }
    }
    return NULL;
}

void app_server_expect_node(WorkloadSpec *workload, const ClusterSpec *cluster)
{
    const NodeType *type = workload->app.node_cores > 0 ? likeliest_node(cluster, &workload->pod) : NULL;
    if (type) {
        workload->app.node_cores = node_type_cores(type);
    }
}
