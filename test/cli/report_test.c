/* report.html and summary.md. The screen of the same command is the reference for what they say. */
#include <criterion/criterion.h>

#include "sim/output/formats/gnuplot.h"
#include "test/support/program.h"

#define RUN                                                                                                  \
    "run 'my app.yaml' --load 'curve.spike{base=50,peak=900,at=\"2m\",hold=\"5m\"}' --duration 10m "         \
    "--engine flow"

static Scratch *with_app(void)
{
    return scratch_with_app("my app.yaml", 2, 4);
}

static void run_without_plots(Scratch *scratch, const char *arguments)
{
    g_auto(Ran) ran = program_run_in(scratch, (Surroundings){.path = "/nonexistent"}, 0, arguments);
    assert_says(ran.err, "report.html, summary.md");
}

static void assert_has_sentence(const char *page, const json_t *sentence)
{
    g_autoptr(GRegex) code = g_regex_new("`(.*?)`", 0, 0, NULL);
    g_autofree char *escaped = g_markup_escape_text(json_string_value(sentence), -1);
    g_autofree char *markup = g_regex_replace(code, escaped, -1, 0, "<code>\\1</code>", 0, NULL);
    assert_says(page, markup);
}

Test(report, has_every_finding_and_assumption_and_loads_nothing)
{
    g_autoptr(Scratch) scratch = with_app();
    g_autoptr(json_t) result = program_json(scratch, 0, RUN " --out out");
    g_autofree char *page = program_file(scratch, "out/report.html");
    g_autofree char *comment = program_file(scratch, "out/summary.md");
    assert_says(page, "at-max-replicas");
    assert_says(comment, "`at-max-replicas` (warning)");
    size_t i;
    json_t *item;
    json_array_foreach(json_at(result, "findings"), i, item)
    {
        assert_has_sentence(page, json_at(item, "message"));
    }
    json_array_foreach(json_at(result, "assumptions"), i, item)
    {
        assert_has_sentence(page, item);
    }
    assert_says(page, "<code>cluster</code>");
    assert_says(page, "class=\"bar metrics\"");
    assert_says(page, gnuplot_is_installed() ? "<svg" : "No plots");
    cr_assert_not(g_regex_match_simple("<\\?xml|(src|href)=[\"'](?!#|data:)", page, 0, 0));
}

Test(report, its_command_gives_the_same_bytes_again)
{
    g_autoptr(Scratch) scratch = with_app();
    run_without_plots(scratch, RUN " --seed=3 --jobs 2 --out first");
    g_autofree char *comment = program_file(scratch, "first/summary.md");
    assert_says(comment, "\n    hpasim run ");
    g_autofree char *again =
        g_strconcat(strstr(comment, "    hpasim ") + strlen("    hpasim "), " --out second", NULL);
    run_without_plots(scratch, again);
    g_autofree char *first = program_file(scratch, "first/report.html");
    g_autofree char *second = program_file(scratch, "second/report.html");
    cr_assert_str_eq(first, second);
    assert_says(first, "No plots: they need gnuplot");
}

Test(report, names_stay_text)
{
    g_autoptr(Scratch) scratch = with_app();
    scratch_write(scratch, "s.lua",
                  "return { manifests = { 'my app.yaml' }, duration = '5m', apps = { web = { load = 50 } },\n"
                  "  policies = { ['<i>a|b</i> [c](d) @e'] = { ['hpa.target'] = 60 } } }\n");
    run_without_plots(scratch, "compare s.lua --engine flow --seeds 2 --out out");
    g_autofree char *page = program_file(scratch, "out/report.html");
    g_autofree char *comment = program_file(scratch, "out/summary.md");
    assert_says(page, "&lt;i&gt;a|b&lt;/i&gt; [c](d) @e</t");
    cr_assert_null(strstr(page, "<i>"));
    assert_says(comment, "| \\<i\\>a\\|b\\</i\\> \\[c\\](d) @&#8288;e |");
}

Test(report, compare_and_tune_show_where_the_lag_went)
{
    g_autoptr(Scratch) scratch = with_app();
    /* The load rises at once, so no setting of the HPA's target has the pods ready in time. */
    scratch_write(
        scratch, "s.lua",
        "return { manifests = { 'my app.yaml' }, duration = '10m', expect = { failed = '99%' },\n"
        "  apps = { web = { load = curve.spike { base = 50, peak = 900, at = '2m', hold = '5m' } } },\n"
        "  policies = { roomy = { ['hpa.target'] = 60 } } }\n");
    const char *const commands[] = {"compare s.lua --engine flow --seeds 2 --out out",
                                    "tune s.lua --engine flow --vary hpa.target=60,70 --out out"};
    for (size_t i = 0; i < G_N_ELEMENTS(commands); i++) {
        run_without_plots(scratch, commands[i]);
        g_autofree char *page = program_file(scratch, "out/report.html");
        assert_says(page, ">web at 2m");
        assert_says(page, "class=\"bar metrics\"");
        cr_assert_null(strstr(page, "█"));
    }
}
