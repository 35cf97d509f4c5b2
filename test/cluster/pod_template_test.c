/* Expected sums follow Kubernetes' rule for a pod's effective request, worked out on paper. */
#include "models/cluster/pod_template.h"

#include <criterion/criterion.h>

static Container container(ContainerRole role, int64_t request, int64_t limit)
{
    Container made = {.role = role, .requests = RESOURCES_UNSET, .limits = RESOURCES_UNSET};
    made.requests.of[RESOURCE_CPU] = request;
    made.limits.of[RESOURCE_CPU] = limit;
    return made;
}

static PodTemplate pod_of(const Container *containers, size_t count)
{
    return (PodTemplate){.containers = containers,
                         .container_count = count,
                         .requests = RESOURCES_UNSET,
                         .limits = RESOURCES_UNSET,
                         .overhead = RESOURCES_UNSET};
}

Test(pod_template, an_init_container_runs_beside_the_sidecars_before_it)
{
    Container containers[] = {
        container(CONTAINER_SIDECAR, 100, RESOURCE_UNSET), container(CONTAINER_INIT, 900, RESOURCE_UNSET),
        container(CONTAINER_SIDECAR, 50, RESOURCE_UNSET), container(CONTAINER_REGULAR, 500, RESOURCE_UNSET)};
    const PodTemplate pod = pod_of(containers, 4);
    cr_expect_eq(pod_template_requests(&pod).of[RESOURCE_CPU], 100 + 900);
    containers[1].requests.of[RESOURCE_CPU] = 200;
    cr_expect_eq(pod_template_requests(&pod).of[RESOURCE_CPU], 100 + 50 + 500);
}

Test(pod_template, a_pod_level_value_replaces_the_sum_and_overhead_is_added)
{
    const Container app = container(CONTAINER_REGULAR, 500, 800);
    PodTemplate pod = pod_of(&app, 1);
    pod.requests.of[RESOURCE_CPU] = 2000;
    pod.overhead = (Resources){{250, 120, RESOURCE_UNSET}};
    cr_expect_eq(pod_template_requests(&pod).of[RESOURCE_CPU], 2250);
    cr_expect_eq(pod_template_requests(&pod).of[RESOURCE_MEMORY], 120);
    cr_expect_eq(pod_template_container_requests(&pod).of[RESOURCE_CPU], 500);
    cr_expect_eq(pod_template_limits(&pod).of[RESOURCE_CPU], 1050);
    cr_expect_eq(pod_template_limits(&pod).of[RESOURCE_MEMORY], 0, "overhead makes no limit");
}

Test(pod_template, unset_differs_from_zero_only_among_the_containers)
{
    const Container app = container(CONTAINER_REGULAR, 0, RESOURCE_UNSET);
    const PodTemplate pod = pod_of(&app, 1);
    cr_expect_eq(pod_template_container_requests(&pod).of[RESOURCE_CPU], 0);
    cr_expect_eq(pod_template_container_limits(&pod).of[RESOURCE_CPU], RESOURCE_UNSET);
    cr_expect_eq(pod_template_requests(&pod).of[RESOURCE_GPU], 0);
}

Test(pod_template, huge_sums_saturate)
{
    const Container containers[] = {container(CONTAINER_REGULAR, INT64_MAX, 1),
                                    container(CONTAINER_REGULAR, 5, 1)};
    const PodTemplate pod = pod_of(containers, 2);
    cr_expect_eq(pod_template_requests(&pod).of[RESOURCE_CPU], INT64_MAX);
}
