#include "sim/input/inputs.h"

#include <string.h>

#include "models/base/digest.h"
#include "sim/input/document/suggest.h"
#include "sim/input/document/text_file.h"
#include "sim/input/document/value_path.h"
#include "sim/input/documents_gaps.h"
#include "sim/input/manifests/manifest_files.h"
#include "sim/input/manifests/rollout_gaps.h"
#include "sim/input/release_options.h"
#include "sim/input/scenario/expect.h"
#include "sim/input/scenario/load_split.h"
#include "sim/input/scenario/scenario_file.h"
#include "sim/input/scenario/timed_events.h"
#include "sim/input/settings/policies.h"
#include "sim/input/settings/settings.h"
#include "sim/spec/gaps.h"

/* The inputs as they are, resolved when a policy first needs their made-up loads. */
typedef struct {
    GMutex lock;
    Spec *spec;
} Baseline;

struct Inputs {
    Documents *documents; /* with the options applied */
    Kubernetes kubernetes;
    LoadOption load;
    LeftOut left_out;
    GArray *policies;
    GStrv ignored;
    bool only_modelled;
    Baseline *baseline;
    SteadyTables *steady_tables; /* for all its specs */
    OpenedFiles *opened;         /* borrowed, and only while loading; or NULL */
};

void inputs_free(Inputs *inputs)
{
    documents_free(inputs->documents);
    value_unref(inputs->load.load);
    value_unref(inputs->load.scenario);
    value_unref(inputs->load.by_workload);
    g_free(inputs->left_out.names);
    g_array_unref(inputs->policies);
    g_strfreev(inputs->ignored);
    g_clear_pointer(&inputs->baseline->spec, spec_free);
    g_mutex_clear(&inputs->baseline->lock);
    g_free(inputs->baseline);
    steady_tables_unref(inputs->steady_tables);
    g_free(inputs);
}

static bool load_scenario(Inputs *inputs, const char *path, Value *objects, GError **error)
{
    Documents *documents = inputs->documents;
    if (documents->scenario) {
        origin_fail(error, (Origin){text_file_name(path), 0}, "a second scenario, expected at most one");
        return false;
    }
    documents->scenario = scenario_load(path, inputs->opened, error);
    if (!documents->scenario) {
        return false;
    }
    g_autofree char *folder = g_path_get_dirname(path);
    const Field scenario = field_root(documents->scenario, NULL, error);
    const Field manifests = field_get(&scenario, "manifests");
    const Field policies = field_get(&scenario, "policies");
    policies_read_manifests(&manifests, folder, objects, documents->notes, inputs->opened);
    policies_read(inputs->policies, &policies, folder, documents->notes, inputs->opened);
    return !*error;
}

static bool load_files(Inputs *inputs, char **files, GError **error)
{
    if (!files || !*files) {
        g_set_error(
            error, HPASIM_ERROR, ERROR_INPUT,
            "no input, expected manifests, a folder of them, a Lua scenario or \"-\" for standard input");
        return false;
    }
    Documents *documents = inputs->documents;
    const Origin first = {text_file_name(files[0]), 0};
    g_autoptr(Value) objects = value_new_list(first);
    for (; *files; files++) {
        if (scenario_file_is_lua(*files)
                ? !load_scenario(inputs, *files, objects, error)
                : !manifest_files_read(*files, objects, documents->notes, inputs->opened, error)) {
            return false;
        }
    }
    if (!documents->scenario) {
        documents->scenario = value_new_map(first);
    }
    return documents_add(documents, objects, false, error) && documents_link(documents, error);
}

static bool apply_setting(Inputs *inputs, const char *path, const char *text, const char *option,
                          GError **error)
{
    const Value *value = settings_read_value(path, text, option, inputs->opened, error);
    if (!value) {
        return false;
    }
    g_autoptr(Value) settings = value_new_map(value_origin(value));
    value_put(settings, path, value);
    const Field field = field_root(settings, NULL, error);
    settings_apply(inputs->documents, &field, inputs->load.workload);
    return !*error;
}

static bool add_setting(Inputs *inputs, const char *path, const char *text, GError **error)
{
    return apply_setting(inputs, path, text, "--set", error);
}

static bool set_scenario_key(Inputs *inputs, const char *path, const char *text, const char *option,
                             GError **error)
{
    g_autoptr(Value) value = (Value *)settings_read_value(path, text, option, inputs->opened, error);
    if (value) {
        const Field field = field_root(value, path, error);
        documents_set_scenario(inputs->documents, value_path_set(inputs->documents->scenario, path, &field));
    }
    return !*error;
}

/* Whether an app's own value for this key would take the place of the top level's. */
static bool apps_take_over(const Documents *documents, const char *key)
{
    bool takes = g_str_equal(key, "window");
    for (StatKind kind = 0; documents->workloads->len > 1 && kind < BOUNDED_STATS; kind++) {
        takes = takes || (g_str_equal(key, STATS[kind].key) && expect_is_per_workload(kind));
    }
    return takes;
}

static bool add_expectation(Inputs *inputs, const char *key, const char *text, GError **error)
{
    Documents *documents = inputs->documents;
    const bool own = inputs->load.workload && documents->workloads->len > 1 && !g_str_equal(key, "window") &&
                     !g_str_equal(key, STATS[STAT_NODES].key);
    g_autofree char *path = g_strconcat(own ? "app.expect." : "expect.", key, NULL);
    if (!(own ? apply_setting : set_scenario_key)(inputs, path, text, "--expect", error)) {
        return false;
    }
    const Value *given = value_get(value_get(documents->scenario, "expect"), key);
    if (!own && value_kind(given) != VALUE_NULL && apps_take_over(documents, key)) {
        const Field bound = field_root(given, path, error);
        documents_set_scenario(documents, expect_override_in_apps(documents->scenario, key, &bound));
    }
    return !*error;
}

static bool add_policy(Inputs *inputs, const char *name, const char *path, GError **error)
{
    return policies_add_file(inputs->policies, name, path, inputs->documents->notes, inputs->opened, error);
}

typedef bool (*AddPair)(Inputs *inputs, const char *left, const char *right, GError **error);

static bool add_pairs(Inputs *inputs, char **pairs, const char *option, const char *form, AddPair add,
                      GError **error)
{
    for (; pairs && *pairs; pairs++) {
        g_auto(GStrv) sides = g_strsplit(*pairs, "=", 2);
        if (g_strv_length(sides) != 2 || *g_strstrip(sides[0]) == '\0' ||
            !g_utf8_validate(sides[0], -1, NULL)) {
            g_autofree char *found = g_utf8_make_valid(*pairs, -1);
            origin_fail(error, (Origin){option, 0}, "found \"%s\", expected %s", found, form);
            return false;
        }
        if (!add(inputs, sides[0], sides[1], error)) {
            return false;
        }
    }
    return true;
}

static bool pick_workload(Inputs *inputs, const char *name, GError **error)
{
    g_autoptr(Value) value = value_new_string((Origin){"--workload", 0}, name);
    const Field field = field_root(value, NULL, error);
    documents_choose(inputs->documents, name, &field, NULL);
    if (g_str_equal(name, "*")) {
        field_expected(&field, "the name of one workload");
    }
    inputs->load.workload = g_intern_string(name);
    return !*error;
}

static bool split_load(Inputs *inputs, GError **error)
{
    LoadOption *option = &inputs->load;
    option->by_workload =
        option->load ? load_split(option->load, inputs->documents, &inputs->left_out) : NULL;
    if (option->by_workload && option->workload && !value_get(option->by_workload, option->workload)) {
        origin_fail(error, (Origin){"--load", 0},
                    "the trace has a series for %s and none for %s; to give it that traffic anyway, use "
                    "--set app.load=FILE",
                    value_key_at(option->by_workload, 0), option->workload);
    }
    return !*error;
}

static bool read_load_scale(Inputs *inputs, const char *text, GError **error)
{
    g_autoptr(Value) keys = trace_flags_keys(&(TraceFlags){.scale = text});
    const Field field = field_root(keys, NULL, error);
    inputs->load.scale = trace_options_read(NULL, &field).scale;
    return !*error;
}

static bool apply_options(Inputs *inputs, const InputOptions *options, GError **error)
{
    inputs->load.scenario = value_ref(inputs->documents->scenario);
    if (!read_load_scale(inputs, options->trace.scale, error)) {
        return false;
    }
    TraceFlags trace = options->trace;
    trace.scale = NULL;
    g_autoptr(Value) trace_keys = trace_flags_keys(&trace);
    if (value_count(trace_keys) > 0 && !(options->load && g_file_test(options->load, G_FILE_TEST_EXISTS))) {
        origin_fail(error, value_origin(value_at(trace_keys, 0)),
                    "expected --load with a trace file that exists; in curve.trace { ... }, use the key `%s`",
                    value_key_at(trace_keys, 0));
    } else if (options->load) {
        inputs->load.load = scenario_parse_load(options->load, trace_keys, inputs->opened, error);
    }
    return !*error && (!options->workload || pick_workload(inputs, options->workload, error)) &&
           split_load(inputs, error) &&
           (!options->duration ||
            set_scenario_key(inputs, "duration", options->duration, "--duration", error)) &&
           add_pairs(inputs, options->settings, "--set", "PATH=VALUE, such as hpa.maxReplicas=20",
                     add_setting, error) &&
           add_pairs(inputs, options->expects, "--expect", "KEY=VALUE, such as p95=300ms", add_expectation,
                     error) &&
           add_pairs(inputs, options->policies, "--policy", "NAME=FILE, such as eager=hpa.yaml", add_policy,
                     error);
}

static bool take_values(Inputs *inputs, const InputValues *values, GError **error)
{
    Documents *documents = inputs->documents;
    documents_set_scenario(documents, value_copy(values->scenario));
    const Field scenario = field_root(documents->scenario, NULL, error);
    const Field policies = field_get(&scenario, "policies");
    policies_read(inputs->policies, &policies, values->folder, documents->notes, inputs->opened);
    return !*error && documents_add(documents, values->objects, false, error) &&
           documents_link(documents, error);
}

/* Of the inputs as they are and under each policy, while none is accepted yet. NULL after a mistake. */
static GArray *all_gaps(const Inputs *inputs, GError **error)
{
    g_autoptr(GArray) gaps = gap_set_new();
    for (size_t i = 0; i <= inputs->policies->len; i++) {
        g_autoptr(Spec) spec = inputs_resolve(inputs, i > 0 ? inputs_policy(inputs, i - 1) : NULL, error);
        if (!spec) {
            return NULL;
        }
        gap_set_add_all(gaps, spec->not_modelled);
    }
    return g_steal_pointer(&gaps);
}

static bool check_ignored(const GArray *gaps, const char *name, GError **error)
{
    g_autoptr(GPtrArray) names = g_ptr_array_new_null_terminated(1, g_free, TRUE);
    for (guint i = 0; i < gaps->len; i++) {
        const Unmodelled *gap = &g_array_index(gaps, Unmodelled, i);
        if (gap_has_name(gap, name)) {
            return true;
        }
        g_autofree char *known =
            strchr(name, ':') ? g_strconcat(gap->workload, ":", gap->what, NULL) : g_strdup(gap->what);
        if (!g_ptr_array_find_with_equal_func(names, known, g_str_equal, NULL)) {
            g_ptr_array_add(names, g_steal_pointer(&known));
        }
    }
    g_autofree char *hint = names->len > 0 ? suggest_text(name, (const char *const *)names->pdata)
                                           : g_strdup("which is empty; expected no --ignore");
    origin_fail(error, (Origin){"--ignore", 0}, "\"%s\" is not in the list of what is not modelled, %s", name,
                hint);
    return false;
}

static bool accept_gaps(Inputs *inputs, const InputOptions *options, GError **error)
{
    if (options->ignored && !options->varied) {
        g_autoptr(GArray) gaps = all_gaps(inputs, error);
        for (char **name = options->ignored; gaps && *name && check_ignored(gaps, *name, error); name++) {
        }
    }
    inputs->ignored = g_strdupv(options->ignored);
    inputs->only_modelled = options->only_modelled;
    return !*error;
}

static Inputs *inputs_new(const InputValues *values, const InputOptions *options, OpenedFiles *opened,
                          GError **error)
{
    g_autoptr(Inputs) inputs = g_new0(Inputs, 1);
    inputs->opened = opened;
    inputs->documents = documents_new();
    inputs->policies = policies_new();
    inputs->baseline = g_new0(Baseline, 1);
    g_mutex_init(&inputs->baseline->lock);
    inputs->steady_tables = steady_tables_new();
    GError *problem = NULL;
    if (release_options_read(options->kubernetes, options->feature_gates, &inputs->kubernetes, &problem) &&
        (values ? take_values(inputs, values, &problem) : load_files(inputs, options->files, &problem)) &&
        apply_options(inputs, options, &problem) && accept_gaps(inputs, options, &problem)) {
        inputs->opened = NULL;
        return g_steal_pointer(&inputs);
    }
    g_propagate_error(error, problem);
    return NULL;
}

Inputs *inputs_open(const InputOptions *options, OpenedFiles *opened, GError **error)
{
    return inputs_new(NULL, options, opened, error);
}

Inputs *inputs_load(const InputOptions *options, GError **error)
{
    return inputs_new(NULL, options, NULL, error);
}

Inputs *inputs_from_values(const InputValues *values, const InputOptions *options, GError **error)
{
    return inputs_new(values, options, NULL, error);
}

const Documents *inputs_documents(const Inputs *inputs)
{
    return inputs->documents;
}

double inputs_load_scale(const Inputs *inputs)
{
    return inputs->load.scale;
}

size_t inputs_policy_count(const Inputs *inputs)
{
    return inputs->policies->len;
}

const Policy *inputs_policy(const Inputs *inputs, size_t index)
{
    g_assert(index < inputs->policies->len);
    return &g_array_index(inputs->policies, Policy, index);
}

static Spec *resolve(const Inputs *inputs, const Policy *policy, const Spec *baseline, GError **error)
{
    g_autoptr(Documents) documents = documents_copy(inputs->documents);
    const Field removals = field_root(policy->remove, "remove", error);
    const Field settings = field_root(policy->settings, NULL, error);
    documents_remove(documents, &removals);
    if (!documents_add(documents, policy->manifests, true, error) || !documents_link(documents, error)) {
        return NULL;
    }
    settings_apply(documents, &settings, NULL);
    SpecBasis basis = {inputs->kubernetes, inputs->load, baseline};
    basis.load.scale = policy->load_scale > 0 ? policy->load_scale : basis.load.scale;
    g_autoptr(Spec) spec = *error ? NULL : documents_to_spec(documents, &basis, error);
    if (!spec || !timed_events_read(spec, documents, &basis, policy->events, error)) {
        return NULL;
    }
    const Field scenario = field_root(documents->scenario, NULL, error);
    expect_check_nodes(spec, &scenario);
    if (*error) {
        return NULL;
    }
    if (spec->event_count > 0) {
        documents_find_gaps(documents, spec);
    }
    rollout_gaps_list(spec);
    gaps_settle(spec, inputs->ignored, inputs->only_modelled);
    documents_assume_notes(documents, spec);
    if (basis.load.scale != 1) {
        spec_assume_weighted(spec, ASSUMPTION_ABOUT_APP,
                             "Every load and number of users is multiplied by %g (--load-scale).",
                             basis.load.scale);
    }
    if (inputs->left_out.names) {
        spec->series_left_out = spec_printf(spec, "%s", inputs->left_out.names);
        spec->share_left_out = inputs->left_out.fraction;
        spec_assume_weighted(spec, ASSUMPTION_OMISSION, "Series that name no workload are left out: %s.",
                             inputs->left_out.names);
    }
    return g_steal_pointer(&spec);
}

static const Spec *baseline_of(const Inputs *inputs, GError **error)
{
    Baseline *baseline = inputs->baseline;
    g_mutex_lock(&baseline->lock);
    if (!baseline->spec) {
        baseline->spec = inputs_resolve(inputs, NULL, error);
    }
    const Spec *spec = baseline->spec;
    g_mutex_unlock(&baseline->lock);
    return spec;
}

Spec *inputs_resolve(const Inputs *inputs, const Policy *policy, GError **error)
{
    const Spec *baseline = policy ? baseline_of(inputs, error) : NULL;
    if (policy && !baseline) {
        return NULL;
    }
    g_autoptr(GError) problem = NULL;
    Spec *spec = resolve(inputs, policy ? policy : &(Policy){0}, baseline, &problem);
    if (spec) {
        steady_tables_unref(spec->steady_tables);
        spec->steady_tables = steady_tables_ref(inputs->steady_tables);
    } else if (policy && policy->name) {
        g_set_error(error, problem->domain, problem->code, "%s (under \"%s\")", problem->message,
                    policy->name);
    } else {
        g_propagate_error(error, g_steal_pointer(&problem));
    }
    return spec;
}

static void digest_scenario(const Value *scenario, GChecksum *sum)
{
    g_autoptr(Value) kept = value_copy(scenario);
    value_put(kept, "manifests", value_new_null((Origin){0}));
    value_put(kept, "policies", value_new_null((Origin){0}));
    value_digest(kept, sum);
}

void inputs_digest(const Inputs *inputs, GChecksum *sum)
{
    const Kubernetes *release = &inputs->kubernetes;
    const GPtrArray *manifests = inputs->documents->manifests;
    DIGEST_NUMBERS(sum, release->minor, release->configurable_tolerance, release->scale_to_zero,
                   release->hpa_generation, release->pod_level_resources, manifests->len);
    for (guint i = 0; i < manifests->len; i++) {
        value_digest(((const Manifest *)manifests->pdata[i])->object, sum);
    }
    digest_scenario(inputs->documents->scenario, sum);
    /* --load replaces only the loads that no setting has touched, so it matters what was written. */
    digest_scenario(inputs->load.scenario, sum);
    value_digest(inputs->load.load, sum);
    value_digest(inputs->load.by_workload, sum);
    if (inputs->load.scale != 1) {
        DIGEST_NUMBERS(sum, inputs->load.scale);
    }
    for (char **name = inputs->ignored; name && *name; name++) {
        g_checksum_update(sum, (const guchar *)*name, (gssize)strlen(*name) + 1);
    }
    if (inputs->load.workload) {
        g_checksum_update(sum, (const guchar *)inputs->load.workload, -1);
    }
}
