#include "sim/input/manifests/namespace_manifest.h"

#include <string.h>

#include "sim/input/document/schema.h"
#include "sim/input/document/suggest.h"
#include "sim/input/manifests/resource_list.h"

// clang-format off
static const SchemaField LIMIT_ITEM[] = {
    TEXT("type"), ANY("min"), ANY("max"), ANY("default"), ANY("defaultRequest"), ANY("maxLimitRequestRatio"),
    {0}};
static const SchemaField LIMIT_RANGE[] = {OBJECTS("limits", LIMIT_ITEM), {0}};
static const SchemaField QUOTA[] = {ANY("hard"), TEXTS("scopes"), ANY("scopeSelector"), {0}};
// clang-format on

/* The array with one more item. Its capacity doubles whenever the count reaches a power of two. */
static const void *append(Spec *spec, const void *items, size_t *count, const void *item, size_t size)
{
    char *array = (char *)items;
    if ((*count & (*count - 1)) == 0) {
        array = spec_own(spec, g_malloc_n(MAX(2 * *count, 1), size), g_free);
        if (*count > 0) {
            memcpy(array, items, *count * size);
        }
    }
    memcpy(array + (*count)++ * size, item, size);
    return array;
}

static void read_ratios(const Field *ratios, LimitRangeItem *item)
{
    for (size_t i = 0; i < field_key_count(ratios); i++) {
        const Field field = field_at(ratios, i);
        const double ratio = field_quantity(&field, (Quantity){.real = 1}).real;
        const ResourceKind kind = resource_list_kind(field.key);
        if (ratio < 1) {
            field_expected(&field, "a ratio of at least 1");
        } else if (kind != RESOURCE_KINDS && field_present(&field)) {
            item->max_ratio[kind] = ratio;
        }
    }
}

static LimitRangeItem read_limit_item(Reading *reading, const Field *field, bool per_pod)
{
    LimitRangeItem item = {.name = reading->manifest->name, .per_pod = per_pod};
    /* From the least to the most. */
    static const char *const KEYS[] = {"min", "defaultRequest", "default", "max"};
    Resources *amounts[] = {&item.min, &item.default_request, &item.default_limit, &item.max};
    for (size_t i = G_N_ELEMENTS(KEYS); i-- > 0;) {
        const Field list = field_get(field, KEYS[i]);
        const bool ceilings = amounts[i] == &item.default_limit || amounts[i] == &item.max;
        *amounts[i] =
            ceilings ? resource_list_read_ceilings(reading, &list) : resource_list_read(reading, &list);
        if (per_pod && g_str_has_prefix(KEYS[i], "default") && field_key_count(&list) > 0) {
            field_fail(&list, "not allowed with type Pod, expected type Container");
        }
        for (size_t above = i + 1; above < G_N_ELEMENTS(KEYS); above++) {
            resource_list_check_at_most(&list, *amounts[i], *amounts[above], KEYS[above]);
        }
    }
    const Field ratios = field_get(field, "maxLimitRequestRatio");
    read_ratios(&ratios, &item);
    return item;
}

void limit_range_manifest_read(Reading *reading, const Field *object)
{
    enum {
        CONTAINER,
        POD,
        CLAIM
    };
    schema_check_object(object, LIMIT_RANGE, reading->spec->kubernetes.minor);
    const Field spec = field_get(object, "spec");
    const Field limits = field_get(&spec, "limits");
    NamespaceSpec *home = reading->home;
    for (size_t i = 0; i < field_count(&limits); i++) {
        const Field field = field_at(&limits, i);
        const Field type = field_require(&field, "type");
        if (strchr(field_string(&type, ""), '/')) { /* a vendor's, such as openshift.io/Image */
            continue;
        }
        const int chosen =
            field_choice(&type, CLAIM, FIELD_WORDS("Container", "Pod", "PersistentVolumeClaim"));
        if (chosen != CLAIM) {
            const LimitRangeItem item = read_limit_item(reading, &field, chosen == POD);
            home->limit_ranges =
                append(reading->spec, home->limit_ranges, &home->limit_range_count, &item, sizeof item);
        }
    }
}

static void check_quota_name(const Field *field)
{
    static const char *const NAMES[] = {"cpu",
                                        "memory",
                                        "pods",
                                        "requests.cpu",
                                        "requests.memory",
                                        "limits.cpu",
                                        "limits.memory",
                                        "ephemeral-storage",
                                        "requests.ephemeral-storage",
                                        "limits.ephemeral-storage",
                                        "requests.storage",
                                        "persistentvolumeclaims",
                                        "services",
                                        "services.loadbalancers",
                                        "services.nodeports",
                                        "configmaps",
                                        "secrets",
                                        "replicationcontrollers",
                                        "resourcequotas",
                                        NULL};
    if (!g_strv_contains(NAMES, field->key) && !strchr(field->key, '/') &&
        !strstr(field->key, "hugepages-")) {
        g_autofree char *hint = suggest_text(field->key, NAMES);
        field_fail(field, "unknown resource, %s", hint);
    }
}

static void read_hard_limit(Reading *reading, const Field *field, QuotaAmounts *hard)
{
    const bool of_limits = g_str_has_prefix(field->key, "limits.");
    const bool of_requests = g_str_has_prefix(field->key, "requests.");
    const ResourceKind kind =
        resource_list_kind(of_limits || of_requests ? strchr(field->key, '.') + 1 : field->key);
    const int64_t amount = resource_list_amount(field, kind);
    int64_t *bound = NULL;
    check_quota_name(field);
    if (g_str_equal(field->key, "pods") || g_str_equal(field->key, "count/pods")) {
        bound = &hard->pods;
    } else if (kind == RESOURCE_CPU || kind == RESOURCE_MEMORY || (kind == RESOURCE_GPU && of_requests)) {
        /* The API server counts a GPU only under `requests.`. */
        bound = of_limits ? &hard->limits.of[kind] : &hard->requests.of[kind];
    } else if (strstr(field->key, "ephemeral-storage") || strstr(field->key, "hugepages-") ||
               (of_requests && strchr(field->key, '/'))) {
        reading_leave_out(reading, field);
    }
    if (bound && amount != RESOURCE_UNSET) {
        *bound = *bound == RESOURCE_UNSET ? amount : MIN(*bound, amount);
    }
}

/* No workload's pod has a deadline, so the scope NotTerminating takes in all of them. */
static bool covers_every_pod(const Field *spec)
{
    const Value *scopes = value_get(spec->value, "scopes");
    bool all = value_count(value_get(value_get(spec->value, "scopeSelector"), "matchExpressions")) == 0;
    for (size_t i = 0; i < value_count(scopes); i++) {
        all = all && g_strcmp0(value_string(value_at(scopes, i)), "NotTerminating") == 0;
    }
    return all;
}

void quota_manifest_read(Reading *reading, const Field *object)
{
    schema_check_object(object, QUOTA, reading->spec->kubernetes.minor);
    const Field spec = field_get(object, "spec");
    const Field hard = field_get(&spec, "hard");
    Quota quota = {reading->manifest->name, {RESOURCE_UNSET, RESOURCES_UNSET, RESOURCES_UNSET}};
    for (size_t i = 0; i < field_key_count(&hard); i++) {
        const Field field = field_at(&hard, i);
        read_hard_limit(reading, &field, &quota.hard);
    }
    if (covers_every_pod(&spec)) {
        NamespaceSpec *home = reading->home;
        home->quotas = append(reading->spec, home->quotas, &home->quota_count, &quota, sizeof quota);
    } else {
        g_ptr_array_add(reading->unmodelled, "its scopes, so it limits no pod");
    }
}
