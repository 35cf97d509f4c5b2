/* Collecting from a real Prometheus, backfilled with series whose rates and levels are constants of this
 * file, so that each expected value is a sum or product of them. */
#include <math.h>

#include "sim/input/live/collect.h"
#include "sim/input/live/query.h"
#include "sim/spec/error.h"
#include "test/live/loopback.h"
#include "test/support/scratch.h"

#define START_S 1772409600 /* 2026-03-02 00:00 UTC */
#define MINUTES 180
#define MIB 1048576.0

/* Of one series, in minutes. */
typedef struct {
    int from, to;
    int gap_from, gap_to;
    int scrape_s; /* 0: 30 */
} Life;

static const Life ALWAYS = {.from = -30, .to = MINUTES + 30};

/* The value is `level` + `rate` t. cAdvisor's samples are up to 10 s older than the scrape. */
G_GNUC_PRINTF(5, 6)
static void add(GString *text, Life life, double level, double rate, const char *format, ...)
{
    va_list values;
    va_start(values, format);
    g_autofree char *series = g_strdup_vprintf(format, values);
    va_end(values);
    g_autoptr(GRand) random = g_rand_new_with_seed(g_str_hash(series));
    for (int t = life.from * 60; t < life.to * 60; t += life.scrape_s ? life.scrape_s : 30) {
        const int at_s = t - (g_str_has_prefix(series, "container_") ? g_rand_int_range(random, 0, 11) : 0);
        if (t < life.gap_from * 60 || t >= life.gap_to * 60) {
            g_string_append_printf(text, "%s %.3f %d\n", series, level + rate * (at_s - life.from * 60 + 10),
                                   START_S + at_s);
        }
    }
}

static void add_container(GString *text, Life life, const char *pod, const char *labels, double cores,
                          double mib)
{
    add(text, life, 0, cores, "container_cpu_usage_seconds_total{namespace=\"prod\",pod=\"%s\"%s}", pod,
        labels);
    add(text, life, mib * MIB, 0, "container_memory_working_set_bytes{namespace=\"prod\",pod=\"%s\"%s}", pod,
        labels);
}

static void add_owner(GString *text, Life life, const char *owned, const char *name, const char *kind,
                      const char *owner)
{
    add(text, life, 1, 0, "kube_%s_owner{namespace=\"prod\",%s=\"%s\",owner_kind=\"%s\",owner_name=\"%s\"}",
        owned, owned, name, kind, owner);
}

/* Half a core and 100Mi. */
static void add_pod(GString *text, Life life, const char *pod, const char *kind, const char *owner)
{
    add_owner(text, life, "pod", pod, kind, owner);
    add_container(text, life, pod, ",container=\"app\"", 0.5, 100);
}

static void add_replicas(GString *text, Life life, const char *kind, const char *name, int count)
{
    const bool stateful = g_str_equal(kind, "statefulset"), set = g_str_equal(kind, "replicaset");
    add(text, life, count, 0, "kube_%s_%s{namespace=\"prod\",%s=\"%s\"}", kind,
        stateful ? "replicas" : "spec_replicas", kind, name);
    add(text, life, count, 0, "kube_%s_status_%s{namespace=\"prod\",%s=\"%s\"}", kind,
        set ? "ready_replicas" : "replicas_ready", kind, name);
}

/* With a proxy of 0.1 cores and 20Mi, it serves 10 requests a second, and everything is scraped twice. */
static void add_meshed_pod(GString *text, Life life, const char *pod)
{
    add_pod(text, life, pod, "ReplicaSet", "shop-5d9c7b6f48");
    add_container(text, life, pod, ",container=\"app\",job=\"again\"", 0.5, 100);
    add_container(text, life, pod, ",container=\"istio-proxy\"", 0.1, 20);
    add_container(text, life, pod, ",container=\"POD\"", 0.01, 1);
    add_container(text, life, pod, "", 0.61, 121);
    g_autofree char *of = g_strdup_printf("namespace=\"prod\",pod=\"%s\"", pod);
    add(text, life, 0, 10, "container_cpu_cfs_periods_total{%s,container=\"app\"}", of);
    add(text, life, 0, 2, "container_cpu_cfs_throttled_periods_total{%s,container=\"app\"}", of);
    for (int job = 0; job < 2; job++) {
        add(text, life, 0, 9, "istio_requests_total{%s,job=\"%d\",reporter=\"destination\",code=\"200\"}", of,
            job);
        add(text, life, 0, 1, "istio_requests_total{%s,job=\"%d\",reporter=\"destination\",code=\"503\"}", of,
            job);
    }
    add(text, life, 0, 70, "istio_requests_total{%s,reporter=\"source\"}", of);
    add(text, life, 0, 3, "orders_total{%s}", of);
    const char *bounds_ms[] = {"100", "200", "+Inf"};
    for (int i = 0; i < 3; i++) {
        add(text, life, 0, i == 0 ? 5 : 10,
            "istio_request_duration_milliseconds_bucket{%s,reporter=\"destination\",le=\"%s\"}", of,
            bounds_ms[i]);
    }
}

static void add_shop(GString *text)
{
    const Life first_hour = {.from = -30, .to = 60};
    add_owner(text, ALWAYS, "replicaset", "shop-5d9c7b6f48", "Deployment", "shop");
    add_replicas(text, first_hour, "deployment", "shop", 2);
    add_replicas(text, (Life){.from = 60, .to = ALWAYS.to}, "deployment", "shop", 1);
    add_meshed_pod(text, ALWAYS, "shop-5d9c7b6f48-aaaaa");
    add_meshed_pod(text, first_hour, "shop-5d9c7b6f48-bbbbb");
    /* One sample between two rows, and one before the period. */
    const char *spike = "container_memory_working_set_bytes{namespace=\"prod\",pod=\"shop-5d9c7b6f48-aaaaa\","
                        "container=\"app\",id=\"2\"}";
    g_string_append_printf(text, "%s %.0f %d\n", spike, 900 * MIB, START_S - 600);
    g_string_append_printf(text, "%s %.0f %d\n", spike, 300 * MIB, START_S + 9015);
    add_pod(text, ALWAYS, "shop-migrate-x7k2p", "Job", "shop-migrate");
}

static void add_others(GString *text)
{
    const Life with_gap = {.from = 30, .to = ALWAYS.to, .gap_from = 90, .gap_to = 120, .scrape_s = 60};
    add_replicas(text, with_gap, "statefulset", "db.v1", 1);
    add_pod(text, with_gap, "db.v1-0", "StatefulSet", "db.v1");
    add_pod(text, ALWAYS, "db-v1-0", "StatefulSet", "db-v1");
    add(text, (Life){.from = 150, .to = ALWAYS.to}, 0, 5,
        "http_requests_total{namespace=\"prod\",pod=\"db.v1-0\"}");

    const char *sets[] = {"canary-old", "canary-new"}, *pods[] = {"canary-old-a", "canary-new-a"};
    for (int i = 0; i < 2; i++) {
        add_owner(text, ALWAYS, "replicaset", sets[i], "Rollout", "canary");
        add_replicas(text, ALWAYS, "replicaset", sets[i], 1);
        add_owner(text, ALWAYS, "pod", pods[i], "ReplicaSet", sets[i]);
        const Life scraped = {.from = ALWAYS.from, .to = ALWAYS.to, .gap_from = 60, .gap_to = i ? 80 : 60};
        add_container(text, scraped, pods[i], ",container=\"app\"", 0.5, 100);
        add(text, ALWAYS, 0, 4,
            "http_server_request_duration_seconds_count{k8s_namespace_name=\"prod\",k8s_pod_name=\"%s\"}",
            pods[i]);
    }

    const Life awake = {.from = -30, .to = 60};
    add_replicas(text, awake, "statefulset", "sleepy", 1);
    add_replicas(text, (Life){.from = 60, .to = ALWAYS.to}, "statefulset", "sleepy", 0);
    add_pod(text, awake, "sleepy-0", "StatefulSet", "sleepy");

    for (int i = 1; i <= 2; i++) {
        g_autofree char *of = g_strdup_printf("namespace=\"prod\",cluster=\"eu\\\"%d\"", i);
        add(text, ALWAYS, 1, 0,
            "kube_pod_owner{%s,pod=\"twin-0\",owner_kind=\"StatefulSet\",owner_name=\"twin\"}", of);
        add(text, ALWAYS, 1, 0, "kube_statefulset_replicas{%s,statefulset=\"twin\"}", of);
        add(text, ALWAYS, 0, i, "container_cpu_usage_seconds_total{%s,pod=\"twin-0\",container=\"app\"}", of);
    }
}

static Collected *try_fetch(CollectOptions options, const char *kind, const char *name, GError **error)
{
    g_autoptr(LiveSource) collector = live_source_open(&options, error);
    cr_assert(collector, "%s", (*error)->message);
    return live_source_fetch(
        collector, &(CollectTarget){kind, name, NULL, (const char *[]){"app", "gone", NULL}}, error);
}

static Collected *fetch(CollectOptions options, const char *kind, const char *name)
{
    g_autoptr(GError) error = NULL;
    Collected *collected = try_fetch(options, kind, name, &error);
    cr_assert(collected, "%s", error->message);
    return collected;
}

static double at(const Collected *collected, ObservedKind kind, int minute)
{
    const Observed *observed = collected->observed;
    cr_assert(observed, "%s", collected->why_not);
    const size_t row = (size_t)(minute - (observed->starts_at_unix_s - START_S) / 60);
    cr_assert(observed->series[kind] && row < observed->count, "no %s in minute %d", observed_name(kind),
              minute);
    return observed->series[kind][row];
}

#define assert_at(collected, kind, minute, expected)                                                         \
    cr_assert(fabs(at(collected, kind, minute) - (expected)) <= 0.03 * (expected), "%s in minute %d is %g",  \
              observed_name(kind), minute, at(collected, kind, minute))

static void assert_noted(const Collected *collected, const char *words)
{
    g_autoptr(GString) all = g_string_new(NULL);
    for (guint i = 0; i < collected->notes->len; i++) {
        g_string_append_printf(all, "%s\n", (char *)collected->notes->pdata[i]);
    }
    assert_has(all->str, words);
}

static void each_container_and_request_counts_once(CollectOptions options)
{
    g_autoptr(Collected) shop = fetch(options, "Deployment", "shop");
    assert_at(shop, OBSERVED_REPLICAS, 59, 2);
    assert_at(shop, OBSERVED_READY, 60, 1);
    cr_assert_eq(shop->observed->starts_at_unix_s, START_S);
    cr_assert_eq(shop->observed->count, MINUTES);
    cr_assert_str_eq(shop->requests_from, "istio_requests_total");
    cr_assert_eq(shop->notes->len, 0, "%s", (char *)shop->notes->pdata[0]);
    for (int minute = 0; minute < 58; minute++) {
        assert_at(shop, OBSERVED_RPS, minute, 20);
        assert_at(shop, OBSERVED_MEMORY_BYTES, minute, 240 * MIB);
    }
    assert_at(shop, OBSERVED_CPU_CORES, 30, 1.2);
    assert_at(shop, OBSERVED_THROTTLED_SHARE, 30, 0.2);
    assert_at(shop, OBSERVED_P50_S, 30, 0.1);
    assert_at(shop, OBSERVED_P95_S, 30, 0.19); /* nine tenths into the second bucket */
    /* The deleted pod is gone at once. */
    assert_at(shop, OBSERVED_MEMORY_BYTES, 60, 120 * MIB);
    assert_at(shop, OBSERVED_RPS, 60, 10);
    cr_assert_float_eq(shop->containers[0].mean_cpu_cores, 0.5, 0.005);
    cr_assert_float_eq(shop->containers[0].busiest_cpu_cores, 0.5, 0.01);
    cr_assert_float_eq(shop->containers[0].peak_cpu_cores, 0.5, 0.01);
    cr_assert_eq(shop->containers[0].peak_memory_bytes, 300 * MIB);
    cr_assert_eq(shop->peak_pod_memory_bytes, 320 * MIB);
    cr_assert(isnan(shop->containers[1].peak_memory_bytes) && isnan(shop->containers[1].mean_cpu_cores));
}

static void a_gap_is_said_and_is_no_fall(CollectOptions options)
{
    g_autoptr(Collected) db = fetch(options, "StatefulSet", "db.v1");
    cr_assert(isnan(at(db, OBSERVED_CPU_CORES, 100)));
    for (size_t row = 0; row < db->observed->count; row++) {
        const double cores = db->observed->series[OBSERVED_CPU_CORES][row];
        cr_assert(isnan(cores) || fabs(cores - 0.5) < 0.05, "%g cores in row %zu", cores, row);
    }
    cr_assert(!db->requests_from && !db->observed->series[OBSERVED_RPS]);
    assert_noted(db, "http_requests_total covers only");
    assert_noted(db, "cpu_cores is missing for");
    assert_noted(db, "Of the 3h asked for");
}

static void a_rollout_is_its_replica_sets(CollectOptions options)
{
    g_autoptr(Collected) canary = fetch(options, "Rollout", "canary");
    assert_at(canary, OBSERVED_REPLICAS, 30, 2);
    assert_at(canary, OBSERVED_CPU_CORES, 30, 1);
    assert_at(canary, OBSERVED_RPS, 30, 8);
    cr_assert(isnan(at(canary, OBSERVED_CPU_CORES, 70)));
    assert_noted(canary, "cAdvisor reported under 90% of the ready pods");
}

static void no_pods_use_nothing(CollectOptions options)
{
    g_autoptr(Collected) sleepy = fetch(options, "StatefulSet", "sleepy");
    assert_at(sleepy, OBSERVED_CPU_CORES, 170, 0);
    cr_assert_eq(sleepy->notes->len, 0);
}

static void names_stay_data(CollectOptions options)
{
    g_autoptr(Collected) none = fetch(options, "Deployment", "shop\"} or {a=\"\\\n$pods");
    cr_assert_null(none->observed);
    assert_has(none->why_not, "has no pods of");
}

static void clusters_are_not_mixed(CollectOptions options)
{
    g_autoptr(Collected) both = fetch(options, "StatefulSet", "twin");
    cr_assert_null(both->observed);
    assert_has(both->why_not, "--cluster-label");
    options.cluster_label = "cluster=eu\"1";
    g_autoptr(Collected) one = fetch(options, "StatefulSet", "twin");
    assert_at(one, OBSERVED_CPU_CORES, 30, 1);
}

static void the_user_names_the_requests(CollectOptions options)
{
    const char *queries[] = {"orders_total", "rate(orders_total{$pods}[$window]) # of $workload"};
    for (size_t i = 0; i < G_N_ELEMENTS(queries); i++) {
        options.requests_query = queries[i];
        g_autoptr(Collected) shop = fetch(options, "Deployment", "shop");
        assert_at(shop, OBSERVED_RPS, 30, 6);
    }
    options.requests_query = "rate(orders_total{$pods})";
    g_autoptr(GError) error = NULL;
    cr_assert_null(try_fetch(options, "Deployment", "shop", &error));
    cr_assert_eq(error->code, ERROR_INPUT);
    assert_has(error->message, "expected type range vector");
}

static void count_point(void *count, G_GNUC_UNUSED const json_t *series, size_t index, double value)
{
    cr_assert(index == (*(size_t *)count)++ && value == START_S + (double)index);
}

/* 30,000 steps are over the limit of points, and a quarter of them over this server's limit of samples. */
static void long_ranges_are_split(CollectOptions options)
{
    g_autoptr(HttpClient) client = http_client_new(&options, NULL);
    Queries queries = {.client = client};
    size_t count = 0;
    query_range(&queries, "vector(time())", (QueryRange){START_S, 1, 30000}, count_point, &count);
    cr_assert_null(queries.error, "%s", queries.error->message);
    cr_assert_eq(count, 30000);
}

static void *fetch_shop(void *collector)
{
    return live_source_fetch(collector, &(CollectTarget){.kind = "Deployment", .name = "shop"}, NULL);
}

/* Three days are three spans, of which the data lies in the last two. */
static void threads_share_a_collector(CollectOptions options)
{
    options.since_s = 3 * 86400;
    options.until_unix_s = START_S + 86400 + 1800;
    g_autoptr(LiveSource) collector = live_source_open(&options, NULL);
    GThread *threads[3];
    for (size_t i = 0; i < G_N_ELEMENTS(threads); i++) {
        threads[i] = g_thread_new("fetch", fetch_shop, collector);
    }
    for (size_t i = 0; i < G_N_ELEMENTS(threads); i++) {
        g_autoptr(Collected) shop = g_thread_join(threads[i]);
        cr_assert(shop);
        for (int minute = -20; minute < 58; minute++) {
            assert_at(shop, OBSERVED_RPS, minute, 20);
        }
    }
}

/* One test, since each would start its own server. */
Test(prometheus_server, measurements_are_those_backfilled)
{
    if (!is_installed("prometheus") || !is_installed("promtool")) {
        cr_skip_test("prometheus and promtool are not installed");
    }
    g_autoptr(Scratch) scratch = scratch_new();
    g_autoptr(GString) text = g_string_new(NULL);
    add_shop(text);
    add_others(text);
    scratch_write(scratch, "series.txt", g_string_append(text, "# EOF\n")->str);
    scratch_write(scratch, "empty.yml", "scrape_configs: []\n");
    const char *folder = scratch_path(scratch, ".");
    cr_assert(succeeds(start_in(
        folder, "promtool tsdb create-blocks-from openmetrics --max-block-duration=200h series.txt data")));
    const int port = free_port();
    GSubprocess *server = start_in(folder,
                                   "prometheus --config.file=empty.yml --storage.tsdb.path=data "
                                   "--storage.tsdb.retention.time=99y --web.listen-address=127.0.0.1:%d "
                                   "--web.route-prefix=/metrics/eu --query.max-samples=6000",
                                   port);
    g_autofree char *url = g_strdup_printf("http://127.0.0.1:%d/metrics/eu/", port);
    const CollectOptions options = {.url = url,
                                    .namespace_name = "prod",
                                    .since_s = MINUTES * 60,
                                    .until_unix_s = START_S + MINUTES * 60};
    for (int tries = 0;; tries++, g_usleep(100000)) {
        g_autoptr(LiveSource) collector = live_source_open(&options, NULL);
        if (collector) {
            break;
        }
        cr_assert_lt(tries, 600, "Prometheus did not start");
    }
    each_container_and_request_counts_once(options);
    a_gap_is_said_and_is_no_fall(options);
    a_rollout_is_its_replica_sets(options);
    no_pods_use_nothing(options);
    names_stay_data(options);
    clusters_are_not_mixed(options);
    the_user_names_the_requests(options);
    long_ranges_are_split(options);
    threads_share_a_collector(options);
    stop(server);
}
