#include <math.h>

#include "sim/commands/commands.h"
#include "sim/input/measured/observed_files.h"
#include "sim/output/fit/fit_output.h"
#include "sim/spec/format.h"
#include "sim/spec/limits.h"
#include "sim/study/fit/fit_study.h"

/* The one that --workload names; else the only workload, or the only one that is autoscaled. */
static const WorkloadSpec *measured_workload(const Spec *spec, GError **error)
{
    const WorkloadSpec *found = NULL;
    size_t count = 0;
    for (size_t i = 0; i < spec->workload_count; i++) {
        const WorkloadSpec *workload = &spec->workloads[i];
        if (spec->picked ? g_str_equal(workload->name, spec->picked)
                         : spec->workload_count == 1 || workload_is_autoscaled(workload)) {
            found = workload;
            count++;
        }
    }
    if (count != 1) {
        g_set_error(error, HPASIM_ERROR, ERROR_INPUT,
                    "fit: %zu of the %zu workloads are autoscaled, expected --workload NAME for the one that "
                    "was measured",
                    count, spec->workload_count);
        return NULL;
    }
    return found;
}

/* Measurements of one workload cannot tell its own time from its callees', nor say what load its callers had.
 */
static bool check_stands_alone(const WorkloadSpec *workload, GError **error)
{
    const bool calls = workload->app.model.call_count > 0;
    if (calls) {
        g_set_error(error, HPASIM_ERROR, ERROR_INPUT,
                    "fit: %s has `calls`, and its measurements cannot tell its own time from theirs; "
                    "expected its manifests "
                    "without the scenario. Copy the estimates from that fit, but take the time of the calls "
                    "off wait_per_request",
                    workload->name);
    } else if (workload->app.is_called) {
        g_set_error(error, HPASIM_ERROR, ERROR_INPUT,
                    "fit: %s is called by other workloads, whose calls would come on top of the measured "
                    "load; expected its "
                    "manifests without the scenario. Copy the estimates from that fit, but not its load",
                    workload->name);
    }
    return !calls && !workload->app.is_called;
}

static Observed *read_measurements(const Options *options, OpenedFiles *opened, GError **error)
{
    if (!options->observed) {
        g_set_error(
            error, HPASIM_ERROR, ERROR_INPUT,
            "fit: no measurements, expected --observed FILE with the columns t,rps,cpu_cores,replicas");
        return NULL;
    }
    g_autoptr(Observed) observed = observed_read(options->observed, &options->inputs.trace, opened, error);
    if (observed && (double)observed->count * observed->step_s > time_to_s(LIMIT_DURATION_MS)) {
        g_set_error(error, HPASIM_ERROR, ERROR_INPUT,
                    "--observed: the measurements cover %s, expected at most %s",
                    format_duration((double)observed->count * observed->step_s).text,
                    format_ms(LIMIT_DURATION_MS).text);
        return NULL;
    }
    return g_steal_pointer(&observed);
}

bool command_fit(const Options *options, Outcome *outcome, GError **error)
{
    g_autoptr(OpenedFiles) opened = opened_files_new();
    g_autoptr(Observed) observed = read_measurements(options, opened, error);
    if (!observed) {
        return false;
    }
    const double duration_s = ceil((double)observed->count * observed->step_s);
    g_autofree char *duration = g_strdup_printf("%.0f", duration_s);
    InputOptions typed = options->inputs;
    typed.duration = duration;
    typed.trace = (TraceFlags){0}; /* they are about the measurements */
    g_autoptr(Inputs) inputs = inputs_open(&typed, opened, error);
    g_autoptr(Spec) spec = inputs ? inputs_resolve(inputs, NULL, error) : NULL;
    const WorkloadSpec *workload = spec ? measured_workload(spec, error) : NULL;
    if (!workload || !check_stands_alone(workload, error)) {
        return false;
    }
    const BacktestPlan plan = {.engine = options->engine,
                               .first_seed = options->seed,
                               .seeds = options_seeds(options),
                               .jobs = options->jobs};
    g_autoptr(Fit) fit = options_prepare_result(options, RESULT_FIT, opened, error)
                             ? fit_study(inputs, spec, workload, observed, &plan, error)
                             : NULL;
    if (!fit) {
        return false;
    }
    /* First, so that the screen points only to a scenario of this run. */
    const bool written = !options->out || fit_files_write(options->out, fit, observed, inputs,
                                                          options->command, outcome->notes, error);
    if (options->json) {
        json_append(outcome->text, json_of_fit(fit, observed));
    } else {
        fit_screen_draw(&(Screen){.text = outcome->text, .style = options->style}, fit, observed,
                        written ? options->out : NULL);
    }
    return written;
}
