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
    policy.off |= container->role != CONTAINER_REGULAR;
    if (policy.off) {
        policy.controls[RESOURCE_CPU] = policy.controls[RESOURCE_MEMORY] = false;
    }
    return policy;
}

bool vpa_covers(const VpaSpec *spec, const Container *container)
{
    return !vpa_policy(spec, container).off;
}

int64_t vpa_allowed(const VpaPolicy *policy, ResourceKind kind, int64_t amount)
{
    const int64_t most = policy->max_allowed.of[kind];
    amount = MAX(amount, policy->min_allowed.of[kind]);
    return most > 0 ? MIN(amount, most) : amount;
}
