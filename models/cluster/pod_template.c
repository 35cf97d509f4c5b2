#include "models/cluster/pod_template.h"

#include <glib.h>
#include <math.h>

/* Quantities may be as large as their type, so sums stop there. */
static int64_t add(int64_t a, int64_t b)
{
    a = MAX(a, 0);
    b = MAX(b, 0);
    return a > INT64_MAX - b ? INT64_MAX : a + b;
}

/* The most that is held at one time: an init container runs beside the sidecars written before it. */
static Resources containers_peak(const PodTemplate *pod, bool limits)
{
    Resources peak;
    for (int kind = 0; kind < RESOURCE_KINDS; kind++) {
        int64_t regular = 0;
        int64_t sidecars = 0;
        int64_t starting = 0;
        bool any = false;
        for (size_t i = 0; i < pod->container_count; i++) {
            const Container *container = &pod->containers[i];
            const int64_t amount = limits ? container->limits.of[kind] : container->requests.of[kind];
            any = any || amount != RESOURCE_UNSET;
            switch (container->role) {
            case CONTAINER_REGULAR:
                regular = add(regular, amount);
                break;
            case CONTAINER_SIDECAR:
                sidecars = add(sidecars, amount);
                break;
            case CONTAINER_INIT:
                starting = MAX(starting, add(sidecars, amount));
                break;
            }
        }
        peak.of[kind] = any ? MAX(add(regular, sidecars), starting) : RESOURCE_UNSET;
    }
    return peak;
}

Resources pod_template_container_requests(const PodTemplate *pod)
{
    return containers_peak(pod, false);
}

Resources pod_template_container_limits(const PodTemplate *pod)
{
    return containers_peak(pod, true);
}

Resources pod_template_requests(const PodTemplate *pod)
{
    Resources total = pod_template_container_requests(pod);
    for (int kind = 0; kind < RESOURCE_KINDS; kind++) {
        const int64_t own = pod->requests.of[kind];
        total.of[kind] = add(own == RESOURCE_UNSET ? total.of[kind] : own, pod->overhead.of[kind]);
    }
    return total;
}

Resources pod_template_limits(const PodTemplate *pod)
{
    Resources total = pod_template_container_limits(pod);
    for (int kind = 0; kind < RESOURCE_KINDS; kind++) {
        const int64_t own = pod->limits.of[kind];
        const int64_t limit = own == RESOURCE_UNSET ? total.of[kind] : own;
        total.of[kind] = limit > 0 ? add(limit, pod->overhead.of[kind]) : 0;
    }
    return total;
}

const char *resource_name(ResourceKind kind)
{
    static const char *const NAMES[RESOURCE_KINDS] = {"cpu", "memory", "nvidia.com/gpu"};
    return NAMES[kind];
}

double pod_template_limit_cores(const PodTemplate *pod, size_t container)
{
    const int64_t own = pod->containers[container].limits.of[RESOURCE_CPU];
    const int64_t shared = pod->limits.of[RESOURCE_CPU];
    const int64_t limit = own > 0 && (shared <= 0 || own < shared) ? own : shared;
    return limit > 0 ? (double)limit / 1000 : INFINITY;
}

const char *labels_value(const Label *labels, size_t count, const char *key)
{
    for (size_t i = 0; i < count; i++) {
        if (g_str_equal(labels[i].key, key)) {
            return labels[i].value;
        }
    }
    return NULL;
}

static bool meets(const Toleration *toleration, const Taint *taint)
{
    if (toleration->key[0] != '\0' && !g_str_equal(toleration->key, taint->key)) {
        return false;
    }
    return !taint->value ||
           ((toleration->effect == TAINT_ANY_EFFECT || toleration->effect == taint->effect) &&
            (toleration->any_value || g_str_equal(toleration->value, taint->value)));
}

bool pod_template_tolerates(const PodTemplate *pod, const Taint *taint)
{
    for (size_t i = 0; i < pod->toleration_count; i++) {
        if (meets(&pod->tolerations[i], taint)) {
            return true;
        }
    }
    return false;
}

#define DEFAULT_TOLERATION_MS (300 * SECOND_MS)

/* The first toleration that matches counts. */
TimeMs pod_template_toleration_ms(const PodTemplate *pod, const char *taint_key)
{
    const Taint taint = {taint_key, "", TAINT_NO_EXECUTE};
    bool gets_default = g_str_equal(taint_key, TAINT_NOT_READY) || g_str_equal(taint_key, TAINT_UNREACHABLE);
    for (size_t i = 0; i < pod->toleration_count; i++) {
        Toleration toleration = pod->tolerations[i];
        if (meets(&toleration, &taint)) {
            return toleration.for_ms;
        }
        toleration.any_value = true; /* admission looks only at the key and the effect */
        gets_default = gets_default && !meets(&toleration, &taint);
    }
    return gets_default ? DEFAULT_TOLERATION_MS : 0;
}
