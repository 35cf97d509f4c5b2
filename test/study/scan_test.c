/* A scan of measurements that are made by a formula: three pods, 10 ms of CPU a request, 900Mi each. */
#include <criterion/criterion.h>
#include <math.h>

#include "sim/input/document/yaml_text.h"
#include "sim/output/formats/file_mark.h"
#include "sim/output/formats/yaml_out.h"
#include "sim/output/scan/redaction.h"
#include "sim/output/scan/scan_output.h"
#include "sim/output/scan/scan_text.h"
#include "sim/study/scan/scan_live.h"
#include "test/support/program.h"

#define MIB (1024.0 * 1024)

enum {
    STEP_S = 600,
    DAY_ROWS = 86400 / STEP_S,
};

static Collected *fetch(void *source, const CollectTarget *target, GError **error)
{
    (void)source;
    (void)error;
    Observed *observed = observed_new(g_str_equal(target->name, "young") ? DAY_ROWS : 2 * DAY_ROWS, STEP_S);
    observed->dated = true;
    observed->starts_at_unix_s = 1772409600;
    double *rps = observed->series[OBSERVED_RPS] = g_new(double, observed->count);
    double *cpu = observed->series[OBSERVED_CPU_CORES] = g_new(double, observed->count);
    double *replicas = observed->series[OBSERVED_REPLICAS] = g_new(double, observed->count);
    for (size_t row = 0; row < observed->count; row++) {
        const bool later = row >= DAY_ROWS;
        rps[row] = 20 + 10 * sin(2 * G_PI * (double)row / DAY_ROWS);
        cpu[row] = rps[row] * (later && g_str_equal(target->name, "slower") ? 0.03 : 0.01);
        replicas[row] = later && g_str_equal(target->name, "moved") ? 5 : 3;
    }
    Collected *collected = g_new(Collected, 1);
    *collected = (Collected){
        .observed = observed,
        .containers = g_memdup2(&(MeasuredUse){900 * MIB, 0.2 / 3, 0.2 / 3, 0.1}, sizeof(MeasuredUse)),
        .notes = g_ptr_array_new_with_free_func(g_free)};
    return collected;
}

static Scan *scan_of(Scratch *scratch, const char *const *names)
{
    g_autoptr(GString) text = g_string_new(NULL);
    for (; *names; names++) {
        g_string_append_printf(text,
                               "---\n{apiVersion: apps/v1, kind: Deployment, metadata: {name: %s}, spec: "
                               "{replicas: 3, selector: {matchLabels: {app: a}},"
                               " template: {metadata: {labels: {app: a}}, spec: {containers: [{name: app, "
                               "image: a, env: [{name: A, value: hunter2}],"
                               " resources: {requests: {cpu: 1, memory: 512Mi}}}]}}}}\n",
                               *names);
    }
    char *files[] = {(char *)scratch_write(scratch, "app.yaml", text->str), NULL};
    g_autoptr(GError) error = NULL;
    g_autoptr(Inputs) inputs = inputs_load(&(InputOptions){.files = files}, &error);
    cr_assert(inputs, "%s", error->message);
    Scan *scan = scan_new();
    scan->source = g_strdup("a formula");
    cr_assert(scan_run(scan, inputs, NULL, fetch, NULL, &(ScanPlan){.seed = 1, .skip_drills = true}, &error));
    return scan;
}

Test(scan, each_workload_that_cannot_be_judged_says_why)
{
    g_autoptr(Scratch) scratch = scratch_new();
    g_autoptr(Scan) scan = scan_of(scratch, FIELD_WORDS("moved", "slower", "young"));
    const char *const reasons[] = {"something else scales it", "The fit is poor", "Too little data"};
    for (size_t i = 0; i < G_N_ELEMENTS(reasons); i++) {
        const ScanWorkload *workload = scan->workloads->pdata[i];
        cr_expect(workload->verdict == SCAN_UNJUDGED && value_count(workload->settings) == 0);
        assert_says(workload->why, reasons[i]);
    }
}

Test(scan, memory_rises_over_the_peak_and_the_folder_works_offline_without_secrets)
{
    g_autoptr(Scratch) scratch = scratch_new();
    g_autoptr(Scan) scan = scan_of(scratch, FIELD_WORDS("web"));
    const ScanWorkload *web = scan->workloads->pdata[0];
    cr_assert(web->verdict == SCAN_CHANGE, "%s", web->why);
    cr_expect_eq(scan_risk(web), RISK_MEMORY_OVER_REQUEST);
    char *unit;
    const double amount = g_ascii_strtod(value_string(value_get(web->settings, "requests.memory")), &unit);
    cr_expect_geq(amount * (*unit == 'G' ? 1024 : 1), 900 * (1 + SCAN_MARGIN));

    g_autoptr(GPtrArray) notes = g_ptr_array_new_with_free_func(g_free);
    g_autoptr(GError) error = NULL;
    cr_assert(scan_files_write(scratch_path(scratch, "out"), scan, "hpasim scan", notes, &error), "%s",
              error->message);
    g_autoptr(GDir) listing = g_dir_open(scratch_path(scratch, "out/web"), 0, NULL);
    for (const char *name; (name = g_dir_read_name(listing));) {
        g_autofree char *path = g_build_filename("out/web", name, NULL);
        g_autofree char *text = program_file(scratch, path);
        cr_expect(!strstr(text, "hunter2"), "%s holds the password", name);
    }
    g_autofree char *comment = program_file(scratch, "out/web/summary.md");
    assert_says(comment, "\n\n    apiVersion: apps/v1\n    kind: Deployment\n");
    g_autoptr(json_t) fit = program_json(
        scratch, 0,
        "fit out/web/scenario.lua --observed out/web/measurements.csv --seeds 1 --engine flow --out refit");
    for (const char *const *file =
             FIELD_WORDS("out/web/fitted-manifests.yaml", "refit/fitted-manifests.yaml");
         *file; file++) {
        g_autofree char *manifests = program_file(scratch, *file);
        g_autoptr(Value) documents = yaml_text_documents(manifests, "written", NULL, &error);
        cr_expect(value_count(documents) == 1 && value_kind(value_at(documents, 0)) == VALUE_LIST,
                  "kubectl could apply %s", *file);
    }
    cr_expect_float_eq(json_number_at(fit, "app.cpu_per_request"), 0.01, 0.0005);
}

Test(scan, a_workload_without_data_or_with_too_little_keeps_its_earlier_folder)
{
    for (int has_data = 0; has_data < 2; has_data++) {
        g_autoptr(Scratch) scratch = scratch_new();
        g_autoptr(Scan) scan = scan_of(scratch, FIELD_WORDS("young"));
        ScanWorkload *young = scan->workloads->pdata[0];
        if (!has_data) {
            g_clear_pointer(&young->observed, observed_free);
        }
        g_autoptr(GString) earlier = g_string_new("earlier\n");
        file_seal(earlier, "#");
        const char *const paths[] = {"out/young/patch.yaml", "out/young/scenario.lua",
                                     "out/young/measurements.csv"};
        for (size_t i = 0; i < G_N_ELEMENTS(paths); i++) {
            scratch_write(scratch, paths[i], earlier->str);
        }
        g_autoptr(GPtrArray) notes = g_ptr_array_new_with_free_func(g_free);
        cr_assert(scan_files_write(scratch_path(scratch, "out"), scan, "hpasim scan", notes, NULL));
        for (size_t i = 0; i < G_N_ELEMENTS(paths); i++) {
            g_autofree char *text = program_file(scratch, paths[i]);
            cr_expect_str_eq(text, earlier->str);
        }
        assert_says((char *)notes->pdata[0], "young are from an earlier scan");
        for (const char *const *path = FIELD_WORDS("out/summary.md", "out/summary.json", "out/report.html");
             *path; path++) {
            g_autofree char *text = program_file(scratch, *path);
            assert_says(text, "from an earlier scan");
        }
    }
}

Test(scan, redaction_keeps_what_scales_and_drops_what_may_be_secret)
{
    g_autoptr(GError) error = NULL;
    g_autoptr(Value) object =
        (Value *)yaml_text_option("{metadata: {labels: {env: prod}, annotations: {last-applied: hunter2, "
                                  "autoscaling.keda.sh/paused: 'true'}},"
                                  " spec: {triggers: [{metadata: {host: hunter2, queueLength: '5', other: "
                                  "'amqp://a:hunter2@b'}}], args: [hunter2],"
                                  " preStop: {exec: {command: [sh, -c, 'leave --token hunter2; sleep 15']}}, "
                                  "httpGet: {path: '/up?key=hunter2'}}}",
                                  g_intern_static_string("test"), &error);
    g_autoptr(Value) redacted = object_redacted(object);
    g_autofree char *text = yaml_line(redacted);
    cr_expect(!strstr(text, "hunter2"), "%s", text);
    for (const char *const *kept = FIELD_WORDS("prod", "paused", "queueLength", "sleep 15", "/up"); *kept;
         kept++) {
        assert_says(text, *kept);
    }
}

Test(scan, an_autoscaler_of_a_workload_that_is_gone_is_left_out)
{
    g_autoptr(GPtrArray) notes = g_ptr_array_new_with_free_func(g_free);
    g_autoptr(GError) error = NULL;
    g_autoptr(Value) objects = live_objects_read(
        "{\"items\": [{\"apiVersion\": \"apps/v1\", \"kind\": \"Deployment\", \"metadata\": {\"name\": "
        "\"web\"}},"
        " {\"apiVersion\": \"autoscaling/v2\", \"kind\": \"HorizontalPodAutoscaler\", \"metadata\": "
        "{\"name\": \"old\"},"
        " \"spec\": {\"scaleTargetRef\": {\"kind\": \"Deployment\", \"name\": \"gone\"}}}]}",
        notes, &error);
    cr_assert(value_count(objects) == 1 && notes->len == 1);
    assert_says((char *)notes->pdata[0], "Deployment/gone");
}

Test(scan, folder_names_stay_inside_and_apart)
{
    g_autoptr(GHashTable) seen = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    for (const char *const *name =
             FIELD_WORDS("web", "a/web", "a:web", "..", "../x", "report.html", "partial");
         *name; name++) {
        char *folder = scan_folder_name(*name);
        cr_expect(*folder != '.' && !strchr(folder, '/') &&
                      g_str_equal(folder, *name) == g_str_equal(*name, "web"),
                  "%s", folder);
        cr_expect(g_hash_table_add(seen, folder));
    }
}
