#include "sim/record/result.h"

#include "sim/record/blame.h"
#include "sim/record/playback.h"
#include "sim/record/recorders.h"

static Result *result_new(const Spec *spec, const RecordOptions *options)
{
    Result *result = g_new0(Result, 1);
    result->spec = spec;
    result->engine = run_choose_engine(spec, options->engine);
    result->seed = options->seed;
    result->duration_s = time_to_s(spec->duration_ms);
    result->sample_s = NAN;
    result->workload_count = spec->workload_count;
    result->workloads = g_new0(WorkloadResult, spec->workload_count);
    for (size_t i = 0; i < spec->workload_count; i++) {
        result->workloads[i].name = spec->workloads[i].name;
        result->workloads[i].is_queue = workload_is_queue(&spec->workloads[i]);
        result->workloads[i].backlog_max = NAN;
    }
    result->focus = options->focus;
    result->expectations = g_array_new(FALSE, FALSE, sizeof(Expectation));
    result->checks = g_array_new(FALSE, FALSE, sizeof(Check));
    if (!options->focus) {
        expectations_list(result);
    }
    return result;
}

static void list_assumptions(Result *result)
{
    const GPtrArray *assumed = result->spec->assumptions;
    result->assumptions = g_ptr_array_new_with_free_func(g_free);
    for (guint i = 0; i < assumed->len; i++) {
        g_ptr_array_add(result->assumptions, g_strdup(assumed->pdata[i]));
    }
    if (result->engine == TRAFFIC_FLOW) {
        g_ptr_array_add(result->assumptions,
                        g_strdup("The flow engine looks steady stretches up in a table of short runs, and "
                                 "simulates the rest request by request."));
    }
}

static bool record(Result *result, const RecordOptions *options, GError **error)
{
    const struct {
        bool wanted;
        Recorder (*make)(Result *result);
    } kinds[] = {
        {true, totals_recorder},
        {!options->focus && backlog_is_watched(result->spec), backlog_recorder},
        {!options->focus && expectations_have_windows(result), expectation_windows_recorder},
        {options->findings, worst_stretch_recorder},
        {options->findings && zero_is_watched(result->spec), zero_recorder},
        {options->findings, findings_recorder},
        {options->episodes, episodes_recorder},
        {options->events, events_recorder},
        {options->timeline, timeline_recorder},
        {options->timeline && result->spec->dependency_count > 0, dependency_timeline_recorder},
    };
    Observer observers[G_N_ELEMENTS(kinds) + 2];
    Recorder recorders[G_N_ELEMENTS(kinds) + 2];
    size_t count = 0;
    for (size_t i = 0; i < G_N_ELEMENTS(kinds); i++) {
        if (kinds[i].wanted) {
            recorders[count++] = kinds[i].make(result);
        }
    }
    if (options->playback) {
        recorders[count++] = playback_recorder(result, (size_t)(options->playback - result->spec->workloads));
    }
    if (options->cutoff.ratio > 0) {
        recorders[count++] = cutoff_recorder(result, &options->cutoff);
    }
    for (size_t i = 0; i < count; i++) {
        observers[i] = recorders[i].observer;
    }
    const bool ran = run_simulate(result->spec, result->engine, result->seed, observers, count, error);
    for (size_t i = 0; i < count; i++) {
        if (ran && !result->stopped && recorders[i].finish) {
            recorders[i].finish(observers[i].context);
        }
        recorders[i].release(observers[i].context);
    }
    return ran;
}

Result *result_of_run(const Spec *spec, const RecordOptions *options, GError **error)
{
    g_autoptr(Result) result = result_new(spec, options);
    if (options->timeline && !timeline_choose_sample(result, options->sample_ms, error)) {
        return NULL;
    }
    if (!record(result, options, error)) {
        return NULL;
    }
    if (!options->focus && !result->stopped) {
        expectations_judge(result);
    }
    if (options->findings) {
        list_assumptions(result);
    }
    if (result->findings) {
        blame_withhold_fixes(result->findings, spec);
    }
    return g_steal_pointer(&result);
}

void result_free(Result *result)
{
    for (size_t i = 0; i < result->workload_count; i++) {
        g_clear_pointer(&result->workloads[i].timeline, g_array_unref);
        g_clear_pointer(&result->workloads[i].recommendations, g_array_unref);
        g_free(result->workloads[i].calls);
    }
    g_clear_pointer(&result->dependency_timelines, g_ptr_array_unref);
    g_free(result->dependencies);
    g_free(result->workloads);
    g_array_unref(result->expectations);
    g_array_unref(result->checks);
    g_clear_pointer(&result->episodes, g_array_unref);
    g_clear_pointer(&result->scale_downs, g_array_unref);
    g_clear_pointer(&result->events, g_array_unref);
    g_clear_pointer(&result->findings, g_ptr_array_unref);
    g_clear_pointer(&result->assumptions, g_ptr_array_unref);
    g_clear_pointer(&result->playback, playback_free);
    g_free(result);
}
