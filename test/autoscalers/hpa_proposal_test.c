/* Expected values are worked on paper from the rules of pkg/controller/podautoscaler/replica_calculator.go.
 */
#include <criterion/criterion.h>

#include "test/autoscalers/hpa_bench.h"

static HpaProposal proposal(Bench *bench)
{
    return bench_sync(bench)->proposals[0];
}

Test(hpa_proposal, the_edge_of_the_band_moved_in_1_33)
{
    g_autoptr(Bench) bench = bench_new();
    bench_pods(bench, 4, 277);
    bench->kubernetes = kubernetes_release(32);
    cr_expect_eq(proposal(bench).replicas, 5);
    bench->kubernetes = kubernetes_release(33);
    const HpaProposal held = proposal(bench);
    cr_expect_eq(held.utilization_percent, 55);
    cr_expect_eq(held.value_milli, 277);
    cr_expect_eq(held.hold, HPA_HOLD_TOLERANCE);
    cr_expect_eq(held.replicas, 4);
}

Test(hpa_proposal, pending_pods_damp_a_rise_and_not_a_fall)
{
    g_autoptr(Bench) bench = bench_new();
    bench_pods(bench, 4, 500);
    bench->pods[2].phase = bench->pods[3].phase = POD_PHASE_PENDING;
    const HpaProposal held = proposal(bench);
    cr_expect(held.ratio == 2 && held.corrected_ratio == 1 && held.counted == 2 && held.unready == 2);
    cr_expect(held.replicas == 4 && held.hold == HPA_HOLD_UNCERTAIN_PODS);

    bench_pods(bench, 6, 200);
    bench->pods[3].phase = bench->pods[4].phase = bench->pods[5].phase = POD_PHASE_PENDING;
    cr_expect_eq(proposal(bench).replicas, 3);
}

Test(hpa_proposal, a_missing_pod_counts_as_fully_used_on_the_way_down)
{
    g_autoptr(Bench) bench = bench_new();
    bench_pods(bench, 4, 50);
    bench->samples[3].present = false;
    const HpaProposal damped = proposal(bench);
    cr_expect(damped.ratio == 0.2 && damped.corrected_ratio == 0.64 && damped.missing == 1);
    cr_expect(damped.multiplier == 4 && damped.replicas == 3);
}

Test(hpa_proposal, the_ratio_multiplies_the_pods_that_exist)
{
    g_autoptr(Bench) bench = bench_new();
    bench_pods(bench, 4, 375);
    bench->input.replicas = 10;
    cr_expect_eq(proposal(bench).replicas, 6);
}

Test(hpa_proposal, a_floating_point_slip_adds_a_pod)
{
    g_autoptr(Bench) bench = bench_new();
    bench_pods(bench, 25, 280); /* 1.12 x 25 = 28.000000000000004 */
    cr_expect_eq(proposal(bench).replicas, 29);
}

Test(hpa_proposal, a_young_pods_cpu_counts_once_its_window_lies_after_readiness)
{
    g_autoptr(Bench) bench = bench_new();
    bench_pods(bench, 2, 250);
    bench->pods[1].start_ms = -60 * SECOND_MS;
    bench->pods[1].ready_changed_ms = -14 * SECOND_MS;
    cr_expect_eq(proposal(bench).unready, 1);
    bench->pods[1].ready_changed_ms = -14001; /* stored as -15 s */
    cr_expect_eq(proposal(bench).unready, 0);
}

Test(hpa_proposal, one_container_without_a_request_fails_a_utilization)
{
    g_autoptr(Bench) bench = bench_new();
    bench_pods(bench, 2, 500);
    bench->template.container_count = 2;
    cr_expect_eq(proposal(bench).failure, HPA_FAILURE_NO_REQUEST);
    bench->containers[1].role = CONTAINER_SIDECAR;
    cr_expect_eq(proposal(bench).failure, HPA_FAILURE_NO_REQUEST);
    bench->containers[1].role = CONTAINER_INIT;
    cr_expect_eq(proposal(bench).replicas, 4);
}

Test(hpa_proposal, pod_level_requests_count_from_1_34_with_the_overhead)
{
    g_autoptr(Bench) bench = bench_new();
    bench->template.container_count = 2;
    bench->template.requests.of[RESOURCE_CPU] = 900;
    bench->template.overhead.of[RESOURCE_CPU] = 100;
    Kubernetes kubernetes = kubernetes_release(34);
    cr_expect_eq(hpa_pod_request_milli(bench->metrics, &bench->template, &kubernetes), 1000);
    bench->template.requests = (Resources){{RESOURCE_UNSET, 1 << 20, RESOURCE_UNSET}};
    cr_expect_eq(hpa_pod_request_milli(bench->metrics, &bench->template, &kubernetes), 600);
    kubernetes.minor = 33;
    cr_expect_eq(hpa_pod_request_milli(bench->metrics, &bench->template, &kubernetes), RESOURCE_UNSET);
}

Test(hpa_proposal, a_container_absent_from_the_spec_fails_from_1_35)
{
    g_autoptr(Bench) bench = bench_new();
    const HpaMetric metric = {.source = HPA_SOURCE_CONTAINER_RESOURCE, .container = "other"};
    Kubernetes kubernetes = kubernetes_release(34);
    cr_expect_eq(hpa_pod_request_milli(&metric, &bench->template, &kubernetes), 0);
    kubernetes = kubernetes_release(35);
    cr_expect_eq(hpa_pod_request_milli(&metric, &bench->template, &kubernetes), RESOURCE_UNSET);
}

Test(hpa_proposal, an_overflow_proposes_nothing_until_the_release_that_saturates)
{
    static const struct {
        HpaTargetType type;
        int fixed_in;
    } CASES[] = {{HPA_TARGET_AVERAGE_VALUE, 34}, {HPA_TARGET_VALUE, 35}};
    g_autoptr(Bench) bench = bench_new();
    bench_pods(bench, 2, 0);
    bench->metrics[0] = bench->metrics[1];
    bench->readings[0].value_milli = INT64_MAX;
    for (size_t i = 0; i < G_N_ELEMENTS(CASES); i++) {
        bench->metrics[0].target_type = CASES[i].type;
        bench->kubernetes = kubernetes_release(CASES[i].fixed_in - 1);
        const HpaProposal wrapped = proposal(bench);
        cr_expect(wrapped.overflowed && wrapped.replicas == 0);
        bench->kubernetes = kubernetes_release(CASES[i].fixed_in);
        cr_expect_eq(proposal(bench).replicas, INT32_MAX);
    }
}
