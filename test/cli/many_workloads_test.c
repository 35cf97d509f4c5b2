/* Several workloads at once. Arrivals are even, so a count of requests is a rate times the duration. */
#include <criterion/criterion.h>

#include "test/support/program.h"

#define BOTH " api.yaml web.yaml --engine flow --set '*:app.arrivals=even'"

static Scratch *with_two(void)
{
    Scratch *scratch = scratch_new();
    program_write_app(scratch, "api.yaml", "api", 2, 10);
    program_write_app(scratch, "web.yaml", "web", 2, 10);
    scratch_write(scratch, "both.csv", "t,Web,api,legacy\n0,10,3,7\n60,20,3,7\n");
    scratch_write(scratch, "web.csv", "t,web\n0,10\n60,20\n");
    return scratch;
}

static void expect_requests(Scratch *scratch, const char *arguments, double web, double api)
{
    g_autoptr(json_t) json = program_json(scratch, 0, arguments);
    cr_expect_float_eq(json_number_at(json, "workloads.web.requests"), web, 1, "%s", arguments);
    cr_expect_float_eq(json_number_at(json, "workloads.api.requests"), api, 1, "%s", arguments);
}

Test(many_workloads, series_go_to_the_workloads_that_they_name)
{
    g_autoptr(Scratch) scratch = with_two();
    expect_requests(scratch, "run" BOTH " --load both.csv", 1800, 360);
    expect_requests(scratch, "run" BOTH " --load both.csv --workload web", 1800, 360);
    expect_requests(scratch, "run" BOTH " --load 'curve.trace { file = \"both.csv\" } * 2'", 3600, 720);
    expect_requests(scratch, "run" BOTH " --load web.csv", 1800, 0);
    g_auto(Ran) ran = program_run(scratch, 0, "run" BOTH " --load both.csv");
    assert_says(ran.out, "web gets \"Web\"");
    assert_says(ran.out, "left out: \"legacy\"");
    g_auto(Ran) refused = program_run(scratch, 2, "run" BOTH " --load web.csv --workload api");
    assert_says(refused.err, "none for api");
}

Test(many_workloads, the_label_that_names_most_workloads_decides)
{
    g_autoptr(Scratch) scratch = with_two();
    g_autofree char *json = g_strdelimit(
        g_strdup(
            "{'status':'success','data':{'resultType':'matrix','result':["
            "{'metric':{'app':'web','job':'web','code':'200'},'values':[[1709287200,'9'],[1709287260,'9']]},"
            "{'metric':{'app':'web','job':'web','code':'500'},'values':[[1709287200,'1'],[1709287260,'1']]},"
            "{'metric':{'app':'web','job':'api'},'values':[[1709287200,'2'],[1709287260,'2']]}]}}"),
        "'", '"');
    scratch_write(scratch, "load.json", json);
    expect_requests(scratch, "run" BOTH " --load load.json", 1200, 240);
}

Test(many_workloads, the_picked_one_gets_load_and_settings_and_the_other_keeps_its_pods)
{
    g_autoptr(Scratch) scratch = with_two();
    const char *run = "run" BOTH " --workload api --load 5 --duration 100 --set hpa.minReplicas=4";
    expect_requests(scratch, run, 0, 500);
    g_autoptr(json_t) json = program_json(scratch, 0, run);
    cr_expect_eq(json_number_at(json, "workloads.api.replicas.max"), 4);
    cr_expect_eq(json_number_at(json, "workloads.web.replicas.max"), 2);
    g_auto(Ran) ran = program_run(scratch, 0, run);
    assert_says(ran.out, "api is shown");
    g_auto(Ran) swept = program_run(
        scratch, 0, "sweep" BOTH " --workload api --load 5 --duration 100 --vary hpa.minReplicas=2,4");
    assert_says(swept.out, "api:hpa.minReplicas");
    g_auto(Ran) refused = program_run(scratch, 2, "run" BOTH " --workload wep");
    assert_says(refused.err, "\"web\"");
}

/* Pods that stand idle cost money and change nothing else; too few for the load save money and fail. */
Test(many_workloads, compare_judges_each)
{
    g_autoptr(Scratch) scratch = with_two();
    scratch_write(scratch, "scenario.lua",
                  "return { duration = '10m', apps = { api = { load = 0 }, web = { load = 300, "
                  "cpu_per_request = '10ms' } }, policies = {\n"
                  "  a = { ['api:hpa.minReplicas'] = 5 }, b = { ['api:hpa.minReplicas'] = 1 }, c = { "
                  "['web:hpa.maxReplicas'] = 2 } } }");
    g_autoptr(json_t) json = program_json(scratch, 0, "compare scenario.lua" BOTH);
    static const char *const EXPECTED[][2] = {{"candidates.1.workloads.api.verdict", "worse"},
                                              {"candidates.1.workloads.web.verdict", "noise"},
                                              {"candidates.2.workloads.api.verdict", "better"},
                                              {"candidates.3.workloads.web.verdict", "mixed"}};
    for (size_t i = 0; i < G_N_ELEMENTS(EXPECTED); i++) {
        cr_expect_str_eq(json_string_value(json_at(json, EXPECTED[i][0])), EXPECTED[i][1], "%s",
                         EXPECTED[i][0]);
    }
    g_auto(Ran) ran = program_run(scratch, 0, "compare scenario.lua" BOTH " --seeds 1");
    assert_says(ran.out, "cannot tell  ");
}
