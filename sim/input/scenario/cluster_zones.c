#include "sim/input/scenario/cluster_zones.h"

#include <string.h>

#include "sim/input/scenario/node_pool_choice.h"
#include "sim/input/scenario/pod_placement.h"
#include "sim/spec/format.h"

enum {
    USUAL_ZONES = 3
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

/* The zones that manifests name. NULL if none so much as mentions the label. */
static GPtrArray *mentioned_zones(Spec *spec)
{
    g_autoptr(GPtrArray) keys = pod_placement_label_keys(spec);
    bool mentioned = g_ptr_array_find_with_equal_func(keys, LABEL_ZONE, g_str_equal, NULL) ||
                     g_ptr_array_find_with_equal_func(keys, LABEL_OLD_ZONE, g_str_equal, NULL);
    g_autoptr(GPtrArray) values = pod_placement_label_values(spec, LABEL_ZONE);
    g_ptr_array_extend_and_steal(values, pod_placement_label_values(spec, LABEL_OLD_ZONE));
    for (size_t p = 0; p < spec->cluster.pool_count; p++) {
        const Requirements *all = spec->cluster.pools[p].requirements;
        for (size_t i = 0; all && i < all->count; i++) {
            if (g_str_equal(all->items[i].key, LABEL_ZONE)) {
                mentioned = true;
                pod_placement_add_examples(spec, &all->items[i], values);
            }
        }
    }
    GPtrArray *names = mentioned ? names_new(spec) : NULL;
    for (guint i = 0; names && i < values->len && names->len < ZONES_MOST; i++) {
        add_name(spec, names, values->pdata[i]);
    }
    return names;
}

/* Those that are made up follow the first that is named: us-east-1a brings us-east-1b and us-east-1c. */
static GPtrArray *assumed_zones(Spec *spec)
{
    GPtrArray *names = mentioned_zones(spec);
    if (!names) {
        return names_new(spec);
    }
    const char *first = names->len > 0 && *(char *)names->pdata[0] ? names->pdata[0] : "a";
    const int stem = (int)strlen(first) - 1;
    for (char last = g_ascii_isdigit(first[stem]) ? '1' : 'a'; names->len < USUAL_ZONES; last++) {
        add_name(spec, names, spec_printf(spec, "%.*s%c", stem, first, last));
    }
    g_autofree char *list = format_list(names, USUAL_ZONES, "");
    spec_assume(spec, "Nodes are dealt over the zones %s (cluster.zones), as a manifest mentions zones.",
                list);
    return names;
}

/* Its `zones` or its label; of a NodePool, also the zones that its requirements list. */
static GPtrArray *own_zones(Spec *spec, const Field *pools, size_t index)
{
    const NodePool *pool = &spec->cluster.pools[index];
    const Field field = index < field_count(pools) ? field_at(pools, index) : *pools;
    GPtrArray *zones = index < field_count(pools) ? read_names(spec, &field) : names_new(spec);
    const char *label = labels_value(pool->labels, pool->label_count, LABEL_ZONE);
    if (zones->len == 0 && label) {
        add_name(spec, zones, label);
    }
    for (size_t i = 0; pool->requirements && zones->len == 0 && i < pool->requirements->count; i++) {
        const Requirement *requirement = &pool->requirements->items[i];
        if (requirement->op == OPERATOR_IN && g_str_equal(requirement->key, LABEL_ZONE)) {
            for (size_t v = 0; requirement->values[v] && zones->len < ZONES_MOST; v++) {
                add_name(spec, zones, requirement->values[v]);
            }
        }
    }
    return zones;
}

void cluster_zones_read(Spec *spec, const Field *cluster)
{
    const Field pools = field_get(cluster, "pools");
    GPtrArray *usual = read_names(spec, cluster);
    GPtrArray *all = names_new(spec);
    for (size_t i = 0; i < spec->cluster.pool_count && field_ok(cluster); i++) {
        NodePool *pool = &spec->cluster.pools[i];
        const GPtrArray *own = own_zones(spec, &pools, i);
        if (own->len == 0 && usual->len == 0) {
            usual = assumed_zones(spec);
        }
        const GPtrArray *possible = own->len > 0 ? own : usual;
        GPtrArray *zones = names_new(spec);
        for (guint z = 0; z < possible->len; z++) {
            if (pool_allows_label(pool, LABEL_ZONE, possible->pdata[z])) {
                add_name(spec, zones, possible->pdata[z]);
                add_name(spec, all, possible->pdata[z]);
            }
        }
        if (zones->len == 0 && possible->len > 0) {
            field_fail(cluster,
                       "the requirements of NodePool/%s leave it no zone, expected `zones` to have one that "
                       "they allow",
                       pool->name);
        }
        pool->zones = (const char *const *)zones->pdata;
        pool->zone_count = zones->len;
    }
    spec->cluster.zones = (const char *const *)all->pdata;
    spec->cluster.zone_count = all->len;
}
