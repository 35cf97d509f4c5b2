#include "sim/input/settings/settings.h"

#include <string.h>

#include "sim/input/document/suggest.h"
#include "sim/input/document/value_path.h"
#include "sim/input/document/yaml_text.h"
#include "sim/input/manifests/autoscaler_input.h"
#include "sim/input/manifests/pod_manifest.h"
#include "sim/input/scenario/scenario_file.h"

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

/* Objects are linked before settings apply. */
static void refuse_relinking(const Setting *setting, const char *key)
{
    if (starts_with_key(setting->rest, key)) {
        field_fail(setting->field,
                   "a setting cannot change %s, expected another manifest, as with --policy NAME=FILE", key);
    }
}

/* False if the setting's prefix is not that of the object's kind. */
static bool set_if_reached(const Setting *setting, Manifest *manifest)
{
    const ManifestKind *kind = manifest->kind;
    if (g_strcmp0(kind->setting, setting->prefix) != 0) {
        return false;
    }
    if (kind->target_key) {
        refuse_relinking(setting, kind->target_key);
    }
    (kind->set ? kind->set : manifest_set)(manifest, setting->rest, setting->field);
    return true;
}

/* The first kind that a path's prefix reaches, or NULL. */
static const ManifestKind *kind_reached_by(const char *path)
{
    const ManifestKind *kind;
    for (size_t i = 0; (kind = manifest_kind_at(i)); i++) {
        if (kind->setting && starts_with_key(path, kind->setting)) {
            break;
        }
    }
    return kind;
}

static void set_autoscaler(const Setting *setting)
{
    bool found = false;
    for (size_t i = 0; i < setting->workloads.count; i++) {
        const LinkedWorkload *workload = workload_at(setting, i);
        const GPtrArray *autoscalers = workload->autoscalers;
        found |= set_if_reached(setting, workload->manifest);
        found |= g_str_equal(setting->prefix, "hpa") && !manifest_with_setting(autoscalers, "hpa") &&
                 autoscaler_inputs_set_generated_hpa(autoscalers, setting->rest, setting->field);
        for (guint a = 0; a < autoscalers->len && field_ok(setting->field); a++) {
            found |= set_if_reached(setting, autoscalers->pdata[a]);
        }
    }
    if (!found) {
        const char *title = kind_reached_by(setting->prefix)->title;
        field_fail(setting->field, "%s has no %s to change, expected one among the manifests",
                   setting->workloads.count == 1 ? workload_at(setting, 0)->name : "the input",
                   title ? title : setting->prefix);
    }
}

/* The API server refuses `rollingUpdate` beside a strategy that does not roll. */
static void drop_rolling_update(Manifest *manifest, const Setting *setting)
{
    const char *type = value_string(setting->field->value);
    const char *strategy =
        g_str_equal(setting->rest, "strategy.type") && g_strcmp0(type, "Recreate") == 0 ? "strategy"
        : g_str_equal(setting->rest, "updateStrategy.type") && g_strcmp0(type, "OnDelete") == 0
            ? "updateStrategy"
            : NULL;
    if (strategy && value_get(value_get(value_get(manifest->object, "spec"), strategy), "rollingUpdate")) {
        g_autofree char *path = g_strconcat(strategy, ".rollingUpdate", NULL);
        g_autoptr(Value) null = value_new_null(value_origin(setting->field->value));
        const Field unset = field_root(null, NULL, setting->field->error);
        manifest_set(manifest, path, &unset);
    }
}

static void set_workload(const Setting *setting)
{
    refuse_relinking(setting, "workloadRef");
    for (size_t i = 0; i < setting->workloads.count; i++) {
        Manifest *manifest = workload_at(setting, i)->manifest;
        manifest_set(starts_with_key(setting->rest, "template") ? manifest->template_owner : manifest,
                     setting->rest, setting->field);
        drop_rolling_update(manifest, setting);
    }
}

static void set_resource(const Setting *setting)
{
    for (size_t i = 0; i < setting->workloads.count; i++) {
        Manifest *manifest = workload_at(setting, i)->manifest;
        const Value *body = value_get(manifest->template_owner->object, "spec"),
                    *job = value_get(body, "jobTargetRef");
        const Value *template = value_get(job ? job : body, "template");
        const bool bracketed = *setting->rest == '[';
        g_autofree char *path = g_strdup_printf(
            "%stemplate.spec.containers[%zu].resources.%s%s%s%s", job ? "jobTargetRef." : "",
            pod_manifest_main_container(template, manifest->name), setting->prefix, bracketed ? "" : "[",
            g_str_equal(setting->rest, "gpu") ? resource_name(RESOURCE_GPU) : setting->rest,
            bracketed ? "" : "]");
        manifest_set(manifest->template_owner, path, setting->field);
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
            manifest_set(manifest, end ? end + 2 : setting->rest, setting->field);
            found = true;
        }
    }
    if (!found) {
        field_fail(setting->field, "there is no NodePool%s%s to change, expected one among the manifests",
                   name ? "/" : "", name ? name : "");
    }
}

static bool is_quota_named(const Manifest *manifest, const char *name)
{
    const char *slash = name ? strchr(name, '/') : NULL;
    g_autofree char *home = slash ? g_strndup(name, (size_t)(slash - name)) : NULL;
    return g_str_equal(manifest->kind->name, "ResourceQuota") &&
           (!name || g_str_equal(slash ? slash + 1 : name, manifest->name)) &&
           (!home || !manifest->namespace_name || g_str_equal(home, manifest->namespace_name));
}

/* `quota[NAME].PATH` or `quota[NAMESPACE/NAME].PATH` reaches one ResourceQuota, and `quota.PATH` all of them.
 */
static void set_quotas(const Setting *setting)
{
    const char *end = *setting->rest == '[' ? strstr(setting->rest, "].") : NULL;
    g_autofree char *name = end ? g_strndup(setting->rest + 1, (size_t)(end - setting->rest) - 1) : NULL;
    const GPtrArray *manifests = setting->documents->manifests;
    bool found = false;
    for (guint i = 0; i < manifests->len; i++) {
        if (is_quota_named(manifests->pdata[i], name)) {
            manifest_set(manifests->pdata[i], end ? end + 2 : setting->rest, setting->field);
            found = true;
        }
    }
    if (!found) {
        field_fail(setting->field,
                   "there is no ResourceQuota%s%s to change, expected one among the manifests",
                   name ? "/" : "", name ? name : "");
    }
}

/* `KEY = true` switches a feature on with its defaults, so a path below it starts from an empty map. */
static Value *opened_for(const Value *app, const char *path)
{
    g_autofree char *key = g_strndup(path, strcspn(path, ".["));
    const Value *old = value_get(app, key);
    if (path[strlen(key)] == '\0' || !value_bool(old)) {
        return (Value *)value_ref(app);
    }
    Value *opened = value_copy(app);
    value_put(opened, key, value_new_map(value_origin(old)));
    return opened;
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
        g_autoptr(Value) app = opened_for(value_get(*setting->apps, name), setting->rest);
        const Value *own = value_path_set(app, setting->rest, setting->field);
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

/* Beside those of the autoscalers' kinds. */
static const Prefix PREFIXES[] = {
    {"deployment", true, set_workload},    {"requests", true, set_resource},
    {"limits", true, set_resource},        {"app", true, set_app},
    {"control", false, set_scenario},      {"cluster", false, set_scenario},
    {"prices", false, set_scenario},       {"nodepool", false, set_node_pools},
    {"dependencies", false, set_scenario}, {"quota", false, set_quotas},
};

/* Its name is NULL if there is none. */
static Prefix find_prefix(const char *path)
{
    for (size_t i = 0; i < G_N_ELEMENTS(PREFIXES); i++) {
        if (starts_with_key(path, PREFIXES[i].name)) {
            return PREFIXES[i];
        }
    }
    const ManifestKind *kind = kind_reached_by(path);
    return kind ? (Prefix){kind->setting, true, set_autoscaler} : (Prefix){0};
}

/* Workload names may hold dots and metric names colons, so a colon ends a name unless only the whole is a
 * path. */
static const char *after_workload(const char *path)
{
    const char *colon = strchr(path, ':');
    return colon && (find_prefix(colon + 1).name || !find_prefix(path).name) ? colon + 1 : path;
}

static void fail_prefix(const Field *field, const char *path)
{
    g_autoptr(GPtrArray) names = g_ptr_array_new();
    const ManifestKind *kind;
    for (size_t i = 0; (kind = manifest_kind_at(i)); i++) {
        if (kind->setting && kind_reached_by(kind->setting) == kind) {
            g_ptr_array_add(names, (char *)kind->setting);
        }
    }
    for (size_t i = 0; i < G_N_ELEMENTS(PREFIXES); i++) {
        g_ptr_array_add(names, (char *)PREFIXES[i].name);
    }
    g_ptr_array_add(names, NULL);
    g_autofree char *typed = g_strndup(path, strcspn(path, ".["));
    g_autofree char *hint = suggest_text(typed, (const char *const *)names->pdata);
    field_fail(field, "no setting starts with \"%s\", %s", typed, hint);
}

/* A bare prefix takes a map, each of whose keys is a setting. */
static void apply_each(Prefix prefix, Setting setting)
{
    const Field *map = setting.field;
    if (value_kind(map->value) != VALUE_MAP) {
        field_expected(map, "a longer path, such as %s.KEY, or a map of keys and values", prefix.name);
    }
    for (size_t i = 0; i < field_key_count(map); i++) {
        const Field field = field_at(map, i);
        setting.field = &field;
        setting.rest = field.key;
        prefix.apply(&setting);
    }
}

static void apply_one(Documents *documents, const Field *field, const char *workload, Value **apps)
{
    const char *path = after_workload(field->key);
    g_autofree char *named =
        path > field->key ? g_strndup(field->key, (size_t)(path - field->key) - 1) : NULL;
    const Prefix prefix = find_prefix(path);
    if (!prefix.name) {
        fail_prefix(field, path);
        return;
    }
    const char *rest = path + strlen(prefix.name);
    Setting setting = {.documents = documents,
                       .field = field,
                       .prefix = prefix.name,
                       .rest = rest + (*rest == '.'),
                       .apps = apps};
    if (prefix.per_workload) {
        setting.workloads = documents_choose(documents, named ? named : workload, field,
                                             "put \"WORKLOAD:\" in front of the path, or \"*:\" for all");
    } else if (named) {
        field_fail(field, "this holds for all workloads, expected the path without \"%s:\"", named);
    }
    if (!field_ok(field)) {
        return;
    }
    if (*rest) {
        prefix.apply(&setting);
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

bool settings_value_is_script(const char *path, const char *text)
{
    return scenario_is_script(after_workload(path), text);
}

const Value *settings_read_value(const char *path, const char *text, const char *option, OpenedFiles *opened,
                                 GError **error)
{
    if (text[strspn(text, " \t")] == '\0') {
        origin_fail(error, (Origin){option, 0},
                    "%s has no value, expected one after the \"=\"; null unsets it", path);
        return NULL;
    }
    if (settings_value_is_script(path, text)) {
        return scenario_parse_setting(after_workload(path), text, option, opened, error);
    }
    return yaml_text_option(text, option, error);
}

char *settings_for_workload(const char *text, const char *workload)
{
    g_autofree char *path = g_strstrip(g_strndup(text, strcspn(text, "=")));
    const bool lacks_one = after_workload(path) == path && find_prefix(path).per_workload;
    return lacks_one ? g_strconcat(workload, ":", text + strspn(text, " "), NULL) : g_strdup(text);
}
