/* What the API server does to a pod as it is created: a limit stands in for a missing request, LimitRanges
 * fill in and bound the rest, and ResourceQuotas may refuse it. A refused pod never exists. */
#pragma once

#include "models/cluster/pod_template.h"

/* One item of a LimitRange, as written. */
typedef struct {
    const char *name;
    bool per_pod; /* type: Pod, else Container */
    Resources min, max, default_limit, default_request;
    double max_ratio[RESOURCE_KINDS]; /* 0: none */
} LimitRangeItem;

/* What a quota bounds, or what is used of it. */
typedef struct {
    int64_t pods;
    Resources requests, limits;
} QuotaAmounts;

typedef struct {
    const char *name;
    QuotaAmounts hard; /* RESOURCE_UNSET where it tracks nothing */
} Quota;

/* Completes `containers` (a copy of the pod's own) and `pod` in place, and points the pod at that copy.
 * Returns why the pod is refused, for the caller to free, or NULL. */
char *admission_complete(PodTemplate *pod, Container *containers, const LimitRangeItem *items,
                         size_t item_count);

/* Why the quota refuses one more such pod, for the caller to free, or NULL. */
char *admission_check_quota(const Quota *quota, const QuotaAmounts *used, const PodTemplate *pod);

/* Adds `count` such pods to what is used; a negative count releases them. */
void admission_charge(QuotaAmounts *used, const PodTemplate *pod, int64_t count);
