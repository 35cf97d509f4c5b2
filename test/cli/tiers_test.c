/* What the commands say of a call graph. Ten requests a second come evenly and never wait, so every figure is
 * a sum of fixed times: `web` burns 10 ms and calls `cart`, which burns 10 ms and calls `db` twice for 10 ms.
 */
#include <criterion/criterion.h>
#include <string.h>

#include "test/support/program.h"

#define FILES "web.yaml cart.yaml s.lua --engine requests "
#define VARY "--seeds 2 --vary dependencies.db.concurrency=2,4 "

static Scratch *shop(void)
{
    Scratch *scratch = scratch_with_app("web.yaml", 2, 2);
    program_write_app(scratch, "cart.yaml", "cart", 2, 2);
    scratch_write(
        scratch, "s.lua",
        "local t = dist.fixed('10ms')\n"
        "return { duration = '1m', apps = {\n"
        "web = { load = 10, arrivals = 'even', cpu_per_request = t, calls = { { to = 'cart' } } },\n"
        "cart = { cpu_per_request = t, calls = { { to = 'db', per_request = 2, pool = 3 } } } },\n"
        "dependencies = { db = { concurrency = 2, time = t, max_connections = 20 } },\n"
        "policies = { wide = { ['dependencies.db.concurrency'] = 4 } } }");
    return scratch;
}

Test(tiers, a_run_has_its_calls_and_dependencies)
{
    g_autoptr(Scratch) scratch = shop();
    g_autoptr(json_t) result = program_json(scratch, 0, "run " FILES);
    cr_expect(json_is_true(json_at(result, "workloads.web.front_door")));
    cr_expect(json_is_false(json_at(result, "workloads.cart.front_door")));
    cr_expect_float_eq(json_number_at(result, "workloads.web.calls.0.latency_share"), 30.0 / 40, 0.005);
    cr_expect_float_eq(json_number_at(result, "workloads.cart.calls.0.latency_share"), 20.0 / 30, 0.005);
    cr_expect_float_eq(json_number_at(result, "workloads.cart.calls.0.tries"), 2 * 600, 2);
    cr_expect_float_eq(json_number_at(result, "dependencies.db.requests"), 2 * 600, 2);
    cr_expect_float_eq(json_number_at(result, "dependencies.db.utilization"), 20 * 0.01 / 2, 0.001);
    cr_expect_eq(json_number_at(result, "dependencies.db.connections.max"), 2 * 3);
    cr_expect_eq(json_number_at(result, "dependencies.db.connections.limit"), 20);
}

Test(tiers, the_screen_counts_a_request_once_and_puts_callers_first)
{
    g_autoptr(Scratch) scratch = shop();
    g_auto(Ran) ran = program_run(scratch, 0, "run " FILES);
    assert_says(ran.out, "None of 600 requests failed");
    assert_says(ran.out, "web, the front door");
    assert_says(ran.out, "└ cart");
    assert_says(strstr(ran.out, "└ cart"), "└ db");
    assert_says(ran.out, "db: 10% mean utilization");
    assert_says(ran.out, "up to 6 connections of 20");
    g_auto(Ran) picked = program_run(scratch, 0, "run " FILES "--workload cart");
    assert_says(picked.out, "66.7% in calls to db, 33.3% in cart itself");
    assert_says(picked.out, "in web, when");
}

Test(tiers, the_timeline_of_a_dependency_is_replaced_with_its_result)
{
    g_autoptr(Scratch) scratch = shop();
    const Surroundings without_plots = {.path = "/nonexistent"};
    G_GNUC_UNUSED g_auto(Ran) ran =
        program_run_in(scratch, without_plots, 0, "run " FILES "--sample 10s --out r");
    g_autofree char *rows = program_file(scratch, "r/dependencies.csv");
    assert_says(rows, "\n20,db,20,0,0.01,0.2,2,0.1,0,6,6,20\n");
    g_auto(Ran) compared = program_run_in(scratch, without_plots, 0, "compare " FILES "--sample 10s --out r");
    g_autofree char *both = program_file(scratch, "r/dependencies.csv");
    assert_says(both, "\n20,db,20,0,0.01,0.2,4,0.05,0,6,6,20,wide\n");
    assert_says(compared.out, "10% → 5%");
}

Test(tiers, a_comparison_is_judged_at_the_front_door_and_names_the_tier_that_changed)
{
    g_autoptr(Scratch) scratch = shop();
    g_autoptr(json_t) result = program_json(scratch, 0, "compare " FILES "--seeds 2");
    cr_expect_float_eq(json_number_at(result, "candidates.1.p50_s"), 0.04, 0.002);
    cr_expect_float_eq(json_number_at(result, "candidates.1.tiers.cart.p95_s"), 0.03, 0.002);
    cr_expect_float_eq(json_number_at(result, "candidates.1.tiers.db.difference.utilization.mean"),
                       0.05 - 0.1, 0.001);
    cr_expect_str_eq(json_string_value(json_at(result, "candidates.1.tiers.cart.difference.p95_s.change")),
                     "none");
}

Test(tiers, shards_merge_into_the_whole_sweep_with_its_tiers)
{
    g_autoptr(Scratch) scratch = shop();
    g_autoptr(json_t) whole = program_json(scratch, 0, "sweep " FILES VARY);
    cr_expect_float_eq(json_number_at(whole, "candidates.1.tiers.db.utilization"), 20 * 0.01 / 4, 0.001);
    g_auto(Ran) first = program_run(scratch, 0, "sweep " FILES VARY "--shard 0/2 --json");
    g_auto(Ran) second = program_run(scratch, 0, "sweep " FILES VARY "--shard 1/2 --json");
    scratch_write(scratch, "0.json", first.out);
    scratch_write(scratch, "1.json", second.out);
    g_autoptr(json_t) merged = program_json(scratch, 0, "merge 0.json 1.json");
    cr_expect(json_equal(whole, merged));
    g_auto(Ran) screen = program_run(scratch, 0, "merge 0.json 1.json");
    assert_says(screen.out, "5% to 10%");
    cr_expect_null(strstr(screen.out, "changed nothing"));
}
