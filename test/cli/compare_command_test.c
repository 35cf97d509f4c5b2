/* `compare`, from files in to files out. The expected figures are those of `run`. */
#include <criterion/criterion.h>
#include <math.h>

#include "sim/output/formats/gnuplot.h"
#include "test/support/program.h"

#define COMPARE "compare scenario.lua --engine flow"

static Scratch *with_policies(const char *policies)
{
    Scratch *scratch = scratch_new();
    program_write_app(scratch, "app.yaml", "web", 2, 30);
    g_autofree char *scenario =
        g_strdup_printf("return { manifests = { 'app.yaml' }, duration = '15m', policies = { %s },\n"
                        "  apps = { web = { startup = '20s', load = curve.noise { sd = '10%%' }\n"
                        "    * curve.spike { base = 80, peak = 500, at = '3m', hold = '5m' } } } }\n",
                        policies);
    scratch_write(scratch, "scenario.lua", scenario);
    return scratch;
}

static const char *text_at(json_t *json, const char *path)
{
    return json_string_value(json_at(json, path));
}

Test(compare, a_candidate_is_the_mean_of_its_runs)
{
    g_autoptr(Scratch) scratch = with_policies("roomy = { ['hpa.target'] = 30 }");
    g_autoptr(json_t) both = program_json(scratch, 0, COMPARE " --seed 7 --seeds 2");
    g_autoptr(json_t) first =
        program_json(scratch, 0, "run scenario.lua --engine flow --set hpa.target=30 --seed 7");
    g_autoptr(json_t) second =
        program_json(scratch, 0, "run scenario.lua --engine flow --set hpa.target=30 --seed 8");
    const double a = json_number_at(first, "cost");
    const double b = json_number_at(second, "cost");
    cr_assert_neq(a, b);
    cr_assert_float_eq(json_number_at(both, "candidates.1.cost"), (a + b) / 2, 1e-9);
    cr_assert_float_eq(json_number_at(both, "candidates.1.spread.cost.sd"), fabs(a - b) / sqrt(2), 1e-9);
    cr_assert_eq(json_integer_value(json_object_get(json_at(both, "candidates.1.settings"), "hpa.target")),
                 30);
}

Test(compare, every_policy_meets_the_same_traffic_and_phases)
{
    g_autoptr(Scratch) scratch =
        with_policies("roomy = { ['hpa.target'] = 25 }, same = { ['hpa.target'] = 50 }");
    g_autoptr(json_t) result = program_json(scratch, 0, COMPARE);
    cr_assert_gt(json_number_at(result, "candidates.0.spread.cost.sd"), 0);
    cr_assert_str_eq(text_at(result, "candidates.1.difference.cost.change"), "higher");
    cr_assert_str_eq(text_at(result, "candidates.2.difference.cost.change"), "none");
    cr_assert_str_eq(text_at(result, "candidates.2.difference.p95_s.change"), "none");
    g_auto(Ran) ran = program_run(scratch, 0, COMPARE);
    cr_assert(g_str_has_prefix(ran.out, "1 of 2 policies differs"), "%s", ran.out);
    assert_says(ran.out, "scale events");
}

Test(compare, a_single_policy_is_summed_up_and_a_made_up_load_is_admitted)
{
    g_autoptr(Scratch) scratch = with_policies("");
    program_write_app(scratch, "large.yaml", "web", 30, 30);
    g_auto(Ran) ran = program_run(scratch, 0, "compare app.yaml --policy large=large.yaml --engine flow");
    cr_assert(g_str_has_prefix(ran.out, "Against the baseline, \"large\" costs more, has a lower p95"), "%s",
              ran.out);
    g_strdelimit(ran.out, "\n", ' ');
    assert_says(ran.out, "less often. The load is made up.");
}

Test(compare, one_seed_claims_no_difference)
{
    g_autoptr(Scratch) scratch = with_policies("roomy = { ['hpa.target'] = 25 }");
    g_autoptr(json_t) result = program_json(scratch, 0, COMPARE " --seeds 1");
    cr_assert_str_eq(text_at(result, "candidates.1.difference.cost.change"), "unknown");
    cr_assert(json_is_null(json_at(result, "candidates.1.spread.cost.sd")));
}

Test(compare, threads_change_no_byte)
{
    g_autoptr(Scratch) scratch =
        with_policies("a = { ['hpa.target'] = 30 }, b = { ['hpa.minReplicas'] = 5 }");
    g_auto(Ran) one = program_run(scratch, 0, COMPARE " --json --jobs 1");
    g_auto(Ran) many = program_run(scratch, 0, COMPARE " --json --jobs 7");
    cr_assert_str_eq(one.out, many.out);
}

Test(compare, adding_behavior_brings_one_control)
{
    g_autoptr(Scratch) scratch =
        with_policies("a = { ['hpa.behavior.scaleDown.stabilizationWindowSeconds'] = 300 },"
                      "b = { ['hpa.behavior.scaleUp.tolerance'] = 0.01 }");
    g_autoptr(json_t) result =
        program_json(scratch, 0, COMPARE " --set hpa.target=20 --set app.start=2 --load 500");
    cr_assert_eq(json_array_size(json_at(result, "candidates")), 4);
    cr_assert_str_eq(text_at(result, "candidates.3.name"), "behavior: {}");
    cr_assert(json_is_true(json_at(result, "candidates.3.control")));
    assert_says(text_at(result, "notes.0"), "\"a\" adds `behavior`");
    /* 300 s is the default window, so all that "a" does is to have a behavior. With one, two pods may
     * become six in a step; without, four. */
    cr_assert_eq(json_number_at(result, "candidates.1.cost"), json_number_at(result, "candidates.3.cost"));
    cr_assert_neq(json_number_at(result, "candidates.0.cost"), json_number_at(result, "candidates.3.cost"));

    g_autoptr(json_t) had_one = program_json(scratch, 0, COMPARE " --set 'hpa.behavior={}'");
    cr_assert_eq(json_array_size(json_at(had_one, "candidates")), 3);
}

Test(compare, the_control_changes_only_the_workloads_that_the_policy_does)
{
    g_autoptr(Scratch) scratch = with_policies("a = { ['web:hpa.behavior.scaleUp.tolerance'] = 0.01 }");
    program_write_app(scratch, "other.yaml", "cart", 1, 5);
    g_autoptr(json_t) result = program_json(scratch, 0, COMPARE " other.yaml --seeds 2");
    json_t *settings = json_at(result, "candidates.2.settings");
    cr_assert_eq(json_object_size(settings), 1);
    cr_assert(json_is_object(json_object_get(settings, "web:hpa.behavior")));
}

Test(compare, it_names_the_cheapest_that_meets_the_expectations)
{
    g_autoptr(Scratch) scratch = with_policies("ample = { ['hpa.minReplicas'] = 14 },"
                                               "lavish = { ['hpa.minReplicas'] = 28 }");
    g_auto(Ran) ran = program_run(scratch, 0, COMPARE " --expect p99=1s");
    cr_assert(g_str_has_prefix(ran.out, "\"ample\" is the cheapest"), "%s", ran.out);
    assert_says(ran.out, "the baseline misses them");
}

Test(compare, it_says_what_each_policy_sets_and_misses)
{
    g_autoptr(Scratch) scratch = scratch_with_app("app.yaml", 2, 30);
    scratch_write(
        scratch, "scenario.lua",
        "return { manifests = { 'app.yaml' }, duration = '15m', apps = { web = { load = 50 } },\n"
        "  prices = { cpu_hour = 1, gib_hour = 0 }, policies = { ample = { ['hpa.minReplicas'] = 14 } } }\n");
    program_write_app(scratch, "large.yaml", "web", 30, 30);
    /* Thirty pods of one core at $1 an hour cost $7.50 in 15 minutes, and $21,900 in 730 hours. */
    const char *command = COMPARE " --seeds 2 --policy large=large.yaml --expect cost=5";
    g_auto(Ran) ran = program_run(scratch, 0, command);
    assert_says(ran.out, "  ample     hpa.minReplicas=14\n");
    assert_says(ran.out, "  large     HorizontalPodAutoscaler/web: minReplicas 2 -> 30\n");
    assert_says(ran.out, "  large     cost: $7.50, $2.50 over the limit of $5.00; missed on 2 of 2 seeds\n");
    assert_says(ran.out, "$21,900");
    g_autoptr(json_t) result = program_json(scratch, 0, command);
    cr_expect_eq(json_array_size(json_at(result, "candidates.1.missed")), 0);
    cr_expect_eq(json_number_at(result, "candidates.2.missed.0.seeds_missed"), 2);
    cr_expect_float_eq(json_number_at(result, "candidates.2.cost_month"), 21900, 0.01);
}

Test(compare, names_stay_text)
{
    g_autoptr(Scratch) scratch =
        with_policies("['=1+1'] = { ['hpa.target'] = 40 }, ['a,\"b\"'] = { ['hpa.target'] = 45 },"
                      "['`echo x`_<b>]]> 5% é'] = { ['hpa.target'] = 60 }");
    g_auto(Ran) ran = program_run(scratch, 0, COMPARE " --seeds 2 --out out");
    assert_says(ran.out, "`echo x`_<b>]]> 5% é");
    g_autofree char *table = program_file(scratch, "out/candidates.csv");
    g_autofree char *timeline = program_file(scratch, "out/timeline.csv");
    assert_says(table, "\n'=1+1,");
    assert_says(table, "\n\"a,\"\"b\"\"\",");
    cr_assert(strstr(timeline, ",'=1+1\n"));
    if (gnuplot_is_installed()) {
        g_autofree char *svg = program_file(scratch, "out/plot.svg");
        cr_assert(strstr(svg, "`echo x`_&lt;b>]] > 5% é"));
    }
}
