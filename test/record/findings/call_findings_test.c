/* Findings about calls. A dependency serves concurrency / time requests a second, and a pool pool / time. */
#include <string.h>

#include "sim/record/blame.h"
#include "test/support/finding_cases.h"
#include "test/support/spec_from_text.h"

#define DB(fields) "dependencies = { db = { time = dist.fixed('50ms'), " fields " } }"
#define BACK TEXT_DEPLOYMENT("back", "requests: {cpu: 1}")
#define MID TEXT_DEPLOYMENT("mid", "requests: {cpu: 1}")

static void expect_one_story(const GPtrArray *findings, const char *code, const char *workload)
{
    const Finding *root = findings->pdata[0];
    cr_expect_str_eq(root->code, code);
    cr_expect_str_eq(root->workload, workload);
    for (guint i = 0; i < findings->len; i++) {
        const Finding *finding = findings->pdata[i];
        cr_expect(finding->level == LEVEL_INFO || finding_root_cause(finding) == root, "%s in %s",
                  finding->code, finding->workload);
    }
}

Test(calls, a_saturated_dependency_explains_the_autoscaler)
{
    const SmallRun run = {.hpa = HPA_ON(1, 4, PER_POD("600m")),
                          .app = "load = curve.steps { {0, 10}, {60, 60} }, workers = 4, max_waiting = 4, "
                                 "metrics = { m = 'worker_utilization' }, calls = { { to = 'db' } }",
                          .scenario = DB("concurrency = 2"),
                          .duration = "6m"};
    cured_by_its_fix(
        IN_RUN, &run, "dependency-bound", LEVEL_WARNING,
        "at most 40 a second, and the load asked for up to 60. The autoscaler took web from 1 to 4");
    g_autoptr(GPtrArray) findings = findings_of(IN_RUN, &run, NULL);
    cr_expect(finding_with_code(findings, "at-max-replicas"));
    expect_one_story(findings, "dependency-bound", "web");
}

Test(calls, two_callers_of_a_dependency_are_one_fault)
{
    const SmallRun run = {.manifests = BACK,
                          .app = "load = 40, calls = { { to = 'db', timeout = 1 } } }, "
                                 "back = { load = 15, calls = { { to = 'db', timeout = 1 } }",
                          .scenario = DB("concurrency = 2"),
                          .duration = "3m"};
    g_autoptr(GPtrArray) findings = findings_of(IN_RUN, &run, NULL);
    expect_one_story(findings, "dependency-bound", "web");
    cured_by_its_fix(IN_RUN, &run, "dependency-bound", LEVEL_WARNING, "db was saturated");
}

Test(calls, a_healthy_graph_has_no_finding_about_calls)
{
    const SmallRun run = {.manifests = BACK,
                          .app = "load = 20, calls = { { to = 'back', retries = 2 } } }, "
                                 "back = { retries = 0, calls = { { to = 'db', pool = 5 } }",
                          .scenario = DB("concurrency = 2, max_connections = 10")};
    g_autoptr(GPtrArray) findings = findings_of(IN_RUN, &run, NULL);
    for (guint i = 0; i < findings->len; i++) {
        const Finding *finding = findings->pdata[i];
        cr_expect(!finding->callee && finding->level == LEVEL_INFO, "%s", finding->message);
    }
}

/* The default surge is a quarter, rounded up: 4 pods become 5. */
Test(calls, check_adds_up_the_pools)
{
    const SmallRun run = {.hpa = HPA_ON_CPU(1, 4, 50),
                          .app = "load = 1, calls = { { to = 'db', pool = 10 } }",
                          .scenario = DB("max_connections = 30")};
    cured_by_its_fix(IN_CHECK, &run, "connections-exhausted", LEVEL_WARNING,
                     "40 at their most replicas, and 50");
    g_strfreev(raises(IN_RUN, &run, "connections-exhausted", LEVEL_INFO, "can want 50"));
    spares(IN_CHECK, &run, TEXT_LIST("dependencies.db.max_connections=50"), "connections-exhausted");
    g_autoptr(GPtrArray) findings =
        findings_of(IN_CHECK, &run, TEXT_LIST("dependencies.db.max_connections=40"));
    cr_expect_eq(finding_with_code(findings, "connections-exhausted")->level, LEVEL_INFO);
}

Test(calls, a_pod_gets_no_connection)
{
    const SmallRun run = {.deployment = "replicas: 3",
                          .app = "load = 10, calls = { { to = 'db', pool = 10 } }",
                          .scenario = DB("max_connections = 20")};
    cured_by_its_fix(IN_RUN, &run, "connections-exhausted", LEVEL_WARNING,
                     "allows 20, and its callers wanted up to 30");
}

Test(calls, a_pool_that_is_too_small)
{
    const SmallRun run = {
        .app = "load = 30, calls = { { to = 'db', pool = 1 } }", .scenario = DB(""), .duration = "4m"};
    cured_by_its_fix(IN_RUN, &run, "pool-too-small", LEVEL_WARNING, "at most 20 calls a second");
    g_autoptr(GPtrArray) findings = findings_of(IN_RUN, &run, NULL);
    expect_one_story(findings, "pool-too-small", "web");
}

Test(calls, a_short_timeout_is_mended_in_the_call)
{
    const SmallRun runs[] = {
        {.app = "load = 5, calls = { { to = 'db', timeout = '40ms' } }", .scenario = DB("")},
        {.manifests = BACK,
         .app = "load = 5, calls = { { to = 'back', timeout = '40ms' } } }, back = { wait_per_request = "
                "dist.fixed('50ms')"}};
    for (size_t i = 0; i < G_N_ELEMENTS(runs); i++) {
        g_auto(GStrv) settings = raises(IN_RUN, &runs[i], "timeout-too-short", LEVEL_WARNING, "40ms");
        cr_assert(settings[0] && strstr(settings[0], "app.calls[0].timeout="));
        spares(IN_RUN, &runs[i], settings, "timeout-too-short");
    }
}

/* Where all calls fail, three tries on each of two hops are nine. */
Test(calls, retries_multiply)
{
    const SmallRun run = {
        .manifests = BACK,
        .app = "load = 5, calls = { { to = 'back', retries = 2, retry_backoff = 0 } } }, back = { "
               "calls = { { to = 'db', timeout = '40ms', retries = 2, retry_backoff = 0 } }",
        .scenario = DB(""),
        .duration = "3m"};
    cured_by_its_fix(IN_CHECK, &run, "retry-amplification", LEVEL_INFO, "can get 9 tries");
    cured_by_its_fix(IN_RUN, &run, "retry-amplification", LEVEL_WARNING,
                     "for each call that the load needed. Retries on 2 hops multiply, up to 9 tries");
}

Test(calls, a_retry_storm_reads_the_call)
{
    const SmallRun run = {.manifests = BACK,
                          .app = "load = 30, calls = { { to = 'back', timeout = 2, retries = 2 } } }, "
                                 "back = { cpu_per_request = '50ms', cores = 1, timeout = 20, retries = 0",
                          .duration = "3m"};
    g_autoptr(GPtrArray) findings = findings_of(IN_RUN, &run, NULL);
    const Finding *storm = finding_with_code(findings, "retry-storm");
    cr_assert(storm && strstr(storm->message, "given up after 2s"));
    g_auto(GStrv) settings = fix_settings(storm->fixes->pdata[1]);
    cr_expect_str_eq(settings[0], "web:app.calls[0].retries=0");
}

/* Two pods of `back` serve 40 a second. */
Test(calls, a_cascade_over_two_hops_is_one_story)
{
    const SmallRun run = {.manifests = MID BACK TEXT_HPA("back", 1, 2, 70),
                          .http_probe = true,
                          .app =
                              "load = 60, workers = 10, timeout = 3, calls = { { to = 'mid' } } }, "
                              "mid = { cpu_per_request = '1ms', workers = 8, calls = { { to = 'back' } } }, "
                              "back = { cpu_per_request = '50ms', cores = 1",
                          .scenario = "expect = { failed = '1%' }",
                          .duration = "5m"};
    g_autoptr(Spec) spec = small_run_spec(&run, NULL);
    g_autoptr(Result) result = small_run_result(spec, (RecordOptions){.findings = true, .seed = 1});
    expect_one_story(result->findings, "at-max-replicas", "back");
    cr_expect_eq(blame_finding(result->findings, blame_miss(result)), result->findings->pdata[0]);
    g_auto(GStrv) settings = raises(IN_RUN, &run, "at-max-replicas", LEVEL_WARNING, "maximum of 2");
    cr_assert(settings[0]);
    g_autoptr(GPtrArray) after = findings_of(IN_RUN, &run, settings);
    const Finding *left = finding_with_code(after, "callee-degraded");
    cr_expect(!left || left->level == LEVEL_INFO);
}
