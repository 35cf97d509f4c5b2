/* What a scan must not propose. Three pods take 10 to 30 requests a second at 10 ms of CPU each, and use
 * 600Mi on average; each test says what single containers peaked at. */
#include <criterion/criterion.h>
#include <math.h>

#include "sim/output/scan/scan_output.h"
#include "sim/output/scan/scan_text.h"
#include "test/support/program.h"

#define MIB (1024.0 * 1024)
#define APP(resources) "{name: web, image: a, resources: {" resources "}}"
#define ROOMY APP("requests: {cpu: 2, memory: 4Gi}")
#define WEB(containers)                                                                                      \
    "{apiVersion: apps/v1, kind: Deployment, metadata: {name: web}, spec: {replicas: 3, selector: "          \
    "{matchLabels: {app: a}}, template: {metadata: {labels: {app: a}}, spec: {containers: [" containers      \
    "]}}}}\n"
#define EVEN(peak_mib)                                                                                       \
    {                                                                                                        \
        (peak_mib) * MIB, 0.2 / 3, 0.2 / 3, 0.1                                                              \
    }

enum {
    STEP_S = 600,
    DAY_ROWS = 86400 / STEP_S,
};

static Collected *fetch(void *uses, const CollectTarget *target, GError **error)
{
    (void)error;
    Observed *observed = observed_new((size_t)2 * DAY_ROWS, STEP_S);
    observed->dated = true;
    observed->starts_at_unix_s = 1772409600;
    double *rps = observed->series[OBSERVED_RPS] = g_new(double, observed->count);
    double *cpu = observed->series[OBSERVED_CPU_CORES] = g_new(double, observed->count);
    double *replicas = observed->series[OBSERVED_REPLICAS] = g_new(double, observed->count);
    double *memory = observed->series[OBSERVED_MEMORY_BYTES] = g_new(double, observed->count);
    for (size_t row = 0; row < observed->count; row++) {
        rps[row] = 20 + 10 * sin(2 * G_PI * (double)row / DAY_ROWS);
        cpu[row] = rps[row] * 0.01;
        replicas[row] = 3;
        memory[row] = 3 * 600 * MIB;
    }
    Collected *collected = g_new(Collected, 1);
    *collected = (Collected){
        .observed = observed,
        .containers = g_memdup2(uses, g_strv_length((char **)target->containers) * sizeof(MeasuredUse)),
        .peak_pod_memory_bytes = NAN,
        .notes = g_ptr_array_new_with_free_func(g_free)};
    return collected;
}

static Scan *scan_of(const char *manifests, MeasuredUse *uses)
{
    g_autoptr(Scratch) scratch = scratch_new();
    char *files[] = {(char *)scratch_write(scratch, "app.yaml", manifests), NULL};
    g_autoptr(GError) error = NULL;
    g_autoptr(Inputs) inputs = inputs_load(&(InputOptions){.files = files}, &error);
    cr_assert(inputs, "%s", error->message);
    Scan *scan = scan_new();
    scan->source = g_strdup("a formula");
    cr_assert(scan_run(scan, inputs, NULL, fetch, uses, &(ScanPlan){.seed = 1, .skip_drills = true}, &error));
    return scan;
}

static const ScanWorkload *only(const Scan *scan)
{
    return scan->workloads->pdata[0];
}

/* In Mi or millicores. */
static double proposed(const Scan *scan, const char *path)
{
    const Value *value = value_get(only(scan)->settings, path);
    cr_assert(value, "no %s: %s", path, only(scan)->why);
    char *unit;
    const double amount = g_ascii_strtod(value_string(value), &unit);
    return *unit ? amount : 1000 * amount;
}

Test(scan_safety, uneven_pods_keep_their_cpu_and_the_folder_keeps_their_peak)
{
    g_autoptr(Scan) scan = scan_of(WEB(ROOMY), (MeasuredUse[]){{2500 * MIB, 0.2 / 3, 0.18, 0.28}});
    cr_expect_eq(value_count(only(scan)->settings), 1);
    cr_expect_geq(proposed(scan, "requests.memory"), 2500 * 1.15);

    g_autoptr(Scratch) scratch = scratch_new();
    g_autoptr(GPtrArray) notes = g_ptr_array_new_with_free_func(g_free);
    cr_assert(scan_files_write(scratch_path(scratch, "out"), scan, "hpasim scan", notes, NULL));
    g_autoptr(json_t) tuned = program_json(
        scratch, 0,
        "tune out/web/scenario.lua --duration 10m --drills none --vary requests.memory=1Gi,2Gi,3Gi");
    const json_t *settings = json_object_get(json_object_get(tuned, "best"), "settings");
    cr_expect_str_eq(json_string_value(json_object_get(settings, "requests.memory")), "3Gi");
}

Test(scan_safety, requests_cover_the_busiest_pod_with_its_sidecar)
{
    g_autoptr(Scan) scan =
        scan_of(WEB(ROOMY ", {name: envoy, image: e, resources: {requests: {cpu: 100m, memory: 128Mi}, "
                          "limits: {memory: 320Mi}}}"),
                (MeasuredUse[]){{500 * MIB, 0.05, 0.05, 0.6}, {310 * MIB, 0.05 / 3, 0.05 / 3, 0.4}});
    cr_expect_geq(proposed(scan, "requests.memory") + 128, 810 * 1.15);
    cr_expect_geq(proposed(scan, "requests.cpu") + 100, 1000 * 1.15);
    cr_expect_str_eq(scan_risk_code(only(scan)), "memory-near-limit");
    g_autoptr(GPtrArray) risks = scan_measured_risks(only(scan));
    cr_assert_eq(risks->len, 2);
    assert_says((char *)risks->pdata[0], "memory of container envoy");
    assert_says((char *)risks->pdata[1], "cpu-over-request");
}

Test(scan_safety, guaranteed_pods_stay_so)
{
    const char *manifests = WEB(APP("requests: {cpu: 2, memory: 1Gi}, limits: {cpu: 2, memory: 1Gi}"));
    g_autoptr(Scan) roomy = scan_of(manifests, (MeasuredUse[]){EVEN(600)});
    cr_expect_eq(only(roomy)->verdict, SCAN_KEEP);
    g_autoptr(Scan) tight = scan_of(manifests, (MeasuredUse[]){EVEN(1000)});
    cr_expect_eq(value_count(only(tight)->settings), 2);
    cr_expect_geq(proposed(tight, "requests.memory"), 1150);
    cr_expect_eq(proposed(tight, "limits.memory"), proposed(tight, "requests.memory"));
}

/* One pod more than the minimum must be able to go: ceil((least + 1) x ratio) <= least. */
Test(scan_safety, an_hpa_on_memory_can_still_come_down)
{
    g_autoptr(Scan) scan = scan_of(WEB(ROOMY) "---\n{apiVersion: autoscaling/v2, kind: "
                                              "HorizontalPodAutoscaler, metadata: {name: web}, spec: "
                                              "{scaleTargetRef: {apiVersion: apps/v1, kind: Deployment, "
                                              "name: web}, minReplicas: 3, maxReplicas: 9, "
                                              "metrics: [{type: Resource, resource: {name: memory, target: "
                                              "{type: Utilization, averageUtilization: 70}}}]}}",
                                   (MeasuredUse[]){EVEN(600)});
    cr_expect_null(value_get(only(scan)->settings, "hpa.target"));
    const double least = value_get(only(scan)->settings, "hpa.minReplicas") ? 2 : 3;
    cr_expect_leq(ceil((least + 1) * 600 / proposed(scan, "requests.memory") / 0.7), least);
}
