#include "sim/input/scenario/prices.h"

#include "sim/spec/format.h"

#define GIB_BYTES 0x1p30

/* These give the prices of m6i.xlarge, r6i.xlarge and g5.xlarge. */
static const Prices DEFAULT_PRICES = {.cpu_hour = 0.033, .gib_hour = 0.00375, .gpu_hour = 0.814};

static void price_pool(Spec *spec, NodePool *pool)
{
    const Prices *prices = &spec->cluster.prices;
    NodeType *type = spec_alloc(spec, NodeType, 1);
    *type = pool->types[0];
    const int64_t *size = type->capacity.of;
    type->price_per_hour = prices->cpu_hour * (double)size[RESOURCE_CPU] / 1000 +
                           prices->gib_hour * (double)size[RESOURCE_MEMORY] / GIB_BYTES +
                           prices->gpu_hour * (double)size[RESOURCE_GPU];
    pool->types = type;
    spec_assume(spec, "A node of pool %s costs %s an hour, going by its size (`price`).", pool->name,
                format_money(type->price_per_hour).text);
}

void prices_read(Spec *spec, const Field *prices)
{
    field_allow_keys(prices, FIELD_WORDS("cpu_hour", "gib_hour", "gpu_hour"));
    const Field cpu = field_get(prices, "cpu_hour");
    const Field gib = field_get(prices, "gib_hour");
    const Field gpu = field_get(prices, "gpu_hour");
    ClusterSpec *cluster = &spec->cluster;
    cluster->prices = (Prices){field_number(&cpu, DEFAULT_PRICES.cpu_hour, 0, PRICE_MOST),
                               field_number(&gib, DEFAULT_PRICES.gib_hour, 0, PRICE_MOST),
                               field_number(&gpu, DEFAULT_PRICES.gpu_hour, 0, PRICE_MOST)};
    if (!cluster->present && !(field_present(&cpu) && field_present(&gib) && field_present(&gpu))) {
        spec_assume(spec,
                    "Cost is what pods request, at $%g a core, $%g a GiB and $%g a GPU an hour (`prices`).",
                    cluster->prices.cpu_hour, cluster->prices.gib_hour, cluster->prices.gpu_hour);
    }
    for (size_t i = 0; i < cluster->pool_count; i++) {
        if (isnan(cluster->pools[i].types[0].price_per_hour)) {
            price_pool(spec, &cluster->pools[i]);
        }
    }
}
