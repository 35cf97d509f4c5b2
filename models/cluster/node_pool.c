#include "models/cluster/node_pool.h"

#include <glib.h>

const Taint *node_pool_repelling_taint(const NodePool *pool, const PodTemplate *pod)
{
    for (size_t i = 0; i < pool->taint_count; i++) {
        const Taint *taint = &pool->taints[i];
        if (taint->effect != TAINT_PREFER_NO_SCHEDULE && !pod_template_tolerates(pod, taint)) {
            return taint;
        }
    }
    return NULL;
}

int32_t node_pool_untolerated_taints(const NodePool *pool, const PodTemplate *pod)
{
    int32_t count = 0;
    for (size_t i = 0; i < pool->taint_count; i++) {
        count += !pod_template_tolerates(pod, &pool->taints[i]);
    }
    return count;
}

int32_t node_type_cores(const NodeType *type)
{
    const int64_t cores = (type->capacity.of[RESOURCE_CPU] + 999) / 1000;
    return (int32_t)CLAMP(cores, 1, INT32_MAX);
}
