/* Help, flags and exit statuses. The statuses are those of docs/commands.md. */
#include <criterion/criterion.h>
#include <fcntl.h>
#include <unistd.h>

#include "sim/cli/command_table.h"
#include "test/support/program.h"

Test(usage, every_command_has_help_with_an_example)
{
    g_autoptr(Scratch) scratch = scratch_new();
    g_auto(Ran) overview = program_run(scratch, 0, "--help");
    for (const Command *command = COMMANDS; command->name; command++) {
        g_autofree char *arguments = g_strconcat(command->name, " --help", NULL);
        g_auto(Ran) help = program_run(scratch, 0, arguments);
        assert_says(help.out, command->examples[0]);
        assert_says(overview.out, command->summary);
        cr_assert_str_empty(help.err);
    }
    g_auto(Ran) version = program_run(scratch, 0, "--version");
    cr_assert_str_eq(version.out, "hpasim " HPASIM_VERSION "\n");
}

/* Which command takes which flag is left to `help`, which the tables generate. */
Test(usage, the_manual_names_every_command_and_flag)
{
    g_autofree char *manual = NULL;
    cr_assert(g_file_get_contents(SOURCE_DIR "/docs/commands.md", &manual, NULL, NULL));
    for (const Command *command = COMMANDS; command->name; command++) {
        g_autofree char *pattern = g_strdup_printf("^\\|[^|]*`%s`", command->name);
        cr_expect(g_regex_match_simple(pattern, manual, G_REGEX_MULTILINE, 0),
                  "docs/commands.md has no row for %s", command->name);
    }
    for (FlagId id = 0; id < FLAG_HELP; id++) {
        g_autofree char *pattern = g_strdup_printf("%s[ `]", FLAGS[id].name);
        cr_expect(g_regex_match_simple(pattern, manual, 0, 0), "docs/commands.md lacks %s", FLAGS[id].name);
    }
}

Test(usage, mistakes_are_named)
{
    static const struct {
        const char *arguments, *message;
    } CASES[] = {
        {"rnu app.yaml", "did you mean \"run\""},
        {"run", "no file given"},
        {"run app.yaml --laod 5", "did you mean \"--load\""},
        {"run app.yaml --load", "--load"},
        {"run app.yaml --seeds 3", "run has no flag --seeds, which belongs to compare, "},
        {"run app.yaml --seed -1", "--seed: found \"-1\""},
        {"run app.yaml --seed 1.5", "whole number"},
        {"run app.yaml --seed 1 --seed 2", "--seed: given twice"},
        {"run app.yaml --jobs 0", "--jobs"},
        {"run app.yaml --engine flwo", "flow"},
        {"run app.yaml --sample 1500ms", "whole seconds"},
        {"run app.yaml --sample 0", "--sample"},
        {"run app.yaml --out ''", "--out: empty"},
        {"run app.yaml --set 'hpa.target=\xff'", "UTF-8"},
        {"run app.yaml --out --json", "--out: followed by another flag"},
        {"run nowhere.yaml", "nowhere.yaml"},
        {"run 'no\033[2Jwhere.yaml'", "no\xef\xbf\xbd[2Jwhere.yaml"},
        {"compare app.yaml", "--policy"},
        {"compare app.yaml --policy baseline=app.yaml", "baseline"},
        {"completion", "nothing given"},
        {"completion csh", "zsh"},
        {"manpage run", "expected nothing more"},
        {"help rnu", "did you mean \"run\""},
        {"replay a.jsonl b.jsonl", "one recording"},
    };
    g_autoptr(Scratch) scratch = scratch_new();
    program_write_app(scratch, "app.yaml", "web", 1, 5);
    for (size_t i = 0; i < G_N_ELEMENTS(CASES); i++) {
        g_auto(Ran) ran = program_run(scratch, 2, CASES[i].arguments);
        assert_says(ran.err, CASES[i].message);
        cr_assert_str_empty(ran.out);
    }
}

Test(usage, a_seed_is_decimal_and_a_file_may_follow_two_dashes)
{
    g_autoptr(Scratch) scratch = scratch_new();
    program_write_app(scratch, "-é.yaml", "web", 1, 5);
    g_auto(Ran) ran = program_run(scratch, 0, "run --seed=010 --load 5 --duration 1m --json -- -é.yaml");
    assert_says(ran.out, "\"seed\": 10,");
}

Test(usage, a_full_disk_is_status_3)
{
    const int full = open("/dev/full", O_WRONLY);
    if (full < 0) {
        cr_skip_test("this system has no /dev/full");
    }
    g_autoptr(Scratch) scratch = scratch_new();
    g_auto(Ran) ran = program_run_in(scratch, (Surroundings){.output_fd = full}, 3, "--version");
    assert_says(ran.err, "standard output");
}

Test(usage, a_closed_pipe_is_status_3_without_a_word)
{
    int ends[2];
    cr_assert_eq(pipe(ends), 0);
    close(ends[0]);
    g_autoptr(Scratch) scratch = scratch_new();
    g_auto(Ran) ran = program_run_in(scratch, (Surroundings){.output_fd = ends[1]}, 3, "--help");
    cr_assert_str_empty(ran.err);
}
