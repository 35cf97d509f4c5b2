#include "sim/input/scenario/scenario.h"

#include "sim/input/document/suggest.h"
#include "sim/input/manifests/autoscaler_input.h"
#include "sim/input/scenario/app_assumptions.h"
#include "sim/input/scenario/app_containers.h"
#include "sim/input/scenario/app_server.h"
#include "sim/input/scenario/app_settings.h"
#include "sim/input/scenario/call_loads.h"
#include "sim/input/scenario/calls.h"
#include "sim/input/scenario/cluster_settings.h"
#include "sim/input/scenario/control_settings.h"
#include "sim/input/scenario/expect.h"
#include "sim/input/scenario/keys/scenario_keys.h"
#include "sim/input/scenario/metric_sources.h"
#include "sim/input/scenario/prices.h"
#include "sim/spec/gaps.h"

static void fail_app_name(const Spec *spec, const Field *app)
{
    g_autofree const char **names = g_new0(const char *, spec->workload_count + 1);
    for (size_t i = 0; i < spec->workload_count; i++) {
        names[i] = spec->workloads[i].name;
    }
    g_autofree char *hint = suggest_text(app->key, names);
    field_fail(app, "the manifests have no such workload, %s", hint);
}

/* The load that it would pass on is missing wherever its calls lead. */
static void leave_out_app(Spec *spec, const Field *app)
{
    keys_allow(&APP_KEYS, app);
    for (size_t i = 0; value_count(value_get(app->value, "calls")) > 0 && i < spec->workload_count; i++) {
        spec_not_modelled(spec, spec->workloads[i].name, spec_printf(spec, "the calls of %s", app->key),
                          "it has no pods, so it makes none");
    }
}

static void check_app_names(Spec *spec, const Field *apps)
{
    for (size_t i = 0; i < field_key_count(apps) && field_ok(apps); i++) {
        const Field app = field_at(apps, i);
        if (g_str_equal(app.key, "*") || spec_workload_named(spec, app.key)) {
            continue;
        }
        if (gaps_name_workload(spec, app.key)) {
            leave_out_app(spec, &app);
        } else {
            fail_app_name(spec, &app);
        }
    }
}

/* What messages call the merged entry: the workload's own, unless all of it comes from "*". */
static Field app_field(const Field *apps, const char *workload, const Value *merged)
{
    Field app = field_get(apps, value_get(apps->value, workload) ? workload : "*");
    app.value = merged;
    return app;
}

void scenario_read(Spec *spec, const Field *scenario, const LoadOption *load_option)
{
    keys_allow(&SCENARIO_KEYS, scenario);
    const Field apps = field_get(scenario, "apps"), control = field_get(scenario, "control"),
                cluster = field_get(scenario, "cluster"), prices = field_get(scenario, "prices"),
                expect = field_get(scenario, "expect");
    spec->control = control_read(&control, &spec->kubernetes);
    spec->expect = expect_read(&expect);
    cluster_read(spec, &cluster);
    prices_read(spec, &prices);
    check_app_names(spec, &apps);
    bool window_taken = expect_takes_window(&spec->expect);
    for (size_t i = 0; i < spec->workload_count && field_ok(scenario); i++) {
        WorkloadSpec *workload = &spec->workloads[i];
        g_autoptr(Value) merged = (Value *)app_settings_merge(&apps, workload->name);
        const Field app = app_field(&apps, workload->name, merged), own = field_get(&apps, workload->name);
        app_settings_read(workload, &app);
        expect_require_requests(&workload->expect, own.value);
        window_taken = window_taken || expect_takes_window(&workload->expect);
        autoscaler_inputs_read_app(spec, workload, &app);
        app_containers_inject(spec, workload, &app, &own);
        schedule_read_load(spec, workload, &app, load_option);
    }
    if (field_ok(scenario)) {
        expect_check_window(&expect, window_taken);
        calls_read(spec, scenario, load_option->scenario);
    }
    if (field_ok(scenario)) {
        schedule_give_load_option(spec, load_option, scenario->error);
    }
}

static bool has_container(const WorkloadSpec *workload, const char *name)
{
    return app_containers_has(&workload->pod, name);
}

/* The names under one key of each app that nothing in the spec bears. */
static void list_unused(Spec *spec, const Field *apps, const char *key,
                        bool (*uses)(const WorkloadSpec *workload, const char *name), Remarks *unused)
{
    for (size_t a = 0; a < value_count(apps->value); a++) {
        const char *app = value_key_at(apps->value, a);
        const WorkloadSpec *own = spec_workload_named(spec, app); /* NULL for "*" */
        const Value *entries = value_get(value_at(apps->value, a), key);
        for (size_t e = 0; value_kind(entries) == VALUE_MAP && e < value_count(entries); e++) {
            const char *name = value_key_at(entries, e);
            bool used = own && uses(own, name);
            for (size_t i = 0; !own && !used && i < spec->workload_count; i++) {
                used = uses(&spec->workloads[i], name);
            }
            if (!used) {
                remarks_add(unused, spec_printf(spec, "apps.%s.%s.%s", app, key, name),
                            "no effect, as the manifests have nothing of that name");
            }
        }
    }
}

static void list_assumptions(Spec *spec, const Field *scenario, const Field *apps, Remarks *remarks)
{
    g_autoptr(Remarks) defaults = remarks_new();
    for (size_t i = 0; i < spec->workload_count; i++) {
        const WorkloadSpec *workload = &spec->workloads[i];
        g_autoptr(Value) merged = (Value *)app_settings_merge(apps, workload->name);
        const Field app = app_field(apps, workload->name, merged);
        app_assumptions_list_ignored(spec, workload, &app);
        if (workload_has_traffic(workload)) {
            app_assumptions_list_defaults(spec, workload, &app, defaults);
        }
        const Field load = field_get(&app, "load"), users = field_get(&app, "users");
        if (workload->app.load_source == LOAD_FROM_OPTION && field_present(&load)) {
            remarks_add(remarks, workload->name, "--load takes the place of app.load");
        } else if (workload->app.load_source == LOAD_FROM_OPTION && field_present(&users)) {
            remarks_add(remarks, workload->name,
                        "--load, in requests a second, takes the place of app.users");
        }
    }
    list_unused(spec, apps, "metrics", metric_sources_has, remarks);
    list_unused(spec, apps, "containers", has_container, remarks);
    remarks_assume(defaults, spec, ASSUMPTION_ABOUT_APP, "app defaults ");
    remarks_assume(remarks, spec, ASSUMPTION_ORDINARY, "");
    const Field control = field_get(scenario, "control");
    control_list_defaults(spec, &control);
}

/* They go first, since a short report shows only the first few assumptions. */
static void list_notes(Spec *spec, const Field *scenario)
{
    const Field notes = field_get(scenario, "notes");
    for (size_t i = 0; i < field_count(&notes); i++) {
        const Field note = field_at(&notes, i);
        g_ptr_array_insert(spec->assumptions, (int)i, g_strdup(field_string(&note, "")));
    }
}

void scenario_complete(Spec *spec, const Field *scenario, const Spec *baseline)
{
    const Field apps = field_get(scenario, "apps");
    g_autoptr(Remarks) remarks = remarks_new();
    for (size_t i = 0; i < spec->workload_count && field_ok(scenario); i++) {
        WorkloadSpec *workload = &spec->workloads[i];
        g_autoptr(Value) merged = (Value *)app_settings_merge(&apps, workload->name);
        const Field app = app_field(&apps, workload->name, merged);
        app_server_expect_node(workload, &spec->cluster);
        app_containers_read(spec, workload, &app);
        metric_sources_read(spec, workload, &app, remarks);
    }
    if (field_ok(scenario)) {
        call_loads_estimate_times(spec);
        schedule_complete(spec, scenario, baseline);
    }
    if (field_ok(scenario)) {
        call_loads_trace(spec, scenario);
        list_assumptions(spec, scenario, &apps, remarks);
        expect_list_assumptions(spec);
        list_notes(spec, scenario);
    }
}
