#include "models/autoscalers/vpa_updater.h"

#include <glib.h>
#include <math.h>

#include "models/base/compare.h"

static const VpaRecommendation *recommendation_for(const VpaStatus *status, const Container *container)
{
    for (size_t i = 0; i < status->recommendation_count; i++) {
        if (g_str_equal(status->recommendations[i].container, container->name)) {
            return &status->recommendations[i];
        }
    }
    return NULL;
}

/* Multiplies first, so that a whole result comes out exactly. */
static int64_t scaled(int64_t amount, int64_t to, int64_t from)
{
    return (int64_t)fminl((long double)amount * (long double)to / (long double)from, 0x1p62L);
}

/* Keeps a request where the limit that goes with it, and the LimitRanges, allow. */
static int64_t capped(const VpaStatus *status, const Container *container, ResourceKind kind, int64_t amount)
{
    const int64_t request = container->requests.of[kind];
    const int64_t limit = container->limits.of[kind];
    const bool limit_stays = vpa_policy(status->spec, container).requests_only;
    for (size_t i = 0; i < status->limit_range_count; i++) {
        const LimitRangeItem *item = &status->limit_ranges[i];
        if (item->per_pod) {
            continue;
        }
        amount = MAX(amount, item->min.of[kind]);
        if (item->max.of[kind] > 0 && limit > 0 && !limit_stays) {
            const int64_t most =
                request > 0 ? scaled(item->max.of[kind], request, limit) : item->max.of[kind];
            amount = MIN(amount, most);
        }
    }
    return limit_stays && limit > 0 ? MIN(amount, limit) : amount;
}

void vpa_size_container(const VpaStatus *status, Container *container)
{
    const VpaRecommendation *recommendation = recommendation_for(status, container);
    for (ResourceKind kind = RESOURCE_CPU; recommendation && kind <= RESOURCE_MEMORY; kind++) {
        if (recommendation->target.of[kind] == RESOURCE_UNSET) {
            continue;
        }
        const int64_t target = capped(status, container, kind, recommendation->target.of[kind]);
        int64_t *request = &container->requests.of[kind];
        int64_t *limit = &container->limits.of[kind];
        if (*limit > 0 && !vpa_policy(status->spec, container).requests_only) {
            *limit = *request > 0 ? scaled(*limit, target, *request) : target;
        }
        *request = target;
    }
}

/* One resource, over a pod's containers. */
typedef struct {
    double requested, targeted;
    VpaBreach breach;
    bool rises, falls;
} Gap;

static Gap gap_of(const VpaStatus *status, const PodTemplate *pod, ResourceKind kind)
{
    Gap gap = {0};
    for (size_t i = 0; i < pod->container_count; i++) {
        const Container *container = &pod->containers[i];
        const VpaRecommendation *recommendation = recommendation_for(status, container);
        if (!recommendation || recommendation->target.of[kind] == RESOURCE_UNSET) {
            continue;
        }
        const int64_t request = container->requests.of[kind];
        const int64_t target = capped(status, container, kind, recommendation->target.of[kind]);
        gap.requested += (double)MAX(request, 0);
        gap.targeted += (double)target;
        gap.rises |= target > request;
        gap.falls |= target < request;
        const int64_t lower = capped(status, container, kind, recommendation->lower.of[kind]);
        const int64_t upper = capped(status, container, kind, recommendation->upper.of[kind]);
        if (!gap.breach.container && (request < lower || request > upper)) {
            gap.breach = (VpaBreach){container->name, kind, request, request < lower ? lower : upper};
        }
    }
    return gap;
}

static bool meets_requirements(const VpaSpec *spec, const Gap *gaps)
{
    for (size_t i = 0; i < spec->requirement_count; i++) {
        const VpaRequirement *requirement = &spec->requirements[i];
        bool met = false;
        for (int kind = 0; kind < VPA_RESOURCES; kind++) {
            met |= requirement->resources[kind] &&
                   (requirement->target_higher ? gaps[kind].rises : gaps[kind].falls);
        }
        if (!met) {
            return false;
        }
    }
    return true;
}

VpaUpdatePriority vpa_judge_pod(const VpaStatus *status, const PodTemplate *pod, TimeMs age_ms,
                                bool quick_oom)
{
    const Gap gaps[VPA_RESOURCES] = {gap_of(status, pod, RESOURCE_CPU), gap_of(status, pod, RESOURCE_MEMORY)};
    VpaUpdatePriority priority = {.breach = gaps[RESOURCE_CPU].breach.container
                                                ? gaps[RESOURCE_CPU].breach
                                                : gaps[RESOURCE_MEMORY].breach};
    for (int kind = 0; kind < VPA_RESOURCES; kind++) {
        priority.grows |= gaps[kind].rises;
        priority.diff += fabs(gaps[kind].requested - gaps[kind].targeted) / fmax(gaps[kind].requested, 1);
    }
    if (priority.breach.container) {
        priority.reason = VPA_OUTSIDE_BOUNDS;
    } else if (quick_oom && priority.diff > 0) {
        priority.reason = VPA_QUICK_OOM;
    } else if (age_ms >= VPA_LONG_LIVED_MS && priority.diff >= VPA_WORTHWHILE_DIFF) {
        priority.reason = VPA_LONG_LIVED;
    }
    priority.due = priority.reason != VPA_WITHIN_BOUNDS && meets_requirements(status->spec, gaps);
    return priority;
}

int vpa_compare_priorities(const VpaUpdatePriority *a, const VpaUpdatePriority *b)
{
    return a->grows != b->grows ? b->grows - a->grows : COMPARE(b->diff, a->diff);
}

VpaPermission vpa_permission(const VpaSpec *spec, const VpaGroup *group, bool pending)
{
    if (group->live < spec->min_replicas) {
        return VPA_TOO_FEW_REPLICAS;
    }
    const int64_t tolerance = group->configured / 2;
    const bool may = pending || group->running - group->disturbed > group->configured - tolerance ||
                     (tolerance == 0 && group->running == group->configured && group->disturbed == 0);
    return may ? VPA_MAY_DISTURB : VPA_TOLERANCE_USED;
}

typedef enum {
    QUALITY_BEST_EFFORT,
    QUALITY_BURSTABLE,
    QUALITY_GUARANTEED,
} Quality;

static Quality quality_of(const PodTemplate *pod)
{
    bool any = false;
    bool all_equal = true;
    for (size_t i = 0; i < pod->container_count; i++) {
        for (int kind = 0; kind < VPA_RESOURCES; kind++) {
            const int64_t request = pod->containers[i].requests.of[kind];
            const int64_t limit = pod->containers[i].limits.of[kind];
            any |= request > 0 || limit > 0;
            all_equal &= limit > 0 && request == limit;
        }
    }
    if (!any) {
        return QUALITY_BEST_EFFORT;
    }
    return all_equal ? QUALITY_GUARANTEED : QUALITY_BURSTABLE;
}

bool vpa_keeps_quality_of_service(const PodTemplate *from, const PodTemplate *to)
{
    return quality_of(from) == quality_of(to);
}
