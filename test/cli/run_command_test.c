/* `run`, `check` and `replay`, from files in to files out. The expected figures come from the arithmetic
 * beside each command. */
#include <criterion/criterion.h>
#include <glib/gstdio.h>

#include "sim/output/formats/gnuplot.h"
#include "sim/output/formats/plain_text.h"
#include "test/support/program.h"

/* 140 requests a second of 10 ms are 1.4 cores; at a target of half a core, ceil(2.8) = 3 pods. */
#define STEADY "run app.yaml --load 140 --duration 10m --engine flow --set app.arrivals=even"

/* Two pods serve 200 a second, so the minutes from 20m to 23m must fail. */
#define OVERLOAD                                                                                             \
    "run app.yaml --engine flow --duration 40m --set hpa.maxReplicas=2 --set app.max_waiting=10 "            \
    "--set app.arrivals=even "                                                                               \
    "--load 'curve.spike { base = 20, peak = 600, at = \"20m\", hold = \"3m\" }'"

static Scratch *with_app(void)
{
    return scratch_with_app("app.yaml", 1, 10);
}

Test(run, the_summary_holds_what_arithmetic_gives)
{
    g_autoptr(Scratch) scratch = with_app();
    g_autoptr(json_t) result = program_json(scratch, 0, STEADY);
    cr_assert_str_eq(json_string_value(json_at(result, "format")), "hpasim-result/1");
    cr_assert(json_is_integer(json_at(result, "duration_s")));
    cr_assert_float_eq(json_number_at(result, "workloads.web.requests"), 140 * 600, 1);
    cr_assert_eq(json_number_at(result, "workloads.web.replicas.final"), 3);
    cr_assert_float_eq(json_number_at(result, "workloads.web.pod_hours"), 3.0 / 6, 1e-6);
    cr_assert(json_is_null(json_at(result, "nodes.max")));
}

Test(run, a_stat_that_does_not_exist_is_null_or_an_empty_cell)
{
    g_autoptr(Scratch) scratch = with_app();
    g_autoptr(json_t) result = program_json(scratch, 0, "run app.yaml --load 0 --duration 1s --out out");
    cr_assert(json_is_null(json_at(result, "workloads.web.latency_s.p95")));
    g_autofree char *timeline = program_file(scratch, "out/timeline.csv");
    g_auto(GStrv) rows = g_strsplit(timeline, "\n", -1);
    g_auto(GStrv) names = g_strsplit(rows[0], ",", -1);
    g_auto(GStrv) cells = g_strsplit(rows[1], ",", -1);
    cr_assert_eq(g_strv_length(cells), g_strv_length(names));
    cr_assert_str_eq(names[11], "p95_s");
    cr_assert_str_empty(cells[11]);
}

Test(run, the_screen_leads_with_the_verdict_and_names_the_worst_five_minutes)
{
    g_autoptr(Scratch) scratch = with_app();
    g_autoptr(json_t) result = program_json(scratch, 0, OVERLOAD);
    cr_assert_leq(json_number_at(result, "workloads.web.worst.start_s"), 20 * 60);
    cr_assert_geq(json_number_at(result, "workloads.web.worst.end_s"), 23 * 60);
    g_auto(Ran) ran = program_run(scratch, 0, OVERLOAD);
    cr_assert(g_str_has_prefix(ran.out, "WARNING"), "%s", ran.out);
    assert_says(ran.out, "Worst five minutes: ");
    cr_assert_str_eq(json_string_value(json_at(result, "findings.0.code")), "at-max-replicas");
    assert_says(ran.out, "at-max-replicas");
    assert_says(ran.out, "600/s ┐");
    cr_assert_null(strchr(ran.out, '\033'), "colour, though not on a terminal");
    g_auto(GStrv) lines = g_strsplit(ran.out, "\n", -1);
    for (size_t i = 0; lines[i]; i++) {
        cr_assert(plain_text_width(lines[i]) <= 100 || strstr(lines[i], " --set "), "too wide: %s", lines[i]);
    }
}

Test(run, expectations_set_the_verdict_and_the_status)
{
    g_autoptr(Scratch) scratch = with_app();
    g_auto(Ran) met = program_run(scratch, 0, STEADY " --expect p95=5s");
    cr_assert(g_str_has_prefix(met.out, "PASS"));
    g_auto(Ran) missed = program_run(scratch, 1, STEADY " --expect p95=5s --expect p50=1ms");
    cr_assert(g_str_has_prefix(missed.out, "FAIL  p50 is "));
}

/* Requests of 30 ms wait for their third period at 13 ms each; the scale-in loses some, but slows none. */
Test(run, a_missed_latency_points_to_what_made_requests_slow)
{
    g_autoptr(Scratch) scratch = with_app();
    g_auto(Ran) ran =
        program_run(scratch, 1,
                    "run app.yaml --load 5 --duration 20m --expect p95=100ms --set app.start=10 "
                    "--set requests.cpu=100m --set limits.cpu=130m --set control.endpoint_delay=10s "
                    "--set 'app.cpu_per_request=dist.fixed(\"30ms\")'");
    assert_says(ran.out, "warning no-prestop");
    cr_assert(g_regex_match_simple("See\\s+the\\s+finding\\s+throttled", ran.out, 0, 0), "%s", ran.out);
}

Test(run, many_workloads_get_a_table_with_the_worst_first)
{
    g_autoptr(Scratch) scratch = scratch_new();
    for (int i = 0; i < 25; i++) {
        g_autofree char *name = g_strdup_printf("app-%02d", i);
        g_autofree char *file = g_strdup_printf("k8s/%s.yaml", name);
        program_write_app(scratch, file, name, 1, i == 23 ? 1 : 10);
    }
    g_auto(Ran) ran = program_run(scratch, 0, "run k8s --load 300 --duration 2m --engine flow");
    assert_says(ran.out, "cost\n  app-23 ");
    assert_says(ran.out, "worst 10 of 25");
    assert_says(ran.out, "15 more workloads");
    cr_assert_null(strstr(ran.out, "┐"));
    g_auto(Ran) full = program_run(scratch, 0, "run k8s --load 300 --duration 2m --engine flow --full");
    assert_says(full.out, "\n  app-24 ");
    cr_assert_null(strstr(full.out, "--full"));
}

/* Ten services need 35 cores at their peak, and the pool stops at 32. */
Test(run, ten_services_in_a_surge_are_one_story_on_one_screen)
{
    g_autoptr(Scratch) scratch = scratch_new();
    for (int i = 0; i < 10; i++) {
        g_autofree char *name = g_strdup_printf("service-%d", i);
        g_autofree char *file = g_strdup_printf("k8s/%s.yaml", name);
        program_write_app(scratch, file, name, 2, 10);
    }
    scratch_write(
        scratch, "s.lua",
        "return { manifests = { 'k8s' }, duration = '12m', expect = { failed = '0.1%', p95 = '1s' },\n"
        "  apps = { ['*'] = { load = curve.spike { base = 8, peak = 35, at = '3m', rise = '1m', hold = '7m' "
        "},\n"
        "    cpu_per_request = '100ms', timeout = '5s', startup = '20s' } },\n"
        "  cluster = { autoscaler = 'cluster-autoscaler', pools = { { name = 'general', cpu = 4,\n"
        "    memory = '16Gi', price = 0.19, min = 5, max = 8, boot = '2m' } } } }\n");
    g_auto(Ran) ran = program_run(scratch, 1, "run s.lua");
    g_auto(GStrv) lines = g_strsplit(ran.out, "\n", -1);
    cr_expect_leq(g_strv_length(lines) - 1, 40, "%s", ran.out);
    assert_says(ran.out, "\n  cause      warning unschedulable in service-");
    assert_says(ran.out, "\n  try        --set 'cluster.pools[0].max=");
    assert_says(ran.out, "\n  gives      ");
    assert_says(ran.out, "\nAssumptions\n");
    assert_says(ran.out, " more findings");

    g_autoptr(json_t) result = program_json(scratch, 1, "run s.lua");
    g_auto(Ran) full = program_run(scratch, 1, "run s.lua --full");
    for (size_t i = 0; i < json_array_size(json_at(result, "findings")); i++) {
        json_t *finding = json_array_get(json_at(result, "findings"), i);
        g_autofree char *name = g_strdup_printf("%s in %s:", json_string_value(json_at(finding, "code")),
                                                json_string_value(json_at(finding, "workload")));
        assert_says(full.out, name);
    }
}

Test(run, the_files_agree_with_the_output_and_with_a_second_run)
{
    static const char *const FILES[] = {"summary.json", "timeline.csv", "events.jsonl"};
    g_autoptr(Scratch) scratch = with_app();
    const Surroundings no_plots = {.path = scratch_path(scratch, "empty")};
    g_auto(Ran) first = program_run_in(scratch, no_plots, 0, OVERLOAD " --json --sample 1m --out a");
    g_auto(Ran) second = program_run_in(scratch, no_plots, 0, OVERLOAD " --sample 60 --out b/c");
    assert_says(second.err, "Wrote to b/c: summary.json");
    for (size_t i = 0; i < G_N_ELEMENTS(FILES); i++) {
        g_autofree char *in_a = g_strconcat("a/", FILES[i], NULL);
        g_autofree char *in_b = g_strconcat("b/c/", FILES[i], NULL);
        g_autofree char *a = program_file(scratch, in_a);
        g_autofree char *b = program_file(scratch, in_b);
        cr_assert_str_eq(a, b);
    }
    g_autofree char *summary = program_file(scratch, "a/summary.json");
    g_autofree char *timeline = program_file(scratch, "a/timeline.csv");
    g_autofree char *events = program_file(scratch, "a/events.jsonl");
    g_auto(GStrv) rows = g_strsplit(timeline, "\n", -1);
    cr_assert_str_eq(summary, first.out);
    cr_assert_eq(g_strv_length(rows), 1 + 40 + 1);
    cr_assert(g_str_has_prefix(rows[1 + 21], "1260,web,600,"), "%s", rows[1 + 21]);
    assert_says(events, "\"reason\": \"SuccessfulRescale\"");
}

Test(run, it_draws_the_panels)
{
    if (!gnuplot_is_installed()) {
        cr_skip_test("gnuplot is not installed");
    }
    g_autoptr(Scratch) scratch = with_app();
    g_auto(Ran) ran = program_run(scratch, 0, OVERLOAD " --out out");
    assert_says(ran.err, "plot.svg, plot.png");
    g_autofree char *svg = program_file(scratch, "out/plot.svg");
    g_autofree char *png = program_file(scratch, "out/plot.png");
    static const char *const LABELS[] = {"capacity", "wanted",          "HPA sees", "tolerance",
                                         "Latency",  "Kubernetes 1.37", "</svg>"};
    for (size_t i = 0; i < G_N_ELEMENTS(LABELS); i++) {
        cr_assert(strstr(svg, LABELS[i]), "no %s", LABELS[i]);
    }
    cr_assert(strstr(svg, "font-weight=\"bold\""), "a browser would not find the font of the headings");
    cr_assert(g_str_has_prefix(png, "\x89PNG"));
}

Test(run, without_gnuplot_an_earlier_plot_does_not_stay)
{
    g_autoptr(Scratch) scratch = with_app();
    G_GNUC_UNUSED g_auto(Ran) earlier = program_run(scratch, 0, STEADY " --out out");
    scratch_write(scratch, "out/notes.txt", "mine");
    const Surroundings no_plots = {.path = scratch_path(scratch, "empty")};
    g_auto(Ran) ran = program_run_in(scratch, no_plots, 0, STEADY " --out out");
    assert_says(ran.err, "install gnuplot");
    cr_assert(scratch_has(scratch, "out/timeline.csv") && scratch_has(scratch, "out/notes.txt"));
    cr_assert_not(scratch_has(scratch, "out/plot.png"));
}

Test(run, a_failing_gnuplot_is_status_3_and_the_data_is_kept)
{
    g_autoptr(Scratch) scratch = with_app();
    const char *mock =
        scratch_write(scratch, "bin/gnuplot", "#!/bin/sh\necho unknown terminal >&2\nexit 1\n");
    cr_assert_eq(g_chmod(mock, 0700), 0);
    g_auto(Ran) ran =
        program_run_in(scratch, (Surroundings){.path = scratch_path(scratch, "bin")}, 3, STEADY " --out out");
    assert_says(ran.err, "gnuplot failed");
    assert_says(ran.out, "84,000");
    cr_assert(scratch_has(scratch, "out/summary.json"));
    cr_assert_not(scratch_has(scratch, "out/plot.svg"));
}

Test(run, what_is_in_the_way_is_named_and_left_alone)
{
    g_autoptr(Scratch) scratch = with_app();
    scratch_write(scratch, "taken", "mine");
    g_auto(Ran) no_folder = program_run(scratch, 3, STEADY " --out taken/out");
    assert_says(no_folder.err, "taken/out");
    scratch_write(scratch, "out/timeline.csv/inside", "mine");
    g_auto(Ran) no_file = program_run(scratch, 3, STEADY " --out out");
    assert_says(no_file.err, "out/timeline.csv");
    g_autoptr(GDir) folder = g_dir_open(scratch_path(scratch, "out"), 0, NULL);
    for (const char *name; (name = g_dir_read_name(folder));) {
        cr_assert(g_str_has_suffix(name, ".json") || g_str_has_suffix(name, ".csv"), "left behind: %s", name);
    }
}

Test(run, bad_input_makes_no_folder)
{
    g_autoptr(Scratch) scratch = with_app();
    g_auto(Ran) ran = program_run(scratch, 2, "run app.yaml --set hpa.maxReplicas=0 --out out");
    assert_says(ran.err, "maxReplicas");
    cr_assert_not(scratch_has(scratch, "out"));
}

Test(check, the_status_tells_sound_from_broken_from_refused)
{
    g_autoptr(Scratch) scratch = with_app();
    g_auto(Ran) sound = program_run_in(scratch, (Surroundings){.input = "app.yaml"}, 0, "check -");
    cr_assert(g_str_has_prefix(sound.out, "OK"), "%s", sound.out);
    /* The limit equals the request, so utilization cannot pass 100%. */
    g_autoptr(json_t) broken = program_json(scratch, 1, "check app.yaml --set hpa.target=120");
    cr_assert_str_eq(json_string_value(json_at(broken, "findings.0.code")), "target-unreachable");
    g_auto(Ran) refused = program_run(scratch, 2, "check app.yaml --set hpa.minReplicas=11");
    assert_says(refused.err, "minReplicas");
}

Test(replay, a_difference_from_the_recording_is_status_1)
{
    g_autoptr(Scratch) scratch = scratch_new();
    g_autofree char *text = NULL;
    cr_assert(g_file_get_contents(SOURCE_DIR "/test/data/recordings/zero-external-average.jsonl", &text, NULL,
                                  NULL));
    scratch_write(scratch, "real.jsonl", text);
    g_auto(Ran) real = program_run(scratch, 0, "replay real.jsonl");
    g_autoptr(GString) changed = g_string_new(text);
    cr_assert_eq(g_string_replace(changed, "\"observed\":{\"replicas\":3", "\"observed\":{\"replicas\":4", 1),
                 1);
    scratch_write(scratch, "changed.jsonl", changed->str);
    g_auto(Ran) differing = program_run(scratch, 1, "replay changed.jsonl");
    assert_says(differing.err, "changed.jsonl:2");
    cr_assert_str_eq(differing.out, real.out);
}
