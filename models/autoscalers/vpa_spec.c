#include "models/autoscalers/vpa_spec.h"

#include <glib.h>

VpaPolicy vpa_policy(const VpaSpec *spec, const Container *container)
{
    VpaPolicy policy = VPA_DEFAULT_POLICY;
    for (size_t i = 0; i < spec->policy_count; i++) {
        const bool named = g_str_equal(spec->policies[i].container, container->name);
        if (named || g_str_equal(spec->policies[i].container, "*")) {
            policy = spec->policies[i];
        }
        if (named) {
            break;
        }
    }
    if (container->role != CONTAINER_REGULAR) {
        policy.controls[RESOURCE_CPU] = policy.controls[RESOURCE_MEMORY] = false;
    }
    return policy;
}

bool vpa_covers(const VpaSpec *spec, const Container *container)
{
    const VpaPolicy policy = vpa_policy(spec, container);
    return policy.controls[RESOURCE_CPU] || policy.controls[RESOURCE_MEMORY];
}
