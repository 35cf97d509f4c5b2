#include "sim/input/scenario/cluster_zones.h"

#define ZONE_LABEL "topology.kubernetes.io/zone"

enum {
    ZONES_MOST = 64
};

static GPtrArray *names_new(Spec *spec)
{
    return spec_own(spec, g_ptr_array_new(), (GDestroyNotify)g_ptr_array_unref);
}

static void add_name(Spec *spec, GPtrArray *names, const char *name)
{
    if (!g_ptr_array_find_with_equal_func(names, name, g_str_equal, NULL)) {
        g_ptr_array_add(names, (char *)spec_printf(spec, "%s", name));
    }
}

static GPtrArray *read_names(Spec *spec, const Field *map)
{
    const Field list = field_get(map, "zones");
    GPtrArray *names = names_new(spec);
    if (field_count(&list) > ZONES_MOST) {
        field_fail(&list, "found %zu zones, expected at most %d", field_count(&list), ZONES_MOST);
    }
    for (size_t i = 0; i < field_count(&list) && field_ok(&list); i++) {
        const Field name = field_at(&list, i);
        if (*field_string(&name, "") == '\0') {
            field_expected(&name, "a zone's name, such as \"us-east-1a\"");
        }
        add_name(spec, names, field_string(&name, ""));
    }
    return names;
}

void cluster_zones_read(Spec *spec, const Field *cluster)
{
    const Field pools = field_get(cluster, "pools");
    GPtrArray *usual = read_names(spec, cluster);
    GPtrArray *all = names_new(spec);
    for (size_t i = 0; i < spec->cluster.pool_count; i++) {
        NodePool *pool = &spec->cluster.pools[i];
        const Field field = i < field_count(&pools) ? field_at(&pools, i) : *cluster;
        GPtrArray *zones = i < field_count(&pools) ? read_names(spec, &field) : names_new(spec);
        const char *label = labels_value(pool->labels, pool->label_count, ZONE_LABEL);
        if (zones->len == 0 && label) {
            add_name(spec, zones, label);
        }
        zones = zones->len > 0 ? zones : usual;
        pool->zones = (const char *const *)zones->pdata;
        pool->zone_count = zones->len;
        for (guint z = 0; z < zones->len; z++) {
            add_name(spec, all, zones->pdata[z]);
        }
    }
    spec->cluster.zones = (const char *const *)all->pdata;
    spec->cluster.zone_count = all->len;
}
