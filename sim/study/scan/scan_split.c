#include "sim/study/scan/scan_split.h"

#include "sim/input/document/value_path.h"
#include "sim/input/settings/settings.h"

static Origin origin(void)
{
    return (Origin){g_intern_static_string("scan"), 0};
}

const char *slice_namespace(const LinkedWorkload *workload)
{
    const char *name = workload->manifest->namespace_name;
    for (guint i = 0; !name && i < workload->autoscalers->len; i++) {
        name = ((const Manifest *)workload->autoscalers->pdata[i])->namespace_name;
    }
    return name;
}

/* In the version that the user wrote, which patches keep, unless a setting has changed it. */
static const Value *object_of(const Manifest *manifest)
{
    g_autoptr(GError) error = NULL;
    g_autoptr(Manifest) unchanged = manifest_new(manifest->written, &error);
    return value_ref(unchanged && value_equal(unchanged->object, manifest->object) ? manifest->written
                                                                                   : manifest->object);
}

typedef enum {
    CONTEXT_NONE,
    CONTEXT_ROUTES,
    CONTEXT_ALL, /* also what is not modelled, which shows the workload's gaps */
} Context;

static bool belongs(const Manifest *manifest, const LinkedWorkload *workload, Context context)
{
    const char *home = slice_namespace(workload);
    const bool at_home = !home || !manifest->namespace_name || g_str_equal(home, manifest->namespace_name);
    switch (manifest->kind->role) {
    case ROLE_WORKLOAD:
        return manifest == workload->manifest || manifest == workload->manifest->template_owner;
    case ROLE_AUTOSCALER:
        return g_ptr_array_find(workload->autoscalers, manifest, NULL);
    case ROLE_NAMESPACED:
    case ROLE_BUDGET:
        return at_home;
    case ROLE_PRIORITY_CLASS:
    case ROLE_CONFIG:
        return true;
    case ROLE_ROUTING:
        return context >= CONTEXT_ROUTES && at_home;
    case ROLE_UNMODELLED:
        return context == CONTEXT_ALL;
    case ROLE_NODE_POOL:
    case ROLE_DAEMON:
        break;
    }
    return false;
}

static Value *objects_of(const Documents *documents, const LinkedWorkload *workload, Context context)
{
    Value *objects = value_new_list(origin());
    for (guint i = 0; i < documents->manifests->len; i++) {
        if (belongs(documents->manifests->pdata[i], workload, context)) {
            value_append(objects, object_of(documents->manifests->pdata[i]));
        }
    }
    return objects;
}

static Value *without(const Value *map, const char *const *keys)
{
    Value *rest = value_new_map(value_kind(map) == VALUE_MAP ? value_origin(map) : origin());
    for (size_t i = 0; value_kind(map) == VALUE_MAP && i < value_count(map); i++) {
        if (!g_strv_contains(keys, value_key_at(map, i))) {
            value_put(rest, value_key_at(map, i), value_ref(value_at(map, i)));
        }
    }
    return rest;
}

static Value *scenario_of(const Value *whole, const LinkedWorkload *workload)
{
    const char *const *traffic = FIELD_WORDS("load", "load_scale", "users", "think", "calls");
    const Value *given = value_get(whole, "apps");
    Value *apps = value_new_map(origin()), *own = without(value_get(given, workload->name), traffic);
    if (value_get(given, "*")) {
        value_put(apps, "*", without(value_get(given, "*"), traffic));
    }
    value_put(own, "load", value_new_number(origin(), 1)); /* until it is measured; none is made up */
    value_put(apps, workload->manifest->name, own);
    Value *scenario = without(whole, FIELD_WORDS("manifests", "duration", "starts_at", "cluster",
                                                 "dependencies", "events", "policies"));
    value_put(scenario, "apps", apps);
    return scenario;
}

bool slice_resolve(Slice *slice, GError **error)
{
    const InputValues values = {slice->scenario, slice->objects, "."};
    g_autoptr(Inputs) inputs = inputs_from_values(&values, &slice->options, error);
    Spec *spec = inputs ? inputs_resolve(inputs, NULL, error) : NULL;
    if (!spec) {
        return false;
    }
    g_clear_pointer(&slice->spec, spec_free);
    g_clear_pointer(&slice->inputs, inputs_free);
    slice->spec = spec;
    slice->inputs = g_steal_pointer(&inputs);
    return true;
}

static char *first_gap(const Spec *spec)
{
    for (guint i = 0; i < spec->not_modelled->len; i++) {
        const Unmodelled *gap = &g_array_index(spec->not_modelled, Unmodelled, i);
        if (g_str_equal(gap->workload, spec->workloads->name)) {
            return g_strdup_printf("%s (%s); --ignore accepts that", gap->what, gap->consequence);
        }
    }
    return NULL;
}

bool slice_cut(Slice *slice, const Documents *documents, const LinkedWorkload *workload,
               const InputOptions *options, GError **error)
{
    *slice = (Slice){.objects = objects_of(documents, workload, CONTEXT_ALL),
                     .scenario = scenario_of(documents->scenario, workload),
                     .options = {.kubernetes = options->kubernetes,
                                 .feature_gates = options->feature_gates,
                                 .ignored = options->ignored,
                                 .varied = true}};
    if (!slice_resolve(slice, error)) {
        return false;
    }
    slice->gap = first_gap(slice->spec);
    const bool needs_routes = workload_scales_to_zero(slice_workload(slice));
    value_unref(slice->objects);
    slice->objects = objects_of(documents, workload, needs_routes ? CONTEXT_ROUTES : CONTEXT_NONE);
    return slice_resolve(slice, error);
}

void slice_clear(Slice *slice)
{
    value_unref(slice->objects);
    value_unref(slice->scenario);
    g_clear_pointer(&slice->spec, spec_free);
    g_clear_pointer(&slice->inputs, inputs_free);
    g_free(slice->gap);
}

/* A path that the user's scenario has no room for is left as they wrote it. */
void slice_set(Slice *slice, const char *path, Value *value)
{
    g_autoptr(GError) error = NULL;
    const Field field = field_root(value, NULL, &error);
    g_autoptr(Value) before = slice->scenario;
    slice->scenario = (Value *)value_path_set(before, path, &field);
    value_unref(value);
}

void slice_set_app(Slice *slice, const char *path, Value *value)
{
    g_autofree char *whole = g_strdup_printf("apps[%s].%s", slice_workload(slice)->name, path);
    slice_set(slice, whole, value);
}

Inputs *slice_with(const Slice *slice, const Value *settings, GError **error)
{
    g_autoptr(Documents) documents = documents_copy(inputs_documents(slice->inputs));
    if (!documents_link(documents, error)) {
        return NULL;
    }
    const Field field = field_root(settings, NULL, error);
    settings_apply(documents, &field, NULL);
    return *error ? NULL
                  : inputs_from_values(&(InputValues){documents->scenario, slice->objects, "."},
                                       &slice->options, error);
}
