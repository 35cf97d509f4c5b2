/* The story of a run, from findings and noise that are put into a real result by hand. What is expected is
 * the promise of story.h and of the manual. */
#include <criterion/criterion.h>

#include "sim/output/common/report.h"
#include "sim/output/common/verdict.h"
#include "sim/output/run/run_output.h"
#include "test/support/program.h"
#include "test/support/spec_from_text.h"

#define APP(name) TEXT_DEPLOYMENT(name, "requests: {cpu: 1}")

static char *NO_SETTINGS[] = {NULL};
static char *MORE_NODES[] = {"cluster.pools[0].max=12", NULL};
static FixRun CURED = {.failed_share = 0, .p95_s = 0.08, .cost = 2, .meets = true};

typedef struct {
    Spec *spec;
    Result *result;
    Finding findings[5];
    GPtrArray *fixes; /* of each: one that has a setting */
    Fix fix;
} Case;

static void case_free(Case *test)
{
    result_free(test->result);
    g_ptr_array_unref(test->fixes);
    g_array_unref(test->fix.settings);
    spec_free(test->spec);
    g_free(test);
}
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Case, case_free)

/* A request takes 1 s in `cart`, which so misses its bound. The hour costs $1. */
static Case *case_new(void)
{
    Case *test = g_new0(Case, 1);
    test->spec = spec_from_text(
        APP("auth") APP("cart") APP("web"),
        "return { duration = '1h', expect = { p95 = '500ms' }, apps = {"
        " ['*'] = { load = 0.1 }, cart = { load = 0.1, wait_per_request = dist.fixed('1s') } } }",
        NULL);
    test->result =
        result_of_run(test->spec, &(RecordOptions){.seed = 1, .findings = true, .timeline = true}, NULL);
    test->result->cost = 1;
    test->fix.settings = g_array_set_size(g_array_new(FALSE, TRUE, sizeof(FixSetting)), 1);
    test->fixes = g_ptr_array_new();
    g_ptr_array_add(test->fixes, &test->fix);
    Finding *all = test->findings;
    all[0] = (Finding){"slow-probe", .workload = "web", .message = "Slow.", .start_s = NAN,
                       .fix = "Probe sooner."};
    all[1] = (Finding){"unschedulable", .workload = "auth", .message = "No node. None at all.", .start_s = 60,
                       .fix = "Add nodes."};
    all[2] = (Finding){"unschedulable", .workload = "cart", .message = "No node for cart.", .start_s = 70,
                       .caused_by = &all[1]};
    all[3] = (Finding){"abandoned-work", .workload = "cart",   .message = "Wasted. Much of it.",
                       .start_s = 200,   .caused_by = &all[2], .fix = "Cancel it."};
    all[4] = (Finding){"overloaded", .workload = "auth", .message = "Too few.", .start_s = 90,
                       .caused_by = &all[1]};
    g_ptr_array_unref(test->result->findings);
    test->result->findings = g_ptr_array_new();
    for (size_t i = 0; i < G_N_ELEMENTS(test->findings); i++) {
        all[i].level = LEVEL_WARNING;
        all[i].settings = NO_SETTINGS;
        all[i].fixes = test->fixes;
        all[i].kind.harms = HARMS_SERVICE | HARMS_LATENCY;
        g_ptr_array_add(test->result->findings, &all[i]);
    }
    return test;
}

static void cure(Finding *finding)
{
    finding->fix_state = FIX_HELPS;
    finding->settings = MORE_NODES;
    finding->tried = &CURED;
}

/* So wide that no line is broken. */
static char *screen_of(const Case *test, bool full)
{
    GString *text = g_string_new(NULL);
    run_screen_draw(&(Screen){.text = text, .style = {.width = 1000, .full = full}}, test->result);
    return g_string_free(text, FALSE);
}

Test(story, the_cause_of_the_miss_leads_and_its_effects_follow_by_time)
{
    g_autoptr(Case) test = case_new();
    cure(&test->findings[1]);
    g_autofree char *screen = screen_of(test, false);
    assert_says(
        screen,
        "\n\n  cause      warning unschedulable in auth, cart, from 1m. In auth: No node. None at all.\n"
        "  then       warning overloaded in auth, from 1m30s: Too few.\n"
        "  then       warning abandoned-work in cart, from 3m20s: Wasted.\n"
        "  fix        Add nodes.\n"
        "  try        --set 'cluster.pools[0].max=12'\n"
        "  gives      PASS: failed 0% (was 0%), p95 80ms (was ");
    assert_says(screen, "cost $2.00 (was $1.00), $1,460 a month (was $730)\n");
    assert_says(screen, "it cost $1.00, or $730 a month (730 hours at this rate).");
    cr_expect_gt(strstr(screen, "warning slow-probe"), strstr(screen, "gives"));
    cr_expect_null(strstr(screen, "Cancel it."));
    cr_expect(g_regex_match_simple("\n--full shows [34] more findings", screen, 0, 0), "%s", screen);
}

Test(story, a_fix_that_was_not_run_or_did_not_help_says_so)
{
    g_autoptr(Case) test = case_new();
    g_autofree char *untried = screen_of(test, false);
    assert_says(untried, "  advice     Add nodes. (Not run; --fixes all runs it.)\n");
    cr_expect_null(strstr(untried, "\n  fix "));

    test->findings[1].fix_state = FIX_USELESS;
    test->findings[1].fix = "Ask for a larger quota.";
    cure(&test->findings[3]);
    g_autofree char *useless = screen_of(test, false);
    assert_says(useless, "  no fix     No setting that was tried helped.\n"
                         "  advice     Ask for a larger quota. (Not run.)\n"
                         "  fix        For abandoned-work in cart: Cancel it.\n");
}

Test(story, the_full_screen_and_the_page_nest_each_finding_under_its_cause)
{
    g_autoptr(Case) test = case_new();
    cure(&test->findings[1]);
    g_autofree char *screen = screen_of(test, true);
    assert_says(screen, "  warning unschedulable in auth: see above\n"
                        "    warning unschedulable in cart: No node for cart.\n"
                        "      warning abandoned-work in cart: Wasted. Much of it.\n"
                        "        advice  Cancel it. (Not run.)\n"
                        "    warning overloaded in auth: Too few.\n");

    g_auto(Report) report = {.name = "run", .command = "hpasim run"};
    Screen into = report_screen(&report);
    run_screen_draw(&into, test->result);
    g_autoptr(GString) comment = report_markdown(&report);
    assert_says(comment->str, "\n**cause** warning unschedulable in auth, cart, from 1m.");
    assert_says(comment->str, "\n**try**\n\n    --set 'cluster.pools[0].max=12'\n");
    cr_expect_null(strstr(comment->str, "Much of it"));

    /* The body is well-formed, so every list that opens is closed in its place. */
    g_autoptr(GString) page = report_html(&report, NULL, "No plot.");
    const char *body = strstr(page->str, "<body>");
    g_autoptr(GMarkupParseContext) parser = g_markup_parse_context_new(&(GMarkupParser){0}, 0, NULL, NULL);
    cr_expect(g_markup_parse_context_parse(parser, body, strstr(body, "</html>") - body, NULL), "%s", body);
    cr_expect_lt(strstr(body, "None at all"), strstr(body, "<table>"));
    assert_says(body, "No node for cart.</span></p>\n<ul>\n<li>");
}

Test(story, a_verdict_within_the_noise_says_so)
{
    g_autoptr(Case) test = case_new();
    Expectation *bound = &g_array_index(test->result->expectations, Expectation, 0);
    bound->within_noise = true;
    g_auto(Verdict) by_tables = verdict_of_result(test->result);
    assert_says(by_tables.sentence,
                "limit of 500ms, but that is within the error of the flow engine's tables; "
                "--engine requests settles it.");
    bound->other_seeds = 3;
    bound->lowest = 0.4;
    bound->highest = 1.1;
    g_auto(Verdict) by_seeds = verdict_of_result(test->result);
    assert_says(by_seeds.sentence, "but that is within the noise of the seed: 400ms to 1.1s over 4 seeds.");
    g_autoptr(json_t) json = json_of_result(test->result);
    cr_expect(json_is_true(json_at(json, "expectations.0.within_noise")));
    cr_expect_eq(json_number_at(json, "expectations.0.lowest"), 0.4);
    cr_expect_eq(json_number_at(json, "cost_month"), 730);

    const Expectation clear = {STAT_COST, .limit = 0.1, .value = 1, .window_start_s = NAN};
    g_array_append_val(test->result->expectations, clear);
    g_auto(Verdict) certain = verdict_of_result(test->result);
    cr_expect_null(strstr(certain.sentence, "noise"), "a clear miss fails on any seed");
}
