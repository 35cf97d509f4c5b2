/* `init`. The reference for what a new scenario gives is a run of the manifests alone. */
#include <criterion/criterion.h>
#include <unistd.h>

#include "test/support/program.h"

#define QUICKLY " --engine flow --duration 8m"

static void succeeds(Scratch *scratch, const char *arguments)
{
    g_auto(Ran) ran = program_run(scratch, 0, arguments);
    cr_assert_str_not_empty(ran.out);
}

static void is_refused(Scratch *scratch, int status, const char *arguments, const char *message)
{
    g_auto(Ran) ran = program_run(scratch, status, arguments);
    assert_says(ran.err, message);
}

/* Copies scenario.lua to filled.lua, with every guess under `apps` written in, but `calls`. */
static void write_in_guesses(Scratch *scratch)
{
    g_autofree char *text = program_file(scratch, "scenario.lua");
    g_autoptr(GRegex) guess = g_regex_new("^( {6,})-- (?!calls )(?=\\S+ = )", G_REGEX_MULTILINE, 0, NULL);
    g_autofree char *filled = g_regex_replace(guess, text, -1, 0, "\\1", 0, NULL);
    scratch_write(scratch, "filled.lua", filled);
}

/* Into k8s/. */
static void copy_manifests(Scratch *scratch, const char *folder)
{
    g_autoptr(GDir) files = g_dir_open(folder, 0, NULL);
    for (const char *name; (name = g_dir_read_name(files));) {
        if (g_str_has_suffix(name, ".yaml")) {
            g_autofree char *from = g_build_filename(folder, name, NULL);
            g_autofree char *to = g_build_filename("k8s", name, NULL);
            g_autofree char *text = NULL;
            cr_assert(g_file_get_contents(from, &text, NULL, NULL));
            scratch_write(scratch, to, text);
        }
    }
}

static void check_manifests(const char *folder)
{
    g_autoptr(Scratch) scratch = scratch_new();
    copy_manifests(scratch, folder);
    succeeds(scratch, "init k8s");
    write_in_guesses(scratch);
    g_autoptr(json_t) alone = program_json(scratch, 0, "run k8s" QUICKLY);
    g_autoptr(json_t) written = program_json(scratch, 0, "run scenario.lua" QUICKLY);
    g_autoptr(json_t) filled = program_json(scratch, 0, "run filled.lua" QUICKLY);
    cr_expect(json_equal(json_at(written, "workloads"), json_at(filled, "workloads")),
              "%s: the comments do not show the values in force", folder);
    g_autofree char *assumed = json_dumps(json_at(written, "assumptions"), 0);
    assert_says(assumed, "load is made up");
    assert_says(assumed, "cpu_per_request 10ms");
    assert_says(assumed, "startup 0s");
    if (!strstr(assumed, "remove this note")) {
        cr_expect(json_equal(json_at(alone, "workloads"), json_at(written, "workloads")), "%s", folder);
    }
}

Test(init, suits_the_manifests_of_every_example)
{
    g_autoptr(GDir) examples = g_dir_open(SOURCE_DIR "/scenarios", 0, NULL);
    size_t count = 0;
    for (const char *name; (name = g_dir_read_name(examples));) {
        g_autofree char *folder = g_build_filename(SOURCE_DIR "/scenarios", name, NULL);
        if (g_file_test(folder, G_FILE_TEST_IS_DIR)) {
            check_manifests(folder);
            count++;
        }
    }
    cr_assert_geq(count, 20);
}

Test(init, asks_for_the_runtime_and_suggests_a_plain_one)
{
    g_autoptr(Scratch) scratch = scratch_new();
    scratch_write(
        scratch, "app.yaml",
        "{apiVersion: apps/v1, kind: Deployment, metadata: {name: web}, spec: {selector: {matchLabels: "
        "{app: web}}, template: {metadata: {labels: {app: web}}, spec: {containers: [{name: web, "
        "image: 'shop:1', command: [python, -m], args: [gunicorn, 'shop:app']}]}}}}");
    g_auto(Ran) ran = program_run(scratch, 0, "init app.yaml");
    assert_says(ran.out, "web looks like \"gunicorn\"");
    g_autofree char *text = program_file(scratch, "scenario.lua");
    assert_says(text, "-- runtime = \"gunicorn\", -- guessed from its command");
    assert_says(text, "-- workers = 1,");
    write_in_guesses(scratch);
    succeeds(scratch, "check filled.lua");
    program_write_app(scratch, "plain.yaml", "web", 1, 5);
    succeeds(scratch, "init plain.yaml --out plain.lua");
    g_autofree char *plain = program_file(scratch, "plain.lua");
    assert_says(plain, "Which server is it?");
    assert_says(plain, "-- runtime = nil,");
}

static void follow_advice(Scratch *scratch, const char *arguments)
{
    g_auto(Ran) ran = program_run(scratch, 0, arguments);
    g_auto(GStrv) commands = g_strsplit(ran.out, "\n  hpasim ", -1);
    cr_assert_eq(g_strv_length(commands), 5, "%s", ran.out);
    for (char **command = commands + 1; *command; command++) {
        g_autofree char *quick = g_strconcat(g_strchomp(*command), " --engine flow --duration 1m", NULL);
        succeeds(scratch, quick);
    }
}

Test(init, the_commands_that_it_suggests_work)
{
    g_autoptr(Scratch) scratch = scratch_new();
    program_write_app(scratch, "web.yaml", "web", 2, 5);
    program_write_app(scratch, "pinned.yaml", "pinned", 3, 3);
    follow_advice(scratch, "init web.yaml");
    follow_advice(scratch, "init web.yaml pinned.yaml --out \"it's two.lua\"");
    follow_advice(scratch, "init '" SOURCE_DIR "/scenarios/tolerance/deployment.yaml' --out=-unscaled");
}

Test(init, never_overwrites)
{
    g_autoptr(Scratch) scratch = scratch_new();
    program_write_app(scratch, "app.yaml", "web", 1, 5);
    const char *const mine[] = {"scenario.lua", ".hpasim.lua", "piped-manifests.yaml"};
    for (size_t i = 0; i < G_N_ELEMENTS(mine); i++) {
        scratch_write(scratch, mine[i], "mine");
    }
    cr_assert_eq(symlink("elsewhere", scratch_path(scratch, "link.lua")), 0);
    is_refused(scratch, 2, "init app.yaml", "scenario.lua: it exists already");
    is_refused(scratch, 2, "init app.yaml --out link.lua", "link.lua: it exists already");
    g_auto(Ran) piped =
        program_run_in(scratch, (Surroundings){.input = "app.yaml"}, 2, "init - --out piped.lua");
    assert_says(piped.err, "piped-manifests.yaml: it exists already");
    succeeds(scratch, "init app.yaml --out other.lua");
    for (size_t i = 0; i < G_N_ELEMENTS(mine); i++) {
        g_autofree char *text = program_file(scratch, mine[i]);
        cr_assert_str_eq(text, "mine");
    }
    cr_assert_not(scratch_has(scratch, "elsewhere") || scratch_has(scratch, "piped.lua"));
}

Test(init, leaves_nothing_after_a_mistake)
{
    g_autoptr(Scratch) scratch = scratch_new();
    program_write_app(scratch, "k8s/app.yaml", "web", 1, 5);
    program_write_app(scratch, "other.yaml", "other", 1, 5);
    program_write_app(scratch, "bad.yaml", "web", 5, 1);
    scratch_write(scratch, "empty.yaml", "{apiVersion: v1, kind: Service, metadata: {name: web}}");
    is_refused(scratch, 2, "init bad.yaml --out k8s", "maxReplicas");
    is_refused(scratch, 2, "init empty.yaml --out k8s", "empty.yaml");
    is_refused(scratch, 2, "init k8s new.lua", "use --out");
    is_refused(scratch, 3, "init k8s --out other.yaml/below", "other.yaml");
    /* A scenario's strings must be UTF-8, which shows only once the copy is written. */
    program_write_app(scratch, "\xff.yaml", "third", 1, 5);
    g_auto(Ran) late =
        program_run_in(scratch, (Surroundings){.input = "other.yaml"}, 2, "init \xff.yaml - --out k8s");
    assert_says(late.err, "is not UTF-8");
    cr_assert_not(scratch_has(scratch, "k8s/scenario.lua") ||
                  scratch_has(scratch, "k8s/scenario-manifests.yaml") ||
                  scratch_has(scratch, "k8s/.hpasim.lua"));
}

Test(init, saves_piped_manifests_without_their_secrets)
{
    g_autoptr(Scratch) scratch = scratch_new();
    program_write_app(scratch, "app.yaml", "web", 1, 5);
    g_autofree char *app = program_file(scratch, "app.yaml");
    g_autofree char *chart =
        g_strconcat(app, "\n---\n{apiVersion: v1, kind: Secret, metadata: {name: key}}\n", NULL);
    scratch_write(scratch, "chart.txt", chart);
    g_auto(Ran) ran =
        program_run_in(scratch, (Surroundings){.input = "chart.txt"}, 0, "init - --out sim/shop.lua");
    assert_says(ran.out, "Wrote sim/shop-manifests.yaml");
    g_autofree char *copy = program_file(scratch, "sim/shop-manifests.yaml");
    cr_assert_null(strstr(copy, "Secret"));
    g_autoptr(json_t) alone = program_json(scratch, 0, "run app.yaml" QUICKLY);
    g_autoptr(json_t) written = program_json(scratch, 0, "run sim/shop.lua" QUICKLY);
    cr_assert(json_equal(json_at(alone, "workloads"), json_at(written, "workloads")));
}

Test(init, paths_are_relative_and_stay_text)
{
    g_autoptr(Scratch) scratch = scratch_new();
    program_write_app(scratch, "old/k8s/a\"]]\\\n é.yaml", "end", 1, 5);
    program_write_app(scratch, "old/deep/sim/-", "my.app-2", 1, 5);
    cr_assert_eq(symlink("old/deep/sim", scratch_path(scratch, "link")), 0);
    succeeds(scratch, "init 'old/k8s/a\"]]\\\n é.yaml' link/- --out link");
    cr_assert_eq(rename(scratch_path(scratch, "old"), scratch_path(scratch, "new")), 0);
    g_autofree char *text = program_file(scratch, "new/deep/sim/scenario.lua");
    assert_says(text, "\"../../k8s/a");
    assert_says(text, "\"./-\"");
    assert_says(text, "[\"end\"] = {");
    succeeds(scratch, "compare new/deep/sim/scenario.lua --seeds 1" QUICKLY);
}

Test(init, stays_short_for_many_workloads)
{
    g_autoptr(Scratch) scratch = scratch_new();
    for (int i = 0; i < 100; i++) {
        g_autofree char *name = g_strdup_printf("web-%d", i);
        g_autofree char *file = g_strdup_printf("k8s/%d.yaml", i);
        program_write_app(scratch, file, name, 1, 5);
    }
    succeeds(scratch, "init k8s");
    g_autofree char *text = program_file(scratch, "scenario.lua");
    g_auto(GStrv) lines = g_strsplit(text, "\n", -1);
    cr_assert_lt(g_strv_length(lines), 100);
    assert_says(text, "92 more");
}

Test(init, writes_the_annotations_for_editors)
{
    g_autoptr(Scratch) scratch = scratch_new();
    program_write_app(scratch, "app.yaml", "web", 1, 5);
    succeeds(scratch, "init app.yaml");
    g_autofree char *written = program_file(scratch, ".hpasim.lua");
    g_auto(Ran) printed = program_run(scratch, 0, "annotations");
    cr_assert_str_eq(written, printed.out);
    assert_says(written, "---@class hpasim.Scenario\n");
}

Test(init, names_what_is_wrong_with_a_path)
{
    g_autoptr(Scratch) scratch = scratch_with_app("caf\xe9.yaml", 1, 5);
    is_refused(scratch, 2, "init caf\xe9.yaml", ".yaml: this path is not UTF-8");
    is_refused(scratch, 2, "init caf\xe9.yaml --out new.yaml", "a name that ends in .lua");
    cr_assert_not(g_file_test(scratch_path(scratch, "new.yaml"), G_FILE_TEST_EXISTS));
}
