#include "sim/input/trace/trace.h"

#include "sim/input/trace/formats.h"
#include "sim/spec/format.h"
#include "sim/spec/limits.h"

/* Past this fraction of the time, what gaps between counts mean decides the result. */
#define MOST_GUESSED_SHARE 0.1
#define LEAST_UNDATED_STEP_S 0.05
/* A gap is taken for a mistyped time if it is this many times what the rows cover, and long in itself. */
#define STRAY_GAP_RATIO 10
#define STRAY_SAID_GAP_S (27 * 86400.0) /* when the user has said what gaps mean */

typedef struct {
    const TraceOptions *options;
    SeriesSet set;
    double zero_s, end_s; /* of the run, in the file's time */
    size_t intervals, gaps, falls, rises;
    double covered_s, gap_s, requests;
    GError **error;
} Reading;

static Origin origin_at(const Reading *reading, int line)
{
    return (Origin){g_intern_string(reading->options->path), line};
}

static bool check_step(const Reading *reading)
{
    if (!reading->set.dated && reading->set.step_s < LEAST_UNDATED_STEP_S) {
        origin_fail(
            reading->error, origin_at(reading, 0),
            "the times are %.2g apart, so they are hardly seconds; expected seconds, Unix times or dates "
            "(are they a spreadsheet's day numbers? Format them as dates)",
            reading->set.step_s);
        return false;
    }
    return true;
}

static bool check_stray_times(const Reading *reading)
{
    guint rows = 0;
    for (guint s = 0; s < reading->set.series->len; s++) {
        rows = MAX(rows, series_set_at(&reading->set, s)->samples->len);
    }
    const double most_s = fmax(STRAY_GAP_RATIO * reading->set.step_s * rows,
                               reading->options->gaps == TRACE_GAPS_UNSAID ? STRAY_GAP_S : STRAY_SAID_GAP_S);
    for (guint s = 0; s < reading->set.series->len; s++) {
        const GArray *samples = series_set_at(&reading->set, s)->samples;
        for (guint i = 1; i < samples->len; i++) {
            const Sample *after = &g_array_index(samples, Sample, i), *before = after - 1;
            const double gap_s = after->at_s - before->at_s;
            if (gap_s > most_s) {
                const bool early = i * 2 < samples->len;
                origin_fail(
                    reading->error, origin_at(reading, (early ? before : after)->line),
                    "this time is %s %s, in a trace with a step of %s; correct it if it is mistyped, or %s",
                    format_duration(gap_s).text, early ? "before the next" : "after the one before",
                    format_duration(reading->set.step_s).text,
                    gap_s > STRAY_SAID_GAP_S ? "remove the rows on one side of the gap"
                                             : "say what the gap means with --load-gaps zero or hold");
                return false;
            }
        }
    }
    return true;
}

/* `next_value` is NAN after the last sample. */
static double rate_from(Reading *reading, double value, double next_value, double interval_s)
{
    const bool falls = next_value < value;
    reading->falls += falls;
    reading->rises += next_value > value;
    switch (reading->set.values) {
    case TRACE_COUNT:
        return value / (interval_s > GAP_STEPS * reading->set.step_s ? reading->set.step_s : interval_s);
    case TRACE_COUNTER:
        return (falls ? next_value : next_value - value) / interval_s; /* a fall is a restart from 0 */
    default:
        return value / reading->set.unit_s;
    }
}

static void add_piece(const Reading *reading, GArray *pieces, double at_s, double rps)
{
    const CurvePiece piece = {fmax(at_s - reading->zero_s, 0), rps, 0};
    CurvePiece *last = &g_array_index(pieces, CurvePiece, pieces->len - 1);
    if (last->from_s >= piece.from_s) {
        *last = piece;
    } else if (last->rps != rps) {
        g_array_append_val(pieces, piece);
    }
}

static Curve *series_curve(Reading *reading, const GArray *samples)
{
    g_autoptr(GArray) pieces = g_array_new(FALSE, TRUE, sizeof(CurvePiece));
    g_array_set_size(pieces, 1);
    const bool is_counter = reading->set.values == TRACE_COUNTER;
    double end_s = reading->zero_s;
    for (guint i = 0; i + is_counter < samples->len; i++) {
        const Sample *sample = &g_array_index(samples, Sample, i);
        const bool has_next = i + 1 < samples->len;
        const double next_value = has_next ? sample[1].value : NAN;
        const double interval_s = has_next ? sample[1].at_s - sample->at_s : reading->set.step_s;
        const double rps = rate_from(reading, sample->value, next_value, interval_s) * reading->set.factor *
                           reading->options->scale;
        if (!(rps <= LIMIT_RPS)) {
            origin_fail(reading->error, origin_at(reading, sample->line),
                        "this makes %.3g requests a second, over the limit of %.0f", rps, LIMIT_RPS);
            return NULL;
        }
        add_piece(reading, pieces, sample->at_s, rps);
        if (interval_s > GAP_STEPS * reading->set.step_s) {
            reading->gaps++;
            reading->gap_s += interval_s - reading->set.step_s;
            if (reading->options->gaps == TRACE_GAPS_ZERO && !is_counter) {
                add_piece(reading, pieces, sample->at_s + reading->set.step_s, 0);
            }
        }
        reading->intervals++;
        reading->covered_s += interval_s;
        end_s = sample->at_s + interval_s;
    }
    add_piece(reading, pieces, end_s, 0);
    reading->end_s = fmax(reading->end_s, end_s);
    for (guint i = 1; i < pieces->len; i++) {
        const CurvePiece *piece = &g_array_index(pieces, CurvePiece, i - 1);
        reading->requests += piece->rps * (piece[1].from_s - piece->from_s);
    }
    return curve_pieces(&g_array_index(pieces, CurvePiece, 0), pieces->len);
}

static bool find_zero(Reading *reading)
{
    const TraceOptions *options = reading->options;
    reading->zero_s = options->from_s + (options->from_is_date ? 0 : reading->set.first_s);
    reading->end_s = reading->zero_s;
    if (options->from_is_date && (!reading->set.dated || reading->zero_s < reading->set.first_s)) {
        origin_fail(reading->error, origin_at(reading, 0), "`from` is a date, and %s",
                    reading->set.dated ? "the trace begins after it"
                                       : "the trace has none; expected a duration");
        return false;
    }
    return true;
}

static bool check_reading(const Reading *reading)
{
    const Origin origin = origin_at(reading, 0);
    const TraceOptions *options = reading->options;
    if (reading->end_s <= reading->zero_s) {
        origin_fail(reading->error, origin, "`from` lies past the end of the trace");
    } else if (reading->set.values == TRACE_COUNTER && options->values == TRACE_VALUES_UNSAID &&
               reading->falls > 1 && reading->falls * 10 > reading->intervals) {
        origin_fail(reading->error, origin,
                    "the column is named like a running total, but falls %zu times; say what it holds with "
                    "--load-values rate, count or counter (in curve.trace, values = ...)",
                    reading->falls);
    } else if (reading->set.values == TRACE_COUNT && options->gaps == TRACE_GAPS_UNSAID &&
               reading->gap_s > MOST_GUESSED_SHARE * reading->covered_s) {
        origin_fail(reading->error, origin,
                    "the counts are %s apart, but %s of the time has none; say what a gap means with "
                    "--load-gaps zero or hold (in curve.trace, gaps = ...)",
                    format_duration(reading->set.step_s).text,
                    format_percent(reading->gap_s / reading->covered_s).text);
    } else {
        return true;
    }
    return false;
}

static void describe_values(const Reading *reading, GString *text)
{
    const SeriesSet *set = &reading->set;
    if (set->values == TRACE_COUNTER) {
        g_string_append(text, "a running total");
        if (reading->falls > 0) {
            g_string_append_printf(text, " with %zu restart%s", reading->falls,
                                   reading->falls > 1 ? "s" : "");
        }
        return;
    }
    const double per_s = set->values == TRACE_COUNT ? reading->set.step_s : set->unit_s;
    g_string_append_printf(text, "requests per %s", per_s == 1 ? "second" : format_duration(per_s).text);
    if (set->values_guessed) {
        g_string_append(text, ", which is a guess (--load-values, or curve.trace's `values`)");
    }
    if (reading->options->values == TRACE_VALUES_UNSAID && reading->falls == 0 && reading->intervals > 4 &&
        reading->rises * 2 >= reading->intervals && (set->values_guessed || set->values == TRACE_COUNT)) {
        g_string_append(text, "; it never falls, so if it is a running total, use --load-values counter");
    }
}

static char *describe(const Reading *reading)
{
    const SeriesSet *set = &reading->set;
    GString *text = series_set_begin_sentence(set, reading->options->path);
    describe_values(reading, text);
    if (reading->gaps > 0) {
        g_string_append_printf(text, "; %zu gap%s (%s) %s", reading->gaps, reading->gaps > 1 ? "s" : "",
                               format_duration(reading->gap_s).text,
                               set->values == TRACE_COUNTER                ? "averaged over"
                               : reading->options->gaps == TRACE_GAPS_ZERO ? "taken as no traffic"
                                                                           : "filled with the rate before");
    }
    if (set->factor != 1) {
        g_string_append_printf(text, "; in %s, by its name", set->factor == 1e3 ? "thousands" : "millions");
    }
    if (reading->options->scale != 1) {
        g_string_append_printf(text, "; scaled by %g", reading->options->scale);
    }
    g_string_append_printf(text, "%s; a step of %s, and %s requests in %s.", set->remarks->str,
                           format_duration(reading->set.step_s).text,
                           format_number(round(reading->requests)).text,
                           format_duration(reading->end_s - reading->zero_s).text);
    return g_string_free(text, FALSE);
}

static Trace *make_trace(Reading *reading)
{
    g_autoptr(GPtrArray) curves = g_ptr_array_new_with_free_func((GDestroyNotify)curve_unref);
    for (guint i = 0; i < reading->set.series->len; i++) {
        Curve *curve = series_curve(reading, series_set_at(&reading->set, i)->samples);
        if (!curve) {
            return NULL;
        }
        g_ptr_array_add(curves, curve);
    }
    if (!check_reading(reading)) {
        return NULL;
    }
    const Trace trace = {.curve = curve_sum((const Curve *const *)curves->pdata, curves->len),
                         .length_s = reading->end_s - reading->zero_s,
                         .step_s = reading->set.step_s,
                         .dated = reading->set.dated,
                         .starts_at_unix_s = (int64_t)floor(reading->zero_s),
                         .reading = describe(reading)};
    Trace *made = g_memdup2(&trace, sizeof trace);
    made->series_curves = g_steal_pointer(&curves);
    made->series_names = g_ptr_array_new_with_free_func(g_free);
    for (guint i = 0; i < reading->set.series->len; i++) {
        g_ptr_array_add(made->series_names, g_strdup(series_set_at(&reading->set, i)->name));
    }
    return made;
}

Trace *trace_read(const TraceOptions *options, GError **error)
{
    Reading reading = {.options = options, .set = series_set_new(options->values), .error = error};
    const bool read = trace_format_read(options, &reading.set, error) && check_step(&reading) &&
                      check_stray_times(&reading) && find_zero(&reading);
    Trace *trace = read ? make_trace(&reading) : NULL;
    series_set_clear(&reading.set);
    return trace;
}

void trace_free(Trace *trace)
{
    curve_unref(trace->curve);
    g_ptr_array_unref(trace->series_names);
    g_ptr_array_unref(trace->series_curves);
    g_free(trace->reading);
    g_free(trace);
}
