/* Expected outcomes follow the API server's defaulting, LimitRanger and ResourceQuota admission. */
#include "models/cluster/admission.h"

#include <criterion/criterion.h>
#include <glib.h>
#include <string.h>

#define NONE RESOURCE_UNSET
#define CPU(millicores) ((Resources){{millicores, NONE, NONE}})

typedef struct {
    Container app;
    PodTemplate pod;
} OnePod;

static LimitRangeItem no_bounds(void)
{
    return (LimitRangeItem){"bounds", false, CPU(NONE), CPU(NONE), CPU(NONE), CPU(NONE), {0}};
}

static void write_pod(OnePod *one, int64_t request, int64_t limit)
{
    one->app = (Container){.name = "app", .requests = CPU(request), .limits = CPU(limit)};
    one->pod = (PodTemplate){.containers = &one->app,
                             .container_count = 1,
                             .requests = CPU(NONE),
                             .limits = CPU(NONE),
                             .overhead = CPU(NONE)};
}

static char *admit(OnePod *one, int64_t request, int64_t limit, const LimitRangeItem *item)
{
    write_pod(one, request, limit);
    return admission_complete(&one->pod, &one->app, item, item != NULL);
}

/* Frees the refusal. NULL `words` stands for none. */
static bool says(char *refusal, const char *words)
{
    const bool matches = words ? refusal && strstr(refusal, words) : !refusal;
    if (!matches) {
        cr_log_error("the refusal is: %s", refusal ? refusal : "none");
    }
    g_free(refusal);
    return matches;
}

Test(admission, a_limit_stands_in_for_a_request_before_any_limit_range)
{
    LimitRangeItem item = no_bounds();
    item.default_request = CPU(100);
    OnePod one;
    cr_expect(says(admit(&one, NONE, 800, &item), NULL));
    cr_expect(one.app.requests.of[RESOURCE_CPU] == 800 && !one.app.request_from_limit_range[RESOURCE_CPU]);
    cr_expect(says(admit(&one, 0, 800, &item), NULL));
    cr_expect_eq(one.app.requests.of[RESOURCE_CPU], 0);
    cr_expect(says(admit(&one, NONE, NONE, &item), NULL));
    cr_expect(one.app.requests.of[RESOURCE_CPU] == 100 && one.app.request_from_limit_range[RESOURCE_CPU]);
    cr_expect_eq(one.app.requests.of[RESOURCE_MEMORY], NONE);
}

Test(admission, a_limit_range_derives_its_defaults_from_its_bounds)
{
    LimitRangeItem item = no_bounds();
    OnePod one;
    item.min = CPU(50);
    cr_expect(says(admit(&one, NONE, NONE, &item), NULL));
    cr_expect(one.app.requests.of[RESOURCE_CPU] == 50 && one.app.limits.of[RESOURCE_CPU] == NONE);
    item.max = CPU(2000);
    cr_expect(says(admit(&one, NONE, NONE, &item), NULL));
    cr_expect(one.app.requests.of[RESOURCE_CPU] == 2000 && one.app.limits.of[RESOURCE_CPU] == 2000);
}

Test(admission, a_default_limit_below_the_request_refuses_the_pod)
{
    LimitRangeItem item = no_bounds();
    item.default_limit = CPU(500);
    OnePod one;
    cr_expect(says(admit(&one, 700, NONE, &item), "requests 700m of cpu, which must be less than or equal"));
}

Test(admission, bounds_include_their_ends)
{
    LimitRangeItem item = no_bounds();
    item.min = CPU(100);
    item.max = CPU(1000);
    item.max_ratio[RESOURCE_CPU] = 4;
    OnePod one;
    cr_expect(says(admit(&one, 100, 400, &item), NULL));
    cr_expect(says(admit(&one, 250, 1000, &item), NULL));
    cr_expect(
        says(admit(&one, 99, 300, &item), "minimum cpu usage per Container is 100m, but request is 99m"));
    cr_expect(
        says(admit(&one, 500, 1001, &item), "maximum cpu usage per Container is 1, but limit is 1001m"));
    cr_expect(says(admit(&one, 100, 500, &item), "is 4, but the ratio is 5"));
    item.per_pod = true;
    cr_expect(says(admit(&one, 500, NONE, &item), "per Pod is 1, but no limit is specified"));
}

Test(admission, a_pod_level_limit_takes_the_containers_requests_or_itself)
{
    const int64_t requests[] = {300, NONE};
    for (size_t i = 0; i < 2; i++) {
        OnePod one;
        write_pod(&one, requests[i], NONE);
        one.pod.limits = CPU(2000);
        cr_expect(says(admission_complete(&one.pod, &one.app, NULL, 0), NULL));
        cr_expect_eq(one.pod.requests.of[RESOURCE_CPU], i == 0 ? 300 : 2000);
    }
}

Test(admission, a_quota_admits_pods_until_it_is_used_up)
{
    Quota quota = {"team", {NONE, CPU(1000), CPU(NONE)}};
    QuotaAmounts used = {0};
    OnePod one;
    write_pod(&one, 250, 500);
    admission_charge(&used, &one.pod, 3);
    cr_expect(says(admission_check_quota(&quota, &used, &one.pod), NULL));
    admission_charge(&used, &one.pod, 1);
    cr_expect(says(admission_check_quota(&quota, &used, &one.pod), "requests.cpu=250m, used: 1, limited: 1"));
    admission_charge(&used, &one.pod, -2);
    cr_expect(says(admission_check_quota(&quota, &used, &one.pod), NULL));
    quota.hard.limits = CPU(1499);
    cr_expect(says(admission_check_quota(&quota, &used, &one.pod), "limits.cpu=500m"));
    quota.hard.pods = 2;
    cr_expect(says(admission_check_quota(&quota, &used, &one.pod), "pods=1, used: 2, limited: 2"));
}

Test(admission, a_quota_on_cpu_needs_every_container_to_state_it)
{
    const Quota quota = {"team", {NONE, CPU(NONE), CPU(4000)}};
    OnePod one;
    write_pod(&one, 250, NONE);
    cr_expect(says(admission_check_quota(&quota, &(QuotaAmounts){0}, &one.pod),
                   "must specify limits.cpu for: app"));
}
