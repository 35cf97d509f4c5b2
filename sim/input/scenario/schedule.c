#include "sim/input/scenario/schedule.h"

#include "sim/input/document/remarks.h"
#include "sim/input/document/timestamp.h"
#include "sim/input/scenario/load.h"
#include "sim/input/scenario/surge.h"
#include "sim/spec/format.h"
#include "sim/spec/limits.h"
#include "sim/spec/services.h"

/* Monday, 1 January 2024, 00:00 UTC. */
#define DEFAULT_START_UNIX_S INT64_C(1704067200)

#define SHORTEST_DEFAULT_MS (30 * MINUTE_MS)
/* After the last change: time to scale down with the default window, and to see that it holds. */
#define AFTERMATH_MS (15 * MINUTE_MS)

static void set_written_load(Spec *spec, AppSpec *app, const Load *load, LoadSource source)
{
    app->written_load = spec_own(spec, (Load *)load, (GDestroyNotify)load_unref);
    app->load_source = load ? source : LOAD_NONE;
}

static bool any_autoscaled(const Spec *spec)
{
    for (size_t i = 0; i < spec->workload_count; i++) {
        if (workload_is_autoscaled(&spec->workloads[i])) {
            return true;
        }
    }
    return false;
}

/* By identity: each place in a script has a value of its own, even where two hold one trace or function. */
static bool is_as_written(const Field *load, const Value *scenario, const char *workload)
{
    const Value *apps = value_get(scenario, "apps");
    return load->value == value_get(value_get(apps, workload), load->key) ||
           load->value == value_get(value_get(apps, "*"), load->key);
}

void schedule_read_load(Spec *spec, WorkloadSpec *workload, const Field *app, const LoadOption *load_option)
{
    workload->app.model.load_scale *= load_option->scale;
    const Field own = field_get(app, workload->app.model.has_users ? "users" : "load");
    if (field_present(&own)) {
        const bool written = is_as_written(&own, load_option->scenario, workload->name);
        set_written_load(spec, &workload->app, load_read(&own), written ? LOAD_FROM_APPS : LOAD_FROM_SETTING);
    }
}

/* The first autoscaled workload that its requests reach, and how often they do; NULL if there is none. */
static const WorkloadSpec *first_autoscaled(const Spec *spec, size_t index, double *visits_there)
{
    const WorkloadSpec *workload = &spec->workloads[index];
    *visits_there = 1;
    if (workload_is_autoscaled(workload) || workload->app.model.call_count == 0) {
        return workload_is_autoscaled(workload) ? workload : NULL;
    }
    g_autofree double *visits = service_visits_from(spec, index);
    for (size_t i = 0; i < service_count(spec); i++) {
        const size_t callee = spec->call_order[i];
        if (visits[callee] > 0 && callee < spec->workload_count &&
            workload_is_autoscaled(&spec->workloads[callee])) {
            *visits_there = visits[callee];
            return &spec->workloads[callee];
        }
    }
    return NULL;
}

/* Whether a load that is meant for the picked workload comes in here: a callee's comes through its callers.
 */
static bool leads_to_picked(const Spec *spec, size_t index)
{
    const WorkloadSpec *picked = spec_workload_named(spec, spec->picked);
    return picked && !spec->workloads[index].app.is_called &&
           service_reaches(spec, index, (size_t)(picked - spec->workloads));
}

static const Value *option_for(const Spec *spec, size_t index, const LoadOption *option, bool goes_to_all)
{
    const WorkloadSpec *workload = &spec->workloads[index];
    if (option->by_workload) {
        return value_get(option->by_workload, workload->name);
    }
    if (!option->load || workload->app.is_called) {
        return NULL;
    }
    const bool gets_it =
        spec->picked ? leads_to_picked(spec, index)
                     : goes_to_all || workload_is_autoscaled(workload) || workload->app.model.call_count > 0;
    return gets_it ? option->load : NULL;
}

void schedule_give_load_option(Spec *spec, const LoadOption *load_option, GError **error)
{
    const bool goes_to_all = !any_autoscaled(spec);
    for (size_t i = 0; i < spec->workload_count; i++) {
        WorkloadSpec *workload = &spec->workloads[i];
        const Field option = field_root(option_for(spec, i, load_option, goes_to_all), NULL, error);
        if (option.value && workload->app.load_source != LOAD_FROM_SETTING) {
            set_written_load(spec, &workload->app, load_read(&option), LOAD_FROM_OPTION);
            workload->app.model.has_users = false;
        }
    }
}

/* Who gets --load or a surge depends on who is autoscaled, which a policy may change; the traffic must not.
 */
static bool follow_baseline(Spec *spec, WorkloadSpec *workload, const Spec *baseline)
{
    const WorkloadSpec *twin = baseline ? spec_workload_named(baseline, workload->name) : NULL;
    AppSpec *app = &workload->app;
    if (!twin || app->load_source == LOAD_FROM_SETTING ||
        (app->load_source == LOAD_FROM_APPS && twin->app.load_source != LOAD_FROM_OPTION)) {
        return false;
    }
    const Load *load = twin->app.written_load;
    set_written_load(spec, app, load ? load_ref(load) : NULL, twin->app.load_source);
    app->model.has_users = twin->app.model.has_users;
    app->model.think = twin->app.model.think;
    return true;
}

static const Load *surge_load(const Surge *surge)
{
    g_autoptr(GError) error = NULL;
    const LoadFacts facts = {.shown_s = time_to_s(surge->settled_ms - AFTERMATH_MS)};
    g_autoptr(Value) value = load_from_curve((Origin){0}, surge_curve(surge), facts, NULL);
    const Field field = field_root(value, NULL, &error);
    return load_read(&field);
}

static void make_up_loads(Spec *spec, const Spec *baseline)
{
    g_autoptr(Remarks) remarks = remarks_new();
    const WorkloadSpec *last = NULL;
    Surge surge = {0};
    size_t count = 0;
    for (size_t i = 0; i < spec->workload_count; i++) {
        WorkloadSpec *workload = &spec->workloads[i];
        const bool lacks_load = !follow_baseline(spec, workload, baseline) && !workload->app.written_load &&
                                !workload->app.is_called && !spec->load_is_named &&
                                (!spec->picked || leads_to_picked(spec, i));
        double visits = 1;
        const WorkloadSpec *scaled = lacks_load ? first_autoscaled(spec, i, &visits) : NULL;
        if (scaled) {
            surge = surge_for(spec, scaled);
            surge.base_rps /= visits;
            surge.peak_rps /= visits;
            set_written_load(spec, &workload->app, surge_load(&surge), LOAD_MADE_UP);
            last = workload;
        }
        if (workload->app.load_source == LOAD_MADE_UP) {
            remarks_add(remarks, workload->name,
                        "a surge sized to the autoscaler; give the real one with --load");
            count++;
        }
    }
    if (count == 1 && last) {
        const double scale = last->app.model.load_scale;
        spec_assume(
            spec,
            "%s: the load is made up, a surge from %s to %s requests a second at %s that lasts %s; give "
            "the real one with --load.",
            last->name, format_number(surge.base_rps * scale).text,
            format_number(surge.peak_rps * scale).text, format_ms(surge.at_ms).text,
            format_ms(surge.hold_ms).text);
    } else {
        remarks_assume(remarks, spec, ASSUMPTION_ORDINARY, "the load is made up, ");
    }
}

/* Their mistakes are for the reader of the events to report. */
static double last_event_s(const Value *events)
{
    double last_s = 0;
    for (size_t i = 0; i < value_count(events); i++) {
        g_autoptr(GError) ignored = NULL;
        const Field event = field_root(value_at(events, i), NULL, &ignored);
        const Field at = field_get(&event, "at"), outage = field_get(&event, "metrics_outage");
        last_s = fmax(last_s, field_seconds(&at, 0) + field_seconds(&outage, 0));
    }
    return last_s;
}

static TimeMs default_duration(Spec *spec, const Field *scenario, const Field *duration)
{
    double trace_s = 0, shown_s = last_event_s(value_get(scenario->value, "events"));
    const char *trace_file = NULL;
    bool given_load = false;
    for (size_t i = 0; i < spec->workload_count; i++) {
        const AppSpec *app = &spec->workloads[i].app;
        if (app->written_load) {
            const LoadFacts *facts = load_facts(app->written_load);
            trace_file = facts->trace_s > trace_s ? facts->trace_file : trace_file;
            trace_s = fmax(trace_s, facts->trace_s);
            shown_s = fmax(shown_s, facts->shown_s);
            given_load |= app->load_source != LOAD_MADE_UP;
        }
    }
    if (trace_s > time_to_s(LIMIT_DURATION_MS) && field_ok(duration)) {
        origin_fail(duration->error, (Origin){trace_file, 0},
                    "the trace lasts %s, over the limit of 400 days; check the unit of its times, or give a "
                    "shorter duration",
                    format_duration(trace_s).text);
    }
    if (trace_s > 0) {
        return time_floor(MAX(time_from_s(trace_s), 1) + SECOND_MS - 1);
    }
    /* A day or more is long enough as it is. */
    const TimeMs shown_ms = time_from_s(ceil(shown_s / 60) * 60);
    const TimeMs wanted_ms = shown_ms == DAY_MS ? shown_ms : shown_ms + AFTERMATH_MS;
    const TimeMs duration_ms = CLAMP(wanted_ms, SHORTEST_DEFAULT_MS, LIMIT_DURATION_MS);
    if (given_load) {
        spec_assume(spec, "The run lasts %s, since no duration is given; --duration sets one.",
                    format_ms(duration_ms).text);
    }
    return duration_ms;
}

static void set_duration(Spec *spec, const Field *scenario, const Spec *baseline)
{
    const Field duration = field_get(scenario, "duration");
    if (field_present(&duration)) {
        spec->duration_ms = field_duration(&duration, SECOND_MS, SECOND_MS, LIMIT_DURATION_MS);
        if (spec->duration_ms % SECOND_MS != 0) {
            field_expected(&duration, "a duration of whole seconds");
        }
    } else {
        spec->duration_ms = baseline ? baseline->duration_ms : default_duration(spec, scenario, &duration);
    }
}

static void set_date(Spec *spec, const Field *starts_at)
{
    const char *text = field_string(starts_at, NULL);
    Timestamp date = {.unix_s = (double)DEFAULT_START_UNIX_S};
    if (text && !timestamp_parse(text, &date)) {
        field_expected(starts_at,
                       "a date and time such as \"2024-03-01 08:00\" or \"2024-03-01T08:00:00+01:00\"");
    }
    spec->has_date = text != NULL;
    spec->starts_at_unix_s = (int64_t)date.unix_s;
    bool by_the_clock = false;
    for (size_t i = 0; i < spec->workload_count; i++) {
        const Load *load = spec->workloads[i].app.written_load;
        if (load && load_facts(load)->dated && !spec->has_date) {
            spec->has_date = true;
            spec->starts_at_unix_s = load_facts(load)->starts_at_unix_s;
        }
        by_the_clock |= load && load_facts(load)->by_the_clock;
    }
    if (by_the_clock && !spec->has_date) {
        spec_assume(spec, "The run starts on a Monday at 00:00 UTC (starts_at).");
    }
}

static void check_function_count(const Spec *spec, const Field *scenario)
{
    g_autoptr(GHashTable) scripts = g_hash_table_new(NULL, NULL);
    for (size_t i = 0; i < spec->workload_count; i++) {
        if (spec->workloads[i].app.written_load) {
            load_list_functions(spec->workloads[i].app.written_load, scripts);
        }
    }
    const guint count = g_hash_table_size(scripts);
    const double duration_s = time_to_s(spec->duration_ms);
    if (count * duration_s > LIMIT_FUNCTION_SECONDS) {
        field_fail(
            scenario,
            "%s load functions for %s are over the limit of %d million calls, expected curves, a shorter "
            "run, or one function with a `load_scale` for each app",
            format_number(count).text, format_duration(duration_s).text, LIMIT_FUNCTION_SECONDS / 1000000);
    }
}

static void make_curve(Spec *spec, WorkloadSpec *workload, const Field *scenario)
{
    AppSpec *app = &workload->app;
    const Curve *curve = load_curve(app->written_load, spec->duration_ms, scenario->error);
    app->model.load = spec_own(spec, (Curve *)curve, (GDestroyNotify)curve_unref);
    app->trace_step_s = load_facts(app->written_load)->trace_step_s;
    if (curve && !app->model.has_users && !(curve_ceiling(curve) * app->model.load_scale <= LIMIT_RPS)) {
        field_fail(scenario, "the load of %s may reach %.3g requests a second, over the limit of %.0f",
                   workload->name, curve_ceiling(curve) * app->model.load_scale, LIMIT_RPS);
    }
}

/* Each user is kept in memory, and none is ever sampled. */
static void check_users(const Spec *spec, const Field *scenario)
{
    double users = 0;
    for (size_t i = 0; i < spec->workload_count && field_ok(scenario); i++) {
        const WorkloadSpec *workload = &spec->workloads[i];
        const ServerModel *model = &workload->app.model;
        if (!model->has_users) {
            continue;
        }
        users += curve_ceiling(model->load) * model->load_scale;
        if (curve_has_impulses(model->load)) {
            field_fail(scenario,
                       "the users of %s have a curve.burst or curve.every, which count requests; "
                       "expected a number of users at each time, such as curve.spike",
                       workload->name);
        } else if (!(users <= LIMIT_USERS)) {
            field_fail(
                scenario,
                "with those of %s there may be %s users, over the limit of %s; expected a `load` for so many",
                workload->name, format_number(users).text, format_number(LIMIT_USERS).text);
        }
    }
}

static void list_loads(Spec *spec)
{
    g_autoptr(GPtrArray) assumptions = g_ptr_array_new();
    g_autoptr(Remarks) remarks = remarks_new();
    for (size_t i = 0; i < spec->workload_count; i++) {
        const WorkloadSpec *workload = &spec->workloads[i];
        const Load *load = workload->app.written_load;
        if (!load && !workload->app.is_called) {
            remarks_add(remarks, workload->name, "idle, with no load given");
        }
        if (load && workload->app.is_called) {
            remarks_add(remarks, workload->name, "its own load comes on top of the calls to it");
        }
        if (!load) {
            continue;
        }
        load_list_assumptions(load, assumptions);
        const LoadFacts *facts = load_facts(load);
        if (facts->trace_s > 0 && workload->app.model.has_users) {
            remarks_add(remarks, workload->name, "the rates of the trace are taken as numbers of users");
        }
        if (facts->trace_s > 0 && ceil(facts->trace_s) < time_to_s(spec->duration_ms)) {
            remarks_add(remarks, workload->name, "the trace ends before the run does, and is 0 from then on");
        }
        if (facts->dated && facts->starts_at_unix_s != spec->starts_at_unix_s) {
            remarks_add(remarks, workload->name,
                        "the trace begins at second 0, though its own date is another");
        }
    }
    for (guint i = 0; i < assumptions->len; i++) {
        spec_assume(spec, "%s", (const char *)assumptions->pdata[i]);
    }
    remarks_assume(remarks, spec, ASSUMPTION_ORDINARY, "");
}

void schedule_complete(Spec *spec, const Field *scenario, const Spec *baseline)
{
    const Field starts_at = field_get(scenario, "starts_at");
    make_up_loads(spec, baseline);
    set_duration(spec, scenario, baseline);
    set_date(spec, &starts_at);
    check_function_count(spec, scenario);
    for (size_t i = 0; i < spec->workload_count && field_ok(scenario); i++) {
        if (spec->workloads[i].app.written_load) {
            make_curve(spec, &spec->workloads[i], scenario);
        }
    }
    check_users(spec, scenario);
    list_loads(spec);
}
