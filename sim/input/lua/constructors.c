#include "sim/input/lua/constructors.h"

#include <string.h>

#include "sim/input/document/timestamp.h"
#include "sim/input/trace/options.h"
#include "sim/spec/limits.h"

/* "14:30", or a duration after midnight. */
static void read_time_of_day(const Key *key G_GNUC_UNUSED, const Field *field, void *place)
{
    const char *text = value_string(field->value);
    if (!text || !strchr(text, ':')) {
        const TimeMs time_ms = field_duration(field, 0, 0, DAY_MS);
        if (value_kind(field->value) == VALUE_NUMBER && time_ms > 0 && time_ms <= 24 * SECOND_MS) {
            field_expected(field, "a time of day such as \"14:00\" or \"14h\"; a plain number is seconds");
        }
        *(double *)place = time_to_s(time_ms);
        return;
    }
    g_autofree char *dated = g_strconcat("1970-01-01 ", text, NULL);
    Timestamp time = {0};
    if (!timestamp_parse(dated, &time)) {
        field_expected(field, "a time of day such as \"14:00\"");
    }
    *(double *)place = time.unix_s;
}

static const KeyType TIME_OF_DAY_TYPE = {"hpasim.Duration", read_time_of_day, NULL};

// clang-format off
#define RATE(member) KEY_NUMBER(Shape, member, 0, LIMIT_RPS)
#define TIME(member, low_ms) KEY_DURATION(Shape, member, low_ms, LIMIT_DURATION_MS)
#define KEYS(class_name, ...) .keys = &(const KeySection){class_name, .keys = KEY_ROWS(__VA_ARGS__)}

const Constructor CONSTRUCTORS[CONSTRUCTOR_COUNT] = {
    [MAKE_STEP] = {"curve.step", "jumps once", KEYS("Step",
        {"from", RATE(from_rps), .required = true},
        {"to", RATE(to_rps), .required = true},
        {"at", TIME(at_s, 0), .required = true})},
    [MAKE_RAMP] = {"curve.ramp", "linear", KEYS("Ramp",
        {"from", RATE(from_rps), .required = true},
        {"to", RATE(to_rps), .required = true},
        {"at", TIME(at_s, 0), "0"},
        {"over", TIME(rise_s, 0), .required = true})},
    [MAKE_SPIKE] = {"curve.spike", "rises, holds, falls", KEYS("Spike",
        {"base", RATE(from_rps), "0"},
        {"peak", RATE(to_rps), .required = true},
        {"at", TIME(at_s, 0), NULL, "when it starts to rise", .required = true},
        {"hold", TIME(hold_s, 0), .required = true},
        {"rise", TIME(rise_s, 0), "0"},
        {"fall", TIME(fall_s, 0), "0"})},
    [MAKE_STEPS] = {"curve.steps", "each rate holds; 0 before the first",
        .annotation = "hpasim.Duration[][]", .signature = "{{time, rate}, ...}"},
    [MAKE_SINE] = {"curve.sine", "starts at `low`", KEYS("Sine",
        {"low", RATE(from_rps), .required = true},
        {"high", RATE(to_rps), .required = true},
        {"period", TIME(period_s, SECOND_MS), .required = true})},
    [MAKE_DAILY] = {"curve.daily", "a sine on the UTC clock", KEYS("Daily",
        {"low", RATE(from_rps), .required = true},
        {"high", RATE(to_rps), .required = true},
        {"peak_at", KEY_AT(Shape, at_s, 0, 0, double: &TIME_OF_DAY_TYPE), "14:00", "a time of day in UTC"})},
    [MAKE_NOISE] = {"curve.noise", "a lognormal factor with mean 1, new for each seed and use", KEYS("Noise",
        {"sd", KEY_FRACTION(Shape, spread, 2), .required = true},
        {"period", TIME(period_s, SECOND_MS), "1m", "it forgets its value within two of these"})},
    [MAKE_EVERY] = {"curve.every", "evenly timed requests", KEYS("Every",
        {"period", TIME(period_s, 1), .required = true},
        {"count", RATE(count), "1"})},
    [MAKE_BURST] = {"curve.burst", "requests at one instant", KEYS("Burst",
        {"at", TIME(at_s, 0), .required = true},
        {"count", RATE(count), .required = true})},
    [MAKE_TRACE] = {"curve.trace", "recorded traffic", .keys = &TRACE_KEYS},
    [MAKE_FIXED] = {"dist.fixed", "a constant time", .annotation = "hpasim.Duration", .signature = "(time)"},
    [MAKE_LOGNORMAL] = {"dist.lognormal", "`cv` is deviation over mean", KEYS("Lognormal",
        {"mean", KEY_EXACT_SECONDS(Shape, mean_s), .required = true},
        {"cv", KEY_FRACTION(Shape, spread, 10), .required = true})},
};
// clang-format on
