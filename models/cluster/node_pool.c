#include "models/cluster/node_pool.h"

#include <glib.h>
#include <string.h>

static bool has_label(const NodePool *pool, const Label *label)
{
    const char *value = labels_value(pool->labels, pool->label_count, label->key);
    return value && strcmp(value, label->value) == 0;
}

const Label *node_pool_missing_label(const NodePool *pool, const PodTemplate *pod)
{
    for (size_t i = 0; i < pod->node_selector_count; i++) {
        if (!has_label(pool, &pod->node_selector[i])) {
            return &pod->node_selector[i];
        }
    }
    return NULL;
}

const Taint *node_pool_repelling_taint(const NodePool *pool, const PodTemplate *pod)
{
    for (const Taint *taint = pool->taints; taint < pool->taints + pool->taint_count; taint++) {
        if (taint->effect != TAINT_PREFER_NO_SCHEDULE && !pod_template_tolerates(pod, taint)) {
            return taint;
        }
    }
    return NULL;
}

int32_t node_type_cores(const NodeType *type)
{
    const int64_t cores = (type->capacity.of[RESOURCE_CPU] + 999) / 1000;
    return (int32_t)CLAMP(cores, 1, INT32_MAX);
}
