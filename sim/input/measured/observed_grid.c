#include "sim/input/measured/observed_grid.h"

#include <math.h>

#include "sim/spec/format.h"

#define MOST_ROWS 5e6
/* Time zones differ by this much or more. */
#define LEAST_ZONE_S 1800

typedef struct {
    double first_s, step_s;
    size_t count;
} Grid;

static Origin origin_of(const Measured *measured)
{
    return (Origin){g_intern_string(measured->path), 0};
}

/* A count of pods or a load stands until its next sample; any other sample belongs to the nearest row. NAN if
 * there is none. `cursor` starts at 0, and rows are asked for in order. */
static double value_near(const GArray *samples, guint *cursor, double at_s, double step_s, double stands_s)
{
    const Sample *all = (const Sample *)(const void *)samples->data;
    while (*cursor + 1 < samples->len && all[*cursor + 1].at_s < at_s + step_s / 2 &&
           fabs(all[*cursor + 1].at_s - at_s) <= fabs(all[*cursor].at_s - at_s)) {
        ++*cursor;
    }
    if (samples->len == 0) {
        return NAN;
    }
    const double age_s = at_s - all[*cursor].at_s;
    return age_s > -step_s / 2 && (age_s <= step_s / 2 || age_s < stands_s) ? all[*cursor].value : NAN;
}

/* Pods come and go, so a row is the sum of the series that have a value there. */
static double *sum_on_grid(const Measured *measured, Grid grid, bool stands)
{
    double *values = g_new(double, grid.count);
    for (size_t row = 0; row < grid.count; row++) {
        values[row] = NAN;
    }
    for (guint i = 0; i < measured->set.series->len; i++) {
        const GArray *samples = series_set_at(&measured->set, i)->samples;
        guint cursor = 0;
        for (size_t row = 0; row < grid.count; row++) {
            const double value = value_near(samples, &cursor, grid.first_s + (double)row * grid.step_s,
                                            grid.step_s, stands ? measured->set.step_s : 0);
            values[row] = isnan(values[row]) ? value : values[row] + (isnan(value) ? 0 : value);
        }
    }
    return values;
}

/* The trace has turned counts and counters into rates, but has also filled the gaps. */
static double *load_on_grid(const Measured *measured, const Trace *load, Grid grid)
{
    double *values = sum_on_grid(measured, grid, true);
    const size_t seconds = (size_t)grid.step_s;
    g_autofree double *rates = g_new(double, seconds);
    const int64_t first_s = llround(grid.first_s - measured->set.first_s);
    for (size_t row = 0; row < grid.count; row++) {
        if (isnan(values[row]) && !measured->gaps_are_zero && row > 0 && row + 1 < grid.count) {
            continue;
        }
        curve_rates(load->curve, &(CurveContext){0}, first_s + (int64_t)(row * seconds), seconds, rates);
        /* The last row may be short. */
        const double left_s = load->length_s - (double)first_s - (double)(row * seconds);
        const size_t used = (size_t)CLAMP(floor(left_s), 1, grid.step_s);
        double sum = 0;
        for (size_t i = 0; i < used; i++) {
            sum += rates[i];
        }
        values[row] = sum / (double)used;
    }
    return values;
}

static void fail_apart(const Measured *measured, ObservedKind kind, GError **error)
{
    const double apart_s = measured[kind].set.first_s - measured[OBSERVED_RPS].set.first_s;
    origin_fail(
        error, origin_of(&measured[kind]),
        "%s has fewer than two values in the time of rps, and begins %s %s it; expected exports of one "
        "time range, in one time zone",
        observed_name(kind), format_duration(fabs(apart_s)).text, apart_s < 0 ? "before" : "after");
}

static bool find_grid(const Measured *measured, const Trace *load, Grid *grid, GError **error)
{
    const Measured *rps = &measured[OBSERVED_RPS], *replicas = &measured[OBSERVED_REPLICAS];
    grid->step_s = fmax(1, round(load->step_s));
    const double skipped = fmax(0, round((replicas->set.first_s - rps->set.first_s) / grid->step_s));
    grid->first_s = rps->set.first_s + skipped * grid->step_s;
    const double end_s = fmin(rps->set.first_s + load->length_s, replicas->set.last_s + replicas->set.step_s);
    const double rows = round((end_s - grid->first_s) / grid->step_s);
    if (rows < 2) {
        fail_apart(measured, OBSERVED_REPLICAS, error);
        return false;
    }
    if (rows > MOST_ROWS || grid->step_s > time_to_s(DAY_MS)) {
        origin_fail(error, origin_of(rps),
                    "it covers %s in steps of %s, expected at most %s steps of at most a day",
                    format_duration(rows * grid->step_s).text, format_duration(grid->step_s).text,
                    format_number(MOST_ROWS).text);
        return false;
    }
    grid->count = (size_t)rows;
    return true;
}

static size_t count_values(const double *values, size_t count)
{
    size_t found = 0;
    for (size_t row = 0; row < count; row++) {
        found += isnan(values[row]) ? 0 : 1;
    }
    return found;
}

static void describe(Observed *observed, const Measured *all, ObservedKind kind)
{
    const Measured *measured = &all[kind];
    const SeriesSet *set = &measured->set;
    GString *text = series_set_begin_sentence(set, measured->path);
    g_string_append(text, observed_name(kind));
    g_string_append(text, set->values == TRACE_COUNTER ? ", from a running total of CPU seconds" : "");
    const size_t found = count_values(observed->series[kind], observed->count);
    if (found < observed->count) {
        g_string_append_printf(text, "; %zu of %zu rows have a value", found, observed->count);
    }
    const double apart_s = measured->set.first_s - all[OBSERVED_RPS].set.first_s;
    const double ends_apart_s = measured->set.last_s - all[OBSERVED_RPS].set.last_s;
    if (fmin(fabs(apart_s), fabs(ends_apart_s)) >= fmax(LEAST_ZONE_S, GAP_STEPS * observed->step_s)) {
        g_string_append_printf(text, "; it begins %s %s rps, so check that both are in one time zone",
                               format_duration(fabs(apart_s)).text, apart_s < 0 ? "before" : "after");
    }
    g_string_append_printf(text, "%s.", set->remarks->str);
    g_ptr_array_add(observed->readings, g_string_free(text, FALSE));
}

Observed *observed_on_grid(const Measured measured[OBSERVED_KINDS], const Trace *load, GError **error)
{
    for (ObservedKind kind = 0; kind < OBSERVED_KINDS; kind++) {
        if (measured[kind].path && measured[kind].set.dated != load->dated) {
            origin_fail(
                error, origin_of(&measured[kind]),
                "%s has %s and rps has %s, so they cannot be aligned; expected one kind of time in both",
                observed_name(kind), load->dated ? "plain seconds" : "dates",
                load->dated ? "dates" : "plain seconds");
            return NULL;
        }
    }
    Grid grid;
    if (!find_grid(measured, load, &grid, error)) {
        return NULL;
    }
    g_autoptr(Observed) observed = observed_new(grid.count, grid.step_s);
    observed->dated = load->dated;
    observed->starts_at_unix_s = (int64_t)floor(grid.first_s);
    observed->series[OBSERVED_RPS] = load_on_grid(&measured[OBSERVED_RPS], load, grid);
    g_ptr_array_add(observed->readings, g_strdup(load->reading));
    const double used_s = (double)grid.count * grid.step_s;
    if (load->length_s - used_s > GAP_STEPS * grid.step_s) {
        g_ptr_array_add(observed->readings,
                        g_strdup_printf("Of the load's %s, only the %s with measured replicas are used.",
                                        format_duration(load->length_s).text, format_duration(used_s).text));
    }
    for (ObservedKind kind = OBSERVED_CPU_CORES; kind < OBSERVED_KINDS; kind++) {
        if (!measured[kind].path) {
            continue;
        }
        observed->series[kind] =
            sum_on_grid(&measured[kind], grid, kind == OBSERVED_REPLICAS || kind == OBSERVED_READY);
        if (count_values(observed->series[kind], grid.count) < 2) {
            fail_apart(measured, kind, error);
            return NULL;
        }
        describe(observed, measured, kind);
    }
    return g_steal_pointer(&observed);
}
