#include "sim/input/scenario/pool_types.h"

#include <string.h>

#include "models/base/compare.h"
#include "sim/input/scenario/pod_placement.h"
#include "sim/spec/format.h"

#define AWS "karpenter.k8s.aws/instance-"

/* In the order of TYPE_LABELS. Every node has those before TYPE_FAMILY. */
typedef enum {
    TYPE_NAME,
    TYPE_ARCH,
    TYPE_OS,
    TYPE_FAMILY,
    TYPE_SIZE,
    TYPE_CATEGORY,
    TYPE_GENERATION,
    TYPE_CPU,
    TYPE_MEMORY,
    TYPE_GPU_COUNT,
    TYPE_GPU_MAKER,
    TYPE_LABEL_COUNT,
} TypeLabel;

static const char *const TYPE_LABELS[TYPE_LABEL_COUNT + 1] = {"node.kubernetes.io/instance-type",
                                                              "kubernetes.io/arch",
                                                              "kubernetes.io/os",
                                                              (AWS "family"),
                                                              (AWS "size"),
                                                              (AWS "category"),
                                                              (AWS "generation"),
                                                              (AWS "cpu"),
                                                              (AWS "memory"),
                                                              (AWS "gpu-count"),
                                                              (AWS "gpu-manufacturer")};

bool pool_types_know_label(const char *key)
{
    return g_strv_contains(TYPE_LABELS, key);
}

static char *label_value(const InstanceType *type, TypeLabel label)
{
    const char *name = type->node.name;
    const int64_t *size = type->node.capacity.of;
    const size_t letters = strcspn(name, "0123456789");
    switch (label) {
    case TYPE_NAME:
        return g_strdup(name);
    case TYPE_ARCH:
        return g_strdup(type->architecture);
    case TYPE_OS:
        return g_strdup("linux");
    case TYPE_FAMILY:
        return g_strndup(name, strcspn(name, "."));
    case TYPE_SIZE:
        return g_strdup(name + strcspn(name, ".") + 1);
    case TYPE_CATEGORY:
        return g_strndup(name, letters);
    case TYPE_GENERATION:
        return g_strndup(name + letters, strspn(name + letters, "0123456789"));
    case TYPE_CPU:
        return g_strdup_printf("%" G_GINT64_FORMAT, size[RESOURCE_CPU] / 1000);
    case TYPE_MEMORY:
        return g_strdup_printf("%" G_GINT64_FORMAT, size[RESOURCE_MEMORY] >> 20);
    case TYPE_GPU_COUNT:
        return size[RESOURCE_GPU] > 0 ? g_strdup_printf("%" G_GINT64_FORMAT, size[RESOURCE_GPU]) : NULL;
    case TYPE_GPU_MAKER:
        return size[RESOURCE_GPU] > 0 ? g_strdup("nvidia") : NULL;
    default:
        return NULL;
    }
}

char *pool_types_label(const InstanceType *type, const char *key)
{
    TypeLabel label = 0;
    while (label < TYPE_LABEL_COUNT && !g_str_equal(key, TYPE_LABELS[label])) {
        label++;
    }
    return label_value(type, label);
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

NodeType pool_types_labelled(Spec *spec, const InstanceType *type, bool built_in)
{
    Label labels[TYPE_LABEL_COUNT];
    size_t count = 0;
    for (TypeLabel label = 0; label < (built_in ? TYPE_LABEL_COUNT : TYPE_FAMILY); label++) {
        labels[count] = (Label){TYPE_LABELS[label], spec_own(spec, label_value(type, label), g_free)};
        count += labels[count].value != NULL;
    }
    NodeType node = type->node;
    add_labels(spec, &node, labels, count);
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

void pool_types_set(Spec *spec, NodePool *pool, GPtrArray *types)
{
    g_assert(types->len > 0);
    GArray *nodes = types_new(spec);
    for (guint i = 0; i < types->len; i++) {
        const NodeType node = pool_types_labelled(spec, types->pdata[i], true);
        g_array_append_val(nodes, node);
    }
    g_array_sort(nodes, cheapest_first);
    give_types(pool, nodes);
    g_autoptr(GString) names = g_string_new(NULL);
    for (size_t i = 0; i < pool->type_count; i++) {
        g_string_append_printf(names, "%s%s", i > 0 ? ", " : "", pool->types[i].name);
    }
    spec_assume(spec, "Pool %s chooses among %s, at AWS's on-demand prices in us-east-1.", pool->name,
                names->str);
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

bool pool_allows_label(const NodePool *pool, const char *key, const char *value)
{
    bool allowed = true;
    for (size_t i = 0; pool->requirements && i < pool->requirements->count; i++) {
        const Requirement *requirement = &pool->requirements->items[i];
        allowed = allowed && (!g_str_equal(requirement->key, key) || requirement_admits(requirement, value));
    }
    return allowed;
}

/* Karpenter lets a pod choose a label that the NodePool has a requirement on, or that is well known. */
static bool is_open(const NodePool *pool, const char *key)
{
    const bool well_known =
        g_str_has_prefix(key, "karpenter.k8s.aws/") ||
        g_strv_contains(FIELD_WORDS("topology.kubernetes.io/region", "topology.k8s.aws/zone-id"), key);
    return (well_known || is_required(pool, key)) && !pool_types_know_label(key) &&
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
