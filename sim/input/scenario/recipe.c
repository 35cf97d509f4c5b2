#include "sim/input/scenario/recipe.h"

#include <string.h>

#include "models/base/digest.h"
#include "sim/input/document/timestamp.h"
#include "sim/input/scenario/load.h"
#include "sim/input/scenario/scenario_file.h"
#include "sim/input/trace/options.h"
#include "sim/spec/limits.h"

#define MOST_CV 10.0
#define MOST_NOISE_SD 2.0

static void dist_digest(const void *data, GChecksum *sum)
{
    const Dist *dist = data;
    DIGEST_NUMBERS(sum, dist->kind, dist->mean_s, dist->cv);
}

static const OpaqueType DIST_TYPE = {"a distribution", g_free, dist_digest};

static Field key_of(const Field *arguments, const char *key, double fallback)
{
    return isnan(fallback) ? field_require(arguments, key) : field_get(arguments, key);
}

#define REQUIRED NAN

static double rate_of(const Field *arguments, const char *key, double fallback)
{
    const Field field = key_of(arguments, key, fallback);
    return field_number(&field, fallback, 0, LIMIT_RPS);
}

static double seconds_of(const Field *arguments, const char *key, double fallback_s, TimeMs least_ms)
{
    const Field field = key_of(arguments, key, fallback_s);
    const TimeMs time_ms = field_duration(&field, 0, least_ms, LIMIT_DURATION_MS);
    return field_present(&field) ? time_to_s(time_ms) : fallback_s;
}

static Value *from_pieces(const Field *arguments, const CurvePiece *pieces, size_t count)
{
    if (!field_ok(arguments)) {
        return NULL;
    }
    return load_from_curve(field_origin(arguments), curve_pieces(pieces, count),
                           (LoadFacts){.shown_s = pieces[count - 1].from_s}, NULL);
}

static CurvePiece edge(double at_s, double over_s, double from_rps, double to_rps)
{
    return (CurvePiece){at_s, from_rps, over_s > 0 ? (to_rps - from_rps) / over_s : 0};
}

static Value *make_step(RecipeContext *context G_GNUC_UNUSED, const Field *arguments)
{
    const double from = rate_of(arguments, "from", REQUIRED), to = rate_of(arguments, "to", REQUIRED);
    const CurvePiece pieces[] = {{0, from, 0}, {seconds_of(arguments, "at", REQUIRED, 0), to, 0}};
    return from_pieces(arguments, pieces, G_N_ELEMENTS(pieces));
}

static Value *make_ramp(RecipeContext *context G_GNUC_UNUSED, const Field *arguments)
{
    const double from = rate_of(arguments, "from", REQUIRED), to = rate_of(arguments, "to", REQUIRED);
    const double at_s = seconds_of(arguments, "at", 0, 0),
                 over_s = seconds_of(arguments, "over", REQUIRED, 0);
    const CurvePiece pieces[] = {edge(at_s, over_s, from, to), {at_s + over_s, to, 0}};
    return from_pieces(arguments, pieces, G_N_ELEMENTS(pieces));
}

static Value *make_spike(RecipeContext *context G_GNUC_UNUSED, const Field *arguments)
{
    const double base = rate_of(arguments, "base", 0), peak = rate_of(arguments, "peak", REQUIRED);
    const double at_s = seconds_of(arguments, "at", REQUIRED, 0);
    const double hold_s = seconds_of(arguments, "hold", REQUIRED, 0);
    const double rise_s = seconds_of(arguments, "rise", 0, 0), fall_s = seconds_of(arguments, "fall", 0, 0);
    const CurvePiece pieces[] = {edge(at_s, rise_s, base, peak),
                                 {at_s + rise_s, peak, 0},
                                 edge(at_s + rise_s + hold_s, fall_s, peak, base),
                                 {at_s + rise_s + hold_s + fall_s, base, 0}};
    return from_pieces(arguments, pieces, G_N_ELEMENTS(pieces));
}

static Value *make_steps(RecipeContext *context G_GNUC_UNUSED, const Field *arguments)
{
    const size_t count = field_count(arguments);
    if (count == 0) {
        field_fail(arguments, "found no step, expected { { time, rate }, ... }");
    }
    g_autofree CurvePiece *pieces = g_new0(CurvePiece, count + 1); /* idle until the first step */
    for (size_t i = 0; i < count; i++) {
        const Field pair = field_at(arguments, i);
        if (value_kind(pair.value) != VALUE_LIST || value_count(pair.value) != 2) {
            field_expected(&pair, "a pair { time, rate }");
        }
        const Field time = field_at(&pair, 0), rate = field_at(&pair, 1);
        pieces[i + 1].from_s = time_to_s(field_duration(&time, 0, 0, LIMIT_DURATION_MS));
        pieces[i + 1].rps = field_number(&rate, 0, 0, LIMIT_RPS);
        if (i > 0 && pieces[i + 1].from_s <= pieces[i].from_s) {
            field_expected(&time, "a later time than the step before");
        }
    }
    const bool from_zero = count > 0 && pieces[1].from_s == 0;
    return from_pieces(arguments, pieces + from_zero, count + !from_zero);
}

static void read_swing(const Field *arguments, double *low_rps, double *high_rps)
{
    *low_rps = rate_of(arguments, "low", REQUIRED);
    *high_rps = rate_of(arguments, "high", REQUIRED);
    if (*high_rps < *low_rps) {
        const Field high = field_get(arguments, "high");
        field_expected(&high, "at least `low`, which is %.15g", *low_rps);
    }
}

static Value *make_sine(RecipeContext *context G_GNUC_UNUSED, const Field *arguments)
{
    double low, high;
    read_swing(arguments, &low, &high);
    const double period_s = seconds_of(arguments, "period", REQUIRED, SECOND_MS);
    if (!field_ok(arguments)) {
        return NULL;
    }
    return load_from_curve(field_origin(arguments), curve_sine(low, high, period_s),
                           (LoadFacts){.shown_s = 2 * period_s}, NULL);
}

/* "14:30", or a duration after midnight. */
static double read_time_of_day(const Field *field, TimeMs fallback_ms)
{
    const char *text = value_string(field->value);
    if (!text || !strchr(text, ':')) {
        const TimeMs time_ms = field_duration(field, fallback_ms, 0, DAY_MS);
        if (value_kind(field->value) == VALUE_NUMBER && time_ms > 0 && time_ms <= 24 * SECOND_MS) {
            field_expected(field, "a time of day such as \"14:00\" or \"14h\"; a plain number is seconds");
        }
        return time_to_s(time_ms);
    }
    g_autofree char *dated = g_strconcat("1970-01-01 ", text, NULL);
    Timestamp time = {0};
    if (!timestamp_parse(dated, &time)) {
        field_expected(field, "a time of day such as \"14:00\"");
    }
    return time.unix_s;
}

static Value *make_daily(RecipeContext *context G_GNUC_UNUSED, const Field *arguments)
{
    double low, high;
    read_swing(arguments, &low, &high);
    const Field peak_at = field_get(arguments, "peak_at");
    const double peak_at_s = read_time_of_day(&peak_at, 14 * HOUR_MS);
    if (!field_ok(arguments)) {
        return NULL;
    }
    return load_from_curve(field_origin(arguments), curve_daily(low, high, peak_at_s),
                           (LoadFacts){.shown_s = time_to_s(DAY_MS), .by_the_clock = true},
                           field_present(&peak_at) ? NULL : "curve.daily peaks at 14:00 UTC (peak_at).");
}

static Value *make_noise(RecipeContext *context, const Field *arguments)
{
    const Field sd_field = field_require(arguments, "sd");
    const double sd = field_share(&sd_field, 0, MOST_NOISE_SD);
    const double period_s = seconds_of(arguments, "period", 60, SECOND_MS);
    if (!field_ok(arguments)) {
        return NULL;
    }
    return load_from_curve(
        field_origin(arguments), curve_noise(sd, period_s, context->noises++), (LoadFacts){0},
        value_get(arguments->value, "period") ? NULL : "curve.noise wanders with a period of 1m.");
}

static Value *make_every(RecipeContext *context G_GNUC_UNUSED, const Field *arguments)
{
    const double period_s = seconds_of(arguments, "period", REQUIRED, 1),
                 count = rate_of(arguments, "count", 1);
    if (field_ok(arguments) && count / period_s > LIMIT_RPS) {
        field_fail(arguments, "this makes %.3g requests a second, over the limit of %.0f", count / period_s,
                   LIMIT_RPS);
    }
    if (!field_ok(arguments)) {
        return NULL;
    }
    return load_from_curve(field_origin(arguments), curve_every(time_from_s(period_s), count),
                           (LoadFacts){.shown_s = 2 * period_s, .instants_per_s = 1 / period_s}, NULL);
}

static Value *make_burst(RecipeContext *context G_GNUC_UNUSED, const Field *arguments)
{
    const double at_s = seconds_of(arguments, "at", REQUIRED, 0),
                 count = rate_of(arguments, "count", REQUIRED);
    if (!field_ok(arguments)) {
        return NULL;
    }
    return load_from_curve(field_origin(arguments), curve_burst(time_from_s(at_s), count),
                           (LoadFacts){.shown_s = at_s}, NULL);
}

static Value *make_trace(RecipeContext *context, const Field *arguments)
{
    const Field file = field_require(arguments, "file");
    g_autofree char *path = scenario_file_path(context->folder, field_string(&file, ""));
    const TraceOptions options = trace_options_read(path, arguments);
    if (!g_file_test(path, G_FILE_TEST_EXISTS)) {
        field_fail(&file, "there is no file %s", path);
    }
    return field_ok(arguments) ? load_from_trace(field_origin(arguments), &options, arguments->error) : NULL;
}

static Value *dist_value(const Field *arguments, Dist dist)
{
    return field_ok(arguments)
               ? value_new_opaque(field_origin(arguments), &DIST_TYPE, g_memdup2(&dist, sizeof dist))
               : NULL;
}

static Value *make_fixed(RecipeContext *context G_GNUC_UNUSED, const Field *argument)
{
    if (!field_present(argument)) {
        field_expected(argument, "a duration, as in dist.fixed(\"10ms\")");
    }
    return dist_value(argument, (Dist){DIST_FIXED, field_seconds(argument, 0), 0});
}

static Value *make_lognormal(RecipeContext *context G_GNUC_UNUSED, const Field *arguments)
{
    const Field mean = field_require(arguments, "mean"), cv_field = field_require(arguments, "cv");
    const double mean_s = field_seconds(&mean, 0), cv = field_share(&cv_field, 0, MOST_CV);
    return dist_value(arguments, mean_s > 0 && cv > 0 ? (Dist){DIST_LOGNORMAL, mean_s, cv}
                                                      : (Dist){DIST_FIXED, mean_s, 0});
}

typedef struct {
    const char *name;
    Value *(*make)(RecipeContext *context, const Field *argument);
    const char *const *keys; /* NULL: the argument is not a map */
} Constructor;

static const Constructor CONSTRUCTORS[] = {
    {"curve.step", make_step, FIELD_WORDS("from", "to", "at")},
    {"curve.ramp", make_ramp, FIELD_WORDS("from", "to", "at", "over")},
    {"curve.spike", make_spike, FIELD_WORDS("base", "peak", "at", "hold", "rise", "fall")},
    {"curve.steps", make_steps, NULL},
    {"curve.sine", make_sine, FIELD_WORDS("low", "high", "period")},
    {"curve.daily", make_daily, FIELD_WORDS("low", "high", "peak_at")},
    {"curve.noise", make_noise, FIELD_WORDS("sd", "period")},
    {"curve.every", make_every, FIELD_WORDS("period", "count")},
    {"curve.burst", make_burst, FIELD_WORDS("at", "count")},
    {"curve.trace", make_trace, FIELD_WORDS("file", "column", "values", "gaps", "dates", "scale", "from")},
    {"dist.fixed", make_fixed, NULL},
    {"dist.lognormal", make_lognormal, FIELD_WORDS("mean", "cv")},
};

const char *recipe_constructor(size_t index)
{
    return index < G_N_ELEMENTS(CONSTRUCTORS) ? CONSTRUCTORS[index].name : NULL;
}

static Value *make(RecipeContext *context, const char *name, const Value *argument, GError **error)
{
    for (size_t i = 0; i < G_N_ELEMENTS(CONSTRUCTORS); i++) {
        if (g_strcmp0(name, CONSTRUCTORS[i].name) == 0) {
            const Field arguments = field_root(argument, name, error);
            if (CONSTRUCTORS[i].keys) {
                field_allow_keys(&arguments, CONSTRUCTORS[i].keys);
            }
            return CONSTRUCTORS[i].make(context, &arguments);
        }
    }
    const bool multiply = g_strcmp0(name, "*") == 0;
    const Field parts = field_root(argument, multiply ? "a factor of the load" : "a term of the load", error);
    if (!multiply && g_strcmp0(name, "+") != 0) {
        origin_fail(error, value_origin(argument), "a curve was changed after it was made");
        return NULL;
    }
    return load_combine(&parts, multiply);
}

Value *recipe_make(RecipeContext *context, const char *name, const Value *argument, GError **error)
{
    GError *failure = NULL;
    Value *value = make(context, name, argument, &failure);
    if (!value) {
        g_propagate_error(error, failure);
    }
    return value;
}

Dist recipe_read_dist(const Field *field, double fallback_mean_s)
{
    const Dist *dist = value_opaque(field->value, &DIST_TYPE);
    return dist ? *dist : (Dist){DIST_EXPONENTIAL, field_seconds(field, fallback_mean_s), 1};
}
