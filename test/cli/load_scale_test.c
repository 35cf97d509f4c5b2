/* --load-scale, and the bounds on replicas and nodes. A pod has one core and a target of 50%, and a request
 * takes 10 ms of CPU, so the HPA wants a pod for each 50 requests a second. */
#include <criterion/criterion.h>
#include <string.h>

#include "test/support/program.h"

#define FILES "web.yaml api.yaml s.lua --engine flow "
#define CLUSTER                                                                                              \
    "cluster = { autoscaler = 'cluster-autoscaler', pools = { { cpu = 2.5, memory = '16Gi', max = 20 } } }"

static Scratch *pair(const char *web, const char *api, const char *top)
{
    Scratch *scratch = scratch_with_app("web.yaml", 1, 30);
    program_write_app(scratch, "api.yaml", "api", 1, 30);
    g_autofree char *scenario =
        g_strdup_printf("return { duration = '10m', apps = { ['*'] = { arrivals = 'even', cpu_per_request = "
                        "dist.fixed('10ms') }, web = { %s }, api = { %s } }, %s }",
                        web, api, top);
    scratch_write(scratch, "s.lua", scenario);
    return scratch;
}

static double requests_of(Scratch *scratch, const char *workload, const char *flags)
{
    g_autofree char *command = g_strconcat("run " FILES "--fixes none ", flags, NULL);
    g_autofree char *path = g_strdup_printf("workloads.%s.requests", workload);
    g_autoptr(json_t) result = program_json(scratch, 0, command);
    return json_number_at(result, path);
}

Test(load_scale, multiplies_every_load_once)
{
    g_autoptr(Scratch) scratch = pair("load = 5, load_scale = 2, calls = { { to = 'api' } }", "", "");
    cr_expect_float_eq(requests_of(scratch, "web", "--load-scale 4"), 5 * 2 * 4 * 600, 50);
    cr_expect_float_eq(requests_of(scratch, "api", "--load-scale 4"), 5 * 2 * 4 * 600, 50);
    scratch_write(scratch, "trace.csv", "t,rps\n0,3\n300,3\n600,3\n");
    cr_expect_float_eq(requests_of(scratch, "web", "--load trace.csv --load-scale 4"), 3 * 2 * 4 * 600, 50);
    g_auto(Ran) ran = program_run(scratch, 0, "run " FILES "--load-scale 4 --json");
    assert_says(ran.out, "multiplied by 4");
    g_auto(Ran) bad = program_run(scratch, 2, "run " FILES "--load-scale many");
    assert_says(bad.err, "--load-scale");
}

Test(load_scale, reaches_events_and_made_up_surges)
{
    g_autoptr(Scratch) scratch =
        pair("load = 5", "", "events = { { at = '5m', set = { ['web:app.load'] = 10 } } }");
    cr_expect_float_eq(requests_of(scratch, "web", "--load-scale 3"), 3 * (5 + 10) * 300, 50);
    const double made_up = requests_of(scratch, "api", "");
    cr_expect_float_eq(requests_of(scratch, "api", "--load-scale 0.5"), made_up / 2, made_up / 100);
}

Test(load_scale, replicas_are_bounded_for_each_workload)
{
    g_autoptr(Scratch) scratch = pair("load = 95, calls = { { to = 'api', per_request = 3 } }", "", "");
    g_autoptr(json_t) missed = program_json(scratch, 1, "run " FILES "--expect replicas=4");
    cr_expect_str_eq(json_string_value(json_at(missed, "expectations.0.worst_workload")), "api");
    cr_expect_eq(json_number_at(missed, "expectations.0.value"), 6); /* 285 / 50, rounded up */
    g_autoptr(Scratch) exempt = pair("load = 95, calls = { { to = 'api', per_request = 3 } }",
                                     "expect = { replicas = 6 }", "expect = { replicas = 4 }");
    g_autoptr(json_t) own = program_json(exempt, 0, "run " FILES);
    cr_expect_eq(json_number_at(own, "expectations.0.value"), 2);
    g_autoptr(json_t) swept =
        program_json(scratch, 0, "sweep " FILES "--seeds 1 --expect replicas=4 --vary api:hpa.target=50,80");
    cr_expect(json_is_false(json_at(swept, "candidates.0.meets")));
    cr_expect(json_is_true(json_at(swept, "candidates.1.meets")));
}

Test(load_scale, nodes_are_bounded_for_the_cluster)
{
    g_autoptr(Scratch) scratch = pair("load = 190", "load = 90", CLUSTER);
    g_autoptr(json_t) missed = program_json(scratch, 1, "run " FILES "--workload web --expect nodes=2");
    cr_expect_eq(json_number_at(missed, "expectations.0.value"), 3); /* 4 + 2 pods, two to a node */
    G_GNUC_UNUSED g_auto(Ran) met = program_run(scratch, 0, "run " FILES "--expect nodes=3");
    g_auto(Ran) own = program_run(scratch, 2, "run " FILES "--set web:app.expect.nodes=3");
    assert_says(own.err, "top-level");
    g_auto(Ran) none = program_run(scratch, 2, "run web.yaml --expect nodes=3");
    assert_says(none.err, "expected a `cluster`");
}
