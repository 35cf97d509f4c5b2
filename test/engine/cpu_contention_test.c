/* Pods without limits on one node of four cores, under chance. Expected values follow from its capacity. */
#include <criterion/criterion.h>

#include "test/support/finding_cases.h"

static const EngineChoice ENGINES[] = {ENGINE_REQUESTS, ENGINE_FLOW};

static Spec *twelve_pods(const char *app)
{
    g_autofree char *by_chance = g_strconcat("arrivals = 'poisson', balance = 'random', ", app, NULL);
    const SmallRun run = {.resources = "requests: {cpu: 100m, memory: 256Mi}",
                          .deployment = "replicas: 12",
                          .app = by_chance,
                          .scenario = CLUSTER("none", "max = 1"),
                          .duration = "30m"};
    return small_run_spec(&run, NULL);
}

/* Four cores serve 40 requests of 100 ms a second. Of 72,000 such costs, the sum has a standard error of
 * 0.4%. */
Test(contended_node, gives_no_more_cpu_than_it_has_and_no_less)
{
    g_autoptr(Spec) spec = twelve_pods("load = 50, cpu_per_request = '100ms', timeout = 'never'");
    for (size_t i = 0; i < G_N_ELEMENTS(ENGINES); i++) {
        g_autoptr(Result) result = small_run_result(spec, (RecordOptions){.engine = ENGINES[i], .seed = 1});
        cr_expect_float_eq(result->workloads[0].served, 40 * 1800, 0.02 * 40 * 1800);
    }
}

/* At 97% of four cores, M/M/4 has a p99 of 0.4 s. Each pod alone would have the 46 ms of its requests' cost.
 */
Test(contended_node, is_seen_by_both_engines_where_only_chance_fills_it)
{
    g_autoptr(Spec) spec = twelve_pods("load = 388, cpu_per_request = '10ms'");
    for (size_t i = 0; i < G_N_ELEMENTS(ENGINES); i++) {
        g_autoptr(Result) result = small_run_result(spec, (RecordOptions){.engine = ENGINES[i], .seed = 1});
        cr_expect_gt(result->workloads[0].latency.p99_s, 0.2);
    }
}

Test(contended_node, comes_before_the_work_that_it_wastes)
{
    g_autoptr(Spec) spec = twelve_pods("load = 50, cpu_per_request = '100ms'");
    g_autoptr(Result) result = small_run_result(spec, (RecordOptions){.seed = 1, .findings = true});
    cr_assert(finding_with_code(result->findings, "abandoned-work"));
    cr_expect_str_eq(((const Finding *)result->findings->pdata[0])->code, "throttled");
}
