#include "test/fuzz/short_run.h"

#include "sim/output/run/run_output.h"

#define LONGEST_MS (6 * MINUTE_MS)

enum {
    MOST_FOLLOWED = 5000,
    MOST_PODS = 300,
};

double short_run_requests(const Spec *spec)
{
    double requests = 0;
    for (size_t i = 0; i < spec->workload_count; i++) {
        const ServerModel *model = &spec->workloads[i].app.model;
        const double most_rps = model->load ? curve_ceiling(model->load) * model->load_scale : 0;
        requests += most_rps * time_to_s(spec->duration_ms) * (1.0 + model->retries);
    }
    return requests;
}

bool short_run_is_crowded(const Spec *spec)
{
    bool contended = false;
    for (size_t i = 0; i < spec->workload_count; i++) {
        contended |= MAX(spec->workloads[i].replicas, spec->workloads[i].range.min) > MOST_PODS;
    }
    for (size_t i = 0; i < spec->cluster.pool_count; i++) {
        contended |= MAX(spec->cluster.pools[i].min, spec->cluster.pools[i].initial) > MOST_PODS;
    }
    return contended;
}

static void check_amount(double amount)
{
    g_assert_true(isfinite(amount));
    g_assert_cmpfloat(amount, >=, -1e-6);
}

static void check_workload(const WorkloadResult *workload)
{
    check_amount(workload->requests);
    check_amount(workload->served);
    check_amount(workload->failed);
    check_amount(workload->pod_hours);
    check_amount(workload->cost);
    g_assert_cmpfloat_with_epsilon(workload->served + workload->failed + workload->unfinished,
                                   workload->requests, 1e-3 + 1e-6 * workload->requests);
    g_assert_cmpint(workload->replicas_min, >=, 0);
    g_assert_cmpint(workload->replicas_min, <=, workload->replicas_final);
    g_assert_cmpint(workload->replicas_final, <=, workload->replicas_max);
    g_assert_false(workload->latency.p50_s < 0 ||
                   workload->latency.p50_s > workload->latency.p99_s * 1.000001);
}

static bool play(Spec *spec, const Options *options)
{
    spec->duration_ms = MIN(spec->duration_ms, LONGEST_MS);
    const bool follows = options->engine != ENGINE_FLOW && short_run_requests(spec) <= MOST_FOLLOWED;
    const RecordOptions plan = {.engine = follows ? ENGINE_REQUESTS : ENGINE_FLOW,
                                .seed = options->seed,
                                .findings = true,
                                .timeline = true,
                                .episodes = true,
                                .sample_ms = 30 * SECOND_MS};
    g_autoptr(GError) error = NULL;
    g_autoptr(Result) result = result_of_run(spec, &plan, &error);
    if (!fuzz_verdict(result, error)) {
        return false;
    }
    for (size_t i = 0; i < result->workload_count; i++) {
        check_workload(&result->workloads[i]);
    }
    g_autoptr(GString) text = g_string_new(NULL);
    json_append(text, json_of_result(result));
    run_screen_draw(&(Screen){.text = text, .style = options->style}, result);
    return true;
}

bool short_run(const Inputs *inputs, const Policy *policy, const Options *options)
{
    g_autoptr(GError) error = NULL;
    g_autoptr(Spec) spec = inputs_resolve(inputs, policy, &error);
    return fuzz_verdict(spec, error) && (short_run_is_crowded(spec) || play(spec, options));
}

bool short_run_of_file(char *file, const Options *options)
{
    InputOptions typed = options->inputs;
    typed.files = (char *[]){file, NULL};
    g_autoptr(GError) error = NULL;
    g_autoptr(Inputs) inputs = inputs_load(&typed, &error);
    bool accepted = fuzz_verdict(inputs, error) && short_run(inputs, NULL, options);
    for (size_t i = 0; accepted && i < inputs_policy_count(inputs); i++) {
        accepted = short_run(inputs, inputs_policy(inputs, i), options);
    }
    return accepted;
}
