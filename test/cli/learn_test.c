/* Every built-in lesson, and a trainer's own. */
#include <criterion/criterion.h>

#include "sim/learn/telling.h"
#include "test/support/program.h"

/* 140 requests a second of 10 ms are 1.4 cores: ceil(2.8) = 3 pods at a target of 50%, and 6 at 25%. */
static Scratch *with_lesson(const char *text, const char *claim)
{
    Scratch *scratch = scratch_new();
    program_write_app(scratch, "app.yaml", "web", 1, 10);
    g_autofree char *yaml = program_file(scratch, "app.yaml");
    g_autofree char *lesson = g_strdup_printf(
        "return { title = 'A <b> title', question = 'How many?',\n"
        "  steps = { { name = 'usual', title = 'Half', text = 'Fine.'\n"
        "  }, { title = 'Quarter', set = { ['hpa.target'] = 25 }, text = [[%s]], claims = { [[%s]] } } },\n"
        "  scenario = { duration = '2m', apps = { web = { load = 140, cpu_per_request = '10ms', arrivals = "
        "'even' } } },\n"
        "  manifests = [[\n%s]] }\n",
        text, claim, yaml);
    scratch_write(scratch, "own.lua", lesson);
    return scratch;
}

static void resolve_suggestion(const Lesson *lesson, const LessonTry *suggestion)
{
    const size_t count = value_count(suggestion->settings);
    g_auto(GStrv) settings = g_new0(char *, count + 1);
    for (size_t i = 0; i < count; i++) {
        settings[i] = g_strdup(value_string(value_at(suggestion->settings, i)));
    }
    g_autoptr(GError) error = NULL;
    g_autoptr(Inputs) inputs = lesson_inputs(lesson, &(InputOptions){.settings = settings}, &error);
    cr_assert(inputs, "%s: %s", lesson->name, error->message);
    for (size_t i = 0; i < lesson->step_count; i++) {
        g_autoptr(Spec) spec = inputs_resolve(inputs, &lesson->steps[i].policy, &error);
        cr_assert(spec, "%s: %s", lesson->name, error->message);
    }
}

Test(learn, every_lesson_runs_with_true_claims_and_valid_suggestions)
{
    g_autoptr(GError) error = NULL;
    g_autoptr(GPtrArray) lessons = lessons_built_in(&error);
    cr_assert(lessons, "%s", error->message);
    cr_assert_gt(lessons->len, 0);
    for (guint i = 0; i < lessons->len; i++) {
        const Lesson *lesson = lessons->pdata[i];
        g_autoptr(Telling) telling = telling_new(lesson, &error);
        cr_assert(telling, "%s", error->message);
        cr_expect_eq(telling->false_claims->len, 0, "%s", (char *)telling->false_claims->pdata[0]);
        for (size_t k = 0; k < lesson->try_count; k++) {
            resolve_suggestion(lesson, &lesson->tries[k]);
        }
    }
}

Test(learn, stats_come_from_the_runs)
{
    g_autoptr(Scratch) scratch =
        with_lesson("{usual.replicas.final} then {run.at('ready', '1m')} {{pods} at {run.first('ready', 6)}\n"
                    "   for {number(run.mean('rps'))}.",
                    "run.first('ready', 7) == nil and run.sleep == nil");
    g_auto(Ran) ran = program_run(scratch, 0, "learn own.lua");
    assert_says(ran.out, "3 then 6 {pods} at 0 for 140.");
    g_auto(Ran) changed = program_run(scratch, 0, "learn own.lua --set hpa.minReplicas=8");
    assert_says(changed.out, "8-8");
    cr_assert_null(strstr(changed.out, "Fine."));
}

Test(learn, a_false_claim_fails_the_lesson_and_its_export)
{
    g_autoptr(Scratch) scratch = with_lesson("Fewer.", "run.replicas.max < usual.replicas.max");
    g_auto(Ran) ran = program_run(scratch, 1, "learn own.lua");
    assert_says(ran.err, "own.lua:3: the run of \"Quarter\" contradicts");
    g_auto(Ran) exported = program_run(scratch, 1, "learn own.lua --export class");
    assert_says(exported.err, "No pages were written");
    cr_assert_not(g_file_test(scratch_path(scratch, "class"), G_FILE_TEST_EXISTS));
}

Test(learn, mistakes_are_named_with_their_line)
{
    static const char *const CASES[][3] = {
        {"{run.faild}", "true", "did you mean \"failed\""},
        {"{run.at('redy', 0)}", "true", "did you mean \"ready\""},
        {"{run.at('ready', '1h')}", "true", "within the run"},
        {"{run.first('ready', 99)}", "true", "no value"},
        {"{run.cost", "true", "no end"},
        {"Text.", "run.failed", "expected a comparison"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(CASES); i++) {
        g_autoptr(Scratch) scratch = with_lesson(CASES[i][0], CASES[i][1]);
        g_auto(Ran) ran = program_run(scratch, 2, "learn own.lua");
        assert_says(ran.err, "own.lua:3: ");
        assert_says(ran.err, CASES[i][2]);
    }
}

Test(learn, pages_keep_text_as_text)
{
    g_autoptr(Scratch) scratch = with_lesson("<script> on {run.replicas.final}", "true");
    g_auto(Ran) ran = program_run(scratch, 0, "learn own.lua --export class");
    assert_says(ran.err, "class/index.html");
    g_autofree char *index = program_file(scratch, "class/index.html");
    g_autofree char *page = program_file(scratch, "class/own.html");
    assert_says(index, "<a href=\"own.html\">A &lt;b&gt; title</a>");
    assert_says(page, "&lt;script&gt; on 6");
    g_auto(Ran) twice = program_run(scratch, 2, "learn own.lua own.lua --export class");
    assert_says(twice.err, "two pages");
}

Test(learn, an_export_spares_a_page_of_the_user)
{
    g_autoptr(Scratch) scratch = scratch_new();
    scratch_write(scratch, "site/index.html", "mine");
    g_auto(Ran) ran =
        program_run_in(scratch, (Surroundings){.path = "/nowhere"}, 3, "learn zero --export site");
    assert_says(ran.err, "index.html");
    g_autofree char *index = program_file(scratch, "site/index.html");
    cr_assert_str_eq(index, "mine");
    cr_assert_not(g_file_test(scratch_path(scratch, "site/zero.html"), G_FILE_TEST_EXISTS));
}

static void add_keys(Scratch *scratch, const char *keys)
{
    g_autofree char *lesson = program_file(scratch, "own.lua");
    g_autofree char *longer = g_strconcat("return { ", keys, ",", lesson + strlen("return {"), NULL);
    scratch_write(scratch, "own.lua", longer);
}

#define CONTROL(keys) "controls = { { label = 'Target', path = 'hpa.target', " keys " } }"
#define GUESS(a, b)                                                                                          \
    "guess = { question = '?', choices = { { text = 'a', when = '" a "' }, { text = 'b', when = '" b "' } "  \
    "} }"

Test(learn, a_page_is_not_made_of_controls_or_a_guess_that_the_runs_contradict)
{
    static const struct {
        const char *keys, *says;
        int status;
    } CASES[] = {
        {CONTROL("values = { 25, 50 }, start = 50") "," GUESS("run.replicas.max == 3", "false"), "Wrote", 0},
        {CONTROL("values = { 25, 50 }, start = 25"), "the step \"Half\" runs differently", 2},
        {CONTROL("values = { 25, 50 }"), "or else `start`", 2},
        {CONTROL("values = { 0, 25, 50 }, start = 50"), "averageUtilization", 2},
        {CONTROL("values = { 25, 50 }, start = 50") ", outcome = '{run.first(\"ready\", 6)}'",
         "with hpa.target=50: ", 2},
        {GUESS("true", "true"), "make 2 of the guess's choices right", 1},
        {"show = { 'replica' }", "found \"replica\", expected load", 2},
        {"zoom = { '2m', '1m' }", "a later end", 2},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(CASES); i++) {
        g_autoptr(Scratch) scratch = with_lesson("Text.", "true");
        add_keys(scratch, CASES[i].keys);
        g_auto(Ran) ran = program_run(scratch, CASES[i].status, "learn own.lua --export class");
        assert_says(ran.err, CASES[i].says);
    }
}

Test(learn, an_export_keeps_the_rest_of_the_index)
{
    g_autoptr(Scratch) scratch = with_lesson("Text.", "true");
    g_auto(Ran) first = program_run(scratch, 0, "learn own.lua myth-probe myth-average --export class");
    assert_says(first.err, "Wrote");
    cr_assert_eq(remove(scratch_path(scratch, "class/myth-average.html")), 0);
    g_auto(Ran) second = program_run(scratch, 0, "learn zero --export class");
    assert_says(second.err, "Wrote");
    g_autofree char *index = program_file(scratch, "class/index.html");
    cr_expect(
        g_regex_match_simple(
            "zero.html.*\n.*myth-probe.html.*\n.*own.html\">A &lt;b&gt; title</a><br>How many", index, 0, 0),
        "%s", index);
    cr_expect_null(strstr(index, "myth-average"));
    g_autofree char *page = program_file(scratch, "class/zero.html");
    assert_says(page, "Next lesson: <a href=\"myth-probe.html\">");
}
