#include "sim/input/scenario/pool_types.h"

#include "models/base/compare.h"
#include "models/cluster/instance_labels.h"
#include "sim/input/document/suggest.h"
#include "sim/input/scenario/node_pool_choice.h"
#include "sim/input/scenario/pod_placement.h"
#include "sim/spec/format.h"

enum {
    MOST_NAMED = 8 /* types in an assumption */
};

static void refuse_name(const Field *name, const char *text)
{
    g_autoptr(GPtrArray) names = g_ptr_array_new_null_terminated(0, g_free, TRUE);
    for (Cloud cloud = 0; cloud < CLOUDS; cloud++) {
        g_autoptr(GArray) types = instance_types_of(cloud);
        for (guint i = 0; i < types->len; i++) {
            g_ptr_array_add(names, g_strdup(g_array_index(types, InstanceType, i).name));
        }
    }
    const char *nearest = suggest_nearest(text, (const char *const *)names->pdata);
    field_expected(
        name, "a built-in instance type such as \"%s\" (docs/nodes.md), or `cpu` and `memory` in its place",
        nearest ? nearest : "m6i.xlarge");
}

InstanceType pool_types_read_name(const Field *name)
{
    InstanceType type = {.node.name = ""};
    const char *text = field_string(name, "");
    if (!instance_type_find(text, &type)) {
        refuse_name(name, text);
    }
    return type;
}

static void add_labels(Spec *spec, NodeType *type, const Label *more, size_t count)
{
    Label *labels = spec_alloc(spec, Label, type->label_count + count);
    for (size_t i = 0; i < type->label_count + count; i++) {
        labels[i] = i < type->label_count ? type->labels[i] : more[i - type->label_count];
    }
    type->labels = labels;
    type->label_count += count;
}

NodeType pool_types_labelled(Spec *spec, const InstanceType *type)
{
    g_autoptr(GArray) labels = g_array_new(FALSE, FALSE, sizeof(Label));
    const char *key;
    for (size_t i = 0; (key = instance_label_key(type->cloud, i)); i++) {
        const Label label = {key, spec_own(spec, instance_label(type, key), g_free)};
        g_array_append_vals(labels, &label, label.value != NULL);
    }
    NodeType node = type->node;
    node.name = type->family ? spec_printf(spec, "%s", type->name) : node.name;
    add_labels(spec, &node, (const Label *)(void *)labels->data, labels->len);
    return node;
}

static int cheapest_first(const void *a, const void *b)
{
    return COMPARE(((const NodeType *)a)->price_per_hour, ((const NodeType *)b)->price_per_hour);
}

static GArray *types_new(Spec *spec)
{
    return spec_own(spec, g_array_new(FALSE, FALSE, sizeof(NodeType)), (GDestroyNotify)g_array_unref);
}

static void give_types(NodePool *pool, const GArray *types)
{
    pool->types = (const NodeType *)(void *)types->data;
    pool->type_count = types->len;
}

static void assume_types(Spec *spec, const NodePool *pool, Cloud cloud)
{
    g_autoptr(GString) names = g_string_new(NULL);
    if (pool->type_count > MOST_NAMED) {
        g_string_printf(names, "%zu built-in types from %s to %s", pool->type_count, pool->types[0].name,
                        pool->types[pool->type_count - 1].name);
    }
    for (size_t i = 0; pool->type_count <= MOST_NAMED && i < pool->type_count; i++) {
        g_string_append_printf(names, "%s%s", i > 0 ? ", " : "", pool->types[i].name);
    }
    spec_assume(spec, "Pool %s chooses among %s, at %s.", pool->name, names->str,
                instance_families_price_list(cloud));
}

void pool_types_set(Spec *spec, NodePool *pool, const GArray *types)
{
    g_assert(types->len > 0);
    GArray *nodes = types_new(spec);
    for (guint i = 0; i < types->len; i++) {
        const NodeType node = pool_types_labelled(spec, &g_array_index(types, InstanceType, i));
        g_array_append_val(nodes, node);
    }
    g_array_sort(nodes, cheapest_first);
    give_types(pool, nodes);
    assume_types(spec, pool, g_array_index(types, InstanceType, 0).cloud);
}

/* Each cloud has its own labels for it, and a pool does not say in which it is. */
static void add_capacity_type(Spec *spec, NodeType *type, bool spot)
{
    static const Label SPOT[] = {{LABEL_CAPACITY_TYPE, "spot"},
                                 {"eks.amazonaws.com/capacityType", "SPOT"},
                                 {"cloud.google.com/gke-spot", "true"},
                                 {"kubernetes.azure.com/scalesetpriority", "spot"}};
    static const Label ON_DEMAND[] = {{LABEL_CAPACITY_TYPE, "on-demand"},
                                      {"eks.amazonaws.com/capacityType", "ON_DEMAND"}};
    type->spot = spot;
    add_labels(spec, type, spot ? SPOT : ON_DEMAND, spot ? G_N_ELEMENTS(SPOT) : G_N_ELEMENTS(ON_DEMAND));
}

static bool is_required(const NodePool *pool, const char *key)
{
    bool required = false;
    for (size_t i = 0; pool->requirements && i < pool->requirements->count; i++) {
        required = required || g_str_equal(pool->requirements->items[i].key, key);
    }
    return required;
}

/* A NodePool that allows both gets spot, which costs less. One that is silent gets it only for pods that ask.
 */
static void offer_capacity_types(Spec *spec, NodePool *pool, double spot_share)
{
    bool on_demand = !pool->spot;
    const char *label = labels_value(pool->labels, pool->label_count, LABEL_CAPACITY_TYPE);
    const bool stated = is_required(pool, LABEL_CAPACITY_TYPE) || label;
    if (pool->requirements) {
        g_autoptr(GPtrArray) asked = pod_placement_label_values(spec, LABEL_CAPACITY_TYPE);
        pool->spot =
            (label ? g_str_equal(label, "spot") : pool_allows_label(pool, LABEL_CAPACITY_TYPE, "spot")) &&
            (stated || g_ptr_array_find_with_equal_func(asked, "spot", g_str_equal, NULL));
        on_demand = !pool->spot || (!label && pool_allows_label(pool, LABEL_CAPACITY_TYPE, "on-demand"));
    }
    GArray *offers = types_new(spec);
    for (int spot = !on_demand; spot <= pool->spot; spot++) {
        for (size_t i = 0; i < pool->type_count; i++) {
            NodeType type = pool->types[i];
            add_capacity_type(spec, &type, spot);
            type.price_per_hour *= spot ? spot_share : 1;
            g_array_append_val(offers, type);
        }
    }
    if (stated && pool->requirements) {
        g_array_sort(offers, cheapest_first);
    } else if (pool->requirements) {
        spec_assume(
            spec,
            "NodePool/%s names no capacity type, so its nodes are on demand unless a pod asks for spot.",
            pool->name);
    }
    give_types(pool, offers);
}

/* Karpenter lets a pod choose a label that the NodePool has a requirement on, or that is well known. */
static bool is_open(const NodePool *pool, const char *key)
{
    static const char *const PREFIXES[CLOUDS] = {"karpenter.k8s.aws/", "karpenter.k8s.gcp/",
                                                 "karpenter.azure.com/"};
    const Cloud cloud = pool->karpenter.cloud;
    const bool well_known =
        g_str_has_prefix(key, PREFIXES[cloud]) ||
        g_strv_contains(FIELD_WORDS("topology.kubernetes.io/region", "topology.k8s.aws/zone-id"), key);
    return (well_known || is_required(pool, key)) && !instance_label_is_known(cloud, key) &&
           !g_str_equal(key, LABEL_ZONE) && !g_str_equal(key, LABEL_CAPACITY_TYPE) &&
           !labels_value(pool->labels, pool->label_count, key);
}

/* NULL among them stands for no such label. */
static GPtrArray *values_to_offer(Spec *spec, const NodePool *pool, const char *key)
{
    GPtrArray *values = g_ptr_array_new();
    if (pool_allows_label(pool, key, NULL)) {
        g_ptr_array_add(values, NULL);
    }
    g_autoptr(GPtrArray) named = pod_placement_label_values(spec, key);
    for (size_t i = 0; i < pool->requirements->count; i++) {
        if (g_str_equal(pool->requirements->items[i].key, key)) {
            pod_placement_add_examples(spec, &pool->requirements->items[i], named);
        }
    }
    for (guint i = 0; i < named->len; i++) {
        if (pool_allows_label(pool, key, named->pdata[i])) {
            g_ptr_array_add(values, named->pdata[i]);
        }
    }
    return values;
}

static void offer_values(Spec *spec, const Field *place, NodePool *pool, const char *key)
{
    g_autoptr(GPtrArray) values = values_to_offer(spec, pool, key);
    if (values->len * pool->type_count > TYPES_MOST) {
        field_fail(place,
                   "with the values of %s, NodePool/%s has more kinds of node than the limit of %d, expected "
                   "narrower requirements",
                   key, pool->name, TYPES_MOST);
        return;
    }
    GArray *offers = types_new(spec);
    for (size_t i = 0; i < pool->type_count; i++) {
        for (guint v = 0; v < MAX(values->len, 1); v++) {
            NodeType type = pool->types[i];
            if (v < values->len && values->pdata[v]) {
                add_labels(spec, &type, &(Label){key, values->pdata[v]}, 1);
            }
            g_array_append_val(offers, type);
        }
    }
    give_types(pool, offers);
    if (!is_required(pool, key)) {
        spec_assume(spec, "Any type of pool %s can have the label %s that pods ask for.", pool->name, key);
    }
}

void pool_types_complete(Spec *spec, const Field *place, NodePool *pool, double spot_share)
{
    if (pool->requirements) {
        node_pool_choice_check(spec, pool);
        node_pool_choice_narrow(spec, pool);
    }
    offer_capacity_types(spec, pool, spot_share);
    if (pool->spot && spot_share != 1) {
        spec_assume(spec,
                    "The spot nodes of pool %s cost %s of the on-demand price (cluster.spot_price), and are "
                    "interrupted only by events.",
                    pool->name, format_percent(spot_share).text);
    }
    g_autoptr(GPtrArray) keys = pool->requirements ? pod_placement_label_keys(spec) : NULL;
    for (guint i = 0; keys && i < keys->len && field_ok(place); i++) {
        if (is_open(pool, keys->pdata[i])) {
            offer_values(spec, place, pool, keys->pdata[i]);
        }
    }
}
