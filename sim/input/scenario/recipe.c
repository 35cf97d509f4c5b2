#include "sim/input/scenario/recipe.h"

#include "models/base/digest.h"
#include "sim/input/lua/constructors.h"
#include "sim/input/scenario/load.h"
#include "sim/input/scenario/scenario_path.h"
#include "sim/input/trace/options.h"
#include "sim/spec/limits.h"

/* A call whose keys are all good. */
typedef struct {
    Recipes *recipes;
    const Field *argument;
    Shape shape;
} Call;

static void dist_digest(const void *data, GChecksum *sum)
{
    const Dist *dist = data;
    DIGEST_NUMBERS(sum, dist->kind, dist->mean_s, dist->cv);
}

static const OpaqueType DIST_TYPE = {"a distribution", g_free, dist_digest};

/* Takes over `curve`. */
static Value *from_curve(const Call *call, const Curve *curve, LoadFacts facts, const char *assumption)
{
    return load_from_curve(field_origin(call->argument), curve, facts, assumption);
}

static Value *from_pieces(const Call *call, const CurvePiece *pieces, size_t count)
{
    const LoadFacts facts = {.shown_s = pieces[count - 1].from_s};
    return field_ok(call->argument) ? from_curve(call, curve_pieces(pieces, count), facts, NULL) : NULL;
}

static CurvePiece edge(double at_s, double over_s, double from_rps, double to_rps)
{
    return (CurvePiece){at_s, from_rps, over_s > 0 ? (to_rps - from_rps) / over_s : 0};
}

static Value *make_step(const Call *call)
{
    const CurvePiece pieces[] = {{0, call->shape.from_rps, 0}, {call->shape.at_s, call->shape.to_rps, 0}};
    return from_pieces(call, pieces, G_N_ELEMENTS(pieces));
}

static Value *make_ramp(const Call *call)
{
    const Shape *ramp = &call->shape;
    const CurvePiece pieces[] = {edge(ramp->at_s, ramp->rise_s, ramp->from_rps, ramp->to_rps),
                                 {ramp->at_s + ramp->rise_s, ramp->to_rps, 0}};
    return from_pieces(call, pieces, G_N_ELEMENTS(pieces));
}

static Value *make_spike(const Call *call)
{
    const Shape *spike = &call->shape;
    const double top_s = spike->at_s + spike->rise_s, drop_s = top_s + spike->hold_s;
    const CurvePiece pieces[] = {edge(spike->at_s, spike->rise_s, spike->from_rps, spike->to_rps),
                                 {top_s, spike->to_rps, 0},
                                 edge(drop_s, spike->fall_s, spike->to_rps, spike->from_rps),
                                 {drop_s + spike->fall_s, spike->from_rps, 0}};
    return from_pieces(call, pieces, G_N_ELEMENTS(pieces));
}

static Value *make_steps(const Call *call)
{
    const Field *arguments = call->argument;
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
    return from_pieces(call, pieces + from_zero, count + !from_zero);
}

static bool check_high(const Call *call)
{
    if (call->shape.to_rps < call->shape.from_rps) {
        const Field high = field_get(call->argument, "high");
        field_expected(&high, "at least `low`, which is %.15g", call->shape.from_rps);
    }
    return field_ok(call->argument);
}

static Value *make_sine(const Call *call)
{
    const Shape *sine = &call->shape;
    return check_high(call) ? from_curve(call, curve_sine(sine->from_rps, sine->to_rps, sine->period_s),
                                         (LoadFacts){.shown_s = 2 * sine->period_s}, NULL)
                            : NULL;
}

static Value *make_daily(const Call *call)
{
    if (!check_high(call)) {
        return NULL;
    }
    return from_curve(call, curve_daily(call->shape.from_rps, call->shape.to_rps, call->shape.at_s),
                      (LoadFacts){.shown_s = time_to_s(DAY_MS), .by_the_clock = true},
                      keys_written(call->argument, "peak_at") ? NULL
                                                              : "curve.daily peaks at 14:00 UTC (peak_at).");
}

static Value *make_noise(const Call *call)
{
    return from_curve(
        call, curve_noise(call->shape.spread, call->shape.period_s, call->recipes->noises++), (LoadFacts){0},
        keys_written(call->argument, "period") ? NULL : "curve.noise wanders with a period of 1m.");
}

static Value *make_every(const Call *call)
{
    const double period_s = call->shape.period_s, count = call->shape.count;
    if (count / period_s > LIMIT_RPS) {
        field_fail(call->argument, "this makes %.3g requests a second, over the limit of %.0f",
                   count / period_s, LIMIT_RPS);
        return NULL;
    }
    return from_curve(call, curve_every(time_from_s(period_s), count),
                      (LoadFacts){.shown_s = 2 * period_s, .instants_per_s = 1 / period_s}, NULL);
}

static Value *make_burst(const Call *call)
{
    return from_curve(call, curve_burst(time_from_s(call->shape.at_s), call->shape.count),
                      (LoadFacts){.shown_s = call->shape.at_s}, NULL);
}

static Value *make_trace(const Call *call)
{
    const Field *arguments = call->argument;
    const Field file = field_require(arguments, "file");
    g_autofree char *path = scenario_file_path(call->recipes->folder, field_string(&file, ""));
    TraceOptions options = trace_options_read(path, arguments);
    options.opened = call->recipes->opened;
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

static Value *make_fixed(const Call *call)
{
    if (!field_present(call->argument)) {
        field_expected(call->argument, "a duration, as in dist.fixed(\"10ms\")");
    }
    return dist_value(call->argument, (Dist){DIST_FIXED, field_seconds(call->argument, 0), 0});
}

static Value *make_lognormal(const Call *call)
{
    const double mean_s = call->shape.mean_s, cv = call->shape.spread;
    return dist_value(call->argument, mean_s > 0 && cv > 0 ? (Dist){DIST_LOGNORMAL, mean_s, cv}
                                                           : (Dist){DIST_FIXED, mean_s, 0});
}

static Value *(*const MAKERS[CONSTRUCTOR_COUNT])(const Call *call) = {
    [MAKE_STEP] = make_step,   [MAKE_RAMP] = make_ramp,   [MAKE_SPIKE] = make_spike,
    [MAKE_STEPS] = make_steps, [MAKE_SINE] = make_sine,   [MAKE_DAILY] = make_daily,
    [MAKE_NOISE] = make_noise, [MAKE_EVERY] = make_every, [MAKE_BURST] = make_burst,
    [MAKE_TRACE] = make_trace, [MAKE_FIXED] = make_fixed, [MAKE_LOGNORMAL] = make_lognormal,
};

static Value *construct(Recipes *recipes, ConstructorKind kind, const Field *argument)
{
    Call call = {.recipes = recipes, .argument = argument};
    if (kind == MAKE_TRACE) {
        keys_allow(&TRACE_KEYS, argument);
    } else if (CONSTRUCTORS[kind].keys) {
        keys_read(CONSTRUCTORS[kind].keys, argument, &call.shape);
    }
    return field_ok(argument) ? MAKERS[kind](&call) : NULL;
}

static Value *make(Recipes *recipes, const char *name, const Value *argument, GError **error)
{
    for (ConstructorKind kind = 0; kind < CONSTRUCTOR_COUNT; kind++) {
        if (g_strcmp0(name, CONSTRUCTORS[kind].name) == 0) {
            const Field field = field_root(argument, name, error);
            return construct(recipes, kind, &field);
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

Recipes recipes_in(const char *folder, OpenedFiles *opened)
{
    return (Recipes){.make = make, .again = load_again, .folder = folder, .opened = opened};
}

Dist recipe_read_dist(const Field *field)
{
    const Dist *dist = value_opaque(field->value, &DIST_TYPE);
    return dist ? *dist : (Dist){DIST_EXPONENTIAL, field_seconds(field, 0), 1};
}
