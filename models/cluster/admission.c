#include "models/cluster/admission.h"

#include <glib.h>

#include "models/base/quantity.h"

static QuantityText amount_text(ResourceKind kind, int64_t amount)
{
    const int64_t milli = kind == RESOURCE_CPU ? amount : MIN(amount, INT64_MAX / 1000) * 1000;
    return quantity_format(milli, kind == RESOURCE_MEMORY);
}

static int64_t or_else(int64_t amount, int64_t fallback)
{
    return amount == RESOURCE_UNSET ? fallback : amount;
}

static void take_limits_as_requests(PodTemplate *pod, Container *containers)
{
    bool has_pod_limit = false;
    for (ResourceKind kind = 0; kind < RESOURCE_KINDS; kind++) {
        has_pod_limit = has_pod_limit || pod->limits.of[kind] != RESOURCE_UNSET;
        for (size_t i = 0; i < pod->container_count; i++) {
            int64_t *request = &containers[i].requests.of[kind];
            *request = or_else(*request, containers[i].limits.of[kind]);
        }
    }
    if (!has_pod_limit) {
        return;
    }
    const Resources together = pod_template_container_requests(pod);
    for (ResourceKind kind = RESOURCE_CPU; kind <= RESOURCE_MEMORY; kind++) {
        pod->requests.of[kind] =
            or_else(pod->requests.of[kind], or_else(together.of[kind], pod->limits.of[kind]));
    }
}

static void take_defaults(Container *container, const LimitRangeItem *item)
{
    for (ResourceKind kind = 0; kind < RESOURCE_KINDS; kind++) {
        const int64_t limit = or_else(item->default_limit.of[kind], item->max.of[kind]);
        const int64_t request = or_else(item->default_request.of[kind], or_else(limit, item->min.of[kind]));
        container->limits.of[kind] = or_else(container->limits.of[kind], limit);
        if (container->requests.of[kind] == RESOURCE_UNSET && request != RESOURCE_UNSET) {
            container->requests.of[kind] = request;
            container->request_from_limit_range[kind] = true;
        }
    }
}

static char *check_request_within_limit(const char *owner, Resources requests, Resources limits)
{
    for (ResourceKind kind = 0; kind < RESOURCE_KINDS; kind++) {
        if (limits.of[kind] != RESOURCE_UNSET && requests.of[kind] > limits.of[kind]) {
            return g_strdup_printf(
                "%s requests %s of %s, which must be less than or equal to its limit of %s", owner,
                amount_text(kind, requests.of[kind]).text, resource_name(kind),
                amount_text(kind, limits.of[kind]).text);
        }
    }
    return NULL;
}

static char *bound_broken(const LimitRangeItem *item, ResourceKind kind, const char *bound_name,
                          int64_t bound, const char *value_name, int64_t value)
{
    g_autofree char *found = value == RESOURCE_UNSET
                                 ? g_strdup_printf("no %s is specified", value_name)
                                 : g_strdup_printf("%s is %s", value_name, amount_text(kind, value).text);
    return g_strdup_printf("LimitRange %s: %s %s usage per %s is %s, but %s", item->name, bound_name,
                           resource_name(kind), item->per_pod ? "Pod" : "Container",
                           amount_text(kind, bound).text, found);
}

static char *check_ratio(const LimitRangeItem *item, ResourceKind kind, int64_t request, int64_t limit)
{
    const double most = item->max_ratio[kind];
    const bool has_both = request > 0 && limit > 0;
    if (most <= 0 || (has_both && (double)limit / (double)request <= most)) {
        return NULL;
    }
    g_autofree char *found = has_both
                                 ? g_strdup_printf("the ratio is %g", (double)limit / (double)request)
                                 : g_strdup_printf("no %s is specified", request > 0 ? "limit" : "request");
    return g_strdup_printf("LimitRange %s: %s max limit to request ratio per %s is %g, but %s", item->name,
                           resource_name(kind), item->per_pod ? "Pod" : "Container", most, found);
}

static char *check_bounds(const LimitRangeItem *item, Resources requests, Resources limits)
{
    char *refusal = NULL;
    for (ResourceKind kind = 0; kind < RESOURCE_KINDS && !refusal; kind++) {
        const int64_t request = requests.of[kind];
        const int64_t limit = limits.of[kind];
        const int64_t min = item->min.of[kind];
        const int64_t max = item->max.of[kind];
        if (min != RESOURCE_UNSET && request < min) {
            return bound_broken(item, kind, "minimum", min, "request", request);
        }
        if (min != RESOURCE_UNSET && limit != RESOURCE_UNSET && limit < min) {
            return bound_broken(item, kind, "minimum", min, "limit", limit);
        }
        if (max != RESOURCE_UNSET && (limit == RESOURCE_UNSET || limit > max)) {
            return bound_broken(item, kind, "maximum", max, "limit", limit);
        }
        if (max != RESOURCE_UNSET && request > max) {
            return bound_broken(item, kind, "maximum", max, "request", request);
        }
        refusal = check_ratio(item, kind, request, limit);
    }
    return refusal;
}

static char *check_item(const LimitRangeItem *item, const PodTemplate *pod)
{
    if (item->per_pod) {
        Resources requests = pod_template_container_requests(pod);
        Resources limits = pod_template_container_limits(pod);
        for (ResourceKind kind = 0; kind < RESOURCE_KINDS; kind++) {
            requests.of[kind] = or_else(pod->requests.of[kind], requests.of[kind]);
            limits.of[kind] = or_else(pod->limits.of[kind], limits.of[kind]);
        }
        return check_bounds(item, requests, limits);
    }
    char *refusal = NULL;
    for (size_t i = 0; i < pod->container_count && !refusal; i++) {
        refusal = check_bounds(item, pod->containers[i].requests, pod->containers[i].limits);
    }
    return refusal;
}

char *admission_complete(PodTemplate *pod, Container *containers, const LimitRangeItem *items,
                         size_t item_count)
{
    pod->containers = containers;
    take_limits_as_requests(pod, containers);
    for (size_t i = 0; i < item_count; i++) {
        for (size_t c = 0; c < pod->container_count && !items[i].per_pod; c++) {
            take_defaults(&containers[c], &items[i]);
        }
    }

    char *refusal = check_request_within_limit("the pod", pod->requests, pod->limits);
    for (size_t c = 0; c < pod->container_count && !refusal; c++) {
        g_autofree char *owner = g_strdup_printf("container %s", containers[c].name);
        refusal = check_request_within_limit(owner, containers[c].requests, containers[c].limits);
    }
    for (size_t i = 0; i < item_count && !refusal; i++) {
        refusal = check_item(&items[i], pod);
    }
    return refusal;
}

static bool has_pod_level_resources(const PodTemplate *pod)
{
    for (ResourceKind kind = 0; kind < RESOURCE_KINDS; kind++) {
        if (pod->requests.of[kind] != RESOURCE_UNSET || pod->limits.of[kind] != RESOURCE_UNSET) {
            return true;
        }
    }
    return false;
}

/* A quota on CPU or memory cannot count a container that does not state it. */
static char *check_stated(const Quota *quota, const PodTemplate *pod)
{
    for (size_t i = 0; i < pod->container_count; i++) {
        const Container *container = &pod->containers[i];
        for (ResourceKind kind = RESOURCE_CPU; kind <= RESOURCE_MEMORY; kind++) {
            const bool lacks_request = quota->hard.requests.of[kind] != RESOURCE_UNSET &&
                                       container->requests.of[kind] == RESOURCE_UNSET;
            const bool lacks_limit =
                quota->hard.limits.of[kind] != RESOURCE_UNSET && container->limits.of[kind] == RESOURCE_UNSET;
            if (lacks_request || lacks_limit) {
                return g_strdup_printf("failed quota: %s: must specify %s.%s for: %s", quota->name,
                                       lacks_request ? "requests" : "limits", resource_name(kind),
                                       container->name);
            }
        }
    }
    return NULL;
}

static char *check_amounts(const char *quota, const char *family, Resources hard, Resources used,
                           Resources asked)
{
    for (ResourceKind kind = 0; kind < RESOURCE_KINDS; kind++) {
        if (hard.of[kind] != RESOURCE_UNSET && asked.of[kind] > 0 &&
            asked.of[kind] > hard.of[kind] - MAX(used.of[kind], 0)) {
            return g_strdup_printf("exceeded quota: %s, requested: %s.%s=%s, used: %s, limited: %s", quota,
                                   family, resource_name(kind), amount_text(kind, asked.of[kind]).text,
                                   amount_text(kind, used.of[kind]).text,
                                   amount_text(kind, hard.of[kind]).text);
        }
    }
    return NULL;
}

char *admission_check_quota(const Quota *quota, const QuotaAmounts *used, const PodTemplate *pod)
{
    const QuotaAmounts *hard = &quota->hard;
    char *refusal = has_pod_level_resources(pod) ? NULL : check_stated(quota, pod);
    if (!refusal && hard->pods != RESOURCE_UNSET && used->pods >= hard->pods) {
        refusal = g_strdup_printf("exceeded quota: %s, requested: pods=1, used: %" G_GINT64_FORMAT
                                  ", limited: %" G_GINT64_FORMAT,
                                  quota->name, used->pods, hard->pods);
    }
    if (!refusal) {
        refusal = check_amounts(quota->name, "requests", hard->requests, used->requests,
                                pod_template_requests(pod));
    }
    if (!refusal) {
        refusal = check_amounts(quota->name, "limits", hard->limits, used->limits, pod_template_limits(pod));
    }
    return refusal;
}

/* Unsigned, so that a huge amount which no quota tracks wraps around and is undone exactly on release. */
static void charge(Resources *used, Resources each, int64_t count)
{
    for (ResourceKind kind = 0; kind < RESOURCE_KINDS; kind++) {
        used->of[kind] = (int64_t)((uint64_t)used->of[kind] + (uint64_t)each.of[kind] * (uint64_t)count);
    }
}

void admission_charge(QuotaAmounts *used, const PodTemplate *pod, int64_t count)
{
    used->pods += count;
    charge(&used->requests, pod_template_requests(pod), count);
    charge(&used->limits, pod_template_limits(pod), count);
}
