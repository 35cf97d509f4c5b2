/* Which built-in types a NodePool manifest gets. */
#include <criterion/criterion.h>

#include "models/cluster/instance_types.h"
#include "test/support/spec_from_text.h"

#define SELECT "deployment.template.spec.nodeSelector="

static Spec *spec_of(const char *node_class, const char *requirements, char *setting)
{
    g_autofree char *manifests = g_strdup_printf(
        "%s---\n{apiVersion: karpenter.sh/v1, kind: NodePool, metadata: {name: general},\n"
        " spec: {template: {spec: {nodeClassRef: {kind: %s, name: a}, requirements: [%s]}}}}\n",
        TEXT_DEPLOYMENT("web", "requests: {cpu: 1, memory: 2Gi}"), node_class, requirements);
    return spec_from_text(manifests, NULL, TEXT_LIST(setting));
}

static bool offers(const Spec *spec, const char *name)
{
    const NodePool *pool = &spec->cluster.pools[0];
    bool found = false;
    for (size_t i = 0; i < pool->type_count; i++) {
        found = found || g_str_equal(pool->types[i].name, name);
    }
    return found;
}

Test(node_pool_choice, the_node_class_names_the_cloud)
{
    g_autoptr(Spec) azure =
        spec_of("AKSNodeClass", "{key: karpenter.azure.com/sku-family, operator: In, values: [F]}", NULL);
    cr_expect_str_eq(azure->cluster.pools[0].types[0].name, "Standard_F2s_v2");
    cr_expect(spec_assumes(azure, "eastus on 2026-06-18"));
    g_autoptr(Spec) google =
        spec_of("GCENodeClass", "{key: karpenter.k8s.gcp/instance-family, operator: In, values: [e2]}", NULL);
    cr_expect_str_eq(google->cluster.pools[0].types[0].name, "e2-highcpu-2");
}

Test(node_pool_choice, a_dearer_twin_stays_only_if_a_pod_can_tell_them_apart)
{
    const char *two = "{key: karpenter.k8s.aws/instance-family, operator: In, values: [m6a, m7i]}";
    g_autoptr(Spec) plain = spec_of("EC2NodeClass", two, NULL);
    cr_expect(offers(plain, "m6a.large") && !offers(plain, "m7i.large"));
    g_autoptr(Spec) choosy =
        spec_of("EC2NodeClass", two, SELECT "{karpenter.k8s.aws/instance-cpu-manufacturer: intel}");
    cr_expect(offers(choosy, "m6a.large") && offers(choosy, "m7i.large"));
}

static double least_price(const NodeType *types, size_t count, Resources requests, int32_t pods)
{
    double least = G_MAXDOUBLE;
    for (size_t i = 0; i < count; i++) {
        bool fits = pods <= types[i].max_pods;
        for (ResourceKind kind = 0; kind < RESOURCE_KINDS; kind++) {
            fits = fits && requests.of[kind] <= types[i].allocatable.of[kind];
        }
        least = fits ? MIN(least, types[i].price_per_hour) : least;
    }
    return least;
}

Test(node_pool_choice, narrowing_never_loses_the_cheapest_type_that_fits)
{
    g_autoptr(Spec) spec = spec_of("EC2NodeClass", "", NULL);
    const NodePool *pool = &spec->cluster.pools[0];
    g_autoptr(GArray) all = instance_types_of(CLOUD_AWS);
    cr_expect_lt(pool->type_count, all->len / 2);
    g_autofree NodeType *nodes = g_new(NodeType, all->len);
    for (guint i = 0; i < all->len; i++) {
        nodes[i] = g_array_index(all, InstanceType, i).node;
    }
    g_autoptr(GRand) random = g_rand_new_with_seed(15);
    for (int i = 0; i < 2000; i++) {
        const int32_t scale = 1 << g_rand_int_range(random, 0, 9);
        const Resources requests = {{g_rand_int_range(random, 0, 1000 * scale),
                                     (int64_t)g_rand_int_range(random, 0, 4096 * scale) << 20, i % 8 == 0}};
        const int32_t pods = g_rand_int_range(random, 1, 4 * scale);
        cr_assert_eq(least_price(pool->types, pool->type_count, requests, pods),
                     least_price(nodes, all->len, requests, pods));
    }
}

static guint gaps_of(const char *requirements, char *setting)
{
    g_autoptr(Spec) spec = spec_of("EC2NodeClass", requirements, setting);
    return spec->not_modelled->len;
}

Test(node_pool_choice, asking_for_a_machine_that_is_not_built_in_withholds_the_verdict)
{
    cr_expect_eq(gaps_of("", SELECT "{karpenter.k8s.aws/instance-family: i4i}"), 1);
    cr_expect_eq(gaps_of("", SELECT "{karpenter.k8s.aws/instance-family: r6i}"), 0);
    cr_expect_eq(gaps_of("{key: karpenter.k8s.aws/instance-family, operator: In, values: [m6i]}",
                         SELECT "{karpenter.k8s.aws/instance-family: i4i}"),
                 0, "the real pool has none either");
}
