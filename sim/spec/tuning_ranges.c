#include "sim/spec/tuning_ranges.h"

static void range_clear(void *element)
{
    TuningRange *range = element;
    g_free(range->path);
    g_free(range->target_of);
    g_clear_pointer(&range->steps, g_array_unref);
}

GArray *tuning_ranges_of(const Spec *spec, const WorkloadSpec *workload)
{
    TuningRanges ranges = {spec, workload, g_array_new(FALSE, FALSE, sizeof(TuningRange))};
    g_array_set_clear_func(ranges.list, range_clear);
    if (workload->range.by && workload->range.by->tuning_ranges) {
        workload->range.by->tuning_ranges(&ranges);
    }
    return ranges.list;
}

void tuning_add_steps(TuningRanges *ranges, AutoscalerSetting today, const double *steps, size_t count)
{
    TuningRange range = {
        .path = g_strdup(today.path), .steps = g_array_new(FALSE, FALSE, sizeof(double)), .unit = today.unit};
    g_array_append_vals(range.steps, steps, (guint)count);
    while ((size_t)range.today < count && steps[range.today] < today.value - 1e-9) {
        range.today++;
    }
    if ((size_t)range.today == count || steps[range.today] > today.value + 1e-9) {
        g_array_insert_val(range.steps, (guint)range.today, today.value);
    }
    g_array_append_val(ranges->list, range);
}

/* The round whole numbers from `least` to `most`. */
static void add_ladder(TuningRanges *ranges, AutoscalerSetting today, double least, double most)
{
    static const double RUNGS[] = {1, 1.2, 1.5, 2, 2.5, 3, 4, 5, 6, 8};
    g_autoptr(GArray) steps = g_array_new(FALSE, TRUE, sizeof(double));
    g_array_set_size(steps, least <= 0 ? 1 : 0);
    for (int power = 0; pow(10, power) <= most; power++) {
        for (size_t i = 0; i < G_N_ELEMENTS(RUNGS); i++) {
            const double step = round(RUNGS[i] * pow(10, power + 1)) / 10;
            if (step >= least && step <= most && step == floor(step)) {
                g_array_append_val(steps, step);
            }
        }
    }
    tuning_add_steps(ranges, today, (const double *)(void *)steps->data, steps->len);
}

void tuning_add_around(TuningRanges *ranges, AutoscalerSetting today)
{
    add_ladder(ranges, today, today.value / 4, today.value * 4);
}

/* A second pod is there for failures that the scenario may not play, so it is never taken away. */
void tuning_add_minimum(TuningRanges *ranges)
{
    const AutoscalerSetting today = autoscaler_setting(ranges->spec, ranges->workload, SETTING_MIN_REPLICAS);
    add_ladder(ranges, today, MIN(today.value, 2),
               MIN(ranges->workload->range.max, MAX(today.value * 4, 50)));
}

void tuning_add_choices(TuningRanges *ranges, const char *path, const char *choices)
{
    const TuningRange range = {.path = g_strdup(path), .choices = choices, .today = 1};
    g_array_append_val(ranges->list, range);
}
