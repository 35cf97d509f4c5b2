#include "sim/study/capacity/quota_lift.h"

#include <string.h>

/* For pods that are still terminating, and for a rollout's surge. */
#define SPARE 1.25

/* A key of `spec.hard`. Its offset is in QuotaAmounts, whose units are `grain` to one of `unit`. */
typedef struct {
    const char *key;
    size_t offset;
    double grain;
    const char *unit;
} HardKey;

#define AMOUNT(member) offsetof(QuotaAmounts, member)

static const HardKey HARD_KEYS[] = {
    {"pods", AMOUNT(pods), 1, ""},
    {"count/pods", AMOUNT(pods), 1, ""},
    {"cpu", AMOUNT(requests.of[RESOURCE_CPU]), 1000, ""},
    {"requests.cpu", AMOUNT(requests.of[RESOURCE_CPU]), 1000, ""},
    {"limits.cpu", AMOUNT(limits.of[RESOURCE_CPU]), 1000, ""},
    {"memory", AMOUNT(requests.of[RESOURCE_MEMORY]), 1 << 30, "Gi"},
    {"requests.memory", AMOUNT(requests.of[RESOURCE_MEMORY]), 1 << 30, "Gi"},
    {"limits.memory", AMOUNT(limits.of[RESOURCE_MEMORY]), 1 << 30, "Gi"},
    {"requests.nvidia.com/gpu", AMOUNT(requests.of[RESOURCE_GPU]), 1, ""},
};

static int64_t amount_of(const QuotaAmounts *amounts, const HardKey *key)
{
    return G_STRUCT_MEMBER(int64_t, amounts, key->offset);
}

static bool is_written(const Documents *documents, const NamespaceSpec *home, const Quota *quota,
                       const char *key)
{
    for (guint i = 0; i < documents->manifests->len; i++) {
        const Manifest *manifest = documents->manifests->pdata[i];
        if (g_str_equal(manifest->kind->name, "ResourceQuota") && g_str_equal(manifest->name, quota->name) &&
            (!manifest->namespace_name || g_strcmp0(manifest->namespace_name, home->name) == 0) &&
            value_get(value_get(value_get(manifest->object, "spec"), "hard"), key)) {
            return true;
        }
    }
    return false;
}

GStrv quota_lift_settings(const Documents *documents, const Result *result, const WorkloadSpec *workload,
                          double growth)
{
    const Spec *spec = result->spec;
    const NamespaceSpec *home = &spec->namespaces[workload->namespace_index];
    QuotaAmounts wanted = {0};
    for (size_t i = 0; i < spec->workload_count; i++) {
        if (spec->workloads[i].namespace_index == workload->namespace_index) {
            admission_charge(&wanted, &spec->workloads[i].pod,
                             (int64_t)ceil(SPARE * growth * result->workloads[i].replicas_max));
        }
    }
    g_autoptr(GPtrArray) settings = g_ptr_array_new_with_free_func(g_free);
    for (size_t i = 0; i < home->quota_count; i++) {
        const Quota *quota = &home->quotas[i];
        for (const HardKey *key = HARD_KEYS; key < HARD_KEYS + G_N_ELEMENTS(HARD_KEYS); key++) {
            if (amount_of(&wanted, key) > amount_of(&quota->hard, key) &&
                is_written(documents, home, quota, key->key)) {
                sentences_add(settings, "quota[%s%s%s].hard[%s]=%.0f%s",
                              spec->namespace_count > 1 ? home->name : "",
                              spec->namespace_count > 1 ? "/" : "", quota->name, key->key,
                              ceil((double)amount_of(&wanted, key) / key->grain), key->unit);
            }
        }
    }
    g_ptr_array_add(settings, NULL);
    return (GStrv)g_ptr_array_steal(settings, NULL);
}
