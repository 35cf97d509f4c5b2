/* What measurements show of single pods: how many run, their memory, and how long they take to start. */
#include <gsl/gsl_cdf.h>
#include <gsl/gsl_statistics_double.h>
#include <math.h>

#include "models/cluster/probe.h"
#include "sim/spec/format.h"
#include "sim/study/fit/fit_estimate.h"
#include "sim/study/fit/fit_statistics.h"
#include "sim/study/fit/fitted_pod.h"

enum {
    LEAST_STARTS = 3
};

ContainerUse evidence_sidecars(const Evidence *evidence)
{
    const WorkloadSpec *workload = evidence->workload;
    ContainerUse sum = {0};
    for (size_t i = 0; i < workload->pod.container_count; i++) {
        if (i != workload->pod.main && workload->pod.containers[i].role != CONTAINER_INIT) {
            sum.idle_cores += workload->app.containers[i].idle_cores;
            sum.cpu_per_request_s += workload->app.containers[i].cpu_per_request_s;
            sum.memory.base_bytes += workload->app.containers[i].memory.base_bytes;
        }
    }
    return sum;
}

/* Sums for memory = per request x requests in flight + base x pods. False with too few rows. */
static bool sum_memory(const Fit *fit, const Evidence *evidence, Moments blocks[FIT_BLOCKS])
{
    const Observed *observed = evidence->observed;
    const double *memory = observed->series[OBSERVED_MEMORY_BYTES], *rps = observed->series[OBSERVED_RPS];
    const double sidecar_bytes = evidence_sidecars(evidence).memory.base_bytes;
    const double wait_s = fmax(fit->app[FIT_WAIT_PER_REQUEST].value, 0);
    FittedPod pod = fitted_pod(evidence, fit);
    g_autoptr(GArray) rows = g_array_new(FALSE, FALSE, sizeof(size_t));
    for (size_t row = 0; row < observed->count; row++) {
        const double pods = evidence_pods(evidence, row);
        if (memory[row] > 0 && pods > 0 && pods == observed->series[OBSERVED_REPLICAS][row] &&
            rps[row] / pods < pod.capacity_rps) {
            g_array_append_val(rows, row);
        }
    }
    for (guint i = 0; i < rows->len; i++) {
        const size_t row = g_array_index(rows, size_t, i);
        const double pods = evidence_pods(evidence, row), pod_rps = rps[row] / pods;
        moments_add(&blocks[fit_block_of(i, rows->len)], 1,
                    pod_rps * (fitted_pod_mean_s(&pod, pod_rps) + wait_s), 1, 0,
                    memory[row] / pods - sidecar_bytes);
    }
    return rows->len >= FIT_BLOCKS;
}

void fit_memory(Fit *fit, const Evidence *evidence)
{
    Moments blocks[FIT_BLOCKS] = {0};
    if (!evidence->observed->series[OBSERVED_MEMORY_BYTES] || !sum_memory(fit, evidence, blocks)) {
        sentences_add(fit->notes,
                      "Memory is not fitted: that needs memory_bytes, from times when the pods keep up.");
        return;
    }
    double means[FIT_BLOCKS + 1], bases[FIT_BLOCKS + 1], slopes[FIT_BLOCKS + 1];
    bool separable = !isnan(fit->app[FIT_WAIT_PER_REQUEST].value);
    for (size_t block = 0; block <= FIT_ALL_BLOCKS; block++) {
        const Moments moments = moments_without(blocks, block);
        Costs costs = {0};
        separable = separable && moments_solve(&moments, &costs);
        means[block] = moments.py / moments.pp;
        bases[block] = costs.per_pod;
        slopes[block] = costs.per_load;
    }
    const Estimate slope = jackknife_estimate(slopes[FIT_ALL_BLOCKS], slopes);
    separable = separable && slope.low > 0 && slope.value >= 1 && bases[FIT_ALL_BLOCKS] > 0;
    const double *base = separable ? bases : means;
    if (base[FIT_ALL_BLOCKS] < 1) {
        sentences_add(
            fit->notes,
            "Memory is not fitted: memory_bytes is no more than the other containers are taken to use.");
        return;
    }
    fit->app[FIT_MEMORY_BASE] = jackknife_estimate(base[FIT_ALL_BLOCKS], base);
    fit_set(fit, fit_key_name(FIT_MEMORY_BASE), "%.0f", base[FIT_ALL_BLOCKS]);
    fit_set(fit, fit_key_name(FIT_MEMORY_PER_REQUEST), "%.0f", separable ? slope.value : 0);
    if (separable) {
        fit->app[FIT_MEMORY_PER_REQUEST] = slope;
    }
    sentences_add(
        fit->notes, "%sLeaks and memory that is given back late are not fitted.",
        separable ? "" : "Memory is a pod's mean: the data does not show what a request in flight adds. ");
}

/* For each rise of replicas, the time until that many pods are ready. */
static GArray *start_delays(const Observed *observed)
{
    const double *replicas = observed->series[OBSERVED_REPLICAS], *ready = observed->series[OBSERVED_READY];
    GArray *delays = g_array_new(FALSE, FALSE, sizeof(double));
    for (size_t row = 1; ready && row < observed->count; row++) {
        if (!(replicas[row] > replicas[row - 1] && ready[row - 1] <= replicas[row - 1])) {
            continue;
        }
        size_t end = row;
        while (end < observed->count && ready[end] < replicas[row] && replicas[end] >= replicas[row]) {
            end++;
        }
        if (end < observed->count && ready[end] >= replicas[row]) {
            const double delay_s = (double)(end - row) * observed->step_s;
            g_array_append_val(delays, delay_s);
        }
    }
    return delays;
}

/* Delays are whole rows, so their median jumps by a row. The mean of those near it does not, and still leaves
 * out the rare long wait. */
static double usual_delay_s(double *delay_s, size_t count, double step_s)
{
    const double middle_s = gsl_stats_select(delay_s, 1, count, count / 2);
    double sum_s = 0, near = 0;
    for (size_t i = 0; i < count; i++) {
        if (fabs(delay_s[i] - middle_s) < 1.5 * step_s) {
            sum_s += delay_s[i];
            near++;
        }
    }
    return sum_s / near;
}

/* The time from its start at which a container that does not answer is killed. */
static double patience_s(const Container *container)
{
    const Probe *probe = container->startup.present ? &container->startup : &container->liveness;
    return probe->present ? time_to_s(probe_next_attempt_ms(probe, 0, 0, 0) +
                                      (probe->failure_threshold - 1) * probe->period_ms)
                          : INFINITY;
}

/* The setting is the time before a CPU limit stretches it. */
static void set_startup(Fit *fit, const WorkloadSpec *workload, double startup_s, double margin_s)
{
    AppSpec second = workload->app;
    second.startup_ms = SECOND_MS;
    const double stretch = time_to_s(workload_startup_ms(&second, &workload->pod));
    fit->app[FIT_STARTUP] = (Estimate){startup_s / stretch, fmax(startup_s - margin_s, 0) / stretch,
                                       (startup_s + margin_s) / stretch};
    fit_set(fit, fit_key_name(FIT_STARTUP), "%.1f", startup_s / stretch);
}

static void fit_startup_time(Fit *fit, const Evidence *evidence, const GArray *delays, double usual_s)
{
    const WorkloadSpec *workload = evidence->workload;
    const double step_s = evidence->observed->step_s;
    const ShortText kept = format_ms(workload->app.startup_ms);
    if (delays->len < LEAST_STARTS) {
        sentences_add(
            fit->notes,
            "Start-up time is not fitted, and stays %s: that needs the series ready, over at least %d "
            "scale-ups. Give --set app.startup if you know it.",
            kept.text, LEAST_STARTS);
        return;
    }
    const double *delay_s = &g_array_index(delays, double, 0);
    const Container *main = pod_template_main(&workload->pod);
    const Probe *probe = main->startup.present ? &main->startup : &main->readiness;
    const double period_s = probe->present ? time_to_s(probe->period_ms) : 0;
    const double first_probe_s =
        probe->present ? ceil(time_to_s(probe->initial_delay_ms) / period_s) * period_s : 0;
    const double running_s =
        usual_s - time_to_s(evidence->control->pod_start_ms + workload->app.image_pull_ms);
    if (running_s < first_probe_s + step_s) {
        sentences_add(
            fit->notes,
            "Start-up time is not fitted, and stays %s: pods are ready after about %s, too soon to tell "
            "it from the probe's delay with a row every %s.",
            kept.text, format_duration(usual_s).text, format_duration(step_s).text);
        return;
    }
    /* A pod is found ready up to a period after it is. The usual delay is at worst a median, which is sqrt(pi
     * / 2) times as uncertain as a mean. */
    const double startup_s = fmax(running_s - period_s / 2, 0);
    if (startup_s > patience_s(main)) {
        sentences_add(
            fit->notes,
            "Start-up time is not fitted, and stays %s: pods are ready after about %s, but a probe would "
            "kill one that took so long to start. They waited for nodes or images, or were restarted.",
            kept.text, format_duration(usual_s).text);
        return;
    }
    const double margin_s = (period_s + step_s) / 2 + gsl_cdf_tdist_Pinv(0.975, delays->len - 1) *
                                                          gsl_stats_sd(delay_s, 1, delays->len) *
                                                          sqrt(G_PI / 2 / delays->len);
    set_startup(fit, workload, startup_s, margin_s);
    sentences_add(
        fit->notes,
        "Start-up time comes from %u scale-ups, and includes any usual wait for a node or an image that "
        "the scenario does not state.",
        delays->len);
}

/* A pod is not ready for longer than it starts, so the CPU time of that wait is moved into the start-up. */
static void fit_startup_cpu(Fit *fit, const Evidence *evidence, double unready_s)
{
    const WorkloadSpec *workload = evidence->workload;
    AppSpec app = workload->app;
    const Estimate time = fit->app[FIT_STARTUP], unready = fit->unready_cores;
    app.startup_ms = isnan(time.value) ? app.startup_ms : time_from_s(time.value);
    const double startup_s = time_to_s(workload_startup_ms(&app, &workload->pod));
    if (!(unready_s > 0 && startup_s > 0 && unready.low > fit->app[FIT_IDLE_CPU].value)) {
        sentences_add(fit->notes, "Start-up CPU is not fitted, and stays %s: %s.",
                      format_cores(app.startup_cores).text,
                      unready_s > 0 && startup_s > 0
                          ? "the data does not show that a pod uses more than idle CPU to start"
                          : "that needs scale-ups with the series ready, and a start-up time");
        return;
    }
    const double limit = pod_template_limit_cores(&workload->pod, workload->pod.main);
    const double factor = fmax(unready_s / startup_s, 1);
    if (app.startup_cores > limit && unready.high * factor >= limit) {
        return; /* what it wants above its limit cannot be measured */
    }
    const Estimate cores = {fmin(unready.value * factor, limit), fmin(unready.low * factor, limit),
                            fmin(unready.high * factor, limit)};
    fit->app[FIT_STARTUP_CPU] = cores;
    fit_set(fit, fit_key_name(FIT_STARTUP_CPU), "%.4f", cores.value);
    if (app.startup_cores > limit) {
        /* The limit no longer stretches it. */
        const double stretch = app.startup_cores / limit;
        fit->app[FIT_STARTUP] = (Estimate){startup_s, time.low * stretch, time.high * stretch};
        fit_set(fit, fit_key_name(FIT_STARTUP), "%.1f", startup_s);
    }
    if (cores.high >= limit) {
        sentences_add(fit->notes,
                      "Pods may start at their CPU limit, and would then use more with a higher one.");
    }
}

void fit_startup(Fit *fit, const Evidence *evidence)
{
    g_autoptr(GArray) delays = start_delays(evidence->observed);
    const double usual_s =
        delays->len < LEAST_STARTS
            ? NAN
            : usual_delay_s(&g_array_index(delays, double, 0), delays->len, evidence->observed->step_s);
    fit_startup_time(fit, evidence, delays, usual_s);
    fit_startup_cpu(fit, evidence, usual_s);
}
