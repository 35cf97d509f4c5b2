#include "sim/input/scenario/prices.h"

#include "sim/input/scenario/keys/scenario_keys.h"

#define GIB_BYTES 0x1p30

static void price_pool(Spec *spec, NodePool *pool)
{
    const Prices *prices = &spec->cluster.prices;
    NodeType *type = spec_alloc(spec, NodeType, 1);
    *type = pool->types[0];
    const int64_t *size = type->capacity.of;
    type->price_per_hour = prices->cpu_hour * (double)size[RESOURCE_CPU] / 1000 +
                           prices->gib_hour * (double)size[RESOURCE_MEMORY] / GIB_BYTES +
                           prices->gpu_hour * (double)size[RESOURCE_GPU];
    type->price_per_hour *= type->spot ? spec->cluster.spot_share : 1;
    pool->types = type;
    spec_assume(spec, "A node of pool %s costs %s an hour, going by its size (`price`).", pool->name,
                format_money(type->price_per_hour).text);
}

void prices_read(Spec *spec, const Field *prices)
{
    ClusterSpec *cluster = &spec->cluster;
    keys_read(&PRICE_KEYS, prices, &cluster->prices);
    if (!cluster->present && !(keys_written(prices, "cpu_hour") && keys_written(prices, "gib_hour") &&
                               keys_written(prices, "gpu_hour"))) {
        spec_assume(spec,
                    "Cost is the larger of what pods request and use, at $%g a core, $%g a GiB and $%g a GPU "
                    "an hour (`prices`).",
                    cluster->prices.cpu_hour, cluster->prices.gib_hour, cluster->prices.gpu_hour);
    }
    for (size_t i = 0; i < cluster->pool_count; i++) {
        if (isnan(cluster->pools[i].types[0].price_per_hour)) {
            price_pool(spec, &cluster->pools[i]);
        }
    }
}
