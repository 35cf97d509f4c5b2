/* The kubelet stops a container while its endpoint is being removed, not after. So a pod that stops listening
 * loses its share of the load for endpoint_delay less its preStop hook. */
#include <criterion/criterion.h>

#include "test/support/spec_from_text.h"
#include "test/support/timeline.h"

#define DELAY "control.endpoint_delay=10s"
#define HOOK(seconds)                                                                                        \
    "deployment.template.spec.containers[0].lifecycle={preStop: {sleep: {seconds: " #seconds "}}}"
#define SCALE_IN "events = { { at = 60, scale = 1 } }"

static WorkloadResult failures(SmallRun run, char **settings)
{
    run.deployment = run.deployment ? run.deployment : "replicas: 2";
    run.scenario = run.scenario ? run.scenario : SCALE_IN;
    run.duration = "3m";
    g_autoptr(Spec) spec = small_run_spec(&run, settings);
    g_autoptr(Result) result = small_run_result(spec, (RecordOptions){.engine = ENGINE_REQUESTS, .seed = 1});
    return result->workloads[0]; /* only its numbers are read */
}

Test(sigterm, a_closed_port_refuses_until_the_endpoint_is_gone)
{
    const SmallRun run = {.app = "load = 100, wait_per_request = dist.fixed('2s')"};
    const WorkloadResult bare = failures(run, TEXT_LIST(DELAY));
    cr_expect_float_eq(bare.failed_by[FAILURE_TERMINATING], 50 * 10, 1);
    cr_expect_eq(bare.failed, bare.failed_by[FAILURE_TERMINATING]);
    cr_expect_float_eq(failures(run, TEXT_LIST(DELAY, HOOK(4))).failed, 50 * (10 - 4), 1);
    cr_expect_eq(failures(run, TEXT_LIST(DELAY, HOOK(11))).failed, 0);
    cr_expect_eq(failures(run, TEXT_LIST(DELAY, "app.on_sigterm=serve")).failed, 0);
}

/* Little's law: the pod holds 50 a second x 2 s. */
Test(sigterm, an_exit_also_loses_what_the_pod_holds)
{
    const SmallRun run = {.app = "load = 100, wait_per_request = dist.fixed('2s'), on_sigterm = 'exit'"};
    const WorkloadResult bare = failures(run, TEXT_LIST(DELAY));
    cr_expect_float_eq(bare.failed_by[FAILURE_TERMINATING], 50 * 10, 1);
    cr_expect_float_eq(bare.failed_by[FAILURE_POD_DIED], 50 * 2, 1);
    cr_expect_eq(failures(run, TEXT_LIST(DELAY, HOOK(13))).failed, 0);
}

/* The hook ends a second after the endpoint has gone, and the requests of the last second are still in it. */
Test(sigterm, flow_sees_requests_outlast_a_short_hook)
{
    const SmallRun run = {.deployment = "replicas: 2",
                          .app = "load = 100, wait_per_request = dist.fixed('2s'), on_sigterm = 'exit'",
                          .scenario = SCALE_IN,
                          .duration = "3m"};
    g_autoptr(Spec) spec = small_run_spec(&run, TEXT_LIST(DELAY, HOOK(11)));
    g_autoptr(Result) result = small_run_result(spec, (RecordOptions){.engine = ENGINE_FLOW, .seed = 1});
    cr_expect_float_eq(result->workloads[0].failed_by[FAILURE_POD_DIED], 50 * (2 - 1), 1);
}

/* A pod loses its rate times the mean time by which requests outlast the hook. For a lognormal time with a
 * mean of 1 s and a cv of 3, beyond 25 s, that is N(-1.363) - 25 N(-2.880) = 0.0368 s. The p99 is 11 s. */
Test(sigterm, flow_sees_a_heavy_tail_outlast_a_long_hook)
{
    const SmallRun run = {.deployment = "replicas: 40",
                          .app = "load = 2000, wait_per_request = dist.lognormal { mean = 1, cv = 3 }, "
                                 "timeout = 'never', on_sigterm = 'exit'",
                          .scenario = "events = { { at = 600, scale = 10 } }",
                          .duration = "11m"};
    g_autoptr(Spec) spec = small_run_spec(&run, TEXT_LIST(HOOK(25)));
    g_autoptr(Result) result = small_run_result(spec, (RecordOptions){.engine = ENGINE_FLOW, .seed = 1});
    const double expected = 30 * 50 * 0.0368;
    cr_expect_float_eq(result->workloads[0].failed, expected, 3 * sqrt(expected), "%g",
                       result->workloads[0].failed);
}

Test(sigterm, a_rollout_loses_the_share_of_each_pod)
{
    /* The new pod's endpoint comes as the old one's goes, so the old one is sent everything. */
    const SmallRun run = {.deployment = "replicas: 1",
                          .scenario = "events = { { at = 60, rollout = true } }"};
    cr_expect_float_eq(failures(run, TEXT_LIST(DELAY)).failed_by[FAILURE_TERMINATING], 100 * 10, 1);
}

Test(sigterm, the_endpoint_outlives_a_short_grace_period)
{
    const WorkloadResult web =
        failures((SmallRun){.app = "load = 100, on_sigterm = 'serve'"},
                 TEXT_LIST(DELAY, "deployment.template.spec.terminationGracePeriodSeconds=3"));
    cr_expect_float_eq(web.failed, 50 * (10 - 3), 2);
}

Test(sigterm, a_killed_pod_has_had_none)
{
    const WorkloadResult web =
        failures((SmallRun){.scenario = "events = { { at = 60, kill_pods = 1 } }"}, TEXT_LIST(DELAY));
    cr_expect_float_eq(web.failed_by[FAILURE_NOT_LISTENING], 50 * 10, 1);
    cr_expect_eq(web.failed_by[FAILURE_TERMINATING], 0);
}

Test(sigterm, an_exit_puts_the_job_in_hand_back)
{
    const SmallRun run = {.app = "kind = 'queue', load = curve.burst { at = 50, count = 2 }, "
                                 "wait_per_request = dist.fixed('20s')"};
    cr_expect_eq(failures(run, NULL).interrupted, 0);
    const WorkloadResult web = failures(run, TEXT_LIST("app.on_sigterm=exit"));
    cr_expect(web.interrupted == 1 && web.served == 2 && web.failed == 0);
}

Test(sigterm, a_timed_set_reaches_it)
{
    const SmallRun run = {
        .scenario =
            "events = { { at = 30, set = { ['app.on_sigterm'] = 'serve' } }, { at = 60, scale = 1 } }"};
    cr_expect_eq(failures(run, TEXT_LIST(DELAY)).failed, 0);
}
