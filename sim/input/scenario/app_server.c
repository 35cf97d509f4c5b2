#include "sim/input/scenario/app_server.h"

#include "models/cluster/free_resources.h"
#include "sim/input/scenario/app_fields.h"
#include "sim/spec/limits.h"

#define LEAST_CPU_PER_REQUEST_S 1e-6
#define DEFAULT_THINK_S 1.0

enum {
    MOST_CORES = 1024,
    MOST_WORKERS = 1000000,
    MOST_RETRIES = 100,
};

static const Runtime *read_runtime(const Field *app)
{
    const char *names[RUNTIME_COUNT + 1] = {0};
    for (size_t i = 0; i < RUNTIME_COUNT; i++) {
        names[i] = RUNTIMES[i].name;
    }
    const int index = app_field_choice(app, "runtime", -1, names);
    return index < 0 ? &RUNTIME_UNNAMED : &RUNTIMES[index];
}

static int32_t places_of(const Field *app, const char *key, int32_t fallback, int32_t least, int32_t most)
{
    const Field field = field_get(app, key);
    return app_field_says(&field, "unlimited") ? SERVER_UNLIMITED
                                               : (int32_t)field_integer(&field, fallback, least, most);
}

/* A queue's jobs wait for ever. */
static double read_timeout_s(const Field *app, bool queue)
{
    const Field timeout = field_get(app, "timeout");
    if (app_field_says(&timeout, "never") || (queue && !field_present(&timeout))) {
        return INFINITY;
    }
    return time_to_s(field_duration(&timeout, 30 * SECOND_MS, 1, LIMIT_DURATION_MS));
}

static void read_callers(ServerModel *model, const Field *app)
{
    const Field retries = field_get(app, "retries");
    model->max_waiting = places_of(app, "max_waiting", SERVER_UNLIMITED, 0, INT32_MAX);
    model->serves_abandoned = app_field_choice(app, "abandoned", 1, FIELD_WORDS("dropped", "served")) == 1;
    model->retries = (int32_t)field_integer(&retries, 0, 0, MOST_RETRIES);
    model->retry_backoff_s = time_to_s(app_field_duration(app, "retry_backoff", 0));
    model->balance = (Balance)app_field_choice(app, "balance", BALANCE_RANDOM,
                                               FIELD_WORDS("random", "round_robin", "least_request"));
    model->connection_lifetime_s = time_to_s(app_field_duration(app, "connection_lifetime", 0));
}

static void read_users(ServerModel *model, const Field *app)
{
    const Field load = field_get(app, "load"), users = field_get(app, "users"),
                think = field_get(app, "think");
    model->has_users = field_present(&users);
    if (!model->has_users) {
        if (field_present(&think)) {
            field_fail(&think, "this is the pause of `users`, and the app has none");
        }
        return;
    }
    if (field_present(&load)) {
        field_fail(&users,
                   "the app also has a `load`, expected one of the two (a setting of null removes a key)");
    } else if (model->kind == SERVER_QUEUE) {
        field_fail(&users, "nobody waits for the jobs of a queue, expected `load`, or kind = \"http\"");
    }
    model->think = app_field_time_per_request(app, "think", DEFAULT_THINK_S, 0);
}

static void read_service(ServerModel *model, const Field *app, const Runtime *runtime)
{
    const bool queue = model->kind == SERVER_QUEUE;
    const Field scale = field_get(app, "load_scale");
    model->load_scale = field_number(&scale, 1, 0, LIMIT_RPS);
    model->arrivals =
        (Arrivals)app_field_choice(app, "arrivals", ARRIVALS_POISSON, FIELD_WORDS("poisson", "even"));
    model->cpu_per_request =
        app_field_time_per_request(app, "cpu_per_request", 0.010, LEAST_CPU_PER_REQUEST_S);
    model->wait_per_request = app_field_time_per_request(app, "wait_per_request", 0, 0);
    /* A runtime's workers are those of its HTTP server. A consumer takes one job at a time. */
    model->workers = places_of(app, "workers", queue ? 1 : runtime->workers, 1, MOST_WORKERS);
    model->shares_cores = runtime->shares_cores;
    model->timeout_s = read_timeout_s(app, queue);
    /* A queue has no callers and no balancer, but a mistake in those keys is still one. */
    ServerModel unused = {0};
    model->max_waiting = SERVER_UNLIMITED;
    read_callers(queue ? &unused : model, app);
}

void app_server_read(AppSpec *spec, const Field *app, ServerKind usual_kind)
{
    const Runtime *runtime = spec->runtime = read_runtime(app);
    const ServerKind kind =
        (ServerKind)app_field_choice(app, "kind", (int)usual_kind, FIELD_WORDS("http", "queue"));
    spec->model = (ServerModel){.kind = kind};
    read_service(&spec->model, app, runtime);
    read_users(&spec->model, app);
    const Field cores = field_get(app, "cores");
    spec->cores = (int32_t)field_integer(&cores, runtime->cores == CORES_ONE, 1, MOST_CORES);
    spec->node_cores = spec->cores == 0 && runtime->cores == CORES_OF_NODE ? APP_DEFAULT_CORES : 0;
    spec->on_sigterm =
        (OnSigterm)app_field_choice(app, "on_sigterm", (int)runtime->on_sigterm, ON_SIGTERM_NAMES);
    /* A consumer's jobs do not come through the port that answers its probes. */
    spec->shared_probes =
        app_field_choice(app, "probes", kind == SERVER_HTTP, FIELD_WORDS("separate", "shared")) == 1;
}

/* The cheapest type that holds the pod, in the first pool that takes it. */
static const NodeType *likeliest_node(const ClusterSpec *cluster, const PodTemplate *pod)
{
    const Resources requests = pod_template_requests(pod);
    for (size_t i = 0; cluster->present && i < cluster->pool_count; i++) {
        const NodePool *pool = &cluster->pools[i];
        if (!node_pool_admits(pool, pod)) {
            continue;
        }
        for (size_t type = 0; type < pool->type_count; type++) {
            const FreeResources room = free_resources_of_empty_node(&pool->types[type], 0);
            if (free_resources_count(
                    &room, &(FreeResources){.resources = requests, .pods = 1, .pools = pool_set_of(0)}) > 0) {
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
