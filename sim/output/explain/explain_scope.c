#include "sim/output/common/waterfall.h"
#include "sim/output/explain/explain_output.h"
#include "sim/record/episode_chain.h"

bool explain_covers(const Spec *spec, const char *workload, bool surplus)
{
    return !spec->picked || g_str_equal(spec->picked, workload) ||
           (!surplus && episode_chain_calls(spec, spec->picked, workload));
}

bool explain_starts_at(const Spec *spec, const WorkloadSpec *workload)
{
    return spec->picked ? g_str_equal(spec->picked, workload->name) : !workload_is_internal(workload);
}

GPtrArray *explain_worst(const Result *result, bool surplus, size_t most)
{
    g_autoptr(GPtrArray) all =
        waterfall_worst(surplus ? result->scale_downs : result->episodes, NULL, SIZE_MAX);
    GPtrArray *worst = g_ptr_array_new();
    for (guint i = 0; i < all->len && worst->len < most; i++) {
        if (explain_covers(result->spec, ((const Episode *)all->pdata[i])->workload, surplus)) {
            g_ptr_array_add(worst, all->pdata[i]);
        }
    }
    return worst;
}
