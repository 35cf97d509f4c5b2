/* Limits whose breaking multiples follow from arithmetic. Today's load is 100 requests a second, evenly
 * spaced, of 10 ms of CPU each. A pod has one core, so N pods serve N times that load, and the HPA wants 2 N
 * of them for it. */
#include <criterion/criterion.h>
#include <string.h>

#include "test/support/program.h"

#define FILES "web.yaml s.lua "
#define GOAL "expect = { p95 = '500ms', failed = '1%' }, "

static Scratch *web(int max_replicas, const char *app, const char *top)
{
    Scratch *scratch = scratch_with_app("web.yaml", 1, max_replicas);
    g_autofree char *scenario =
        g_strdup_printf("return { duration = '5m', apps = { web = { load = 100, arrivals = 'even', balance = "
                        "'round_robin', cpu_per_request = dist.fixed('10ms'), %s } }, %s }",
                        app, top);
    scratch_write(scratch, "s.lua", scenario);
    return scratch;
}

static const char *text_at(json_t *json, const char *path)
{
    return json_string_value(json_at(json, path));
}

/* The bracket is narrow, and within a step of the multiple that saturates the limit. */
static void expect_limit(json_t *study, size_t index, const char *code, double multiple)
{
    json_t *limit = json_array_get(json_at(study, "limits"), index);
    cr_assert(limit, "no limit %zu", index);
    cr_expect_str_eq(text_at(limit, "code"), code);
    const double holds = json_number_at(limit, "holds_at"), fails = json_number_at(limit, "fails_at");
    cr_expect(holds < fails && fails <= 1.051 * holds, "%g to %g", holds, fails);
    cr_expect(holds <= multiple && fails >= 0.95 * multiple, "%g to %g, expected %g", holds, fails, multiple);
}

Test(capacity, a_maximum_gives_way_once_and_the_flags_repeat_the_last_run)
{
    g_autoptr(Scratch) scratch = web(3, "", GOAL);
    g_autoptr(json_t) study = program_json(scratch, 0, "capacity " FILES);
    cr_expect_str_eq(text_at(study, "format"), "hpasim-capacity/1");
    cr_expect_eq(json_array_size(json_at(study, "limits")), 1);
    expect_limit(study, 0, "at-max-replicas", 3);
    cr_expect_eq(json_array_size(json_at(study, "limits.0.again")), 0);
    cr_expect_eq(json_number_at(study, "reached.multiple"), 10);
    cr_expect_float_eq(json_number_at(study, "reached.replicas.web"), 20, 1);

    g_autofree char *again = g_strconcat("run " FILES, text_at(study, "reached.flags"), NULL);
    g_autoptr(json_t) result = program_json(scratch, 0, again);
    cr_expect_eq(json_number_at(result, "cost"), json_number_at(study, "reached.cost"));
}

/* Three nodes hold six pods. */
#define POOL                                                                                                 \
    "cluster = { autoscaler = 'cluster-autoscaler', pools = { { cpu = 2.5, memory = '16Gi', max = 3 } } }"

Test(capacity, limits_come_in_order_whatever_the_threads)
{
    g_autoptr(Scratch) scratch = web(2, "", GOAL POOL);
    g_autoptr(json_t) study = program_json(scratch, 0, "capacity " FILES "--up-to 8 --jobs 1");
    expect_limit(study, 0, "at-max-replicas", 2);
    expect_limit(study, 1, "unschedulable", 6);
    cr_expect_eq(json_number_at(study, "limits.0.past.nodes"), 3);
    cr_expect_float_eq(json_number_at(study, "reached.nodes"), 8, 1);
    g_autoptr(json_t) threaded = program_json(scratch, 0, "capacity " FILES "--up-to 8 --jobs 4");
    cr_expect(json_equal(study, threaded));
}

/* Two at a time, of 5 ms each, are 400 a second. */
Test(capacity, a_database_gives_way_that_more_pods_cannot_help)
{
    g_autoptr(Scratch) scratch =
        web(50, "calls = { { to = 'db' } }",
            GOAL "dependencies = { db = { time = dist.fixed('5ms'), concurrency = 2 } }");
    g_autoptr(json_t) study = program_json(scratch, 0, "capacity " FILES "--up-to 6 --seeds 1");
    cr_expect_eq(json_array_size(json_at(study, "limits")), 1);
    expect_limit(study, 0, "dependency-bound", 4);
    cr_expect_str_eq(text_at(study, "limits.0.where"), "db");
}

Test(capacity, a_quota_is_raised_where_it_binds)
{
    g_autoptr(Scratch) scratch = web(50, "", GOAL);
    scratch_write(scratch, "quota.yaml",
                  "{apiVersion: v1, kind: ResourceQuota, metadata: {name: team}, spec: {hard: {cpu: '4', "
                  "pods: '100'}}}");
    g_autoptr(json_t) study = program_json(scratch, 0, "capacity " FILES "quota.yaml");
    cr_expect_eq(json_array_size(json_at(study, "limits")), 1);
    expect_limit(study, 0, "quota-limited", 4);
    cr_expect(g_str_has_prefix(text_at(study, "limits.0.settings.0"), "quota[team].hard[cpu]="));
}

Test(capacity, a_goal_that_fails_today_is_bracketed_below_it)
{
    g_autoptr(Scratch) scratch = web(2, "", GOAL);
    g_autoptr(json_t) study = program_json(scratch, 0, "capacity " FILES "--load-scale 4 --up-to 2");
    cr_expect(json_is_false(json_at(study, "today.meets")));
    expect_limit(study, 0, "at-max-replicas", 0.5);
    assert_says(text_at(study, "reached.flags"), "--load-scale 8 ");
}

Test(capacity, it_ends_where_nothing_helps)
{
    g_autoptr(Scratch) slow = web(3, "wait_per_request = dist.fixed('1s')", GOAL);
    g_autoptr(json_t) hopeless = program_json(slow, 1, "capacity " FILES);
    cr_expect_str_eq(text_at(hopeless, "end"), "no-fix");
    cr_expect(json_is_null(json_at(hopeless, "reached")));
    g_auto(Ran) screen = program_run(slow, 1, "capacity " FILES);
    assert_says(screen.out, "misses the goal at today's load");

    g_autoptr(Scratch) scratch = web(50, "", GOAL);
    g_autoptr(json_t) costly = program_json(scratch, 1, "capacity " FILES "--expect replicas=8");
    cr_expect_str_eq(text_at(costly, "end"), "over-budget");
    cr_expect_float_eq(json_number_at(costly, "reached.multiple"), 4, 0.41); /* or the HPA's tolerance more */
}

Test(capacity, the_default_goal_is_stated_and_the_result_written)
{
    g_autoptr(Scratch) scratch = web(3, "", "");
    g_auto(Ran) ran = program_run(scratch, 0, "capacity " FILES "--up-to 4x --out peak");
    assert_says(ran.out, "p95 of web at most 100ms");
    g_autofree char *summary = program_file(scratch, "peak/summary.json");
    g_autoptr(json_t) study = json_loads(summary, 0, NULL);
    expect_limit(study, 0, "at-max-replicas", 3);
    cr_expect(scratch_has(scratch, "peak/report.html") && scratch_has(scratch, "peak/summary.md"));
}

Test(capacity, it_needs_a_load_and_a_multiple)
{
    g_autoptr(Scratch) scratch = web(3, "", GOAL);
    g_auto(Ran) made_up = program_run(scratch, 2, "capacity web.yaml");
    assert_says(made_up.err, "no load to multiply");
    g_auto(Ran) less = program_run(scratch, 2, "capacity " FILES "--up-to 0.5");
    assert_says(less.err, "--up-to");
}
