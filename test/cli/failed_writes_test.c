/* A full disk, a closed pipe, a signal or a file in the way: the exit status says so, and the folder is as it
 * was. Signals come from a stand-in for gnuplot or from the test itself, at a known step. */
#include <criterion/criterion.h>
#include <fcntl.h>
#include <glib/gstdio.h>
#include <signal.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include "sim/cli/dispatch.h"
#include "sim/cli/progress.h"
#include "sim/output/formats/file_set.h"
#include "test/support/program.h"
#include "test/support/silent_progress.h"

#define APP " app.yaml --load 100 --duration 2m --engine flow"
#define SWEEP "sweep" APP " --seeds 1 --jobs 1 --vary hpa.target=40..80:5"
#define TUNE "tune" APP " --seeds 2 --jobs 1 --vary hpa.target=30..90:5 --expect failed=50%"
#define FIT "fit app.yaml --observed seen.csv --engine flow --seeds 1"

static const char *const WRITERS[] = {
    "run" APP " --out out", "compare" APP " --seeds 2 --policy same=app.yaml --out out",
    SWEEP " --out out",     "merge share.json --out out",
    TUNE " --out out",      FIT " --out out",
    "learn 1 --export out",
};

/* With no gnuplot on the PATH until a test puts one there. */
static Scratch *with_inputs(void)
{
    Scratch *scratch = scratch_new();
    program_write_app(scratch, "app.yaml", "web", 1, 10);
    g_autoptr(GString) seen = g_string_new("t,rps,cpu_cores,replicas\n");
    for (int row = 0; row < 40; row++) {
        const int rps = 60 + 30 * (row / 10);
        g_string_append_printf(seen, "%d,%d,%g,%d\n", 30 * row, rps, rps / 100.0, rps / 50 + 1);
    }
    scratch_write(scratch, "seen.csv", seen->str);
    g_setenv("PATH", scratch_path(scratch, "bin"), TRUE);
    g_auto(Ran) share = program_run(scratch, 0, SWEEP " --shard 0/1 --json");
    scratch_write(scratch, "share.json", share.out);
    signal(SIGINT, SIG_DFL);
    return scratch;
}

static void run(Scratch *scratch, int status, const char *arguments, const char *complaint)
{
    g_auto(Ran) ran = program_run(scratch, status, arguments);
    assert_says(ran.err, complaint);
}

static int by_name(const void *a, const void *b)
{
    return strcmp(*(char *const *)a, *(char *const *)b);
}

/* The names in `out`, hidden ones too, and with `contents` a checksum of each file in place of folders. */
static char *listing(Scratch *scratch, bool contents)
{
    g_autoptr(GPtrArray) lines = g_ptr_array_new_null_terminated(1, g_free, TRUE);
    g_autoptr(GDir) folder = g_dir_open(scratch_path(scratch, "out"), 0, NULL);
    for (const char *name; (name = g_dir_read_name(folder));) {
        g_autofree char *path = g_build_filename(scratch_path(scratch, "out"), name, NULL);
        g_autofree char *text = NULL;
        g_file_get_contents(path, &text, NULL, NULL);
        if (!g_str_equal(name, "partial")) {
            g_ptr_array_add(lines, contents ? g_strdup_printf("%s:%x", name, g_str_hash(text ? text : ""))
                                            : g_strdup(name));
        }
    }
    g_ptr_array_sort(lines, by_name);
    return g_strjoinv(" ", (char **)lines->pdata);
}

static void assert_listing(Scratch *scratch, bool contents, const char *expected)
{
    g_autofree char *found = listing(scratch, contents);
    cr_assert_str_eq(found, expected);
}

static void limit_file_size(rlim_t bytes)
{
    struct rlimit limit;
    cr_assert_eq(getrlimit(RLIMIT_FSIZE, &limit), 0);
    limit.rlim_cur = MIN(bytes, limit.rlim_max);
    cr_assert_eq(setrlimit(RLIMIT_FSIZE, &limit), 0);
}

static void put_gnuplot(Scratch *scratch, const char *commands)
{
    g_autofree char *script = g_strconcat("#!/bin/sh\n", commands, "\n", NULL);
    cr_assert_eq(g_chmod(scratch_write(scratch, "bin/gnuplot", script), 0700), 0);
}

static GStrv words_of(const char *line)
{
    GStrv words = NULL;
    cr_assert(g_shell_parse_argv(line, NULL, &words, NULL));
    return words;
}

Test(failed_writes, a_full_disk_leaves_the_earlier_result)
{
    g_autoptr(Scratch) scratch = with_inputs();
    run(scratch, 0, TUNE " --seed 7 --out out", "patch.yaml");
    g_autofree char *before = listing(scratch, true);
    limit_file_size(2500); /* the first files of several commands fit */
    for (size_t i = 0; i < G_N_ELEMENTS(WRITERS); i++) {
        run(scratch, 3, WRITERS[i], "cannot write: File too large");
        assert_listing(scratch, true, before);
    }
    limit_file_size(RLIM_INFINITY);
}

Test(failed_writes, a_closed_pipe_or_a_full_standard_output_is_status_3)
{
    g_autoptr(Scratch) scratch = with_inputs();
    const char *const printers[] = {
        "run" APP,        SWEEP " --json", "merge share.json", TUNE, FIT, "explain" APP,
        "check app.yaml", "learn",         "serve --port 0"};
    for (size_t i = 0; i < G_N_ELEMENTS(printers); i++) {
        int ends[2];
        cr_assert_eq(pipe(ends), 0);
        close(ends[0]);
        g_auto(Ran) piped = program_run_in(scratch, (Surroundings){.output_fd = ends[1]}, 3, printers[i]);
        cr_assert(*piped.err == '\0' || g_str_has_prefix(printers[i], "serve"), "%s", piped.err);
        const int full = open("/dev/full", O_WRONLY);
        if (full >= 0) {
            g_auto(Ran) ran = program_run_in(scratch, (Surroundings){.output_fd = full}, 3, printers[i]);
            assert_says(ran.err, "standard output: cannot write");
        }
    }
}

Test(failed_writes, a_signal_while_gnuplot_draws_ends_it_with_nothing_changed)
{
    g_autoptr(Scratch) scratch = with_inputs();
    run(scratch, 0, "run" APP " --seed 7 --out out", "Wrote");
    g_autofree char *before = listing(scratch, true);
    for (size_t i = 0; i < G_N_ELEMENTS(WRITERS); i++) {
        if (g_str_has_prefix(WRITERS[i], "learn")) {
            continue; /* it draws nothing */
        }
        /* As a terminal does, to both. */
        put_gnuplot(scratch, i % 2 ? "kill -TERM $PPID $$" : "kill -INT $PPID $$");
        g_autofree char *line = g_strconcat("'" HPASIM_BINARY "' ", WRITERS[i], NULL);
        g_auto(GStrv) words = words_of(line);
        int status = 0;
        g_autofree char *said = NULL;
        cr_assert(g_spawn_sync(scratch_path(scratch, "."), words, NULL, G_SPAWN_STDOUT_TO_DEV_NULL, NULL,
                               NULL, NULL, &said, &status, NULL));
        if (g_str_has_prefix(WRITERS[i], "sweep") || g_str_has_prefix(WRITERS[i], "tune")) {
            cr_assert(WIFEXITED(status) && WEXITSTATUS(status) == 3, "%s", WRITERS[i]);
            cr_assert_eq(strstr(said, "Ctrl-C again") != NULL, i % 2 == 0, "%s", said);
            g_autofree char *kept = program_file(scratch, "out/partial/summary.json");
            assert_says(kept, g_str_has_prefix(WRITERS[i], "sweep") ? "hpasim-sweep" : "hpasim-tune");
        } else {
            cr_assert(WIFSIGNALED(status) && WTERMSIG(status) == (i % 2 ? SIGTERM : SIGINT), "%s",
                      WRITERS[i]);
        }
        assert_listing(scratch, true, before);
    }
}

typedef struct {
    Progress progress;
    ProgressBar bar;
    int asked, signal_number;
} Impatient;

static bool signal_at_the_sixth_job(Progress *progress)
{
    Impatient *impatient = (Impatient *)progress;
    if (++impatient->asked == 6) {
        raise(impatient->signal_number);
        raise(SIGTERM); /* as `timeout` does; it changes nothing */
    }
    return impatient->bar.progress.interrupted(&impatient->bar.progress);
}

static void interrupt(const char *search, int signal_number)
{
    g_autoptr(Scratch) scratch = with_inputs();
    g_autofree char *line = g_strconcat(search, " --out out", NULL);
    run(scratch, 0, line, "Wrote");
    g_autofree char *before = listing(scratch, true);
    cr_assert_eq(g_chdir(scratch_path(scratch, ".")), 0);
    Impatient impatient = {
        {show_nothing, signal_at_the_sixth_job}, progress_bar_new(false), 0, signal_number};
    g_auto(GStrv) words = words_of(line);
    g_auto(Outcome) outcome = outcome_new();
    g_autoptr(GError) error = NULL;
    cr_assert_not(dispatch(words, (ScreenStyle){.width = 100}, &impatient.progress, &outcome, &error));
    cr_assert(g_error_matches(error, HPASIM_ERROR, ERROR_SYSTEM));
    assert_says(outcome.text->str, "PARTIAL");
    cr_expect_not(g_regex_match_simple("^.{101}", outcome.text->str, G_REGEX_MULTILINE, 0), "%s",
                  outcome.text->str);
    assert_listing(scratch, true, before);
    g_autofree char *summary = program_file(scratch, "out/partial/summary.json");
    assert_says(summary, "\"partial\": true");
    assert_says(summary, "\"cost\"");
    cr_assert_not(g_file_test("out/partial/patch.yaml", G_FILE_TEST_EXISTS));
    run(scratch, 0, line, "out/partial holds an earlier, incomplete result");
}

Test(failed_writes, an_interrupted_sweep_is_kept_beside_the_earlier_one)
{
    interrupt(SWEEP, SIGTERM);
}

Test(failed_writes, an_interrupted_tune_is_kept_without_a_patch)
{
    interrupt(TUNE, SIGINT);
}

/* A file past the limit raises SIGXFSZ, which here is left to end the process. */
Test(failed_writes, a_signal_in_the_middle_of_writing_waits_for_the_clean_up)
{
    g_autoptr(Scratch) scratch = scratch_new();
    scratch_write(scratch, "out/a", "ours, earlier");
    g_autofree char *before = listing(scratch, true);
    g_autoptr(FileSet) set = file_set_new();
    file_set_put(set, "a", "^ours", g_string_new("ours"));
    file_set_put(set, "b", "^ours", g_string_new("ours, and too long"));
    const pid_t child = fork();
    if (child == 0) {
        setrlimit(RLIMIT_CORE, &(struct rlimit){0, 0});
        setrlimit(RLIMIT_FSIZE, &(struct rlimit){10, 10});
        signal(SIGXFSZ, SIG_DFL);
        _exit(file_set_write(set, scratch_path(scratch, "out"), NULL));
    }
    int status = 0;
    cr_assert(waitpid(child, &status, 0) == child && WIFSIGNALED(status) && WTERMSIG(status) == SIGXFSZ);
    assert_listing(scratch, true, before);
}

Test(failed_writes, a_failed_rename_brings_the_earlier_files_back)
{
    g_autoptr(Scratch) scratch = scratch_new();
    scratch_write(scratch, "out/a", "ours, earlier");
    scratch_write(scratch, "out/stale", "ours, earlier");
    g_autofree char *before = listing(scratch, true);
    g_autofree char *too_long = g_strnfill(1000, 'x');
    g_autoptr(FileSet) set = file_set_new();
    file_set_put(set, "stale", "^ours", NULL);
    file_set_put(set, "a", "^ours", g_string_new("ours"));
    file_set_put(set, "b", "^ours", g_string_new("ours"));
    file_set_put(set, too_long, "^ours", g_string_new("ours"));
    cr_assert_not(file_set_write(set, scratch_path(scratch, "out"), NULL));
    assert_listing(scratch, true, before);
}

Test(failed_writes, only_our_own_stale_files_go)
{
    g_autoptr(Scratch) scratch = with_inputs();
    run(scratch, 0, TUNE " --out out", "patch.yaml");
    run(scratch, 0, "run" APP " --out out", "Wrote");
    assert_listing(scratch, false,
                   "events.jsonl patch.yaml report.html summary.json summary.md timeline.csv");
    scratch_write(scratch, "out/summary.md", "mine");
    run(scratch, 0, SWEEP " --out out", "Wrote");
    assert_listing(scratch, false, "candidates.csv patch.yaml summary.json summary.md");
}

Test(failed_writes, a_file_of_the_users_is_never_replaced)
{
    static const struct {
        const char *file, *command;
    } CASES[] = {{"out/summary.md", "run" APP " --out out"},
                 {"out/patch.yaml", TUNE " --out out"},
                 {"out/scenario.lua", FIT " --out out"},
                 {"out/index.html", "learn 1 --export out"}};
    g_autoptr(Scratch) scratch = with_inputs();
    for (size_t i = 0; i < G_N_ELEMENTS(CASES); i++) {
        run(scratch, 0, CASES[i].command, "Wrote");
        run(scratch, 0, CASES[i].command, "Wrote");
        g_autofree char *ours = program_file(scratch, CASES[i].file);
        g_autofree char *edited = g_strconcat(ours, "\n", NULL);
        scratch_write(scratch, CASES[i].file, strstr(ours, "unedited") ? edited : "mine");
        g_autofree char *before = listing(scratch, true);
        run(scratch, 3, CASES[i].command, "will not replace");
        assert_listing(scratch, true, before);
        scratch_write(scratch, CASES[i].file, ours);
    }
}

Test(failed_writes, a_refusal_names_its_cause_and_the_way_out)
{
    g_autoptr(Scratch) scratch = with_inputs();
    scratch_write(scratch, "out/timeline.csv", "\xef\xbb\xbft,workload,rps,hpa_sees,p95_s\n");
    run(scratch, 3, "run" APP " --out out",
        "saved again by another program, so hpasim will not replace it; delete");
    cr_assert_eq(g_chmod(scratch_path(scratch, "out/timeline.csv"), 0), 0);
    if (geteuid() != 0) {
        run(scratch, 3, "run" APP " --out out", "cannot read it");
    }
    scratch_write(scratch, "other/summary.md/notes", "mine");
    run(scratch, 3, "run" APP " --out other", "a folder");
}

Test(failed_writes, gnuplot_gets_its_script_though_standard_input_is_closed)
{
    g_autoptr(Scratch) scratch = with_inputs();
    put_gnuplot(scratch, "read -r line && echo \"$line\" >heard; exit 1");
    char *words[] = {"/bin/sh", "-c", "'" HPASIM_BINARY "' run" APP " --out out <&- >/dev/null 2>&1", NULL};
    cr_assert(g_spawn_sync(scratch_path(scratch, "."), words, NULL, 0, NULL, NULL, NULL, NULL, NULL, NULL));
    cr_assert(g_file_test(scratch_path(scratch, "heard"), G_FILE_TEST_EXISTS));
}

Test(failed_writes, an_input_is_never_replaced_or_removed)
{
    g_autoptr(Scratch) scratch = with_inputs();
    run(scratch, 0, FIT " --out out", "Wrote");
    run(scratch, 0, "run out/scenario.lua --engine flow --out out", "Wrote");
    g_autofree char *before = listing(scratch, true);
    run(scratch, 2, "fit out/scenario.lua --observed seen.csv --out out", "this input");
    run(scratch, 2,
        "sweep app.yaml --load out/timeline.csv --load-column rps --vary hpa.target=50 --out ./out/",
        "this input");
    run(scratch, 2, "run app.yaml --load 'curve.trace{file=\"out/timeline.csv\",column=\"rps\"}' --out out",
        "this input");
    scratch_write(scratch, "again.lua",
                  "return { apps = { web = { load = 2 * curve.trace { file = 'out/timeline.csv', column = "
                  "'rps' } } } }");
    run(scratch, 2, "run again.lua app.yaml --out out", "this input");
    assert_listing(scratch, true, before);
}
