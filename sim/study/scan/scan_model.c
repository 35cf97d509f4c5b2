#include "sim/study/scan/scan_model.h"

#include <math.h>
#include <string.h>

#include "sim/study/fit/fit_estimate.h"
#include "sim/study/fit/fit_study.h"

#define DAY_S 86400.0
#define LEAST_HISTORY_S (1.9 * DAY_S) /* a day to fit and a day to test, less a few lost scrapes */
#define LEAST_COVERAGE 0.8
#define HELD_OUT_SHARE (1 / 3.0)

static Value *number(double value)
{
    return value_new_number((Origin){g_intern_static_string("scan"), 0}, value);
}

static double amount(const Resources *resources, ResourceKind kind)
{
    return resources->of[kind] > 0 ? (double)resources->of[kind] : NAN;
}

static ScanUse use_of(const Container *container, MeasuredUse measured)
{
    return (ScanUse){.container = g_intern_string(container->name),
                     .cpu_used_cores = measured.mean_cpu_cores,
                     .cpu_busiest_cores = measured.busiest_cpu_cores,
                     .cpu_peak_cores = measured.peak_cpu_cores,
                     .cpu_requested_cores = amount(&container->requests, RESOURCE_CPU) / 1000,
                     .cpu_limit_cores = amount(&container->limits, RESOURCE_CPU) / 1000,
                     .memory_peak_bytes = measured.peak_memory_bytes,
                     .memory_requested_bytes = amount(&container->requests, RESOURCE_MEMORY),
                     .memory_limit_bytes = amount(&container->limits, RESOURCE_MEMORY)};
}

static void take_use(ScanWorkload *workload, const PodTemplate *pod, const Collected *collected)
{
    for (size_t i = 0; i < pod->container_count; i++) {
        const ScanUse use =
            use_of(&pod->containers[i],
                   collected->containers ? collected->containers[i] : (MeasuredUse){NAN, NAN, NAN, NAN});
        if (i == pod->main) {
            workload->use = use;
        } else if (pod->containers[i].role != CONTAINER_INIT) {
            g_array_append_val(workload->sidecars, use);
        }
    }
    workload->pod_memory_peak_bytes = collected->peak_pod_memory_bytes;
}

static double length_s(const Observed *observed)
{
    return ceil((double)observed->count * observed->step_s);
}

/* Whole days, and at least one, so that the test meets every hour. */
static double held_out_share(const Observed *observed)
{
    return fmax(floor(HELD_OUT_SHARE * length_s(observed) / DAY_S + 0.5), 1) * DAY_S / length_s(observed);
}

static bool check_enough(ScanWorkload *workload, const Collected *collected)
{
    const Observed *observed = workload->observed;
    if (collected->partial) {
        return scan_withhold(workload, "Prometheus warned that its answer may lack data.");
    }
    if (length_s(observed) < LEAST_HISTORY_S) {
        return scan_withhold(workload, "Too little data: %s, and it takes a day to fit and another to test.",
                             format_duration(length_s(observed)).text);
    }
    size_t whole = 0;
    for (size_t row = 0; row < observed->count; row++) {
        const double rps = observed->series[OBSERVED_RPS] ? observed->series[OBSERVED_RPS][row] : 0;
        const double replicas = observed->series[OBSERVED_REPLICAS][row];
        whole += replicas == 0 || !isnan(rps + replicas + observed->series[OBSERVED_CPU_CORES][row]);
    }
    const double coverage = (double)whole / (double)observed->count;
    return coverage >= LEAST_COVERAGE ||
           scan_withhold(workload, "Too little data: only %s of the time is measured.",
                         format_percent(coverage).text);
}

static bool replicas_change(const Observed *observed)
{
    double fewest = INFINITY, most = 0;
    for (size_t row = 0; row < observed->count; row++) {
        fewest = fmin(fewest, observed->series[OBSERVED_REPLICAS][row]);
        most = fmax(most, observed->series[OBSERVED_REPLICAS][row]);
    }
    return most > fewest;
}

static bool scales_on_resources_alone(const WorkloadSpec *spec)
{
    for (size_t h = 0; h < spec->hpa_count; h++) {
        for (size_t m = 0; m < spec->hpas[h].spec.metric_count; m++) {
            if (!hpa_metric_is_resource(&spec->hpas[h].spec.metrics[m])) {
                return false;
            }
        }
    }
    return spec->hpa_count > 0;
}

/* What a backtest could pass without showing that the model is right. */
static bool check_judgeable(ScanWorkload *workload, const Slice *slice)
{
    const WorkloadSpec *spec = slice_workload(slice);
    const bool scaled = spec->range.by != NULL, moves = replicas_change(workload->observed);
    if (slice->gap) {
        return scan_withhold(workload, "Not modelled: %s.", slice->gap);
    }
    if (spec->vpa && spec->vpa->mode != VPA_OFF) {
        return scan_withhold(workload, "A VPA sets its requests, so its pods do not have the manifest's.");
    }
    if (!scaled && moves) {
        return scan_withhold(workload,
                             "It has no autoscaler, yet its replicas change: something else scales it.");
    }
    if (!scaled || scales_on_resources_alone(spec)) {
        return true;
    }
    if (!workload->observed->series[OBSERVED_RPS]) {
        return scan_withhold(workload,
                             "It scales on more than CPU and memory, and no request counter was found; "
                             "--requests-query names one.");
    }
    return moves ||
           scan_withhold(workload, "It scales on more than CPU and memory, and its replicas never changed, "
                                   "so nothing tests the model of its metric.");
}

/* Of the whole pod: what a request costs, and what it uses at no load. */
static ContainerUse pod_costs(const Slice *slice, const Observed *observed, double main_share)
{
    const WorkloadSpec *spec = slice_workload(slice);
    if (!observed->series[OBSERVED_RPS]) {
        return (ContainerUse){.cpu_per_request_s = spec->app.model.cpu_per_request.mean_s / main_share};
    }
    g_autoptr(Fit) fit = fit_new(spec->name);
    g_autoptr(GError) error = NULL;
    Observed earlier = *observed;
    earlier.count =
        backtest_fitted_rows(&(BacktestPlan){.held_out_share = held_out_share(observed)}, observed);
    if (!fit_cpu(fit, &(Evidence){&earlier, spec, &slice->spec->control}, &error)) {
        return (ContainerUse){0}; /* the fit itself then says why */
    }
    return (ContainerUse){.cpu_per_request_s = fit->app[FIT_CPU_PER_REQUEST].value,
                          .idle_cores = fit->app[FIT_IDLE_CPU].value};
}

static void set_container(Slice *slice, const char *container, const char *key, double value)
{
    g_autofree char *path = g_strdup_printf("containers[%s].%s", container, key);
    slice_set_app(slice, path, number(value));
}

/* Only the pod's CPU is measured over time, so each container takes a fixed share of it. */
static void describe_sidecars(Slice *slice, const Observed *observed, const MeasuredUse *measured)
{
    const WorkloadSpec *spec = slice_workload(slice);
    const PodTemplate *pod = &spec->pod;
    const ContainerUse given = evidence_sidecars(&(Evidence){.workload = spec});
    double pod_cores = 0;
    for (size_t i = 0; i < pod->container_count; i++) {
        pod_cores += pod->containers[i].role == CONTAINER_INIT ? 0 : fmax(measured[i].mean_cpu_cores, 0);
    }
    const double main_share = measured[pod->main].mean_cpu_cores / pod_cores;
    const bool splits_cpu =
        main_share > 0 && main_share < 1 && given.idle_cores == 0 && given.cpu_per_request_s == 0;
    const ContainerUse whole = splits_cpu ? pod_costs(slice, observed, main_share) : (ContainerUse){0};
    for (size_t i = 0; i < pod->container_count; i++) {
        const Container *container = &pod->containers[i];
        if (i == pod->main || container->role == CONTAINER_INIT) {
            continue;
        }
        const double share = measured[i].mean_cpu_cores / pod_cores;
        if (splits_cpu && share > 0) {
            set_container(slice, container->name, "cpu_per_request",
                          round(1e7 * share * whole.cpu_per_request_s) / 1e7);
            set_container(slice, container->name, "idle_cpu", round(1e3 * share * whole.idle_cores) / 1e3);
        }
        if (measured[i].peak_memory_bytes > 0) {
            set_container(slice, container->name, "memory", round(measured[i].peak_memory_bytes));
        }
    }
}

static bool fit_workload(ScanWorkload *workload, Slice *slice, const Collected *collected,
                         const ScanPlan *plan, GError **error)
{
    const WorkloadSpec *spec = slice_workload(slice);
    if (pod_template_main(&spec->pod)->command && spec->app.runtime != &RUNTIME_UNNAMED) {
        /* The command that shows it is not written to the folder. */
        slice_set_app(slice, "runtime", value_new_string((Origin){0}, spec->app.runtime->name));
    }
    slice_set(slice, "duration", number(length_s(workload->observed)));
    describe_sidecars(slice, workload->observed, collected->containers);
    const BacktestPlan backtest = {.engine = ENGINE_FLOW,
                                   .first_seed = plan->seed,
                                   .seeds = 1,
                                   .jobs = 1,
                                   .held_out_share = held_out_share(workload->observed)};
    workload->fit = slice_resolve(slice, error) ? fit_study(slice->inputs, slice->spec, slice_workload(slice),
                                                            workload->observed, &backtest, error)
                                                : NULL;
    return workload->fit != NULL;
}

/* A bound on a latency that the model does not know would let the search spend what is not there. */
static void drop_latency_bounds(ScanWorkload *workload, Slice *slice)
{
    const Expect *top = &slice->spec->expect, *own = &slice_workload(slice)->expect;
    for (StatKind kind = 0; stat_is_latency(kind); kind++) {
        if (top->has[kind] || own->has[kind]) {
            g_autofree char *path = g_strconcat("expect.", STATS[kind].key, NULL);
            g_autofree char *of_all = g_strconcat("apps[*].", path, NULL);
            slice_set(slice, path, value_new_null((Origin){0}));
            slice_set(slice, of_all, value_new_null((Origin){0}));
            slice_set_app(slice, path, value_new_null((Origin){0}));
            sentences_add(workload->notes, "The bound on %s is not used, as latency is not calibrated.",
                          STATS[kind].key);
        }
    }
}

static Inputs *fitted_inputs(ScanWorkload *workload, Slice *slice, GError **error)
{
    if (!workload->fit->latency_calibrated) {
        drop_latency_bounds(workload, slice);
    }
    if (slice_workload(slice)->range.by) {
        /* The measured count suits only today's requests and target. */
        fit_set(workload->fit, "start", "\"settled\"");
    }
    g_autoptr(Value) settings =
        slice_resolve(slice, error)
            ? backtest_settings(workload->fit, slice_workload(slice), workload->observed, error)
            : NULL;
    return settings ? slice_with(slice, settings, error) : NULL;
}

static Inputs *trusted_model(ScanWorkload *workload, Slice *slice, const Collected *collected,
                             const ScanPlan *plan)
{
    if (!workload->observed) {
        scan_withhold(workload, "%s", collected->why_not);
        return NULL;
    }
    if (!check_enough(workload, collected) || !check_judgeable(workload, slice)) {
        return NULL;
    }
    g_autoptr(GError) error = NULL;
    const bool fitted = fit_workload(workload, slice, collected, plan, &error);
    if (fitted && workload->fit->quality == FIT_POOR) {
        scan_withhold(workload, "The fit is poor: %s.", workload->fit->reason);
        return NULL;
    }
    Inputs *inputs = fitted ? fitted_inputs(workload, slice, &error) : NULL;
    if (!inputs) {
        const char *flag = "--observed: ";
        scan_withhold(workload, "There is no fit: %s.",
                      error->message + (g_str_has_prefix(error->message, flag) ? strlen(flag) : 0));
    }
    return inputs;
}

/* For the folder's scenario, which is all that later commands know of the measurements. */
static void carry_peaks(ScanWorkload *workload, const WorkloadSpec *spec)
{
    Fit *fit = workload->fit;
    const ScanUse *use = &workload->use;
    if (scan_pods_are_uneven(workload)) {
        sentences_add(fit->notes, "The pods are uneven in CPU, and this model's are alike: do not size CPU "
                                  "or the autoscaler by it.");
    }
    if (!(use->memory_peak_bytes > 0)) {
        return;
    }
    for (guint i = fit->notes->len; i-- > 0;) {
        if (g_str_has_prefix(fit->notes->pdata[i], "Memory is ")) {
            g_ptr_array_remove_index(fit->notes, i);
        }
    }
    /* Above today's limit no pod would start. */
    const double bytes =
        fmin(fmax(use->memory_peak_bytes, fit->app[FIT_MEMORY_BASE].value), use->memory_limit_bytes - 1);
    fit_set(fit, fit_key_name(FIT_MEMORY_BASE), "%.0f", bytes);
    fit_set(fit, fit_key_name(FIT_MEMORY_PER_REQUEST), "0");
    sentences_add(fit->notes,
                  "In scenario.lua, memory.base is the measured peak of any pod, %s, so that tune keeps the "
                  "request above it.%s",
                  format_bytes(bytes).text,
                  workload_scales_on_memory(spec)
                      ? " The autoscaler therefore reads more memory than it did, and may run more pods."
                      : "");
}

Inputs *scan_model(ScanWorkload *workload, Slice *slice, Collected *collected, const ScanPlan *plan)
{
    take_use(workload, &slice_workload(slice)->pod, collected);
    workload->observed = g_steal_pointer(&collected->observed);
    for (guint i = 0; i < collected->notes->len; i++) {
        g_ptr_array_add(workload->notes, g_strdup(collected->notes->pdata[i]));
    }
    g_ptr_array_unref(workload->findings);
    workload->findings = findings_in_spec(slice->spec);
    Inputs *inputs = trusted_model(workload, slice, collected, plan);
    if (workload->fit) {
        carry_peaks(workload, slice_workload(slice));
    }
    workload->documents = documents_copy(inputs_documents(slice->inputs));
    return inputs;
}
