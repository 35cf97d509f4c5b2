#include <string.h>

#include "sim/commands/commands.h"
#include "sim/engine/run.h"
#include "sim/input/document/field.h"
#include "sim/input/document/timestamp.h"
#include "sim/output/explain/sync_json.h"
#include "sim/output/explain/sync_screen.h"
#include "sim/spec/format.h"
#include "sim/spec/limits.h"

static size_t picked_workload(const Spec *spec)
{
    const WorkloadSpec *picked = spec->picked ? spec_workload_named(spec, spec->picked) : NULL;
    return picked ? (size_t)(picked - spec->workloads) : EVERY_WORKLOAD;
}

static char *clock_text(const Spec *spec, TimeMs at_ms, const char *format)
{
    g_autoptr(GDateTime) time = g_date_time_new_from_unix_utc(spec->starts_at_unix_s + at_ms / SECOND_MS);
    return time ? g_date_time_format(time, format) : g_strdup("after the year 9999");
}

/* `text` is a date and time, or a time of any day. Returns how many moments of the run it names, the first
 * of them in `at_ms`; or -1 if it is neither. */
static int find_clock_time(const Spec *spec, const char *text, TimeMs *at_ms)
{
    g_autofree char *day = clock_text(spec, 0, "%F");
    g_autofree char *with_day = g_strconcat(day, strcspn(text, ":") == 1 ? " 0" : " ", text, NULL);
    Timestamp time;
    const bool has_day = timestamp_parse(text, &time);
    if (!has_day && !timestamp_parse(with_day, &time)) {
        return -1;
    }
    *at_ms = time_from_s(time.unix_s - (double)spec->starts_at_unix_s);
    *at_ms = has_day ? *at_ms : (*at_ms % DAY_MS + DAY_MS) % DAY_MS;
    if (*at_ms < 0 || *at_ms > spec->duration_ms) {
        return 0;
    }
    return !has_day && *at_ms + DAY_MS < spec->duration_ms ? 2 : 1;
}

static bool read_clock_time(const Spec *spec, const char *text, TimeMs *at_ms, GPtrArray *notes,
                            GError **error)
{
    const Origin origin = {g_intern_static_string("--at"), 0};
    const int found = find_clock_time(spec, text, at_ms);
    g_autofree char *start = clock_text(spec, 0, "%F %T"),
                    *end = clock_text(spec, spec->duration_ms, "%F %T");
    if (found < 0) {
        origin_fail(error, origin,
                    "found \"%s\", expected a time of the run such as 5m30s, or a clock time such as 14:05 "
                    "or \"2024-03-01 14:05+01:00\"",
                    text);
    } else if (!spec->has_date) {
        origin_fail(error, origin,
                    "\"%s\" is a clock time, but the run has no date; expected a time of the run such as "
                    "5m30s, a trace with dates, or `starts_at` in the scenario",
                    text);
    } else if (found != 1) {
        origin_fail(error, origin, "\"%s\" is %s, expected a date and time from %s to %s UTC", text,
                    found == 0 ? "outside the run" : "on several days of the run", start, end);
    } else {
        g_autofree char *clock = clock_text(spec, *at_ms, "%F %T");
        sentences_add(notes, "%s UTC is %s into the run.", clock, format_time(time_to_s(*at_ms)).text);
    }
    return found == 1 && spec->has_date;
}

static bool read_at(const Spec *spec, const char *text, TimeMs *at_ms, GPtrArray *notes, GError **error)
{
    Timestamp date;
    if (strchr(text, ':') || timestamp_parse(text, &date)) {
        return read_clock_time(spec, text, at_ms, notes, error);
    }
    g_autoptr(Value) value = value_new_string((Origin){g_intern_static_string("--at"), 0}, text);
    const Field field = field_root(value, NULL, error);
    *at_ms = field_duration(&field, 0, 0, LIMIT_DURATION_MS);
    return !*error;
}

bool command_explain_at(const Options *options, Outcome *outcome, GError **error)
{
    g_autoptr(Inputs) inputs = inputs_load(&options->inputs, error);
    g_autoptr(Spec) spec = inputs ? inputs_resolve(inputs, NULL, error) : NULL;
    TimeMs at_ms = 0;
    if (!spec || !read_at(spec, options->at, &at_ms, outcome->notes, error)) {
        return false;
    }
    g_autoptr(Moment) moment = moment_of_run(spec, run_choose_engine(spec, options->engine), options->seed,
                                             picked_workload(spec), at_ms, error);
    if (!moment) {
        return false;
    }
    if (options->json) {
        json_append(outcome->text, json_of_moment(moment));
    } else {
        sync_screen_draw(&(Screen){.text = outcome->text, .style = options->style}, moment);
    }
    return true;
}
