/* The expected choices follow from rate x duration, against the 12 million requests that auto allows. */
#include <criterion/criterion.h>

#include "sim/engine/run.h"
#include "test/support/spec_from_text.h"

#define MANIFESTS TEXT_DEPLOYMENT("shop", "requests: {cpu: 1}") TEXT_HPA("shop", 1, 10, 70)
#define HOUR_OF(load, rest) "return { duration = '1h', apps = { shop = { load = " load " } }, " rest " }"

Test(engine_choice, auto_counts_all_the_load)
{
    const struct {
        const char *scenario;
        TrafficEngine engine;
    } cases[] = {
        {HOUR_OF("3000", ""), TRAFFIC_REQUESTS},
        {HOUR_OF("4000", ""), TRAFFIC_FLOW},
        {HOUR_OF("1000, load_scale = 4", ""), TRAFFIC_FLOW},
        {HOUR_OF("curve.spike { base = 1, peak = 1e5, at = 600, hold = 10 }", ""), TRAFFIC_REQUESTS},
        {HOUR_OF("curve.burst { at = 600, count = 2e7 }", ""), TRAFFIC_FLOW},
        {HOUR_OF("10", "events = { { at = '30m', set = { ['app.load_scale'] = 1000 } } }"), TRAFFIC_FLOW},
        {"return { duration = '100d', apps = { shop = { load = 0.001 } } }", TRAFFIC_FLOW},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autoptr(Spec) spec = spec_from_text(MANIFESTS, cases[i].scenario, NULL);
        cr_expect_eq(run_choose_engine(spec, ENGINE_AUTO), cases[i].engine, "%s", cases[i].scenario);
        cr_expect_eq(run_choose_engine(spec, ENGINE_FLOW), TRAFFIC_FLOW);
        cr_expect_eq(run_choose_engine(spec, ENGINE_REQUESTS), TRAFFIC_REQUESTS);
    }
}

Test(engine_choice, a_run_that_would_never_end_is_refused)
{
    g_autoptr(Spec) spec = spec_from_text(MANIFESTS, HOUR_OF("1e8", ""), NULL);
    g_autoptr(GError) error = NULL;
    cr_assert_not(run_simulate(spec, TRAFFIC_REQUESTS, 1, NULL, 0, &error));
    cr_expect_not_null(strstr(error->message, "10 billion"));
}

Test(engine_choice, a_run_that_would_fill_the_memory_is_refused)
{
    /* By Little's law, 100,000 a second for an hour each put 360 million in flight. */
    g_autoptr(Spec) spec = spec_from_text(
        MANIFESTS, HOUR_OF("1e5, cpu_per_request = '0.001ms', wait_per_request = dist.fixed('1h')", ""),
        NULL);
    g_autoptr(GError) error = NULL;
    cr_assert_not(run_simulate(spec, TRAFFIC_REQUESTS, 1, NULL, 0, &error));
    cr_expect_not_null(strstr(error->message, "in flight at one time"));
}
