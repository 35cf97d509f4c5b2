/* Expected values are worked out from each case's load: a pod of one core serves 1,000 requests a second. */
#include <criterion/criterion.h>

#include "test/support/small_run.h"

#define ONE_CORE "limits: {cpu: 1}"

/* From 20m to 21m, 3,000 of 4,000 requests a second find no place. */
#define OUTAGE "load = curve.steps { {0, 500}, {1200, 4000}, {1260, 500} }, max_waiting = 10"

static const SmallRun SURGE = {
    .hpa = HPA_ON_CPU(2, 20, 50),
    .app = "load = curve.steps { {0, 900}, {120, 2900}, {600, 900} }, startup = 20",
    .duration = "30m",
};

static const Expectation *expectation(const Result *result, guint index)
{
    cr_assert_lt(index, result->expectations->len);
    return &g_array_index(result->expectations, Expectation, index);
}

/* The reference is the same run, followed throughout. */
Test(result, a_focus_finds_the_same_episode_and_skips_the_others)
{
    const SmallRun run = {.hpa = HPA_ON_CPU(2, 20, 50),
                          .app =
                              "load = function(t) return t % 3600 > 3000 and 4000 or 800 end, startup = 20",
                          .duration = "4h"};
    g_autoptr(Spec) spec = small_run_spec(&run, NULL);
    g_autoptr(Result) whole = small_run_result(spec, (RecordOptions){.episodes = true, .seed = 1});
    cr_assert_eq(whole->episodes->len, 4);
    Episode *third = &g_array_index(whole->episodes, Episode, 2);
    g_autoptr(GPtrArray) focus = g_ptr_array_new();
    g_ptr_array_add(focus, third);
    g_autoptr(Result) part =
        small_run_result(spec, (RecordOptions){.episodes = true, .seed = 1, .focus = focus});
    cr_assert_eq(part->episodes->len, 1);
    const Episode *found = &g_array_index(part->episodes, Episode, 0);
    cr_assert(found->start_s == third->start_s && found->lag_s == third->lag_s);
    cr_assert_float_eq(found->slow, third->slow, 1e-6 * third->requests);
    cr_assert_float_eq(part->cost, whole->cost, 1e-9);
}

Test(result, totals_of_a_steady_load)
{
    g_autoptr(Spec) spec =
        small_run_spec(&(SmallRun){.deployment = "replicas: 3", .app = "load = 600"}, NULL);
    g_autoptr(Result) result = small_run_result(spec, (RecordOptions){0});
    const WorkloadResult *web = &result->workloads[0];
    cr_expect_float_eq(web->requests, 600 * 600, 1);
    cr_expect_float_eq(web->served + web->failed + web->unfinished, web->requests, 1e-3);
    cr_expect_float_eq(web->pod_hours, 0.5, 1e-9);
    cr_expect_float_eq(web->latency.p95_s, 0.001, 1e-4);
    cr_expect(web->replicas_min == 3 && web->replicas_max == 3 && web->replicas_final == 3);
    cr_expect(!result->findings && !result->events && !web->timeline, "nothing was asked for");
}

Test(result, without_requests_there_is_no_latency_and_nothing_is_broken)
{
    g_autoptr(Spec) spec = small_run_spec(
        &(SmallRun){.app = "load = 0", .scenario = "expect = { p95 = '1ms', failed = 0 }"}, NULL);
    g_autoptr(Result) result = small_run_result(spec, (RecordOptions){.findings = true});
    cr_expect(isnan(result->latency.p95_s) && isnan(result->failed_share));
    cr_expect(result->meets);
    cr_expect_not(result->workloads[0].has_worst);
}

Test(result, a_latency_bound_is_broken_when_nothing_is_served)
{
    g_autoptr(Spec) spec =
        small_run_spec(&(SmallRun){.deployment = "replicas: 0", .scenario = "expect = { p95 = '1s' }"}, NULL);
    g_autoptr(Result) result = small_run_result(spec, (RecordOptions){0});
    cr_expect(isnan(expectation(result, 0)->value));
    cr_expect_not(result->meets);
}

Test(result, a_window_shows_what_the_average_hides)
{
    SmallRun run = {
        .resources = ONE_CORE, .app = OUTAGE, .scenario = "expect = { failed = '5%' }", .duration = "4h"};
    g_autoptr(Spec) whole = small_run_spec(&run, NULL);
    g_autoptr(Result) average = small_run_result(whole, (RecordOptions){0});
    cr_expect_float_eq(expectation(average, 0)->value, 180000.0 / (500 * 14340 + 240000), 1e-3);
    cr_expect(average->meets);

    run.scenario = "expect = { failed = '5%', window = '5m' }";
    g_autoptr(Spec) windowed = small_run_spec(&run, NULL);
    g_autoptr(Result) result = small_run_result(windowed, (RecordOptions){.findings = true});
    const Expectation *bound = expectation(result, 0);
    cr_expect_float_eq(bound->value, 180000.0 / (500 * 240 + 240000), 0.01);
    cr_expect(bound->window_start_s <= 1200 && bound->window_start_s + bound->window_s >= 1260);
    cr_expect_not(result->meets);

    const Stretch *worst = &result->workloads[0].worst;
    cr_expect(worst->start_s <= 1200 && worst->end_s >= 1260 && worst->end_s - worst->start_s == 300);
    cr_expect_float_eq(worst->failed, 180000, 2000);
}

Test(result, a_bound_within_an_app_sees_a_brief_backlog)
{
    const SmallRun run = {.resources = ONE_CORE,
                          .app = "cpu_per_request = dist.fixed('100ms'), "
                                 "load = curve.burst { at = 100, count = 300 }, expect = { backlog = 200 }"};
    g_autoptr(Spec) spec = small_run_spec(&run, NULL);
    g_autoptr(Result) result = small_run_result(spec, (RecordOptions){0});
    cr_expect_str_eq(expectation(result, 0)->workload, "web");
    cr_expect_float_eq(expectation(result, 0)->value, 300, 12);
    cr_expect_not(result->meets);
}

Test(result, the_timeline_adds_up_to_the_totals)
{
    g_autoptr(Spec) spec = small_run_spec(&SURGE, NULL);
    g_autoptr(Result) result =
        small_run_result(spec, (RecordOptions){.timeline = true, .sample_ms = 7 * SECOND_MS});
    const GArray *rows = result->workloads[0].timeline;
    cr_assert_eq(rows->len, 258); /* the last covers 1 s */
    double requests = 0;
    for (guint i = 0; i < rows->len; i++) {
        const Snapshot *row = &g_array_index(rows, Snapshot, i);
        cr_assert_eq(row->t, 7.0 * i);
        requests += row->rps * fmin(7, 1800 - row->t);
    }
    cr_expect_float_eq(requests, 900 * 1320 + 2900 * 480, 1);
}

Test(result, a_long_timeline_is_coarser)
{
    g_autoptr(Spec) spec = small_run_spec(&(SmallRun){.duration = "24h"}, NULL);
    g_autoptr(Result) result = small_run_result(spec, (RecordOptions){.timeline = true});
    cr_expect_eq(result->sample_s, 15);
}

Test(result, a_timeline_too_large_is_refused)
{
    g_autoptr(Spec) spec = small_run_spec(&(SmallRun){.duration = "200d"}, NULL);
    g_autoptr(GError) error = NULL;
    cr_assert_null(result_of_run(spec, &(RecordOptions){.timeline = true, .sample_ms = SECOND_MS}, &error));
    cr_expect(g_str_has_prefix(error->message, "--sample"));
}

Test(result, each_scaling_is_logged_in_order)
{
    g_autoptr(Spec) spec = small_run_spec(&SURGE, NULL);
    g_autoptr(Result) result = small_run_result(spec, (RecordOptions){.events = true});
    int64_t rescales = 0;
    double before_s = 0;
    for (guint i = 0; i < result->events->len; i++) {
        const LoggedEvent *event = &g_array_index(result->events, LoggedEvent, i);
        rescales += g_str_equal(event->reason, "SuccessfulRescale");
        cr_assert_geq(event->t_s, before_s);
        before_s = event->t_s;
    }
    const WorkloadResult *web = &result->workloads[0];
    cr_expect(web->scale_ups > 0 && web->scale_downs > 0);
    cr_expect_eq(rescales, web->scale_ups + web->scale_downs);
    cr_expect_eq(web->replicas_max, 6);
}

Test(result, watching_changes_nothing)
{
    const SmallRun run = {.hpa = HPA_ON_CPU(2, 20, 50),
                          .duration = "30m",
                          .app = "load = 300 * curve.noise { sd = '40%' }, cpu_per_request = '10ms', "
                                 "arrivals = 'poisson', balance = 'random', cores = 1, max_waiting = 20"};
    g_autoptr(Spec) spec = small_run_spec(&run, NULL);
    for (uint64_t seed = 1; seed <= 5; seed++) {
        g_autoptr(Result) bare = small_run_result(spec, (RecordOptions){.seed = seed});
        g_autoptr(Result) full = small_run_result(
            spec, (RecordOptions){.seed = seed, .findings = true, .events = true, .timeline = true});
        cr_expect_float_eq(bare->cost, full->cost, 1e-9);
        cr_expect_eq(bare->workloads[0].scale_ups, full->workloads[0].scale_ups);
        cr_expect_float_eq(bare->failed_share, full->failed_share, 1e-9);
        cr_expect_float_eq(bare->latency.p95_s, full->latency.p95_s, 1e-6);
    }
}
