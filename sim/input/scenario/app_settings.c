#include "sim/input/scenario/app_settings.h"

#include <string.h>

#include "sim/input/manifests/resource_list.h"
#include "sim/input/scenario/expect.h"
#include "sim/input/scenario/metric_sources.h"
#include "sim/input/scenario/recipe.h"
#include "sim/spec/limits.h"

#define LEAST_CPU_PER_REQUEST_S 1e-6
#define MOST_SLOWDOWN 1000.0

enum {
    MOST_CORES = 1024,
    MOST_WORKERS = 1000000,
    MOST_RETRIES = 100,
};

static const char *const APP_KEYS[] = {"kind",
                                       "load",
                                       "load_scale",
                                       "arrivals",
                                       "cpu_per_request",
                                       "wait_per_request",
                                       "workers",
                                       "cores",
                                       "max_waiting",
                                       "timeout",
                                       "abandoned",
                                       "retries",
                                       "balance",
                                       "connection_lifetime",
                                       "idle_cpu",
                                       "image_pull",
                                       "startup",
                                       "startup_cpu",
                                       "warmup",
                                       "probes",
                                       "memory",
                                       "containers",
                                       "metrics",
                                       "wake",
                                       "autoscaler",
                                       "start",
                                       "pod_age",
                                       "expect",
                                       NULL};

static const Value *merge(const Value *under, const Value *over)
{
    if (value_kind(over) == VALUE_NULL) {
        return value_ref(under);
    }
    if (value_kind(under) != VALUE_MAP || value_kind(over) != VALUE_MAP) {
        return value_ref(over);
    }
    Value *merged = value_copy(over);
    for (size_t i = 0; i < value_count(under); i++) {
        const char *key = value_key_at(under, i);
        value_put(merged, key, merge(value_at(under, i), value_get(over, key)));
    }
    return merged;
}

const Value *app_settings_merge(const Field *apps, const char *workload)
{
    const Field all = field_get(apps, "*"), own = field_get(apps, workload);
    field_allow_keys(&all, APP_KEYS);
    field_allow_keys(&own, APP_KEYS);
    return merge(all.value, own.value);
}

bool app_settings_says(const Field *field, const char *word)
{
    return g_strcmp0(value_string(field->value), word) == 0 || value_number(field->value) == INFINITY;
}

double app_settings_amount(const Field *field, ResourceKind kind, double fallback)
{
    resource_list_pod_amount(field, kind); /* for its bounds; an app's amounts are not rounded */
    return field_ok(field) ? field_quantity(field, (Quantity){.real = fallback}).real : fallback;
}

static TimeMs duration_of(const Field *map, const char *key, TimeMs fallback_ms)
{
    const Field field = field_get(map, key);
    return field_duration(&field, fallback_ms, 0, LIMIT_DURATION_MS);
}

static int choice_of(const Field *map, const char *key, const char *const *choices)
{
    const Field field = field_get(map, key);
    return field_choice(&field, 0, choices);
}

static int32_t places_of(const Field *map, const char *key, int32_t least, int32_t most)
{
    const Field field = field_get(map, key);
    return app_settings_says(&field, "unlimited")
               ? SERVICE_UNLIMITED
               : (int32_t)field_integer(&field, SERVICE_UNLIMITED, least, most);
}

Dist app_settings_time_per_request(const Field *app, const char *key, double fallback_s, double least_s)
{
    const Field field = field_get(app, key);
    const Dist dist = recipe_read_dist(&field, fallback_s);
    if (dist.mean_s < least_s || dist.mean_s > time_to_s(DAY_MS)) {
        field_fail(&field, "found a mean of %.15gs, expected %s to 24h", dist.mean_s,
                   least_s > 0 ? "1us" : "0");
    }
    /* "5m" is five minutes here, and five millicores two keys further on. */
    const char *text = value_string(field.value);
    if (g_str_has_prefix(key, "cpu") && text && strcmp(text + strspn(text, "0123456789."), "m") == 0) {
        field_expected(&field,
                       "CPU time with a unit that is not also millicores: \"%ss\", or \"%.15gs\" for minutes",
                       text, dist.mean_s);
    }
    return dist;
}

static void read_service(Service *service, const Field *app, ServiceKind usual_kind)
{
    const Field kind = field_get(app, "kind");
    const Field scale = field_get(app, "load_scale"), timeout = field_get(app, "timeout"),
                retries = field_get(app, "retries");
    service->kind = (ServiceKind)field_choice(&kind, (int)usual_kind, FIELD_WORDS("http", "queue"));
    service->load_scale = field_number(&scale, 1, 0, LIMIT_RPS);
    service->arrivals = (Arrivals)choice_of(app, "arrivals", FIELD_WORDS("poisson", "even"));
    service->cpu_per_request =
        app_settings_time_per_request(app, "cpu_per_request", 0.010, LEAST_CPU_PER_REQUEST_S);
    service->wait_per_request = app_settings_time_per_request(app, "wait_per_request", 0, 0);
    service->workers = places_of(app, "workers", 1, MOST_WORKERS);
    service->max_waiting = places_of(app, "max_waiting", 0, INT32_MAX);
    service->timeout_s = app_settings_says(&timeout, "never")
                             ? INFINITY
                             : time_to_s(field_duration(&timeout, 30 * SECOND_MS, 1, LIMIT_DURATION_MS));
    service->serves_abandoned = choice_of(app, "abandoned", FIELD_WORDS("dropped", "served")) == 1;
    service->retries = (int32_t)field_integer(&retries, 0, 0, MOST_RETRIES);
    service->balance =
        (Balance)choice_of(app, "balance", FIELD_WORDS("random", "round_robin", "least_request"));
    service->connection_lifetime_s = time_to_s(duration_of(app, "connection_lifetime", 0));
}

/* A queue's pods take one job at a time, and its jobs wait for ever. It has no callers and no balancer. */
static void adapt_to_queue(Service *service, const Field *app)
{
    const Field workers = field_get(app, "workers"), timeout = field_get(app, "timeout");
    service->workers = field_present(&workers) ? service->workers : 1;
    service->timeout_s = field_present(&timeout) ? service->timeout_s : INFINITY;
    service->max_waiting = SERVICE_UNLIMITED;
    service->serves_abandoned = false;
    service->retries = 0;
    service->balance = BALANCE_RANDOM;
    service->connection_lifetime_s = 0;
}

static void read_warmup(AppSpec *app, const Field *warmup)
{
    app->warmup_slowdown = 1;
    if (field_present(warmup)) {
        field_allow_keys(warmup, FIELD_WORDS("duration", "slowdown"));
        const Field duration = field_require(warmup, "duration"),
                    slowdown = field_require(warmup, "slowdown");
        app->warmup_ms = field_duration(&duration, 0, 0, LIMIT_DURATION_MS);
        app->warmup_slowdown = field_number(&slowdown, 1, 1, MOST_SLOWDOWN);
    }
}

static void read_start(AppSpec *app, const Field *start)
{
    const char *word = value_string(start->value);
    if (value_kind(start->value) == VALUE_NUMBER) {
        app->start = START_COUNT;
        app->start_replicas = (int32_t)field_integer(start, 0, 0, LIMIT_PODS);
    } else if (g_strcmp0(word, "fresh") == 0) {
        app->start = START_FRESH;
    } else if (field_present(start) && g_strcmp0(word, "settled") != 0) {
        field_expected(start, "\"settled\", \"fresh\" or a number of pods");
    }
}

static bool reads_a_queue(const WorkloadSpec *workload, const AttachedHpa *hpa, size_t index,
                          const Field *app)
{
    const HpaMetric *metric = &hpa->spec.metrics[index];
    const bool guessed = value_kind(value_get(value_get(app->value, "metrics"), metric->name)) == VALUE_NULL;
    if (hpa->owner == SCALER_KEDA) {
        const KedaTrigger *trigger = &workload->keda->triggers[index];
        return trigger->from_queue || (guessed && trigger->suggests_queue);
    }
    return guessed && hpa->owner != SCALER_WAKE && hpa->spec.min_replicas == 0 &&
           metric_sources_suggests_queue(metric);
}

static bool is_scaled_on_a_queue(const WorkloadSpec *workload, const Field *app)
{
    if (workload->wake.route) {
        return false; /* a route shows that it serves HTTP */
    }
    for (size_t i = 0; i < workload->hpa_count; i++) {
        for (size_t m = 0; m < workload->hpas[i].spec.metric_count; m++) {
            if (workload->hpas[i].spec.metrics[m].source == HPA_SOURCE_EXTERNAL &&
                reads_a_queue(workload, &workload->hpas[i], m, app)) {
                return true;
            }
        }
    }
    return false;
}

void app_settings_read(WorkloadSpec *workload, const Field *app)
{
    const Field cores = field_get(app, "cores"), startup_cpu = field_get(app, "startup_cpu"),
                warmup = field_get(app, "warmup"), start = field_get(app, "start"),
                expect = field_get(app, "expect");
    AppSpec *spec = &workload->app;
    *spec = (AppSpec){0};
    read_service(&spec->service, app, is_scaled_on_a_queue(workload, app) ? SERVICE_QUEUE : SERVICE_HTTP);
    if (spec->service.kind == SERVICE_QUEUE) {
        adapt_to_queue(&spec->service, app);
    }
    spec->cores = (int32_t)field_integer(&cores, 0, 1, MOST_CORES);
    spec->image_pull_ms = duration_of(app, "image_pull", 0);
    spec->startup_ms = duration_of(app, "startup", 0);
    spec->startup_cores = app_settings_amount(&startup_cpu, RESOURCE_CPU, 0);
    read_warmup(spec, &warmup);
    spec->shared_probes = choice_of(app, "probes", FIELD_WORDS("separate", "shared")) == 1;
    read_start(spec, &start);
    spec->pod_age_ms = duration_of(app, "pod_age", HOUR_MS);
    workload->expect = expect_read(&expect);
    expect_check_window(&expect, expect_takes_window(&workload->expect));
}

void app_settings_list_defaults(const WorkloadSpec *workload, const Field *app, Remarks *defaults)
{
    const PodTemplate *pod = &workload->pod;
    const Container *main = pod_template_main(pod);
    const bool limited = main->limits.of[RESOURCE_CPU] > 0 || pod->limits.of[RESOURCE_CPU] > 0;
    const TrafficPodState state = workload_pod_state(&workload->app, pod);
    const bool queue = workload_is_queue(workload);
    const bool slowed = state.cap_cores < state.cores;
    const struct {
        const char *key, *text;
        bool matters;
    } rows[] = {
        {"kind", "kind queue", is_scaled_on_a_queue(workload, app)},
        {"cpu_per_request", "cpu_per_request 10ms", true},
        {"wait_per_request", "wait_per_request 0", true},
        {"idle_cpu", "idle_cpu 0", true},
        {"startup", "startup 0s", true},
        {"image_pull", "image_pull 0s", true},
        {"workers", queue ? "workers 1" : "workers unlimited",
         queue || workload->app.service.workers == SERVICE_UNLIMITED},
        {"cores", "cores 4", !limited},
        {"cores", "cores as the CPU limit, which slows every request evenly", limited && slowed},
        {"max_waiting", "max_waiting unlimited", !queue},
        {"timeout", queue ? "timeout never" : "timeout 30s", true},
        {"arrivals", "arrivals poisson", true},
        {"balance", "balance random", !queue && workload->app.service.balance == BALANCE_RANDOM},
        {"start", "start settled", true},
        {"memory",
         main->requests.of[RESOURCE_MEMORY] > 0 ? "memory steady at half the request"
                                                : "memory steady at 64Mi",
         workload_scales_on_memory(workload)},
        {"containers", "other containers idle", pod->container_count > 1},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(rows); i++) {
        if (rows[i].matters && value_kind(value_get(app->value, rows[i].key)) == VALUE_NULL) {
            remarks_add(defaults, workload->name, rows[i].text);
        }
    }
}

void app_settings_list_ignored(Spec *spec, const WorkloadSpec *workload, const Field *app)
{
    static const char *const FOR_HTTP[] = {"max_waiting", "abandoned", "retries", "balance",
                                           "connection_lifetime"};
    g_autoptr(GString) keys = g_string_new(NULL);
    for (size_t i = 0; workload_is_queue(workload) && i < G_N_ELEMENTS(FOR_HTTP); i++) {
        if (value_kind(value_get(app->value, FOR_HTTP[i])) != VALUE_NULL) {
            g_string_append_printf(keys, "%s%s", keys->len > 0 ? ", " : "", FOR_HTTP[i]);
        }
    }
    if (keys->len > 0) {
        spec_assume(spec, "%s: a queue's pods pull their jobs, so these have no effect: %s.", workload->name,
                    keys->str);
    }
}
