#include "models/autoscalers/vpa_updater.h"

#include <glib.h>
#include <math.h>
#include <stdlib.h>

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

/* getCappedRecommendationForContainer: the LimitRanges, then the policy, then a limit that stays. */
static int64_t capped(const VpaStatus *status, const Container *container, ResourceKind kind, int64_t amount)
{
    const int64_t request = container->requests.of[kind];
    const int64_t limit = container->limits.of[kind];
    const VpaPolicy policy = vpa_policy(status->spec, container);
    for (size_t i = 0; i < status->limit_range_count; i++) {
        const LimitRangeItem *item = &status->limit_ranges[i];
        if (item->per_pod) {
            continue;
        }
        amount = MAX(amount, item->min.of[kind]);
        if (item->max.of[kind] > 0 && limit > 0) {
            const int64_t most =
                request > 0 ? scaled(item->max.of[kind], request, limit) : item->max.of[kind];
            amount = MIN(amount, most);
        }
    }
    amount = vpa_allowed(&policy, kind, amount);
    return policy.requests_only && limit > 0 ? MIN(amount, limit) : amount;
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
    bool rises;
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
        const int64_t lower = capped(status, container, kind, recommendation->lower.of[kind]);
        const int64_t upper = capped(status, container, kind, recommendation->upper.of[kind]);
        if (!gap.breach.container && (request < lower || request > upper)) {
            gap.breach = (VpaBreach){container->name, kind, request, request < lower ? lower : upper};
        }
    }
    return gap;
}

static bool container_meets(const VpaSpec *spec, Resources requests, Resources target)
{
    if (requests.of[RESOURCE_CPU] == RESOURCE_UNSET || requests.of[RESOURCE_MEMORY] == RESOURCE_UNSET) {
        return true;
    }
    for (size_t i = 0; i < spec->requirement_count; i++) {
        const VpaRequirement *requirement = &spec->requirements[i];
        bool met = false;
        for (int kind = 0; kind < VPA_RESOURCES; kind++) {
            const int64_t change = target.of[kind] - requests.of[kind];
            met |= requirement->resources[kind] && (requirement->target_higher ? change > 0 : change < 0);
        }
        if (!met) {
            return false;
        }
    }
    return true;
}

/* scalingDirectionPodEvictionAdmission: one container must meet them all. */
static bool meets_requirements(const VpaStatus *status, const PodTemplate *pod)
{
    for (size_t i = 0; i < pod->container_count; i++) {
        const Container *container = &pod->containers[i];
        const VpaRecommendation *recommendation = recommendation_for(status, container);
        if (!recommendation) {
            continue;
        }
        Resources target = {0};
        for (ResourceKind kind = RESOURCE_CPU; kind <= RESOURCE_MEMORY; kind++) {
            const int64_t amount = recommendation->target.of[kind];
            target.of[kind] = amount == RESOURCE_UNSET ? 0 : capped(status, container, kind, amount);
        }
        if (container_meets(status->spec, container->requests, target)) {
            return true;
        }
    }
    return false;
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
    priority.due = priority.reason != VPA_WITHIN_BOUNDS && meets_requirements(status, pod);
    return priority;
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

static int highest_priority_first(const void *first, const void *second)
{
    const VpaCandidate *one = first, *other = second;
    const VpaUpdatePriority *a = &one->verdict.priority, *b = &other->verdict.priority;
    const int order = a->grows != b->grows ? b->grows - a->grows : COMPARE(b->diff, a->diff);
    return order ? order : COMPARE(one->number, other->number);
}

/* Only a new resize under InPlaceOrRecreate needs, and uses, the eviction tolerance. */
static void try_resize(const VpaSpec *spec, VpaGroup *group, VpaCandidate *pod, const VpaClient *client)
{
    VpaVerdict *verdict = &pod->verdict;
    if (pod->pending) {
        verdict->action = VPA_ACTION_PENDING;
        return;
    }
    const bool exempt = pod->resizing || spec->mode == VPA_IN_PLACE;
    const VpaPermission permission = vpa_permission(spec, group, false);
    verdict->permission = exempt && permission == VPA_TOLERANCE_USED ? VPA_MAY_DISTURB : permission;
    if (verdict->permission == VPA_MAY_DISTURB) {
        verdict->action = client->resize(pod);
        group->disturbed += !exempt && verdict->action != VPA_ACTION_FAILED;
    }
}

static void try_eviction(const VpaSpec *spec, VpaGroup *group, VpaCandidate *pod, const VpaClient *client)
{
    pod->verdict.permission = vpa_permission(spec, group, pod->pending);
    if (pod->verdict.permission == VPA_MAY_DISTURB) {
        pod->verdict.action = client->evict(pod);
        group->disturbed += !pod->pending && pod->verdict.action == VPA_ACTION_EVICTED;
    }
}

void vpa_update_group(const VpaStatus *status, int64_t configured, VpaCandidate *pods, size_t count,
                      const VpaClient *client)
{
    const VpaSpec *spec = status->spec;
    VpaGroup group = {.configured = configured, .live = (int64_t)count};
    for (size_t i = 0; i < count; i++) {
        group.running += !pods[i].pending;
        pods[i].verdict = (VpaVerdict){
            .priority = vpa_judge_pod(status, pods[i].template, pods[i].age_ms, pods[i].quick_oom)};
    }
    if (count > 1) {
        qsort(pods, count, sizeof *pods, highest_priority_first);
    }
    for (size_t i = 0; spec->mode >= VPA_IN_PLACE_OR_RECREATE && i < count; i++) {
        if (pods[i].verdict.priority.due) {
            try_resize(spec, &group, &pods[i], client);
        }
    }
    for (size_t i = 0; i < count; i++) {
        const VpaVerdict *verdict = &pods[i].verdict;
        if ((spec->mode == VPA_RECREATE && verdict->priority.due) ||
            (spec->mode == VPA_IN_PLACE_OR_RECREATE && verdict->action == VPA_ACTION_FAILED)) {
            try_eviction(spec, &group, &pods[i], client);
        }
    }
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
