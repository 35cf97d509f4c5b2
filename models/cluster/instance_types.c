#include "models/cluster/instance_types.h"

#include <math.h>
#include <string.h>

enum {
    BRACKETS_MOST = 5,
    GOOGLE_MAX_PODS = 110,
    AZURE_MAX_PODS = 250, /* with Azure CNI Overlay */
    GRAVITON_HIDDEN_MIB = 64,
};

/* The kubelet reserves a share of each bracket of a resource, as an income tax does. */
typedef struct {
    int64_t up_to, per_10000;
} Bracket;

static const Bracket CPU_RESERVE[BRACKETS_MOST] = {{1000, 600}, {2000, 100}, {4000, 50}, {INT32_MAX, 25}};
static const Bracket AZURE_CPU_RESERVE[BRACKETS_MOST] = {
    {1000, 600}, {2000, 400}, {4000, 200}, {INT32_MAX, 100}};
static const Bracket MIB_RESERVE[BRACKETS_MOST] = {
    {4096, 2500}, {8192, 2000}, {16384, 1000}, {131072, 600}, {INT32_MAX, 200}};

static int64_t reserved(const Bracket *brackets, int64_t amount)
{
    int64_t sum = 0;
    for (int64_t from = 0; from < amount; from = brackets->up_to, brackets++) {
        sum += (MIN(amount, brackets->up_to) - from) * brackets->per_10000;
    }
    return sum / 10000;
}

static int64_t less_overhead(int64_t mib, int64_t per_1000)
{
    return mib - (mib * per_1000 + 999) / 1000;
}

/* What the hypervisor, the kubelet's reserve and its eviction threshold leave. */
static int64_t allocatable_mib(const InstanceType *type, int64_t mib)
{
    if (type->cloud == CLOUD_AWS) {
        const int64_t seen = mib - (type->family->maker == CPU_ARM ? GRAVITON_HIDDEN_MIB : 0);
        return less_overhead(seen, 75) - (255 + INT64_C(11) * type->node.max_pods) - 100;
    }
    const int64_t reserve = reserved(MIB_RESERVE, mib);
    return type->cloud == CLOUD_GOOGLE ? less_overhead(mib, 70) - reserve - 100
                                       : less_overhead(mib, 75) - reserve - 750;
}

/* On AWS a pod takes an address of a network interface, and larger machines have more of both. */
static int32_t usual_max_pods(Cloud cloud, int32_t cpus)
{
    static const struct {
        int32_t below_cpus, pods;
    } AWS[] = {{2, 8}, {4, 29}, {16, 58}, {64, 234}, {INT32_MAX, 737}};
    if (cloud != CLOUD_AWS) {
        return cloud == CLOUD_GOOGLE ? GOOGLE_MAX_PODS : AZURE_MAX_PODS;
    }
    size_t i = 0;
    while (cpus >= AWS[i].below_cpus) {
        i++;
    }
    return AWS[i].pods;
}

static char *name_of(Cloud cloud, const char *family, OddSize size)
{
    static const char *const SMALL[] = {[1] = "medium", [2] = "large", [4] = "xlarge"};
    if (cloud == CLOUD_GOOGLE) {
        return g_strdup_printf("%s-%d", family, size.cpus);
    }
    if (cloud == CLOUD_AZURE) {
        const int capitals = (int)strspn(family, G_CSET_A_2_Z);
        return g_strdup_printf("Standard_%.*s%d%s", capitals, family, size.cpus, family + capitals);
    }
    return size.cpus > 4 ? g_strdup_printf("%s.%dxlarge", family, size.cpus / 4)
                         : g_strdup_printf("%s.%s", family, size.name ? size.name : SMALL[size.cpus]);
}

static void add_size(GArray *types, Cloud cloud, const InstanceFamily *family, OddSize size)
{
    const int64_t gib = size.gib > 0 ? size.gib : size.cpus * family->gib_per_cpu;
    const int32_t gpus = size.gpus > 0 ? size.gpus : family->gpu.name != NULL;
    const int64_t milli = INT64_C(1000) * size.cpus;
    const double price = family->price_of_four_cpus * (double)gib / (4 * family->gib_per_cpu) +
                         gpus * family->gpu.price_per_hour;
    g_autofree char *name = name_of(cloud, family->name, size);
    InstanceType type = {
        {.capacity = {{milli, gib << 30, gpus}},
         .max_pods = size.max_pods > 0 ? size.max_pods : usual_max_pods(cloud, size.cpus),
         /* Rounded, so that equal list prices compare equal. */
         .price_per_hour = size.price_per_hour > 0 ? size.price_per_hour : round(price * 1e6) / 1e6},
        .family = family,
        .cloud = cloud};
    g_strlcpy(type.name, name, sizeof type.name);
    type.node.allocatable =
        (Resources){{milli - reserved(cloud == CLOUD_AZURE ? AZURE_CPU_RESERVE : CPU_RESERVE, milli),
                     allocatable_mib(&type, gib << 10) << 20, gpus}};
    g_array_append_val(types, type);
}

GArray *instance_types_of(Cloud cloud)
{
    GArray *types = g_array_new(FALSE, FALSE, sizeof(InstanceType));
    for (const InstanceFamily *family = instance_families_of(cloud); family->name; family++) {
        for (const int32_t *cpus = family->cpus; cpus && *cpus > 0; cpus++) {
            add_size(types, cloud, family, (OddSize){.cpus = *cpus});
        }
        for (const OddSize *size = family->odd_sizes; size && size->cpus > 0; size++) {
            add_size(types, cloud, family, *size);
        }
    }
    return types;
}

bool instance_type_find(const char *name, InstanceType *type)
{
    for (Cloud cloud = 0; cloud < CLOUDS; cloud++) {
        g_autoptr(GArray) types = instance_types_of(cloud);
        for (guint i = 0; i < types->len; i++) {
            if (g_str_equal(g_array_index(types, InstanceType, i).name, name)) {
                *type = g_array_index(types, InstanceType, i);
                return true;
            }
        }
    }
    return false;
}
