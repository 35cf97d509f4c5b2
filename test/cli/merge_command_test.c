/* `sweep --shard` and `merge`. What is expected is always the whole sweep, run in one process. */
#include <criterion/criterion.h>
#include <gio/gio.h>

#include "test/support/program.h"

/* hpa.minReplicas=40 is over the maximum, so some rows are skipped ones. */
#define FLAGS " --vary hpa.target=40,60 --vary hpa.minReplicas=1,3,40 --seeds 2 --engine flow"
#define SWEEP "sweep scenario.lua" FLAGS
#define SCENARIO(manifests, load)                                                                            \
    "return { manifests = { '" manifests "' }, duration = '5m', expect = { p95 = '1s' },\n"                  \
    "  apps = { web = { load = " load " } } }\n"
#define TRACED "curve.trace { file = 'load.csv' } * curve.noise { sd = '10%' }"
#define TRACE "time,rps\n0,50\n100,300\n200,80\n"

static void save(Scratch *scratch, const char *file, const char *arguments)
{
    g_auto(Ran) ran = program_run(scratch, 0, arguments);
    scratch_write(scratch, file, ran.out);
}

static Scratch *with_inputs(void)
{
    Scratch *scratch = scratch_new();
    program_write_app(scratch, "app.yaml", "web", 2, 30);
    scratch_write(scratch, "load.csv", TRACE);
    scratch_write(scratch, "scenario.lua", SCENARIO("app.yaml", TRACED));
    return scratch;
}

static Scratch *with_shards(void)
{
    Scratch *scratch = with_inputs();
    save(scratch, "0.json", SWEEP " --json --shard 0/3");
    save(scratch, "1.json", SWEEP " --json --shard 1/3 --jobs 1");
    save(scratch, "2.json", SWEEP " --json --shard 2/3 --jobs 3");
    return scratch;
}

static void assert_same_output(Scratch *scratch, const char *first, const char *second)
{
    g_auto(Ran) a = program_run(scratch, 0, first);
    g_auto(Ran) b = program_run(scratch, 0, second);
    cr_assert_str_eq(a.out, b.out);
}

static void assert_same_files(Scratch *scratch, const char *whole, const char *merged)
{
    g_autoptr(GDir) folder = g_dir_open(scratch_path(scratch, whole), 0, NULL);
    size_t count = 0;
    for (const char *name; (name = g_dir_read_name(folder)); count++) {
        g_autofree char *a = g_build_filename(whole, name, NULL), *b = g_build_filename(merged, name, NULL);
        g_autofree char *expected = program_file(scratch, a), *found = program_file(scratch, b);
        cr_assert_str_eq(found, expected, "%s differs", name);
    }
    cr_assert_geq(count, 2);
}

static void assert_refused(Scratch *scratch, const char *arguments, const char *words)
{
    g_auto(Ran) ran = program_run(scratch, 2, arguments);
    assert_says(ran.err, words);
    cr_assert_str_empty(ran.out);
}

static void write_edited(Scratch *scratch, const char *from, const char *to)
{
    g_autofree char *shard = program_file(scratch, "1.json");
    g_autoptr(GString) text = g_string_new(shard);
    cr_assert_eq(g_string_replace(text, from, to, 1), 1);
    scratch_write(scratch, "edited.json", text->str);
}

Test(merge, gives_the_output_and_files_of_the_whole_sweep)
{
    g_autoptr(Scratch) scratch = with_shards();
    assert_same_output(scratch, SWEEP, "merge 2.json 0.json 1.json");
    assert_same_output(scratch, SWEEP " --json --out whole",
                       "merge 1.json 2.json 0.json --json --out merged");
    assert_same_files(scratch, "whole", "merged");
}

Test(merge, names_shards_that_are_missing_repeated_or_partial)
{
    g_autoptr(Scratch) scratch = with_shards();
    assert_refused(scratch, "merge 0.json 2.json", "share 1 of 3 is missing");
    assert_refused(scratch, "merge 0.json", "shares 1 to 2 of 3 are missing");
    assert_refused(scratch, "merge 0.json 1.json 2.json 1.json", "share 1/3 (1.json) is repeated");
    write_edited(scratch, "\"partial\":false", "\"partial\":true");
    assert_refused(scratch, "merge 0.json edited.json 2.json", "share 1/3 (edited.json) is partial");
}

static void assert_odd(Scratch *scratch, const char *sweep, const char *words)
{
    g_autofree char *arguments = g_strconcat(sweep, " --json --shard 0/3", NULL);
    g_autofree char *expected = g_strconcat("(odd.json) comes from ", words, NULL);
    save(scratch, "odd.json", arguments);
    assert_refused(scratch, "merge odd.json 1.json 2.json", expected);
}

Test(merge, notices_all_that_decides_the_result)
{
    g_autoptr(Scratch) scratch = with_shards();
    assert_odd(scratch, SWEEP " --seed 2", "different seeds");
    assert_odd(scratch, SWEEP " --vary app.startup=5s", "different --vary");
    assert_odd(scratch, SWEEP " --set hpa.maxReplicas=20", "different inputs");
    assert_odd(scratch, SWEEP " --expect p99=2s", "different inputs");
    assert_odd(scratch, SWEEP " --load 50", "different inputs");
    assert_odd(scratch, SWEEP " --kubernetes 1.33", "different inputs");
    scratch_write(scratch, "load.csv", "time,rps\n0,50\n100,301\n200,80\n");
    assert_odd(scratch, SWEEP, "different inputs");
    scratch_write(scratch, "load.csv", TRACE);
    program_write_app(scratch, "app.yaml", "web", 2, 31);
    assert_odd(scratch, SWEEP, "different inputs");
    write_edited(scratch, "\"engine\":\"flow\"", "\"engine\":\"requests\"");
    assert_refused(scratch, "merge 0.json edited.json 2.json", "a different engine");
    write_edited(scratch, "\"program\":\"hpasim ", "\"program\":\"hpasim 9");
    assert_refused(scratch, "merge 0.json edited.json 2.json", "a different version");
}

Test(merge, notices_a_changed_function)
{
    g_autoptr(Scratch) scratch = with_inputs();
    scratch_write(scratch, "scenario.lua", SCENARIO("app.yaml", "function() return 50 end"));
    save(scratch, "0.json", SWEEP " --json --shard 0/2");
    scratch_write(scratch, "scenario.lua", SCENARIO("app.yaml", "function() return 51 end"));
    save(scratch, "1.json", SWEEP " --json --shard 1/2");
    assert_refused(scratch, "merge 0.json 1.json", "different inputs");
}

Test(merge, does_not_mind_where_the_files_lie)
{
    g_autoptr(Scratch) scratch = with_shards();
    program_write_app(scratch, "elsewhere/web.yaml", "web", 2, 30);
    scratch_write(scratch, "elsewhere/load.csv", TRACE);
    scratch_write(scratch, "elsewhere/other.lua", SCENARIO("web.yaml", TRACED));
    save(scratch, "moved.json", "sweep elsewhere/other.lua" FLAGS " --json --shard 1/3");
    g_auto(Ran) ran = program_run(scratch, 0, "merge 0.json moved.json 2.json");
    assert_says(ran.out, "hpa.target");
}

Test(merge, refuses_what_is_no_shard)
{
    g_autoptr(Scratch) scratch = with_shards();
    save(scratch, "whole.json", SWEEP " --json");
    assert_refused(scratch, "merge whole.json", "not a shard");
    scratch_write(scratch, "empty.json", "");
    assert_refused(scratch, "merge empty.json", "empty.json: empty");
    write_edited(scratch, "hpasim-share/1", "hpasim-share/2");
    assert_refused(scratch, "merge edited.json", "expected hpasim-share/1");
    write_edited(scratch, "\"index\":1", "\"index\":0");
    assert_refused(scratch, "merge edited.json", "belongs to another shard");
    assert_refused(scratch, SWEEP " --shard 3/3", "--shard");
    assert_refused(scratch, SWEEP " --shard 1", "--shard");
}

/* With more shards than combinations, and with braces and quotes that parallel must leave alone. */
Test(merge, the_recipe_for_gnu_parallel_gives_the_whole_sweep)
{
    g_autofree char *parallel = g_find_program_in_path("parallel");
    if (!parallel) {
        cr_skip_test("GNU parallel is not installed");
    }
    g_autoptr(Scratch) scratch = with_inputs();
    g_autoptr(GSubprocessLauncher) launcher = g_subprocess_launcher_new(G_SUBPROCESS_FLAGS_STDOUT_SILENCE);
    g_subprocess_launcher_set_cwd(launcher, scratch_path(scratch, "."));
    g_subprocess_launcher_setenv(launcher, "HPASIM", HPASIM_BINARY, TRUE);
    g_subprocess_launcher_setenv(launcher, "HOME", scratch_path(scratch, "."), TRUE);
    g_subprocess_launcher_unsetenv(launcher, "PARALLEL");
    g_autoptr(GSubprocess) recipe = g_subprocess_launcher_spawn(
        launcher, NULL, SOURCE_DIR "/scripts/recipes/parallel-sweep", "4", "my shares", "scenario.lua",
        "--vary", "hpa.target=40,50,60", "--set", "hpa.behavior={}", "--load",
        "curve.step { from = 10, to = 90, at = \"1m\" }", NULL);
    cr_assert(recipe && g_subprocess_wait_check(recipe, NULL, NULL));
    g_auto(Ran) whole = program_run(scratch, 0,
                                    "sweep scenario.lua --vary hpa.target=40,50,60 --set hpa.behavior={} "
                                    "--load 'curve.step { from = 10, to = 90, at = \"1m\" }' --out whole");
    assert_says(whole.out, "hpa.target");
    assert_same_files(scratch, "whole", "my shares/merged");
}

Test(merge, the_release_of_kubernetes_comes_through_a_shard)
{
    g_autoptr(Scratch) scratch = with_inputs();
    save(scratch, "0.json", SWEEP " --kubernetes 1.33 --json --shard 0/1");
    g_autoptr(json_t) merged = program_json(scratch, 0, "merge 0.json");
    cr_assert_str_eq(json_string_value(json_at(merged, "kubernetes")), "1.33");
}

Test(merge_command, names_the_earlier_version_that_made_all_the_shards)
{
    g_autoptr(Scratch) scratch = scratch_new();
    g_autoptr(json_t) merged =
        program_json(scratch, 0,
                     "merge '" SOURCE_DIR "/test/compatibility/0.1/share-0.json' '" SOURCE_DIR
                     "/test/compatibility/0.1/share-1.json'");
    assert_says(json_string_value(json_at(merged, "assumptions.0")), "made by hpasim 0.1.0");
}
