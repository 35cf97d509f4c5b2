/* Expected values are those written in each scenario, upstream's defaults, and AWS's prices. */
#include <criterion/criterion.h>

#include "models/cluster/site.h"
#include "test/support/spec_from_text.h"

#define WEB TEXT_DEPLOYMENT("web", "requests: {cpu: 1}")
#define POOL "{ cpu = 4, memory = '16Gi' }"

static Spec *spec_of(const char *keys, char **settings)
{
    g_autofree char *scenario = g_strdup_printf("return { %s }", keys);
    return spec_from_text(WEB, scenario, settings);
}

Test(cluster_settings, a_pool_is_read_as_written)
{
    g_autoptr(Spec) spec = spec_of(
        "cluster = { autoscaler = 'none', pools = { { name = 'gpu', cpu = '3500m', memory = '15Gi', gpus = 2,"
        "max_pods = 20, price = 1.5, min = 1, max = 5, initial = 2, boot = '3m', labels = { tier = 'gpu' }, "
        "taints = { 'only' } } } }",
        NULL);
    const NodePool *pool = &spec->cluster.pools[0];
    const NodeType *type = &pool->types[0];
    cr_expect(spec->cluster.present && spec->cluster.autoscaler == NODE_AUTOSCALER_NONE);
    cr_expect(pool->min == 1 && pool->max == 5 && pool->initial == 2 && pool->boot_ms == 180000);
    cr_expect_arr_eq(type->allocatable.of, ((int64_t[]){3500, INT64_C(15) << 30, 2}), sizeof(Resources));
    cr_expect(type->max_pods == 20 && type->price_per_hour == 1.5);
    const PodTemplate pod = {.node_selector = (Label[]){{"tier", "gpu"}, {"kubernetes.io/os", "linux"}},
                             .node_selector_count = 2};
    cr_expect_null(site_missing_label(&(Site){pool, type, NULL}, &pod));
    cr_expect_str_eq(node_pool_repelling_taint(pool, &pod)->key, "only");
    cr_expect_not(spec_assumes(spec, "ool gpu"));
}

Test(cluster_settings, what_is_left_out_is_assumed_aloud)
{
    g_autoptr(Spec) spec = spec_of("cluster = { pools = { " POOL ", { type = 'g5.xlarge' } } }", NULL);
    cr_expect_eq(spec->cluster.autoscaler, NODE_AUTOSCALER_CLUSTER_AUTOSCALER);
    cr_expect_float_eq(spec->cluster.pools[0].types[0].price_per_hour, 0.192, 1e-12, "as m6i.xlarge");
    cr_expect_eq(spec->cluster.pools[1].types[0].price_per_hour, 1.006);
    for (char **words = TEXT_LIST("cluster.autoscaler", "`price`", "`boot`", "`max`", "`initial`",
                                  "us-east-1", "DaemonSets");
         *words; words++) {
        cr_expect(spec_assumes(spec, *words), "%s", *words);
    }
}

Test(cluster_settings, prices_cost_requests_and_unpriced_nodes)
{
    g_autoptr(Spec) alone = spec_of("prices = { cpu_hour = 1 }", NULL);
    cr_expect(!alone->cluster.present && alone->cluster.prices.cpu_hour == 1 &&
              spec_assumes(alone, "`prices`"));
    g_autoptr(Spec) pooled =
        spec_of("prices = { cpu_hour = 1, gib_hour = 0.5 }, cluster = { pools = { " POOL " } }", NULL);
    cr_expect_eq(pooled->cluster.pools[0].types[0].price_per_hour, 12);
}

Test(cluster_settings, flags_take_either_spelling_and_settings_reach_them)
{
    g_autoptr(Spec) spec =
        spec_of("cluster = { ['scale-down-unneeded-time'] = '2m', max_nodes_total = 7, expander = 'priority, "
                "least-nodes',"
                "['scale-down-unready-time'] = '1m', pools = { " POOL " } }",
                TEXT_LIST("cluster.scale-down-utilization-threshold=0.7", "cluster.pools[0].max=3"));
    const ClusterAutoscalerOptions *options = &spec->cluster.cluster_autoscaler;
    cr_expect(options->unneeded_ms == 120000 && options->max_nodes_total == 7 &&
              options->scan_interval_ms == 10000);
    cr_expect(options->utilization_threshold == 0.7 && spec->cluster.pools[0].max == 3);
    cr_expect(options->expander_count == 2 && options->expanders[1] == EXPANDER_LEAST_NODES);
    cr_expect(spec_assumes(spec, "cluster.scale-down-unready-time has no effect"));
}

Test(cluster_settings, mistakes_are_named)
{
    static const char *const CASES[][2] = {
        {"", "found 0 pools"},
        {"autoscaler = 'karpenter'", "found 0 pools"},
        {"autoscaler = 'yes'", "cluster-autoscaler"},
        {"scan_intervall = 5", "did you mean \"scan_interval\""},
        {"colour = 5", "unknown key"},
        {"scan_interval = 0", "at least 1s"},
        {"scan_interval = 5, ['scan-interval'] = 6", "one spelling"},
        {"expander = 'price'", "least-waste"},
        {"expander = 'random,random'", "expander"},
        {"expander = ''", "expander"},
        {"pools = { 4 }", "a map"},
        {"pools = { { cpu = 4 } }", "no size"},
        {"pools = { { cpu = 0, memory = '1Gi' } }", "more than 0"},
        {"pools = { { cpu = 4, memory = 16 } }", "with its unit"},
        {"pools = { { type = 'm6i.xlarge', cpu = 4 } }", "beside `type`"},
        {"pools = { { type = 'm6i.huge' } }", "built-in instance type"},
        {"pools = { { type = 'n2-standrd-4' } }", "n2-standard-4"},
        {"autoscaler = 'karpenter', pools = { { types = { 'm5.large', 'e2-standard-2' } } }", "same cloud"},
        {"pools = { { type = 'm5.large', min = 3, max = 2 } }", "at most `max`"},
        {"pools = { { type = 'm5.large', min = 3, initial = 2 } }", "at least `min`"},
        {"pools = { { type = 'm5.large', initial = 10001 } }", "10,000"},
        {"pools = { { type = 'm5.large', min = 6000 }, { type = 'm5.large', min = 6000 } }", "10,000"},
        {"pools = { { type = 'm5.large', boot = '16m' } }", "max-node-provision-time"},
        {"pools = { { type = 'm5.large', price = -1 } }", "price"},
        {"pools = { { type = 'm5.large', taints = { 'a=b:Never' } } }", "key alone"},
        {"pools = { { type = 'm5.large', name = 'a' }, { type = 'm5.large', name = 'a' } }", "no other pool"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(CASES); i++) {
        g_autofree char *scenario = g_strdup_printf("return { cluster = { %s } }", CASES[i][0]);
        assert_text_refused((InputText){.manifests = WEB, .scenario = scenario}, CASES[i][1]);
    }
}
