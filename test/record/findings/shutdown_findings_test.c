/* Requests that are lost to SIGTERM. One of two pods goes, and is sent half of the load for endpoint_delay
 * more. */
#include "test/support/finding_cases.h"

#define DELAY(seconds) "control = { endpoint_delay = " #seconds " }, "
#define SCALE_IN "events = { { at = 100, scale = 1 } }"
#define HOOK(seconds) "periodSeconds: 1}, lifecycle: {preStop: {sleep: {seconds: " #seconds "}}"

/* It is the only warning, and its fix saves every request. */
static void saved_by_its_fix(const SmallRun *run, const char *code, const char *saying)
{
    g_autoptr(GPtrArray) findings = findings_of(IN_RUN, run, NULL);
    for (guint i = 0; i < findings->len; i++) {
        const Finding *finding = findings->pdata[i];
        cr_expect(finding->level == LEVEL_INFO || g_str_equal(finding->code, code), "%s", finding->message);
    }
    g_auto(GStrv) settings = raises(IN_RUN, run, code, LEVEL_WARNING, saying);
    g_autoptr(Spec) spec = small_run_spec(run, settings);
    g_autoptr(Result) result =
        small_run_result(spec, (RecordOptions){.engine = ENGINE_REQUESTS, .findings = true, .seed = 1});
    cr_expect_null(finding_with_code(result->findings, code));
    cr_expect(result->workloads[0].failed == 0 && result->workloads[0].interrupted == 0);
}

Test(findings, no_prestop)
{
    SmallRun run = {.deployment = "replicas: 2", .scenario = DELAY(10) SCALE_IN};
    cured_by_its_fix(IN_RUN, &run, "no-prestop", LEVEL_WARNING, "About 500 requests");
    saved_by_its_fix(&run, "no-prestop", "has no preStop sleep, so it closes its port");
    run.probe = HOOK(4);
    saved_by_its_fix(&run, "no-prestop", "About 300 requests");
    run.app = "load = 100, on_sigterm = 'serve'";
    spares(IN_RUN, &run, NULL, "no-prestop");
}

Test(findings, no_prestop_allows_for_the_grace_period_and_for_an_exit)
{
    SmallRun run = {.deployment = "replicas: 2", .scenario = DELAY(45) SCALE_IN};
    saved_by_its_fix(&run, "no-prestop", "takes 45s to go");
    run.scenario = DELAY(1) SCALE_IN;
    run.app = "load = 100, runtime = 'node', wait_per_request = dist.fixed('8s')";
    saved_by_its_fix(&run, "no-prestop", "so it exits at once");
}

Test(findings, no_prestop_is_not_a_missing_probe_or_a_kill)
{
    SmallRun run = {.probe = "", .deployment = "replicas: 2", .scenario = DELAY(10) SCALE_IN};
    saved_by_its_fix(&run, "no-prestop", "About 500 requests");
    run.scenario = DELAY(10) "events = { { at = 100, kill_pods = 1 } }";
    spares(IN_RUN, &run, NULL, "no-prestop");
}

Test(findings, no_prestop_under_check)
{
    SmallRun run = {.hpa = HPA_ON_CPU(2, 4, 50), .scenario = DELAY(1)};
    cured_by_its_fix(IN_CHECK, &run, "no-prestop", LEVEL_INFO, "Each scale-in");
    run.app = "kind = 'queue'";
    spares(IN_CHECK, &run, NULL, "no-prestop");
}

Test(findings, exits_on_sigterm)
{
    SmallRun run = {.probe = HOOK(2),
                    .deployment = "replicas: 2",
                    .app = "load = 100, on_sigterm = 'exit', wait_per_request = dist.fixed('8s')",
                    .scenario = DELAY(1) SCALE_IN};
    saved_by_its_fix(&run, "exits-on-sigterm", "Those failed");
    run.app = "kind = 'queue', load = curve.burst { at = 95, count = 2 }, on_sigterm = 'exit', "
              "wait_per_request = dist.fixed('20s')";
    SmallRun cured = run;
    cured.app =
        "kind = 'queue', load = curve.burst { at = 95, count = 2 }, wait_per_request = dist.fixed('20s')";
    cured_by(&cured, IN_RUN, &run, "exits-on-sigterm", LEVEL_WARNING, "went back to the queue");
}

Test(findings, a_grace_period_that_ends_before_the_endpoint)
{
    const SmallRun run = {.deployment = "replicas: 2",
                          .app = "load = 100, on_sigterm = 'serve'",
                          .scenario = DELAY(40) SCALE_IN};
    saved_by_its_fix(&run, "grace-too-short", "About 500 requests reached them");
}
