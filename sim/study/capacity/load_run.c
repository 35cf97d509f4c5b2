#include "sim/study/capacity/load_run.h"

#include <string.h>

#include "sim/record/blame.h"
#include "sim/study/fixes.h"

/* A bound that is met with this share of its limit gains nothing from being met by more. */
#define AMPLE_SHARE 0.5
#define LEAST_LIMIT 1e-6
/* Stands for a miss without a figure, as when nothing was served. */
#define WORST_RATIO 1e9

LoadRun *load_run_new(const Inputs *inputs, double multiple, char *const *settings, RecordOptions options)
{
    const Policy policy = {.load_scale = multiple * inputs_load_scale(inputs)};
    LoadRun *run = g_rc_box_new0(LoadRun);
    run->multiple = multiple;
    run->settings = g_strdupv((char **)settings);
    run->options = options;
    run->spec =
        fixes_resolve(&(RunSource){.inputs = inputs, .policy = &policy}, (const char *const *)settings);
    return run;
}

LoadRun *load_run_ref(LoadRun *run)
{
    return g_rc_box_acquire(run);
}

static void clear(void *data)
{
    LoadRun *run = data;
    g_clear_pointer(&run->result, result_free);
    g_clear_pointer(&run->spec, spec_free);
    g_strfreev(run->settings);
}

void load_run_unref(LoadRun *run)
{
    g_rc_box_release_full(run, clear);
}

GPtrArray *load_runs_new(void)
{
    return g_ptr_array_new_with_free_func((GDestroyNotify)load_run_unref);
}

static bool execute(void *context, size_t index, GError **error)
{
    LoadRun *run = ((LoadRun **)context)[index];
    run->result = result_of_run(run->spec, &run->options, error);
    if (!run->result) {
        g_prefix_error(error, "at %g times the load: ", run->multiple);
    }
    return run->result != NULL;
}

bool load_runs_execute(const GPtrArray *runs, int threads, GError **error)
{
    return runs->len == 0 || runner_run(runs->len, threads, execute, runs->pdata, error);
}

bool load_run_meets(const LoadRun *run)
{
    return !run->result->stopped && run->result->meets;
}

static const Expectation *bound_at(const LoadRun *run, guint index)
{
    return &g_array_index(run->result->expectations, Expectation, index);
}

const Expectation *load_run_miss(const LoadRun *run)
{
    for (guint i = 0; i < run->result->expectations->len; i++) {
        if (!bound_at(run, i)->met && expect_is_about_service(bound_at(run, i)->kind)) {
            return bound_at(run, i);
        }
    }
    return blame_miss(run->result);
}

static double ratio_to_limit(const Expectation *bound)
{
    if (isnan(bound->value)) {
        return bound->met ? AMPLE_SHARE : WORST_RATIO;
    }
    return fmax(bound->value / fmax(bound->limit, LEAST_LIMIT), AMPLE_SHARE);
}

double load_run_gain(const LoadRun *before, const LoadRun *after)
{
    const bool only_service = expect_is_about_service(load_run_miss(before)->kind);
    double gain = 0;
    for (guint i = 0; i < MIN(before->result->expectations->len, after->result->expectations->len); i++) {
        const Expectation *was = bound_at(before, i), *is = bound_at(after, i);
        if ((!was->met || !is->met) && (!only_service || expect_is_about_service(was->kind))) {
            gain += log(ratio_to_limit(was) / ratio_to_limit(is));
        }
    }
    return gain;
}

GStrv settings_merged(char *const *first, char *const *second)
{
    g_autoptr(GStrvBuilder) all = g_strv_builder_new();
    for (; *first; first++) {
        bool replaced = false;
        for (char *const *other = second; *other; other++) {
            replaced = replaced || strncmp(*first, *other, strcspn(*first, "=") + 1) == 0;
        }
        if (!replaced) {
            g_strv_builder_add(all, *first);
        }
    }
    g_strv_builder_addv(all, (const char **)second);
    return g_strv_builder_end(all);
}
