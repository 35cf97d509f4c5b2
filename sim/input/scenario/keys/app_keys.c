#include <string.h>

#include "sim/input/manifests/resource_list.h"
#include "sim/input/scenario/keys/scenario_keys.h"
#include "sim/input/scenario/recipe.h"
#include "sim/spec/limits.h"

/* Within the bounds of a pod, but not rounded as a request is. */
static double amount_of(const Field *field, ResourceKind kind)
{
    resource_list_pod_amount(field, kind);
    return field_quantity(field, (Quantity){0}).real;
}

static void read_cores(const Key *key G_GNUC_UNUSED, const Field *field, void *place)
{
    *(double *)place = amount_of(field, RESOURCE_CPU);
}

static void read_bytes(const Key *key G_GNUC_UNUSED, const Field *field, void *place)
{
    *(double *)place = amount_of(field, RESOURCE_MEMORY);
    const char *text = value_string(field->value);
    if (text && g_str_has_suffix(text, "m")) {
        field_expected(field, "a size such as \"512Mi\"; the suffix m means thousandths of a byte");
    }
}

static void read_dist(const Key *key, const Field *field, void *place)
{
    const Dist dist = *(Dist *)place = recipe_read_dist(field);
    if (dist.mean_s < key->least || dist.mean_s > time_to_s(DAY_MS)) {
        field_fail(field, "found a mean of %.15gs, expected %s to 24h", dist.mean_s,
                   key->least > 0 ? "1us" : "0");
    }
    /* "5m" is five minutes here, and five millicores two keys further on. */
    const char *text = value_string(field->value);
    if (g_str_has_prefix(key->name, "cpu") && text && strcmp(text + strspn(text, "0123456789."), "m") == 0) {
        field_expected(field,
                       "CPU time with a unit that is not also millicores: \"%ss\", or \"%.15gs\" for minutes",
                       text, dist.mean_s);
    }
}

static void read_mean(const Key *key, const Field *field, void *place)
{
    Dist dist;
    read_dist(key, field, &dist);
    *(double *)place = dist.mean_s;
}

static const KeyType CORES_TYPE = {"hpasim.Quantity", read_cores, NULL};
static const KeyType BYTES_TYPE = {"hpasim.Quantity", read_bytes, NULL};
const KeyType KEY_TYPE_DIST = {"hpasim.Duration|hpasim.Dist", read_dist, NULL};
const KeyType KEY_TYPE_MEAN = {"hpasim.Duration", read_mean, NULL};

// clang-format off
#define KEY_CORES(Struct, member) KEY_AT(Struct, member, 0, 0, double: &CORES_TYPE)
#define KEY_BYTES(Struct, member) KEY_AT(Struct, member, 0, 0, double: &BYTES_TYPE)

const KeySection EXPECT_KEYS = {"Expect", "expect", .keys = KEY_ROWS(
    [STAT_P50] = {"p50", KEY_EXACT_SECONDS(Expect, limit[STAT_P50]), NULL, "latency of served requests"},
    [STAT_P95] = {"p95", KEY_EXACT_SECONDS(Expect, limit[STAT_P95])},
    [STAT_P99] = {"p99", KEY_EXACT_SECONDS(Expect, limit[STAT_P99])},
    [STAT_FAILED] = {"failed", KEY_FRACTION(Expect, limit[STAT_FAILED], 1), NULL, "a fraction of requests"},
    [STAT_BACKLOG] = {"backlog", KEY_NUMBER(Expect, limit[STAT_BACKLOG], 0, INFINITY), NULL, "waiting requests"},
    [STAT_SCALE_EVENTS] = {"scale_events", KEY_NUMBER(Expect, limit[STAT_SCALE_EVENTS], 0, INFINITY), NULL,
                           "scale-ups plus scale-downs"},
    [STAT_COST] = {"cost", KEY_NUMBER(Expect, limit[STAT_COST], 0, INFINITY), NULL, "of the run"},
    [STAT_REPLICAS] = {"replicas", KEY_NUMBER(Expect, limit[STAT_REPLICAS], 0, INFINITY), NULL,
                       "the most at one time; at the top level, of each workload"},
    [STAT_NODES] = {"nodes", KEY_NUMBER(Expect, limit[STAT_NODES], 0, INFINITY), NULL,
                    "the most at one time; only at the top level, and with a `cluster`"},
    {"window", KEY_DURATION(Expect, window_ms, SECOND_MS, LIMIT_DURATION_MS), NULL,
     "latency and `failed` must hold in every such sliding window"})};

const KeySection WARMUP_KEYS = {"Warmup", "warmup", .keys = KEY_ROWS(
    {"duration", KEY_DURATION(AppSpec, warmup_ms, 0, LIMIT_DURATION_MS), .required = true},
    {"slowdown", KEY_NUMBER(AppSpec, warmup_slowdown, 1, 1000), NULL,
     "multiplies a request's cost at first", .required = true})};

const KeySection MEMORY_KEYS = {"Memory", "memory", .keys = KEY_ROWS(
    {"base", KEY_BYTES(MemoryUse, base_bytes), NULL, "the idle size"},
    {"per_request", KEY_BYTES(MemoryUse, per_request_bytes), "0", "for each in flight"},
    {"leak", KEY_BYTES(MemoryUse, leak_bytes_per_hour), "0", "growth per hour"},
    {"release", KEY_DURATION(MemoryUse, release_half_life_ms, 0, LIMIT_DURATION_MS), "0",
     "half-life of returning memory", .endless = "never"})};

const KeySection RESOURCE_KEYS = {"Resources", "requests, limits", .keys = KEY_ROWS(
    {"cpu", KEY_OWN("hpasim.Quantity")},
    {"memory", KEY_OWN("hpasim.Quantity")})};

const KeySection CONTAINER_KEYS = {"Container", "containers", .keys = KEY_ROWS(
    {"idle_cpu", KEY_CORES(ContainerUse, idle_cores), "0"},
    {"cpu_per_request", KEY_TIME_PER_REQUEST(ContainerUse, cpu_per_request_s, 0), "0"},
    {"memory", KEY_TABLE("hpasim.Quantity|@", MEMORY_KEYS)},
    {"injected", KEY_OWN("boolean"), NULL, "`true`: a webhook adds it"},
    {"requests", KEY_TABLE("@", RESOURCE_KEYS), NULL, "if injected"},
    {"limits", KEY_TABLE("@", RESOURCE_KEYS), NULL, "if injected"})};

const KeySection METRIC_KEYS = {"Metric", "metrics", .keys = KEY_ROWS(
    {"source", KEY_OWN("hpasim.Signal|hpasim.Hook"), NULL,
     "`rps`, `inflight`, `backlog`, `worker_utilization` (a fraction), `latency` (mean seconds) or a "
     "`function(state)`", .required = true},
    {"scale", KEY_NUMBER(MetricSource, scale, 0, 1e12), "1", "multiplies it"},
    {"scrape_period", KEY_DURATION(MetricSource, scrape_period_ms, 0, DAY_MS), "15s", "0 is always fresh"},
    {"window", KEY_DURATION(MetricSource, window_ms, SECOND_MS, DAY_MS), "1m", "averages `rps` and `latency`"},
    {"needs_pods", KEY_BOOL(MetricSource, needs_pods), "false", "it vanishes at zero pods"})};

const KeySection WAKE_KEYS = {"Wake", "wake", .keys = KEY_ROWS(
    {"idle", KEY_DURATION(WakeKeys, idle_ms, SECOND_MS, LIMIT_DURATION_MS), "300s",
     "without requests, until scaled to zero", .listed = KEY_ALWAYS},
    {"target_concurrency", KEY_INTEGER(WakeKeys, target_concurrency, 1, WAKE_MOST_CONCURRENCY), "100",
     "requests in flight per pod", .listed = IF_ROUTE_WITHOUT_TARGET},
    {"hold", KEY_DURATION(WakeKeys, hold_ms, 1, LIMIT_DURATION_MS), "60s",
     "longest wait for a ready pod", .listed = KEY_ALWAYS},
    {"max", KEY_INTEGER(WakeKeys, max, 1, LIMIT_PODS), "100", "replicas", .listed = KEY_ALWAYS})};

const KeySection APP_KEYS = {"App", "apps", .keys = KEY_ROWS(
    {"kind", KEY_CHOICE(AppSpec, model.kind, FIELD_WORDS("http", "queue")), NULL, "a queue's pods pull jobs",
     .usual = "http, unless scaled on a queue", .listed = IF_QUEUE},
    {"runtime", KEY_OWN("hpasim.Runtime"), NULL, "the server program", .listed = IF_HTTP},
    {"load", KEY_OWN("hpasim.Load"), NULL, "requests a second", .usual = "a surge if autoscaled and not called"},
    {"load_scale", KEY_NUMBER(AppSpec, model.load_scale, 0, LIMIT_RPS), "1", "multiplies `load` or `users`"},
    {"users", KEY_OWN("hpasim.Load"), NULL, "a closed loop, replacing `load`"},
    {"cpu_per_request", KEY_TIME_PER_REQUEST(AppSpec, model.cpu_per_request, 1e-6), "10ms",
     "an exponential's mean, or a `dist`", .listed = KEY_ALWAYS},
    {"wait_per_request", KEY_TIME_PER_REQUEST(AppSpec, model.wait_per_request, 0), "0",
     "time blocked on I/O", .listed = KEY_ALWAYS},
    {"calls", KEY_TABLE("@[]", CALL_KEYS), NULL, "a list, made in order between the CPU and the wait"},
    {"idle_cpu", KEY_OWN("hpasim.Quantity"), "0", "at no load", .listed = KEY_ALWAYS},
    {"startup", KEY_DURATION(AppSpec, startup_ms, 0, LIMIT_DURATION_MS), "0",
     "from container start to listening", .listed = KEY_ALWAYS},
    {"startup_cpu", KEY_CORES(AppSpec, startup_cores), "0", "used during start-up"},
    {"warmup", KEY_TABLE("@", WARMUP_KEYS)},
    {"image_pull", KEY_DURATION(AppSpec, image_pull_ms, 0, LIMIT_DURATION_MS), "0",
     "on nodes without the image", .listed = KEY_ALWAYS},
    {"workers", KEY_INTEGER(AppSpec, model.workers, 1, 1000000), NULL, "concurrent requests per pod",
     .usual = "the runtime's; 1 for a queue", .endless = "unlimited", .listed = IF_QUEUE | IF_RUNTIME_WORKERS},
    {"cores", KEY_INTEGER(AppSpec, cores, 1, 1024), NULL, "usable at once",
     .usual = "the runtime's", .listed = KEY_ALWAYS},
    {"max_waiting", KEY_INTEGER(AppSpec, model.max_waiting, 0, INT32_MAX), "unlimited",
     "queued requests per pod", .endless = "unlimited", .listed = IF_HTTP},
    {"timeout", KEY_DURATION(AppSpec, model.timeout_s, 1, LIMIT_DURATION_MS), "30s",
     "of one whole try; queues default to none", .endless = "never", .listed = KEY_ALWAYS},
    {"abandoned", KEY_CHOICE(AppSpec, model.serves_abandoned, FIELD_WORDS("dropped", "served")), "served",
     "requests whose callers gave up", .listed = IF_CALLERS_GIVE_UP},
    {"retries", KEY_INTEGER(AppSpec, model.retries, 0, 100), "0", "after a failure"},
    {"retry_backoff", KEY_DURATION(AppSpec, model.retry_backoff_s, 0, LIMIT_DURATION_MS), "0",
     "the first pause; doubles, with jitter", .listed = IF_RETRIES},
    {"probes", KEY_CHOICE(AppSpec, shared_probes, FIELD_WORDS("separate", "shared")), "shared",
     "whether HTTP and gRPC probes queue with requests", .listed = IF_REQUEST_PROBE},
    {"on_sigterm", KEY_CHOICE(AppSpec, on_sigterm, ON_SIGTERM_NAMES), NULL,
     "after `preStop`: drain, end at once, or serve until idle", .usual = "the runtime's", .listed = IF_NOT_KNATIVE},
    {"arrivals", KEY_CHOICE(AppSpec, model.arrivals, FIELD_WORDS("poisson", "even")), "poisson",
     .listed = IF_NO_USERS},
    {"think", KEY_TIME_PER_REQUEST(AppSpec, model.think, 0), "1s",
     "a user's pause after each answer", .listed = IF_USERS},
    {"balance", KEY_CHOICE(AppSpec, model.balance, FIELD_WORDS("random", "round_robin", "least_request")), "random",
     .listed = IF_RANDOM_BALANCE},
    {"connection_lifetime", KEY_DURATION(AppSpec, model.connection_lifetime_s, 0, LIMIT_DURATION_MS), "0",
     "how long callers keep a pod"},
    {"start", KEY_OWN("\"settled\"|\"fresh\"|integer"), "settled",
     "pods at time 0: right for the load, `fresh` (just applied), or a number", .listed = KEY_ALWAYS},
    {"pod_age", KEY_DURATION(AppSpec, pod_age_ms, 0, LIMIT_DURATION_MS), "1h", "at time 0"},
    {"memory", KEY_TABLE("hpasim.Quantity|@", MEMORY_KEYS), NULL, "a size or a table",
     .usual = "half the request, else 64Mi", .listed = IF_SCALED_ON_MEMORY},
    {"containers", KEY_TABLE("table<string, @>", CONTAINER_KEYS), NULL, "sidecars, by name", .listed = IF_SIDECARS},
    {"metrics", KEY_TABLE("table<string, hpasim.Signal|hpasim.Hook|@>", METRIC_KEYS), NULL,
     "by name: a `source`, or a table"},
    {"wake", KEY_TABLE("@|boolean", WAKE_KEYS), NULL, "HTTP scale-to-zero behind a proxy"},
    {"autoscaler", KEY_OWN("hpasim.Hook"), NULL, "a `function(state)` that replaces the HPA"},
    {"expect", KEY_TABLE("@", EXPECT_KEYS), NULL, "this workload's bounds"})};
// clang-format on
