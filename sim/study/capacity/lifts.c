#include "sim/study/capacity/lifts.h"

#include <string.h>

#include "sim/study/capacity/quota_lift.h"

#define MORE_PODS 1.25

#define CEILING_PATHS                                                                                        \
    "^(cluster\\.pools\\[\\d+\\]\\.max|(cluster\\.pools|nodepool)\\[.*\\]\\.limits.*|dependencies\\W.*\\.("  \
    "concurrency|max_connections))$"
#define RESERVE_PATHS "^(cluster\\.pools\\[\\d+\\]\\.(min|initial)|(.*:)?deployment\\.replicas)$"

static void lift_clear(void *element)
{
    Lift *lift = element;
    g_strfreev(lift->settings);
    g_strfreev(lift->unsized);
}

GArray *lifts_new(void)
{
    GArray *lifts = g_array_new(FALSE, FALSE, sizeof(Lift));
    g_array_set_clear_func(lifts, lift_clear);
    return lifts;
}

const char *lift_place_of(const Finding *finding)
{
    return finding->shared ? finding->shared : finding->workload;
}

static char *path_in(const Spec *spec, const WorkloadSpec *workload, const char *path)
{
    return spec->workload_count > 1 ? g_strconcat(workload->name, ":", path, NULL) : g_strdup(path);
}

/* The value that the path has now; NAN unless it is that setting of some workload. */
static double autoscaler_value_at(const Spec *spec, const char *path, SettingKind kind)
{
    for (size_t i = 0; i < spec->workload_count; i++) {
        const AutoscalerSetting own = autoscaler_setting(spec, &spec->workloads[i], kind);
        g_autofree char *whole = own.path ? path_in(spec, &spec->workloads[i], own.path) : NULL;
        if (g_strcmp0(whole, path) == 0) {
            return own.value;
        }
    }
    return NAN;
}

static bool is_autoscaler_path(const Spec *spec, const char *path, SettingKind kind)
{
    return !isnan(autoscaler_value_at(spec, path, kind));
}

/* Such a fix may suit the load of its run, but bars the way to a higher one. */
static bool lowers_a_maximum(const Spec *spec, const Fix *fix)
{
    for (guint i = 0; i < fix->settings->len; i++) {
        const FixSetting *setting = &g_array_index(fix->settings, FixSetting, i);
        if (g_ascii_strtod(setting->value, NULL) <
            autoscaler_value_at(spec, setting->path, SETTING_MAX_REPLICAS)) {
            return true;
        }
    }
    return false;
}

static double growth_of(const Spec *spec, const char *path, LiftGrowth growth)
{
    if (is_autoscaler_path(spec, path, SETTING_MAX_REPLICAS) ||
        g_regex_match_simple(CEILING_PATHS, path, 0, 0)) {
        return growth.ceiling;
    }
    return is_autoscaler_path(spec, path, SETTING_MIN_REPLICAS) ||
                   g_regex_match_simple(RESERVE_PATHS, path, 0, 0)
               ? growth.reserve
               : 1;
}

static char *sized(const Spec *spec, const char *setting, LiftGrowth growth)
{
    g_auto(GStrv) sides = g_strsplit(setting, "=", 2);
    const double factor = growth_of(spec, sides[0], growth);
    char *unit;
    const double count = g_ascii_strtod(sides[1], &unit);
    return factor > 1 && unit != sides[1] ? g_strdup_printf("%s=%.0f%s", sides[0], ceil(count * factor), unit)
                                          : g_strdup(setting);
}

/* Takes over its `unsized` settings. */
static void add_sized(GArray *lifts, const Spec *spec, Lift lift, LiftGrowth growth)
{
    lift.settings = g_new0(char *, g_strv_length(lift.unsized) + 1);
    for (size_t i = 0; lift.unsized[i]; i++) {
        lift.settings[i] = sized(spec, lift.unsized[i], growth);
    }
    g_array_append_val(lifts, lift);
}

void lifts_add_fixes(GArray *lifts, const Inputs *inputs, const LoadRun *failed, const Finding *finding,
                     LiftGrowth growth)
{
    Lift lift = {.finding = finding, .where = lift_place_of(finding)};
    if (finding->id == CODE_QUOTA_LIMITED) {
        const WorkloadSpec *workload = spec_workload_named(failed->spec, finding->workload);
        lift.unsized =
            quota_lift_settings(inputs_documents(inputs), failed->result, workload, growth.ceiling);
        add_sized(lifts, failed->spec, lift, growth);
    }
    for (guint i = 0; i < finding->fixes->len; i++) {
        const Fix *fix = finding->fixes->pdata[i];
        if (fix->settings->len > 0 && !lowers_a_maximum(failed->spec, fix)) {
            lift.unsized = fix_settings(fix);
            add_sized(lifts, failed->spec, lift, growth);
        }
    }
}

/* NULL if its autoscaler has no minimum. */
static GStrv keep_pods(const Spec *spec, const WorkloadSpec *workload, double pods)
{
    const char *min = workload_is_autoscaled(workload)
                          ? autoscaler_setting(spec, workload, SETTING_MIN_REPLICAS).path
                          : "deployment.replicas";
    const char *max = autoscaler_setting(spec, workload, SETTING_MAX_REPLICAS).path;
    const char *const paths[] = {min, pods > workload->range.max ? max : NULL};
    GStrv settings = min ? g_new0(char *, G_N_ELEMENTS(paths) + 1) : NULL;
    for (size_t i = 0; i < G_N_ELEMENTS(paths) && paths[i] && settings; i++) {
        g_autofree char *path = path_in(spec, workload, paths[i]);
        settings[i] = g_strdup_printf("%s=%.0f", path, pods);
    }
    return settings;
}

void lifts_add_pods(GArray *lifts, const LoadRun *failed, LiftGrowth growth)
{
    const Spec *spec = failed->spec;
    for (size_t i = 0; i < spec->workload_count; i++) {
        const WorkloadSpec *workload = &spec->workloads[i];
        const double pods = ceil(MORE_PODS * MAX(failed->result->workloads[i].replicas_max, 1));
        GStrv settings = workload_has_traffic(workload) ? keep_pods(spec, workload, pods) : NULL;
        if (settings) {
            add_sized(lifts, spec, (Lift){.where = workload->name, .unsized = settings}, growth);
        }
    }
}
