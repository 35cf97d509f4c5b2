/* What dead and interrupted nodes cost is blamed on them, and not on the load or on a timeout. */
#include "test/support/finding_cases.h"

#define THREE_ZONES(event)                                                                                   \
    "events = { { at = 60, " event " } }, cluster = { autoscaler = 'none', zones = { 'a', 'b', 'c' }, "      \
    "pools = { { cpu = 16, memory = '16Gi', initial = 3 } } }"

static void spares_the_symptoms(const SmallRun *run)
{
    g_autoptr(GPtrArray) findings = findings_of(IN_RUN, run, NULL);
    const char *const codes[] = {"overloaded", "timeout-too-short", "requests-dropped", "no-ready-pod"};
    for (size_t i = 0; i < G_N_ELEMENTS(codes); i++) {
        cr_expect_null(finding_with_code(findings, codes[i]), "%s with %s", codes[i], run->app);
    }
}

Test(node_loss, requests_to_silent_pods_are_saved_by_retries)
{
    const char *const apps[] = {"load = 100", "load = 100, timeout = '3m'"};
    for (size_t i = 0; i < G_N_ELEMENTS(apps); i++) {
        const SmallRun run = {
            .deployment = "replicas: 6", .app = apps[i], .scenario = THREE_ZONES("zone_outage = 'a'")};
        g_auto(GStrv) fix = raises(IN_RUN, &run, "pods-lost", LEVEL_WARNING, "2 of 6 replicas");
        cr_expect(g_strv_contains((const char *const *)fix, "app.retries=4"));
        spares_the_symptoms(&run);
    }
}

/* Four workers carry 4 jobs a second, and 5 come. */
Test(node_loss, a_queue_that_falls_behind_needs_spare_pods)
{
    const SmallRun run = {.deployment = "replicas: 6",
                          .app = "kind = 'queue', load = 5, workers = 1, wait_per_request = dist.fixed(1)",
                          .scenario = THREE_ZONES("zone_outage = 'a'")};
    cured_by_its_fix(IN_RUN, &run, "pods-lost", LEVEL_WARNING, "too few for the load");
    spares_the_symptoms(&run);
}

Test(node_loss, an_interruption_is_a_node_disruption)
{
    const SmallRun run = {.deployment = "replicas: 1",
                          .app = "load = 100, startup = 30",
                          .scenario = THREE_ZONES("interrupt_nodes = 1")};
    cured_by_its_fix(IN_RUN, &run, "node-disruption", LEVEL_WARNING, "interruption notice");
    spares_the_symptoms(&run);
}
