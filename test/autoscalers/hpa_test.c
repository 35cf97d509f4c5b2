/* Expected values are worked on paper from the rules of pkg/controller/podautoscaler/horizontal.go. */
#include <criterion/criterion.h>

#include "models/autoscalers/hpa_text.h"
#include "models/base/random.h"
#include "test/autoscalers/hpa_bench.h"

/* On one External metric without a tolerance, so that a test can dictate the proposal. */
static Bench *queue_bench(int32_t replicas, bool has_behavior)
{
    Bench *bench = bench_new();
    bench->metrics[0] = bench->metrics[1];
    bench->flags.tolerance = 0;
    bench->spec.has_behavior = has_behavior;
    bench_pods(bench, replicas, 0);
    return bench;
}

/* Syncs with that proposal, and lets the pods follow. */
static const HpaDecision *step(Bench *bench, int32_t proposal)
{
    bench->readings[0].value_milli = proposal * INT64_C(1000);
    const HpaDecision *decision = bench_sync(bench);
    bench_pods(bench, decision->after, 0);
    return decision;
}

static void append_event(void *text, bool warning, const char *reason, const char *message)
{
    g_string_append_printf(text, "%s%s: %s\n", warning ? "! " : "", reason, message);
}

static void expect_events(const Bench *bench, const HpaDecision *decision, const char *pattern)
{
    g_autoptr(GString) text = g_string_new(NULL);
    hpa_events(&bench->spec, decision, append_event, text);
    cr_expect(g_pattern_match_simple(pattern, text->str), "%s", text->str);
}

Test(hpa, without_a_behavior_one_peak_keeps_raising_the_count)
{
    g_autoptr(Bench) bench = queue_bench(2, false);
    expect_events(bench, step(bench, 20),
                  "SuccessfulRescale: New size: 4; reason: external metric jobs(nil) above target\n");
    expect_events(bench, step(bench, 1),
                  "SuccessfulRescale: New size: 8; reason: All metrics below target\n");
    cr_expect_eq(step(bench, 1)->after, 16);
    cr_expect_eq(step(bench, 1)->after, 20);
}

Test(hpa, with_a_behavior_a_peak_only_holds_the_count_for_twenty_syncs)
{
    g_autoptr(Bench) bench = queue_bench(2, true);
    cr_expect_eq(step(bench, 20)->after, 6);
    for (int i = 0; i < 19; i++) {
        cr_expect_eq(step(bench, 1)->after, 6);
    }
    cr_expect_eq(step(bench, 1)->after, 1);
}

Test(hpa, default_policies_grow_one_pod_to_5_10_20)
{
    g_autoptr(Bench) bench = queue_bench(1, true);
    const HpaDecision *first = step(bench, 99);
    cr_expect(first->proposed == 99 && first->stabilized == 99 && first->rate_limit == 5 &&
              first->after == 5);
    cr_expect_eq(step(bench, 99)->after, 10);
    cr_expect_eq(step(bench, 99)->after, 20);
}

Test(hpa, percent_policies_show_their_rounding_error)
{
    static const struct {
        int32_t from, percent, proposal, to;
    } CASES[] = {{50, 10, 99, 56}, {10, 80, 1, 1}, {90, 30, 1, 62}};
    for (size_t i = 0; i < G_N_ELEMENTS(CASES); i++) {
        g_autoptr(Bench) bench = queue_bench(CASES[i].from, true);
        bench->spec.up.policy_count = 1;
        bench->spec.down.has_window = true;
        bench->up[0].value = bench->down[0].value = CASES[i].percent;
        cr_expect_eq(step(bench, CASES[i].proposal)->after, CASES[i].to);
    }
}

Test(hpa, a_failed_metric_lets_the_others_raise_the_count_but_not_lower_it)
{
    g_autoptr(Bench) bench = bench_new();
    bench->spec.metric_count = 2;
    bench->readings[1].failed = true;
    bench_pods(bench, 4, 500);
    expect_events(bench, bench_sync(bench),
                  "! FailedGetExternalMetric: *\nSuccessfulRescale: New size: 8; reason: cpu resource "
                  "utilization (percentage of request) above target\n");
    bench_pods(bench, 8, 10);
    const HpaDecision *stopped = bench_sync(bench);
    cr_expect(stopped->outcome == HPA_OUTCOME_NO_METRICS && stopped->after == 8);
    expect_events(bench, stopped,
                  "! FailedGetExternalMetric: *\n! FailedComputeMetricsReplicas: *1 invalid out of 2*");
}

Test(hpa, a_shared_selector_stops_all_but_the_bounds)
{
    g_autoptr(Bench) bench = queue_bench(4, false);
    bench->input.selector_shared = true;
    const HpaDecision *frozen = step(bench, 9);
    cr_expect_eq(frozen->after, 4);
    cr_expect_eq(frozen->conditions[HPA_CONDITION_SCALING_ACTIVE].reason, HPA_REASON_AMBIGUOUS_SELECTOR);
    expect_events(bench, frozen, "! AmbiguousSelector: *\n! FailedComputeMetricsReplicas: *");
    bench->spec.max_replicas = 3;
    expect_events(bench, step(bench, 9), "SuccessfulRescale: New size: 3; *above Spec.MaxReplicas\n");
}

static Bench *tracker(int minor, int32_t replicas)
{
    Bench *bench = queue_bench(replicas, true);
    bench->kubernetes = kubernetes_release(minor);
    bench->kubernetes.scale_to_zero = true;
    bench->spec.min_replicas = 0;
    bench->spec.down.has_window = true;
    return bench;
}

Test(hpa, from_1_36_it_wakes_only_what_it_put_to_sleep)
{
    for (int minor = 35; minor <= 37; minor++) {
        g_autoptr(Bench) by_hand = tracker(minor, 0);
        cr_expect_eq(step(by_hand, 9)->after, minor == 35 ? 4 : 0);

        g_autoptr(Bench) bench = tracker(minor, 2);
        const HpaDecision *at_zero = step(bench, 0);
        cr_expect_eq(at_zero->after, 0);
        cr_expect_eq(at_zero->conditions[HPA_CONDITION_SCALED_TO_ZERO].status, minor >= 36);
        const HpaDecision *awake = step(bench, 9);
        cr_expect_eq(awake->after, 4);
        cr_expect_eq(awake->conditions[HPA_CONDITION_SCALED_TO_ZERO].reason,
                     minor >= 36 ? HPA_REASON_NOT_SCALED_TO_ZERO : HPA_REASON_NONE);
    }
}

Test(hpa, from_1_36_a_raised_minimum_lifts_a_sleeper_past_its_policies)
{
    for (int minor = 35; minor <= 36; minor++) {
        g_autoptr(Bench) bench = tracker(minor, 2);
        step(bench, 0);
        bench->spec.min_replicas = 7;
        bench->readings[0].failed = true;
        cr_expect_eq(step(bench, 0)->after, 0);
        bench->readings[0].failed = false;
        expect_events(bench, step(bench, 0), minor == 35 ? "" : "*New size: 7; *below Spec.MinReplicas\n");
    }
}

static int32_t between(Random *random, int32_t least, int32_t most)
{
    return least + (int32_t)random_below(random, (uint32_t)(most - least + 1));
}

Test(hpa, any_history_keeps_the_bounds_the_window_and_the_policy)
{
    enum {
        SYNCS = 80
    };
    for (uint64_t seed = 0; seed < 200; seed++) {
        Random random = random_stream(seed);
        g_autoptr(Bench) bench = queue_bench(10, true);
        bench->spec.min_replicas = between(&random, 1, 10);
        bench->spec.max_replicas = between(&random, 10, 60);
        const int32_t window = between(&random, 1, 10); /* in syncs, like the period */
        const int32_t period = between(&random, 1, 6);
        bench->spec.down.has_window = true;
        bench->spec.down.window_ms = window * bench->flags.sync_period_ms;
        bench->spec.up.policy_count = 1;
        bench->up[0] =
            (HpaPolicy){HPA_POLICY_PODS, between(&random, 1, 8), period * bench->flags.sync_period_ms};
        bench->down[0].period_ms = bench->up[0].period_ms;

        int32_t proposed[SYNCS];
        int32_t before[SYNCS];
        for (int32_t i = 0; i < SYNCS; i++) {
            proposed[i] = between(&random, 0, 70);
            before[i] = bench->input.replicas;
            const int32_t after = step(bench, proposed[i])->after;
            cr_assert(after >= bench->spec.min_replicas && after <= bench->spec.max_replicas);
            for (int32_t past = MAX(0, i - window + 1); after < before[i] && past <= i; past++) {
                cr_assert_geq(after, proposed[past]);
            }
            if (after > before[i]) {
                cr_assert_leq(after, proposed[i]);
                cr_assert_leq(after, before[MAX(0, i - period + 1)] + bench->up[0].value);
            }
        }
    }
}

Test(hpa, more_cpu_never_proposes_fewer_pods)
{
    Random random = random_stream(7);
    g_autoptr(Bench) bench = bench_new();
    for (int round = 0; round < 100; round++) {
        const int32_t pods = between(&random, 2, 40);
        const int32_t missing = between(&random, 0, pods - 1);
        bench->metrics[0].target = between(&random, 10, 150);
        int32_t last = 0;
        for (int64_t milli = 0; milli < 1500; milli += between(&random, 1, 40)) {
            bench_pods(bench, pods, milli);
            for (int32_t i = 0; i < missing; i++) {
                bench->samples[i].present = false;
            }
            const int32_t proposed = bench_sync(bench)->proposed;
            cr_assert_geq(proposed, last);
            last = proposed;
        }
    }
}
