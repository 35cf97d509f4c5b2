#include "models/autoscalers/cron.h"

#include <string.h>

enum {
    MINUTE_S = 60,
    HOUR_S = 3600,
    HORIZON_S = 5 * 366 * 24 * HOUR_S,
    NAME_LENGTH = 3,
};

typedef struct {
    guint64 least, most;
    const char *names; /* three letters for each value */
} Bounds;

static bool parse_value(const char *text, const Bounds *bounds, guint64 *value)
{
    for (size_t i = 0; strlen(text) == NAME_LENGTH && bounds->names[i * NAME_LENGTH]; i++) {
        if (g_ascii_strncasecmp(text, bounds->names + i * NAME_LENGTH, NAME_LENGTH) == 0) {
            *value = bounds->least + i;
            return true;
        }
    }
    return g_ascii_string_to_unsigned(text, 10, bounds->least, bounds->most, value, NULL);
}

/* A star, N or N-M, with or without a step. 0 if it is none of these. */
static uint64_t parse_range(const char *text, const Bounds *bounds, bool *unrestricted)
{
    g_auto(GStrv) parts = g_strsplit(text, "/", 2);
    guint64 step = 1, from = bounds->least, to = bounds->most;
    if (!parts[0] || !*parts[0] ||
        (parts[1] && !g_ascii_string_to_unsigned(parts[1], 10, 1, INT32_MAX, &step, NULL))) {
        return 0;
    }
    if (g_str_equal(parts[0], "*") || g_str_equal(parts[0], "?")) {
        *unrestricted |= step == 1;
    } else {
        g_auto(GStrv) ends = g_strsplit(parts[0], "-", 2);
        if (!parse_value(ends[0], bounds, &from) || (ends[1] && !parse_value(ends[1], bounds, &to))) {
            return 0;
        }
        to = ends[1] || parts[1] ? to : from;
    }
    uint64_t bits = 0;
    for (guint64 value = from; value <= to; value += step) {
        bits |= UINT64_C(1) << value;
    }
    return bits;
}

static uint64_t parse_field(const char *text, const Bounds *bounds, bool *unrestricted)
{
    g_auto(GStrv) ranges = g_strsplit(text, ",", -1);
    uint64_t bits = 0;
    for (size_t i = 0; ranges[i]; i++) {
        const uint64_t range = parse_range(ranges[i], bounds, unrestricted);
        if (!range) {
            return 0;
        }
        bits |= range;
    }
    return bits;
}

bool cron_parse(const char *text, Cron *cron)
{
    static const Bounds BOUNDS[] = {{0, 59, ""},
                                    {0, 23, ""},
                                    {1, 31, ""},
                                    {1, 12, "janfebmaraprmayjunjulaugsepoctnovdec"},
                                    {0, 6, "sunmontuewedthufrisat"}};
    g_autofree char *trimmed = g_strstrip(g_strdup(text));
    g_auto(GStrv) fields = g_regex_split_simple("\\s+", trimmed, 0, 0);
    if (g_strv_length(fields) != G_N_ELEMENTS(BOUNDS)) {
        return false;
    }
    bool any_time = false, any_day = false;
    cron->minutes = parse_field(fields[0], &BOUNDS[0], &any_time);
    cron->hours = parse_field(fields[1], &BOUNDS[1], &any_time);
    cron->days = parse_field(fields[2], &BOUNDS[2], &any_day);
    cron->months = parse_field(fields[3], &BOUNDS[3], &any_time);
    cron->weekdays = parse_field(fields[4], &BOUNDS[4], &any_day);
    cron->either_day = !any_day;
    return cron->minutes && cron->hours && cron->days && cron->months && cron->weekdays;
}

static bool has(uint64_t bits, int value)
{
    return bits >> value & 1;
}

static bool hour_fits(const Cron *cron, GDateTime *local)
{
    const bool day = has(cron->days, g_date_time_get_day_of_month(local));
    const bool weekday = has(cron->weekdays, g_date_time_get_day_of_week(local) % 7);
    return has(cron->hours, g_date_time_get_hour(local)) && has(cron->months, g_date_time_get_month(local)) &&
           (cron->either_day ? day || weekday : day && weekday);
}

int64_t cron_next_s(const Cron *cron, GTimeZone *zone, int64_t unix_s)
{
    for (int64_t at_s = (unix_s / MINUTE_S + 1) * MINUTE_S; at_s < unix_s + HORIZON_S;) {
        g_autoptr(GDateTime) utc = g_date_time_new_from_unix_utc(at_s);
        g_autoptr(GDateTime) local = utc ? g_date_time_to_timezone(utc, zone) : NULL;
        if (!local) {
            break;
        }
        const int minute = g_date_time_get_minute(local);
        if (!hour_fits(cron, local)) {
            at_s += HOUR_S - minute * MINUTE_S;
        } else if (has(cron->minutes, minute)) {
            return at_s;
        } else {
            at_s += MINUTE_S;
        }
    }
    return INT64_MAX;
}

CronPhase cron_window_at(const CronWindow *window, int64_t unix_s)
{
    const int64_t start_s = cron_next_s(&window->start, window->zone, unix_s);
    const int64_t end_s = cron_next_s(&window->end, window->zone, unix_s);
    return (CronPhase){.open = end_s <= start_s, .until_unix_s = MIN(start_s, end_s)};
}
