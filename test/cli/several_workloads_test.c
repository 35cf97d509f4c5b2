/* Verdicts on several workloads. Requests come evenly and never wait, so a latency is the app's own: 10 ms in
 * `web`, and 1 s in `mail`, which has one request in a hundred and so no part in a pooled p95. */
#include <criterion/criterion.h>
#include <string.h>

#include "test/support/program.h"

#define FILES "web.yaml mail.yaml s.lua --engine flow "

static Scratch *team(const char *web, const char *mail, const char *top)
{
    Scratch *scratch = scratch_with_app("web.yaml", 4, 8);
    program_write_app(scratch, "mail.yaml", "mail", 4, 8);
    g_autofree char *scenario = g_strdup_printf(
        "return { duration = '10m', apps = { ['*'] = { arrivals = 'even', balance = 'round_robin' },\n"
        "web = { load = 99, cpu_per_request = dist.fixed('10ms'), %s },\n"
        "mail = { load = 1, cpu_per_request = dist.fixed('1s'), %s } }, %s }",
        web, mail, top);
    scratch_write(scratch, "s.lua", scenario);
    return scratch;
}

static const char *text_at(json_t *json, const char *path)
{
    return json_string_value(json_at(json, path));
}

Test(several, a_bound_at_the_top_holds_for_each_workload)
{
    g_autoptr(Scratch) scratch = team("", "", "expect = { p95 = '300ms' }");
    const char *const commands[] = {"run " FILES, "run " FILES "--expect window=1m"};
    for (size_t i = 0; i < G_N_ELEMENTS(commands); i++) {
        g_autoptr(json_t) result = program_json(scratch, 1, commands[i]);
        cr_expect_eq(json_array_size(json_at(result, "expectations")), 1);
        cr_expect_float_eq(json_number_at(result, "expectations.0.value"), 1, 0.1);
        cr_expect_str_eq(text_at(result, "expectations.0.worst_workload"), "mail");
    }
    g_autoptr(json_t) swept = program_json(scratch, 0, "sweep " FILES "--vary web:hpa.target=50,60");
    cr_expect(json_is_false(json_at(swept, "candidates.0.meets")));
}

Test(several, an_apps_own_bound_takes_the_place_of_the_top_one_and_keeps_its_window)
{
    g_autoptr(Scratch) scratch =
        team("", "expect = { p95 = '2s' }", "expect = { p95 = '300ms', window = '1m' }");
    g_autoptr(json_t) result = program_json(scratch, 0, "run " FILES);
    cr_expect_str_eq(text_at(result, "expectations.0.worst_workload"), "web");
    cr_expect_float_eq(json_number_at(result, "expectations.0.value"), 0.01, 0.002);
    cr_expect_eq(json_number_at(result, "expectations.1.window_s"), 60);
}

Test(several, the_top_window_holds_for_every_bound_without_one_of_its_own)
{
    g_autoptr(Scratch) scratch = team("", "expect = { p99 = '2s' }", "expect = { window = '1m' }");
    g_autoptr(json_t) picked = program_json(scratch, 0, "run " FILES "--workload web --expect p95=1s");
    cr_expect_eq(json_number_at(picked, "expectations.0.window_s"), 60);
    cr_expect_eq(json_number_at(picked, "expectations.1.window_s"), 60);

    g_autoptr(Scratch) other = team("", "expect = { p99 = '2s', window = '5m' }", "expect = { failed = 0 }");
    g_autoptr(json_t) flagged = program_json(other, 0, "run " FILES "--workload web --expect window=2m");
    cr_expect_eq(json_number_at(flagged, "expectations.0.window_s"), 120);
    cr_expect_eq(json_number_at(flagged, "expectations.1.window_s"), 120);
}

Test(several, the_option_overrides_an_apps_own_bound)
{
    g_autoptr(Scratch) scratch = team("", "expect = { p95 = '2s' }", "");
    g_autoptr(json_t) result = program_json(scratch, 1, "run " FILES "--expect p95=300ms");
    cr_expect_str_eq(text_at(result, "expectations.1.workload"), "mail");
    cr_expect_float_eq(json_number_at(result, "expectations.1.limit"), 0.3, 1e-12);
}

Test(several, cost_stays_a_total)
{
    g_autoptr(Scratch) scratch = team("", "expect = { cost = 9 }", "expect = { cost = 10 }");
    g_autoptr(json_t) result = program_json(scratch, 0, "run " FILES);
    cr_expect_eq(json_number_at(result, "expectations.0.value"), json_number_at(result, "cost"));
}

Test(several, the_option_bounds_the_picked_workload_and_tune_shows_its_stats)
{
    g_autoptr(Scratch) scratch = team("", "", "");
    g_autoptr(json_t) web = program_json(scratch, 0, "run " FILES "--workload web --expect p95=300ms");
    cr_expect_str_eq(text_at(web, "expectations.0.workload"), "web");
    g_autoptr(json_t) mail =
        program_json(scratch, 1, "tune " FILES "--workload mail --expect p95=300ms --vary hpa.target=50,60");
    cr_expect_float_eq(json_number_at(mail, "baseline.p95_s"), 1, 0.1);
}

Test(several, an_idle_workload_misses_only_the_bounds_under_its_own_name)
{
    g_autoptr(Scratch) scratch = team("", "", "expect = { p95 = '2s' }");
    g_auto(Ran) own =
        program_run(scratch, 1, "run " FILES "--set web:app.load=0 --set web:app.expect.failed=0");
    assert_says(own.out, "web got no request");
    scratch_write(
        scratch, "s.lua",
        "return { apps = { ['*'] = { expect = { p95 = '2s' } }, web = { load = 0 }, mail = { load = 1 } },"
        " expect = { failed = 0 } }");
    g_auto(Ran) shared = program_run(scratch, 0, "run " FILES);
    assert_says(shared.out, "PASS");
}

Test(several, series_that_are_left_out_are_a_warning_with_their_share)
{
    g_autoptr(Scratch) scratch = team("", "", "");
    scratch_write(scratch, "load.csv", "t,web-svc,mail\n0,2,1\n60,4,1\n"); /* 6 of 8 */
    g_autoptr(json_t) result = program_json(scratch, 0, "run " FILES "--load load.csv");
    cr_expect_str_eq(text_at(result, "findings.0.code"), "series-left-out");
    cr_expect_str_eq(text_at(result, "findings.0.level"), "warning");
    assert_says(text_at(result, "findings.0.message"), "75% of");
    assert_says(text_at(result, "findings.0.message"), "web-svc");
}

/* Both get more than their eight pods can serve, and mail, which has no bound, fails more requests. */
Test(several, a_fail_follows_the_workload_that_missed)
{
    g_autoptr(Scratch) scratch = team("load_scale = 9, expect = { p95 = '300ms' }", "load_scale = 900", "");
    g_auto(Ran) run = program_run(scratch, 1, "run " FILES);
    g_strdelimit(run.out, "\n", ' ');
    cr_expect(g_regex_match_simple("See +the +finding +at-max-replicas +in +web", run.out, 0, 0), "%s",
              run.out);
    assert_says(run.out, ", in web, when");
    assert_says(run.out, "web, which missed");
    g_auto(Ran) tune = program_run(scratch, 1, "tune " FILES "--vary web:hpa.target=50,60");
    assert_says(tune.out, "at-max-replicas in web");
    cr_expect_null(strstr(tune.out, "at-max-replicas in mail"));
}

Test(several, tune_does_not_search_for_a_miss_that_it_cannot_reach)
{
    g_autoptr(Scratch) scratch = team("", "", "expect = { p95 = '300ms' }");
    g_auto(Ran) ran = program_run(scratch, 1, "tune " FILES "--workload web");
    assert_says(ran.out, "Nothing was searched: the only misses are in mail");
    g_autoptr(json_t) apart = program_json(scratch, 1, "tune " FILES "--workload web");
    cr_expect_eq(json_array_size(json_at(apart, "candidates")), 1);
    g_autoptr(json_t) reached = program_json(scratch, 1, "tune " FILES "--vary '*:hpa.target=60,70'");
    cr_expect_eq(json_array_size(json_at(reached, "candidates")), 3);
}

Test(several, tune_varies_each_metric_but_memory_and_says_which_a_path_means)
{
    g_autoptr(Scratch) scratch = team("", "", "");
    g_auto(Ran) ran = program_run(
        scratch, 0,
        "tune " FILES "--workload web --seeds 1 --duration 2m --set 'hpa.metrics[1]={type: Resource, "
        "resource: {name: memory, target: {type: AverageValue, averageValue: 1Gi}}}' "
        "--set 'hpa.metrics[2]={type: Resource, resource: {name: cpu, target: {type: AverageValue, "
        "averageValue: 2}}}'");
    assert_says(ran.out, "web:hpa.target is the target for cpu.");
    assert_says(ran.out, "web:hpa.metrics[2].resource.target.averageValue is the target for cpu.");
    cr_expect_null(strstr(ran.out, "is the target for memory"));
}

/* The bound is the p95 of the search's one seed and a little more, so that some fresh seeds miss it. */
Test(several, the_headroom_does_not_contradict_the_verdict)
{
    g_autoptr(Scratch) scratch = scratch_with_app("web.yaml", 4, 4);
    const char *inputs = "web.yaml --engine flow --duration 10m --load '250 * curve.noise { sd = 0.1 }'";
    g_autofree char *run = g_strconcat("run ", inputs, NULL);
    g_autoptr(json_t) first = program_json(scratch, 0, run);
    g_autofree char *tune =
        g_strdup_printf("tune %s --seeds 1 --vary hpa.maxReplicas=4,20 --expect p95=%.6f", inputs,
                        json_number_at(first, "workloads.web.latency_s.p95") * 1.01);
    g_autoptr(json_t) tuned = program_json(scratch, 0, tune);
    cr_assert(json_is_true(json_at(tuned, "candidates.0.meets")) &&
              json_is_false(json_at(tuned, "baseline.meets")));
    cr_expect_lt(json_number_at(tuned, "baseline.load_scale"), 1);
    cr_expect_geq(json_number_at(tuned, "best.load_scale"), 1);
}
