#include "sim/input/settings/settings.h"

#include <string.h>

#include "sim/input/document/suggest.h"
#include "sim/input/document/value_path.h"
#include "sim/input/document/yaml_text.h"
#include "sim/input/manifests/http_add_on.h"
#include "sim/input/manifests/knative_manifest.h"
#include "sim/input/manifests/pod_manifest.h"
#include "sim/input/scenario/scenario_file.h"
#include "sim/input/settings/keda_settings.h"
#include "sim/input/settings/percent.h"

typedef struct {
    Documents *documents;
    const Field *field; /* its value, and the place for mistakes */
    const char *prefix;
    const char *rest; /* of the path, after the prefix and its dot */
    WorkloadRange workloads;
    Value **apps; /* the scenario's, as changed so far: it is copied once, however many settings reach it */
} Setting;

static LinkedWorkload *workload_at(const Setting *setting, size_t index)
{
    return setting->documents->workloads->pdata[setting->workloads.first + index];
}

static char *join_path(const char *front, const char *rest)
{
    return g_strconcat(front, *rest == '[' ? "" : ".", rest, NULL);
}

static bool starts_with_key(const char *path, const char *key)
{
    return g_str_has_prefix(path, key) && strchr(".[", path[strlen(key)]);
}

static void set_in_manifest(Manifest *manifest, const char *path, const Field *value)
{
    g_autofree char *whole_path = join_path("spec", path);
    const Value *changed = value_path_set(manifest->object, whole_path, value);
    value_unref(manifest->object);
    manifest->object = changed;
}

/* Objects are linked before settings apply. */
static void refuse_relinking(const Setting *setting, const char *key)
{
    if (starts_with_key(setting->rest, key)) {
        field_fail(setting->field,
                   "a setting cannot change %s, expected another manifest, as with --policy NAME=FILE", key);
    }
}

static void add_default_metric(Manifest *hpa, const Field *place)
{
    g_autoptr(Value) metrics = (Value *)yaml_text_option(
        "[{type: Resource, resource: {name: cpu, target: {type: Utilization, averageUtilization: 80}}}]",
        field_origin(place).file, place->error);
    Field field = *place;
    field.value = metrics;
    set_in_manifest(hpa, "metrics", &field);
}

/* `hpa.target` sets whichever figure the first metric's target has. */
static void set_hpa_target(Manifest *hpa, const Field *value)
{
    static const char *const SOURCES[] = {"resource", "containerResource", "pods", "object", "external"};
    static const Label TARGET_FIELDS[] = {
        {"Utilization", "averageUtilization"}, {"AverageValue", "averageValue"}, {"Value", "value"}};
    if (value_count(value_get(value_get(hpa->object, "spec"), "metrics")) == 0) {
        add_default_metric(hpa, value);
    }
    const Value *metric = value_at(value_get(value_get(hpa->object, "spec"), "metrics"), 0);
    const char *source = NULL;
    const char *stat = NULL;
    for (size_t s = 0; s < G_N_ELEMENTS(SOURCES); s++) {
        const Value *target = value_get(value_get(metric, SOURCES[s]), "target");
        for (size_t f = 0; f < G_N_ELEMENTS(TARGET_FIELDS); f++) {
            const bool named = g_strcmp0(value_string(value_get(target, "type")), TARGET_FIELDS[f].key) == 0;
            if (value_kind(value_get(target, TARGET_FIELDS[f].value)) != VALUE_NULL && (named || !stat)) {
                source = SOURCES[s];
                stat = TARGET_FIELDS[f].value;
            }
        }
    }
    if (!stat) {
        field_fail(value, "the first metric of %s has no target to change", hpa->label);
        return;
    }
    Field field = *value;
    g_autoptr(Value) percent = stat == TARGET_FIELDS[0].value ? percent_as_number(value) : NULL;
    field.value = percent ? percent : value->value;
    g_autofree char *path = g_strdup_printf("metrics[0].%s.target.%s", source, stat);
    set_in_manifest(hpa, path, &field);
}

static Manifest *autoscaler_with(const GPtrArray *autoscalers, const char *prefix)
{
    for (guint i = 0; i < autoscalers->len; i++) {
        Manifest *manifest = autoscalers->pdata[i];
        if (g_strcmp0(manifest->kind->setting, prefix) == 0) {
            return manifest;
        }
    }
    return NULL;
}

/* False if the workload has an HPA of its own, or nothing that generates one. */
static bool set_generated_hpa(const Setting *setting, const GPtrArray *autoscalers)
{
    Manifest *scaled_object = autoscaler_with(autoscalers, "keda");
    Manifest *add_on = autoscaler_with(autoscalers, "http");
    if (autoscaler_with(autoscalers, "hpa") || (!scaled_object && !add_on)) {
        return false;
    }
    const char *path = add_on ? http_add_on_hpa_path(add_on, scaled_object, setting->rest) : NULL;
    if (path) {
        set_in_manifest(add_on, path, setting->field);
    } else if (scaled_object) {
        keda_settings_set_hpa(scaled_object, setting->rest, setting->field);
    } else {
        field_fail(setting->field,
                   "%s has no field that matches it, expected hpa.minReplicas, hpa.maxReplicas, hpa.target "
                   "or a path under `http.`",
                   add_on->label);
    }
    return true;
}

static void set_autoscaler(const Setting *setting)
{
    bool found = false;
    for (size_t i = 0; i < setting->workloads.count; i++) {
        const GPtrArray *autoscalers = workload_at(setting, i)->autoscalers;
        found |= g_str_equal(setting->prefix, "hpa") && set_generated_hpa(setting, autoscalers);
        for (guint a = 0; a < autoscalers->len && field_ok(setting->field); a++) {
            Manifest *manifest = autoscalers->pdata[a];
            if (!g_str_equal(manifest->kind->setting, setting->prefix)) {
                continue;
            }
            found = true;
            refuse_relinking(setting, manifest->kind->target_key);
            if (g_str_equal(setting->prefix, "hpa") && g_str_equal(setting->rest, "target")) {
                set_hpa_target(manifest, setting->field);
            } else {
                set_in_manifest(manifest, setting->rest, setting->field);
            }
        }
    }
    if (!found) {
        field_fail(setting->field, "%s has no %s to change, expected one among the manifests",
                   setting->workloads.count == 1 ? workload_at(setting, 0)->name : "the input",
                   setting->prefix);
    }
}

static void set_workload(const Setting *setting)
{
    refuse_relinking(setting, "workloadRef");
    for (size_t i = 0; i < setting->workloads.count; i++) {
        Manifest *manifest = workload_at(setting, i)->manifest;
        set_in_manifest(starts_with_key(setting->rest, "template") ? manifest->template_owner : manifest,
                        setting->rest, setting->field);
    }
}

static void set_knative(const Setting *setting)
{
    bool found = false;
    for (size_t i = 0; i < setting->workloads.count; i++) {
        Manifest *manifest = workload_at(setting, i)->manifest;
        if (manifest->kind->read == knative_manifest_read) {
            knative_manifest_set(manifest, setting->rest, setting->field);
            found = true;
        }
    }
    if (!found) {
        field_fail(setting->field, "there is no Knative Service to change, expected one as the workload");
    }
}

static void set_resource(const Setting *setting)
{
    for (size_t i = 0; i < setting->workloads.count; i++) {
        Manifest *manifest = workload_at(setting, i)->manifest;
        const Value *template = value_get(value_get(manifest->template_owner->object, "spec"), "template");
        const bool bracketed = *setting->rest == '[';
        g_autofree char *path = g_strdup_printf(
            "template.spec.containers[%zu].resources.%s%s%s%s",
            pod_manifest_main_container(template, manifest->name), setting->prefix, bracketed ? "" : "[",
            g_str_equal(setting->rest, "gpu") ? resource_name(RESOURCE_GPU) : setting->rest,
            bracketed ? "" : "]");
        set_in_manifest(manifest->template_owner, path, setting->field);
    }
}

static void set_scenario(const Setting *setting)
{
    g_autofree char *path = join_path(setting->prefix, setting->rest);
    documents_set_scenario(setting->documents,
                           value_path_set(setting->documents->scenario, path, setting->field));
}

/* `nodepool[NAME].PATH` reaches one NodePool, and `nodepool.PATH` all of them. */
static void set_node_pools(const Setting *setting)
{
    const char *end = *setting->rest == '[' ? strstr(setting->rest, "].") : NULL;
    g_autofree char *name = end ? g_strndup(setting->rest + 1, (size_t)(end - setting->rest) - 1) : NULL;
    const GPtrArray *manifests = setting->documents->manifests;
    bool found = false;
    for (guint i = 0; i < manifests->len; i++) {
        Manifest *manifest = manifests->pdata[i];
        if (manifest->kind->role == ROLE_NODE_POOL && (!name || g_str_equal(name, manifest->name))) {
            set_in_manifest(manifest, end ? end + 2 : setting->rest, setting->field);
            found = true;
        }
    }
    if (!found) {
        field_fail(setting->field, "there is no NodePool%s%s to change, expected one among the manifests",
                   name ? "/" : "", name ? name : "");
    }
}

static void set_app(const Setting *setting)
{
    const Field scenario = field_root(setting->documents->scenario, NULL, setting->field->error);
    const Field apps = field_get(&scenario, "apps");
    if (!*setting->apps) {
        *setting->apps =
            field_key_count(&apps) > 0 ? value_copy(apps.value) : value_new_map(field_origin(setting->field));
    }
    for (size_t i = 0; i < setting->workloads.count; i++) {
        const char *name = workload_at(setting, i)->name;
        const Value *own = value_path_set(value_get(*setting->apps, name), setting->rest, setting->field);
        if (own) {
            value_put(*setting->apps, name, own);
        }
    }
}

typedef struct {
    const char *name;
    bool per_workload;
    void (*apply)(const Setting *setting);
} Prefix;

static const Prefix PREFIXES[] = {
    {"hpa", true, set_autoscaler},       {"vpa", true, set_autoscaler},    {"knative", true, set_knative},
    {"deployment", true, set_workload},  {"keda", true, set_autoscaler},   {"http", true, set_autoscaler},
    {"requests", true, set_resource},    {"limits", true, set_resource},   {"app", true, set_app},
    {"control", false, set_scenario},    {"cluster", false, set_scenario}, {"prices", false, set_scenario},
    {"nodepool", false, set_node_pools},
};

static const Prefix *find_prefix(const char *path)
{
    for (size_t i = 0; i < G_N_ELEMENTS(PREFIXES); i++) {
        if (starts_with_key(path, PREFIXES[i].name)) {
            return &PREFIXES[i];
        }
    }
    return NULL;
}

/* Workload names may hold dots and metric names colons, so a colon ends a name unless only the whole is a
 * path. */
static const char *after_workload(const char *path)
{
    const char *colon = strchr(path, ':');
    return colon && (find_prefix(colon + 1) || !find_prefix(path)) ? colon + 1 : path;
}

static void fail_prefix(const Field *field, const char *path)
{
    const char *names[G_N_ELEMENTS(PREFIXES) + 1] = {0};
    for (size_t i = 0; i < G_N_ELEMENTS(PREFIXES); i++) {
        names[i] = PREFIXES[i].name;
    }
    g_autofree char *typed = g_strndup(path, strcspn(path, ".["));
    g_autofree char *hint = suggest_text(typed, names);
    field_fail(field, "no setting starts with \"%s\", %s", typed, hint);
}

/* A bare prefix takes a map, each of whose keys is a setting. */
static void apply_each(const Prefix *prefix, Setting setting)
{
    const Field *map = setting.field;
    if (value_kind(map->value) != VALUE_MAP) {
        field_expected(map, "a longer path, such as %s.KEY, or a map of keys and values", prefix->name);
    }
    for (size_t i = 0; i < field_key_count(map); i++) {
        const Field field = field_at(map, i);
        setting.field = &field;
        setting.rest = field.key;
        prefix->apply(&setting);
    }
}

static void apply_one(Documents *documents, const Field *field, const char *workload, Value **apps)
{
    const char *path = after_workload(field->key);
    g_autofree char *named =
        path > field->key ? g_strndup(field->key, (size_t)(path - field->key) - 1) : NULL;
    const Prefix *prefix = find_prefix(path);
    if (!prefix) {
        fail_prefix(field, path);
        return;
    }
    const char *rest = path + strlen(prefix->name);
    Setting setting = {.documents = documents,
                       .field = field,
                       .prefix = prefix->name,
                       .rest = rest + (*rest == '.'),
                       .apps = apps};
    if (prefix->per_workload) {
        setting.workloads = documents_choose(documents, named ? named : workload, field,
                                             "put \"WORKLOAD:\" in front of the path, or \"*:\" for all");
    } else if (named) {
        field_fail(field, "this holds for all workloads, expected the path without \"%s:\"", named);
    }
    if (!field_ok(field)) {
        return;
    }
    if (*rest) {
        prefix->apply(&setting);
    } else {
        apply_each(prefix, setting);
    }
}

void settings_apply(Documents *documents, const Field *settings, const char *workload)
{
    Value *apps = NULL;
    for (size_t i = 0; i < field_key_count(settings) && field_ok(settings); i++) {
        const Field field = field_at(settings, i);
        apply_one(documents, &field, workload, &apps);
    }
    if (apps) {
        Value *scenario = value_copy(documents->scenario);
        value_put(scenario, "apps", apps);
        documents_set_scenario(documents, scenario);
    }
}

const Value *settings_parse_value(const char *path, const char *text, const char *option, GError **error)
{
    if (text[strspn(text, " \t")] == '\0') {
        origin_fail(error, (Origin){option, 0},
                    "%s has no value, expected one after the \"=\"; null unsets it", path);
        return NULL;
    }
    if (scenario_is_script(after_workload(path), text)) {
        return scenario_parse_setting(after_workload(path), text, option, error);
    }
    return yaml_text_option(text, option, error);
}

char *settings_for_workload(const char *text, const char *workload)
{
    g_autofree char *path = g_strstrip(g_strndup(text, strcspn(text, "=")));
    const Prefix *prefix = after_workload(path) == path ? find_prefix(path) : NULL;
    return prefix && prefix->per_workload ? g_strconcat(workload, ":", text + strspn(text, " "), NULL)
                                          : g_strdup(text);
}
