/* Completion in the real shells, with Tab pressed on a terminal, and the man page in the real man. */
#include <criterion/criterion.h>

#include "sim/cli/command_table.h"
#include "test/support/program.h"

/* What is typed, and the arguments that the program then gets. */
static const char *const PRESSES[][2] = {
    {"swe\t", "sweep"},
    {"--vers\t", "--version"},
    {"run --load-val\t", "run --load-values"},
    {"sweep --sha\t", "sweep --shard"},
    {"check --engi\t", "check --engi"}, /* not a flag of this command */
    {"run --engine fl\t", "run --engine flow"},
    {"run --engine=req\t", "run --engine=requests"},
    {"run --json my\t", "run --json my app.yaml"},
    {"run --load tr\t", "run --load traffic.csv"},
    {"run --seed tr\t", "run --seed tr"},
    {"run --out re\t", "run --out results"},
    {"learn cold\t", "learn cold-starts"},
    {"learn own\t", "learn own.lua"},
    {"help tu\t", "help tune"},
    {"completion z\t", "completion zsh"},
};

static void need(const char *program)
{
    g_autofree char *path = g_find_program_in_path(program);
    if (!path) {
        cr_skip_test("%s is not installed", program);
    }
}

/* Standard output and error of a command for sh. */
static char *output_of(Scratch *scratch, const char *command)
{
    g_autofree char *joined = g_strdup_printf("{ %s; } 2>&1", command);
    char *arguments[] = {"sh", "-c", joined, NULL}, *output = NULL;
    cr_assert(g_spawn_sync(scratch_path(scratch, "."), arguments, NULL, G_SPAWN_SEARCH_PATH, NULL, NULL,
                           &output, NULL, NULL, NULL));
    return output;
}

/* `set_up` loads the file `completion`, and makes `hpasim` add its arguments to the file `got`. */
static void press_tab(const char *shell, const char *options, const char *set_up)
{
    need(shell);
    need("script");
    g_autoptr(Scratch) scratch = scratch_new();
    g_autofree char *arguments = g_strconcat("completion ", shell, NULL);
    g_auto(Ran) ran = program_run(scratch, 0, arguments);
    scratch_write(scratch, "completion", ran.out);
    scratch_write(scratch, "functions/_hpasim", ran.out);
    const char *const files[] = {"my app.yaml", "traffic.csv", "own.lua", "results/plot.svg", "report.txt"};
    for (size_t i = 0; i < G_N_ELEMENTS(files); i++) {
        scratch_write(scratch, files[i], "");
    }
    g_autoptr(GString) keys = g_string_new(set_up);
    g_autoptr(GString) expected = g_string_new(NULL);
    for (size_t i = 0; i < G_N_ELEMENTS(PRESSES); i++) {
        g_string_append_printf(keys, "\nhpasim %s", PRESSES[i][0]);
        g_string_append_printf(expected, "%s\n", PRESSES[i][1]);
    }
    scratch_write(scratch, "keys", g_string_append(keys, "\nexit\n")->str);
    g_autofree char *command = g_strdup_printf(
        "HOME=$PWD TERM=dumb timeout 60 script -qc '%s %s' /dev/null <keys >screen; sed 's,/$,,' got", shell,
        options);
    g_autofree char *got = output_of(scratch, command);
    cr_assert_str_eq(got, expected->str, "%s gave:\n%s", shell, got);
}

Test(completion, works_in_bash)
{
    press_tab("bash", "--norc", "source completion; hpasim() { echo \"$*\" >>got; }");
}

Test(completion, works_in_zsh_when_sourced)
{
    press_tab("zsh", "-f",
              "autoload compinit; compinit -u -D; source ./completion; hpasim() { echo \"$*\" >>got; }");
}

Test(completion, works_in_zsh_from_fpath)
{
    press_tab("zsh", "-f",
              "fpath+=$PWD/functions; autoload compinit; compinit -u -D; hpasim() { echo \"$*\" >>got; }");
}

Test(completion, works_in_fish)
{
    press_tab("fish", "--no-config", "source completion; function hpasim; echo \"$argv\" >>got; end");
}

Test(completion, offers_only_values_that_are_accepted)
{
    g_autoptr(Scratch) scratch = scratch_new();
    program_write_app(scratch, "app.yaml", "web", 1, 5);
    scratch_write(scratch, "load.csv", "t,load\n0,1\n10,2\n20,3\n");
    for (FlagId id = 0; id < FLAG_COUNT; id++) {
        const Offer *offer = &FLAGS[id].offer;
        g_auto(GStrv) words = offer->list ? offer->list() : g_strdupv((char **)offer->words);
        for (char **word = words; word && *word; word++) {
            const bool of_run = command_flags(command_find("run", NULL)) >> id & 1;
            g_autofree char *arguments =
                g_strdup_printf("%s app.yaml --load load.csv %s %s",
                                of_run ? "run" : "tune --vary hpa.target=60", FLAGS[id].name, *word);
            g_auto(Ran) ran = program_run(scratch, 0, arguments);
            cr_assert_str_not_empty(ran.out);
        }
    }
}

Test(manpage, has_every_example_and_flag_as_typed_and_no_warning)
{
    need("man");
    g_autoptr(Scratch) scratch = scratch_new();
    g_auto(Ran) ran = program_run(scratch, 0, "manpage");
    scratch_write(scratch, "hpasim.1", ran.out);
    g_autofree char *warnings =
        output_of(scratch, "MANWIDTH=80 LC_ALL=C.UTF-8 man --warnings=w -l hpasim.1 >page");
    cr_assert_str_empty(warnings, "%s", warnings);
    g_autofree char *page = output_of(scratch, "MANWIDTH=200 LC_ALL=C.UTF-8 man -l hpasim.1");
    for (const Command *command = COMMANDS; command->name; command++) {
        for (const char *const *example = command->examples; *example; example++) {
            assert_says(page, *example);
        }
    }
    for (FlagId id = 0; id < FLAG_COUNT; id++) {
        assert_says(page, FLAGS[id].help);
    }
}
