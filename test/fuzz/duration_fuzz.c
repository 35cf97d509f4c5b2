/* The file is one duration, share or date, as YAML would have it. */
#include "sim/input/document/field.h"
#include "sim/input/document/timestamp.h"
#include "sim/input/document/yaml_scalar.h"
#include "sim/spec/limits.h"
#include "test/fuzz/harness.h"

static bool read_duration(const Value *value)
{
    g_autoptr(GError) error = NULL;
    const Field field = field_root(value, "duration", &error);
    const double seconds = field_seconds(&field, 0);
    g_assert_true(isfinite(seconds) && seconds >= 0);
    const TimeMs time_ms = field_duration(&field, 0, 0, LIMIT_DURATION_MS);
    if (!fuzz_verdict(!error, error)) {
        return false;
    }
    g_assert_cmpfloat_with_epsilon(time_to_s(time_ms), seconds, 0.00051);
    g_autofree char *text = g_strdup_printf("%" G_GINT64_FORMAT "ms", time_ms);
    g_autoptr(Value) written = value_new_string(value_origin(value), text);
    const Field again = field_root(written, "duration", &error);
    g_assert_cmpint(field_duration(&again, -1, 0, LIMIT_DURATION_MS), ==, time_ms);
    return true;
}

static bool read_share(const Value *value)
{
    g_autoptr(GError) error = NULL;
    const Field field = field_root(value, "share", &error);
    const double share = field_share(&field, 0, 1);
    g_assert_true(share >= 0 && share <= 1);
    return fuzz_verdict(!error, error);
}

static bool read_date(const char *text)
{
    Timestamp date, again;
    if (!timestamp_parse(text, &date)) {
        return false;
    }
    g_autoptr(GDateTime) moment = g_date_time_new_from_unix_utc((gint64)floor(date.unix_s));
    if (moment && g_date_time_get_year(moment) >= 1000) { /* GLib writes earlier years without zeros */
        g_autofree char *written = g_date_time_format(moment, "%Y-%m-%dT%H:%M:%SZ");
        g_assert_true(timestamp_parse(written, &again));
        g_assert_cmpfloat(again.unix_s, ==, floor(date.unix_s));
    }
    return true;
}

bool fuzz_one(const FuzzInput *input)
{
    g_autofree char *text = g_strchomp(g_strdup(input->bytes));
    g_autoptr(Value) value = yaml_scalar_value(text, (Origin){"input", 1});
    return read_duration(value) + read_share(value) + read_date(text) > 0;
}
