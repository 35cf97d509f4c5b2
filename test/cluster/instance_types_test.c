/* The rules for sizes, room and prices, against the lists that instance_families.h names. */
#include <criterion/criterion.h>

#include "models/cluster/instance_labels.h"

static InstanceType named(const char *name)
{
    InstanceType type;
    cr_assert(instance_type_find(name, &type), "%s", name);
    return type;
}

/* The largest size of each family is the farthest from the one that the rule starts with. */
Test(instance_types, prices_are_within_three_thousandths_of_the_list)
{
    static const struct {
        const char *name;
        double price;
    } LISTED[] = {
        {"t3.2xlarge", 0.3328},
        {"t3a.2xlarge", 0.3008},
        {"t4g.2xlarge", 0.2688},
        {"c5.24xlarge", 4.08},
        {"c5a.24xlarge", 3.696},
        {"c6a.48xlarge", 7.344},
        {"c6g.16xlarge", 2.176},
        {"c6i.32xlarge", 5.44},
        {"c7a.48xlarge", 9.85344},
        {"c7g.16xlarge", 2.32},
        {"c7i.48xlarge", 8.568},
        {"c8g.48xlarge", 7.65696},
        {"m5.24xlarge", 4.608},
        {"m5a.24xlarge", 4.128},
        {"m6a.48xlarge", 8.2944},
        {"m6g.16xlarge", 2.464},
        {"m6i.32xlarge", 6.144},
        {"m7a.48xlarge", 11.12832},
        {"m7g.16xlarge", 2.6112},
        {"m7i.48xlarge", 9.6768},
        {"m8g.48xlarge", 8.61696},
        {"r5.24xlarge", 6.048},
        {"r5a.24xlarge", 5.424},
        {"r6a.48xlarge", 10.8864},
        {"r6g.16xlarge", 3.2256},
        {"r6i.32xlarge", 8.064},
        {"r7a.48xlarge", 14.6064},
        {"r7g.16xlarge", 3.4272},
        {"r7i.48xlarge", 12.7008},
        {"r8g.48xlarge", 11.31072},
        {"g4dn.16xlarge", 4.352},
        {"g5.48xlarge", 16.288},
        {"g6.48xlarge", 13.3504},
        {"g6e.48xlarge", 30.13118},
        {"p4d.24xlarge", 21.957642},
        {"p5.48xlarge", 55.04},
        {"e2-highcpu-32", 0.79152384},
        {"e2-standard-32", 1.07218272},
        {"e2-highmem-16", 0.72319728},
        {"n2-highcpu-96", 3.441408},
        {"n2-standard-128", 6.215552},
        {"n2-highmem-96", 6.288672},
        {"n2d-highcpu-224", 6.986112},
        {"n2d-standard-224", 9.463104},
        {"n2d-highmem-96", 5.47104},
        {"n4-highcpu-80", 3.0616},
        {"n4-standard-80", 3.628},
        {"n4-highmem-80", 4.7608},
        {"c2-standard-60", 3.13212},
        {"c4a-highcpu-72", 2.72736},
        {"c4a-standard-72", 3.2328},
        {"c4a-highmem-72", 4.24368},
        {"t2a-standard-48", 1.848},
        {"t2d-standard-60", 2.53476},
        {"g2-standard-96", 8.003330296},
        {"Standard_D64s_v3", 3.072},
        {"Standard_D96s_v5", 4.608},
        {"Standard_D96ds_v5", 5.424},
        {"Standard_D96ls_v5", 4.08},
        {"Standard_D48ps_v5", 1.848},
        {"Standard_D192s_v6", 9.677},
        {"Standard_D96as_v6", 4.358},
        {"Standard_D96als_v6", 3.859},
        {"Standard_D96ps_v6", 3.37},
        {"Standard_D96pls_v6", 2.976},
        {"Standard_E64s_v5", 4.032},
        {"Standard_E64ds_v5", 4.608},
        {"Standard_E64as_v6", 3.814},
        {"Standard_E64ps_v6", 2.95},
        {"Standard_F72s_v2", 3.045},
        {"Standard_NC64as_T4_v3", 4.352},
        {"Standard_NC96ads_A100_v4", 14.692},
        {"t3.small", 0.0208},
        {"c7g.medium", 0.0363},
        {"g5.12xlarge", 5.672},
        {"g2-standard-4", 0.706832255},
        {"Standard_D4ps_v6", 0.14},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(LISTED); i++) {
        cr_expect_float_eq(named(LISTED[i].name).node.price_per_hour / LISTED[i].price, 1, 0.003, "%s",
                           LISTED[i].name);
    }
}

Test(instance_types, the_types_of_release_0_1_are_as_aws_s_provider_lists_them)
{
    static const struct {
        const char *name;
        int64_t milli, mib, gpus, pods;
        double price;
    } LISTED[] = {
        {"t3.medium", 1930, 3246, 0, 17, 0.0416},        {"m5.large", 1930, 6903, 0, 29, 0.096},
        {"m6i.xlarge", 3920, 14162, 0, 58, 0.192},       {"m6i.2xlarge", 7910, 29317, 0, 58, 0.384},
        {"m7i.xlarge", 3920, 14162, 0, 58, 0.2016},      {"m7g.xlarge", 3920, 14103, 0, 58, 0.1632},
        {"c6i.xlarge", 3920, 6584, 0, 58, 0.17},         {"c6i.4xlarge", 15890, 27381, 0, 234, 0.68},
        {"c6i.8xlarge", 31850, 57691, 0, 234, 1.36},     {"r6i.xlarge", 3920, 29317, 0, 58, 0.252},
        {"g4dn.xlarge", 3920, 14481, 1, 29, 0.526},      {"g5.xlarge", 3920, 14162, 1, 58, 1.006},
        {"g6.xlarge", 3920, 14162, 1, 58, 0.8048},       {"p4d.24xlarge", 95690, 1082712, 8, 737, 21.957642},
        {"p5.48xlarge", 191450, 1938410, 8, 100, 55.04},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(LISTED); i++) {
        const NodeType node = named(LISTED[i].name).node;
        const int64_t *room = node.allocatable.of;
        cr_expect(room[RESOURCE_CPU] == LISTED[i].milli && room[RESOURCE_MEMORY] == LISTED[i].mib << 20 &&
                      room[RESOURCE_GPU] == LISTED[i].gpus && node.max_pods == LISTED[i].pods,
                  "%s", LISTED[i].name);
        cr_expect_float_eq(node.price_per_hour, LISTED[i].price, 1e-12, "%s", LISTED[i].name);
    }
}

/* Of 16 GiB both reserve 25% of 4, 20% of 4 and 10% of 8, which is 2,662 MiB. */
Test(instance_types, google_and_azure_reserve_by_brackets)
{
    const NodeType google = named("e2-standard-4").node, azure = named("Standard_D4s_v5").node;
    cr_expect_eq(google.allocatable.of[RESOURCE_CPU], 4000 - 60 - 10 - 10);
    cr_expect_eq(google.allocatable.of[RESOURCE_MEMORY] >> 20, 16384 - 1147 - 2662 - 100);
    cr_expect_eq(azure.allocatable.of[RESOURCE_CPU], 4000 - 60 - 40 - 40);
    cr_expect_eq(azure.allocatable.of[RESOURCE_MEMORY] >> 20, 16384 - 1229 - 2662 - 750);
}

Test(instance_types, every_type_has_its_own_name_a_price_and_room)
{
    g_autoptr(GHashTable) names = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    for (Cloud cloud = 0; cloud < CLOUDS; cloud++) {
        g_autoptr(GArray) types = instance_types_of(cloud);
        for (guint i = 0; i < types->len; i++) {
            const InstanceType *type = &g_array_index(types, InstanceType, i);
            const int64_t room = type->node.allocatable.of[RESOURCE_MEMORY];
            cr_assert(g_hash_table_add(names, g_strdup(type->name)) && type->node.price_per_hour > 0 &&
                          room > 0 && room < type->node.capacity.of[RESOURCE_MEMORY],
                      "%s", type->name);
        }
    }
}

Test(instance_types, labels_are_those_of_each_cloud)
{
    static const char *const CASES[][3] = {
        {"c7g.12xlarge", "kubernetes.io/arch", "arm64"},
        {"c7g.12xlarge", "karpenter.k8s.aws/instance-size", "12xlarge"},
        {"c7g.12xlarge", "karpenter.k8s.aws/instance-gpu-count", NULL},
        {"g4dn.xlarge", "eks.amazonaws.com/instance-generation", "4"},
        {"g4dn.xlarge", "karpenter.k8s.aws/instance-gpu-name", "t4"},
        {"n2d-highmem-8", "cloud.google.com/machine-family", "n2d"},
        {"n2d-highmem-8", "karpenter.k8s.gcp/instance-shape", "highmem"},
        {"n2d-highmem-8", "karpenter.k8s.aws/instance-cpu", NULL},
        {"Standard_NC24ads_A100_v4", "karpenter.azure.com/sku-series", "NCads_v4"},
        {"Standard_NC24ads_A100_v4", "karpenter.azure.com/sku-family", "N"},
        {"Standard_D4pls_v6", "karpenter.azure.com/sku-version", "6"},
        {"Standard_D4pls_v6", "karpenter.azure.com/sku-memory", "8192"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(CASES); i++) {
        const InstanceType type = named(CASES[i][0]);
        g_autofree char *value = instance_label(&type, CASES[i][1]);
        cr_expect(g_strcmp0(value, CASES[i][2]) == 0, "%s of %s", CASES[i][1], CASES[i][0]);
    }
}
