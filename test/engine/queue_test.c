/* Queues and scaling to zero through whole runs. The expected values are worked out by hand from small_run's
 * clock. */
#include "test/support/finding_cases.h"

#define TO_ZERO HPA_ON(0, 1, EXTERNAL("type: AverageValue, averageValue: 50"))
#define JOBS(count, more)                                                                                    \
    "kind = 'queue', start = 1, load = curve.burst { at = 900, count = " #count " }, " more
#define BACKLOG "metrics = { m = { source = 'backlog', scrape_period = 0 } }, "

static const EngineChoice ENGINES[] = {ENGINE_FLOW, ENGINE_REQUESTS};

static Result *result_in(const Spec *spec, EngineChoice engine)
{
    Result *result =
        result_of_run(spec, &(RecordOptions){.engine = engine, .seed = 1, .findings = true}, NULL);
    cr_assert(result);
    return result;
}

/* It goes to zero at the sync of 310 s and is activated at that of 910 s. The jobs are done by 1001 s, so the
 * last sync that wants a pod is at 1000 s, and five minutes after it the workload is at zero again. */
Test(queue, an_activation_is_split_into_its_stages)
{
    const SmallRun run = {.hpa = TO_ZERO,
                          .app = JOBS(500, BACKLOG "image_pull = 60, startup = 30"),
                          .probe = "initialDelaySeconds: 40, periodSeconds: 1",
                          .duration = "30m"};
    g_autoptr(Spec) spec = small_run_spec(&run, NULL);
    for (size_t i = 0; i < G_N_ELEMENTS(ENGINES); i++) {
        g_autoptr(Result) result = result_in(spec, ENGINES[i]);
        const WorkloadResult *web = &result->workloads[0];
        cr_expect_float_eq(web->served, 500, 0.01);
        cr_expect_float_eq(web->latency.mean_s, 100.25, 1);
        cr_expect_float_eq(web->zero.longest_s, 600, 1e-9);
        cr_expect_float_eq(web->zero.at_zero_s, 600 + 500, 15.001);
        const double stages_s[ACTIVATION_STAGE_COUNT] = {10, 0, 60, 30, 0};
        for (size_t stage = 0; stage < ACTIVATION_STAGE_COUNT; stage++) {
            cr_expect_float_eq(web->zero.slowest.stage_s[ACTIVATION_STAGES[stage]], stages_s[stage], 1e-9,
                               "stage %zu: %g", stage, web->zero.slowest.stage_s[ACTIVATION_STAGES[stage]]);
        }
    }
}

Test(queue, a_zero_by_hand_is_not_scaling_to_zero)
{
    const SmallRun run = {.hpa = TO_ZERO,
                          .app = JOBS(5, BACKLOG),
                          .scenario = "events = { { at = 100, scale = 0 } }",
                          .duration = "30m"};
    g_autoptr(Spec) spec = small_run_spec(&run, NULL);
    g_autoptr(Result) result = result_in(spec, ENGINE_FLOW);
    cr_expect(result->workloads[0].zero.possible && result->workloads[0].zero.at_zero_s == 0);
    cr_expect(finding_with_code(result->findings, "manual-zero"));
    cr_expect_null(finding_with_code(result->findings, "never-wakes"));
}

/* The first of five jobs of 200 s has run for 40 s when its pod's grace period ends. */
Test(queue, a_job_that_is_cut_off_goes_back)
{
    const SmallRun run = {.app = JOBS(5, "wait_per_request = dist.fixed('200s')"),
                          .scenario = "events = { { at = 910, scale = 0 }, { at = 1000, scale = 1 } }",
                          .duration = "90m"};
    g_autoptr(Spec) spec = small_run_spec(&run, NULL);
    for (size_t i = 0; i < G_N_ELEMENTS(ENGINES); i++) {
        g_autoptr(Result) result = result_in(spec, ENGINES[i]);
        const WorkloadResult *web = &result->workloads[0];
        cr_expect_float_eq(web->interrupted, 1, ENGINES[i] == ENGINE_FLOW ? 0.2 : 0.001, "%g",
                           web->interrupted);
        cr_expect_float_eq(web->served, 5, 0.01);
        cr_expect(finding_with_code(result->findings, "grace-too-short"));
    }
}

Test(queue, a_metric_that_cannot_rise_at_zero_never_wakes_it)
{
    SmallRun run = {.hpa = TO_ZERO,
                    .app = "load = curve.spike { base = 0, peak = 10, at = 900, hold = 300 }, "
                           "metrics = { m = 'inflight' }",
                    .duration = "30m"};
    cured_by_its_fix(IN_RUN, &run, "never-wakes", LEVEL_ERROR, "fails at once");
    spares(IN_RUN, &run, (char *[]){"app.metrics.m=rps", NULL}, "never-wakes");
    spares(IN_RUN, &run, (char *[]){"app.kind=queue", NULL}, "never-wakes");
    run.app = JOBS(5, "metrics = { m = 'latency' }");
    cured_by_its_fix(IN_RUN, &run, "never-wakes", LEVEL_ERROR, "only while a pod serves");
}

/* The arrival rate is back at 0 after a minute, long before the jobs are done. */
Test(queue, scaling_on_arrivals_strands_the_backlog)
{
    const SmallRun run = {.hpa = TO_ZERO,
                          .app = JOBS(1000, "wait_per_request = 1, metrics = { m = 'rps' }"),
                          .duration = "40m"};
    cured_by_its_fix(IN_RUN, &run, "never-wakes", LEVEL_WARNING, "while jobs waited");
}

Test(queue, falling_behind_for_good_is_a_warning_though_nothing_fails)
{
    const SmallRun run = {.app = "kind = 'queue', load = 2, wait_per_request = 1"};
    cured_by_its_fix(IN_RUN, &run, "overloaded", LEVEL_WARNING, "had not caught up");
}

/* By Little's law, a job of 300 s every 100 s keeps 3 pods busy, however the jobs fall between two syncs.
 * Fixes aim for pods that are 70% busy, which makes 5. */
Test(queue, long_jobs_call_for_pods_by_their_mean_rate)
{
    const SmallRun run = {.hpa = HPA_ON(1, 2, EXTERNAL("type: AverageValue, averageValue: 1")),
                          .app =
                              "kind = 'queue', load = 0.01, wait_per_request = dist.fixed('300s'), " BACKLOG,
                          .duration = "2h"};
    g_autoptr(Spec) spec = small_run_spec(&run, NULL);
    g_autoptr(Result) result = result_in(spec, ENGINE_REQUESTS);
    const Finding *finding = finding_with_code(result->findings, "at-max-replicas");
    cr_assert(finding);
    cr_expect(g_strrstr(finding->fix, "about 5 pods"), "%s", finding->fix);
}
