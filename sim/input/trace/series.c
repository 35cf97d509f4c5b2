#include "sim/input/trace/series.h"

#include <gsl/gsl_statistics_double.h>

#include "sim/spec/format.h"

static void series_clear(void *data)
{
    Series *series = data;
    g_free(series->name);
    g_array_unref(series->samples);
}

SeriesSet series_set_new(TraceValues values)
{
    GArray *series = g_array_new(FALSE, FALSE, sizeof(Series));
    g_array_set_clear_func(series, series_clear);
    return (SeriesSet){
        .series = series, .values = values, .unit_s = 1, .factor = 1, .remarks = g_string_new(NULL)};
}

void series_set_clear(SeriesSet *set)
{
    if (set->series) {
        g_array_unref(set->series);
        g_string_free(set->remarks, TRUE);
    }
}

GArray *series_set_add(SeriesSet *set, const char *name)
{
    const Series series = {g_strdup(name), g_array_new(FALSE, FALSE, sizeof(Sample))};
    g_array_append_val(set->series, series);
    return series.samples;
}

bool series_set_is_all_ones(const SeriesSet *set)
{
    size_t count = 0;
    for (guint s = 0; s < set->series->len; s++) {
        const GArray *samples = series_set_at(set, s)->samples;
        for (guint i = 0; i < samples->len; i++, count++) {
            if (g_array_index(samples, Sample, i).value != 1) {
                return false;
            }
        }
    }
    return count > 0;
}

void series_set_remark_missing(SeriesSet *set, size_t count)
{
    if (count > 0) {
        g_string_append_printf(set->remarks, "; %zu missing value%s", count, count > 1 ? "s" : "");
    }
}

GString *series_set_begin_sentence(const SeriesSet *set, const char *path)
{
    g_autofree char *file = g_filename_display_basename(path);
    GString *text = g_string_new(file);
    if (set->series->len != 1) {
        g_string_append_printf(text, ": the sum of its %u series", set->series->len);
    } else if (g_str_equal(series_set_at(set, 0)->name, SERIES_UNLABELLED)) {
        g_string_append(text, ": its one series");
    } else {
        g_string_append_printf(text, ": \"%s\"", series_set_at(set, 0)->name);
    }
    return g_string_append(text, " is read as ");
}

bool samples_check_apart(const Sample *earlier, const Sample *later, const char *path, GError **error)
{
    if (earlier->at_s != later->at_s) {
        return true;
    }
    const Origin origin = {g_intern_string(path), later->line};
    if (later->line == 0) {
        origin_fail(error, origin, "a series has two values at Unix time %.15g, expected one", later->at_s);
    } else {
        origin_fail(error, origin,
                    "the same time as on line %d, expected one row for each time (are times rounded, "
                    "series mixed, or did the clocks go back?)",
                    earlier->line);
    }
    return false;
}

static int compare_samples(const void *left, const void *right)
{
    const Sample *a = left, *b = right;
    return (a->at_s > b->at_s) - (a->at_s < b->at_s);
}

bool series_set_sort(SeriesSet *set, const char *path, GError **error)
{
    g_autoptr(GArray) intervals = g_array_new(FALSE, FALSE, sizeof(double));
    set->first_s = INFINITY;
    set->last_s = -INFINITY;
    for (guint s = 0; s < set->series->len; s++) {
        GArray *samples = series_set_at(set, s)->samples;
        g_array_sort(samples, compare_samples);
        for (guint i = 0; i < samples->len; i++) {
            const Sample *sample = &g_array_index(samples, Sample, i);
            set->first_s = fmin(set->first_s, sample->at_s);
            set->last_s = fmax(set->last_s, sample->at_s);
            if (i == 0) {
                continue;
            }
            if (!samples_check_apart(sample - 1, sample, path, error)) {
                return false;
            }
            const double interval_s = sample->at_s - sample[-1].at_s;
            g_array_append_val(intervals, interval_s);
        }
    }
    if (intervals->len == 0) {
        g_autofree char *of = set->series->len == 1
                                  ? g_strdup_printf(" for \"%s\"", series_set_at(set, 0)->name)
                                  : g_strdup("");
        origin_fail(error, (Origin){g_intern_string(path), 0}, "found fewer than two rows with a value%s",
                    of);
        return false;
    }
    set->step_s =
        gsl_stats_select(&g_array_index(intervals, double, 0), 1, intervals->len, (intervals->len - 1) / 2);
    if (set->stated_step_s >= 1) {
        set->step_s = fmin(set->step_s, set->stated_step_s);
    }
    return true;
}

static bool is_about(double a, double b)
{
    return fabs(a - b) <= 0.1 * b;
}

bool series_set_check_meaning(const SeriesSet *set, const char *path, GError **error)
{
    const double read_per_s = set->values == TRACE_COUNT ? set->step_s : set->unit_s;
    if (set->hinted_unit_s > 0 && !is_about(read_per_s, set->hinted_unit_s)) {
        origin_fail(error, (Origin){g_intern_string(path), 0},
                    "by the name the values may be per %s or per %s; name the column as in \"requests per "
                    "minute\", or " SAY_VALUES,
                    format_duration(set->hinted_unit_s).text, format_duration(read_per_s).text);
        return false;
    }
    for (guint s = 0; set->whole_counts && !is_about(set->step_s, 1) && s < set->series->len; s++) {
        const Series *series = series_set_at(set, s);
        for (guint i = 0; i < series->samples->len; i++) {
            const Sample *sample = &g_array_index(series->samples, Sample, i);
            if (fabs(sample->value - round(sample->value)) > 1e-6) {
                origin_fail(error, (Origin){g_intern_string(path), sample->line},
                            "\"%s\" is named like a count, but has values such as %g; " SAY_VALUES,
                            series->name, sample->value);
                return false;
            }
        }
    }
    return true;
}
