#include "sim/input/settings/helm_values.h"

#include "sim/input/document/yaml_write.h"
#include "sim/input/settings/helm_chart.h"
#include "sim/input/settings/helm_layout.h"

typedef struct {
    const Manifest *manifest;
    char *field;
    const Value *before, *after; /* NULL: unset */
    char *key;                   /* NULL: no value sets the field */
    bool usual;
} Change;

static void change_clear(void *data)
{
    Change *change = data;
    g_free(change->field);
    value_unref(change->before);
    value_unref(change->after);
    g_free(change->key);
}

static GArray *changes_new(void)
{
    GArray *changes = g_array_new(FALSE, FALSE, sizeof(Change));
    g_array_set_clear_func(changes, change_clear);
    return changes;
}

static void add_change(GArray *changes, const Manifest *manifest, const char *field, const Value *before,
                       const Value *after)
{
    if (!value_equal(before, after)) {
        Change change = {.manifest = manifest,
                         .field = g_strdup(field),
                         .before = value_kind(before) == VALUE_NULL ? NULL : value_ref(before),
                         .after = value_kind(after) == VALUE_NULL ? NULL : value_ref(after)};
        change.key = helm_layout_key(manifest, field, &change.usual);
        g_array_append_val(changes, change);
    }
}

/* `before` may be NULL. The changes borrow `after`. */
static void add_changes(GArray *changes, const Manifest *before, const Manifest *after)
{
    g_autoptr(Value) old = before ? helm_layout_fields(before) : NULL;
    g_autoptr(Value) new = helm_layout_fields(after);
    for (size_t i = 0; i < value_count(new); i++) {
        add_change(changes, after, value_key_at(new, i), value_get(old, value_key_at(new, i)),
                   value_at(new, i));
    }
    for (size_t i = 0; i < value_count(old); i++) {
        if (!value_get(new, value_key_at(old, i))) {
            add_change(changes, after, value_key_at(old, i), value_at(old, i), NULL);
        }
    }
}

static void add_changes_since_written(GArray *changes, const Manifest *manifest)
{
    g_autoptr(GError) invalid = NULL;
    g_autoptr(Manifest) written = manifest_new(manifest->written, &invalid);
    add_changes(changes, written, manifest);
}

static char *describe(const Change *change)
{
    g_autofree char *words = helm_layout_words(change->field);
    return g_strdup_printf("%s: %s", change->manifest->label, words);
}

static const char *label_of(const Manifest *manifest, const char *key)
{
    return value_string(value_get(value_get(value_get(manifest->written, "metadata"), "labels"), key));
}

static bool is_from_helm(const Manifest *manifest)
{
    return label_of(manifest, "helm.sh/chart") || g_strcmp0(label_of(manifest, "heritage"), "Helm") == 0 ||
           g_strcmp0(label_of(manifest, "app.kubernetes.io/managed-by"), "Helm") == 0;
}

static const char *release_name(const Manifest *manifest)
{
    const char *name = manifest_annotation(manifest->written, "meta.helm.sh/release-name");
    name = name ? name : label_of(manifest, "app.kubernetes.io/instance");
    name = name ? name : label_of(manifest, "release");
    return name ? name : manifest->name;
}

static bool share_label(const Manifest *one, const Manifest *other, const char *key)
{
    return g_strcmp0(label_of(one, key), label_of(other, key)) == 0;
}

/* The one of its name; or, since a value may override names, the only one with its labels. Else NULL. */
static const Manifest *find_rendered(const GPtrArray *rendered, const Manifest *wanted)
{
    const Manifest *alike = NULL;
    size_t alike_count = 0;
    for (guint i = 0; i < rendered->len; i++) {
        const Manifest *manifest = rendered->pdata[i];
        if (g_str_equal(manifest->label, wanted->label)) {
            return manifest;
        }
        if (manifest->kind == wanted->kind && label_of(wanted, "app.kubernetes.io/name") &&
            share_label(manifest, wanted, "app.kubernetes.io/name") &&
            share_label(manifest, wanted, "app.kubernetes.io/component")) {
            alike = manifest;
            alike_count++;
        }
    }
    return alike_count == 1 ? alike : NULL;
}

typedef struct {
    HelmRelease release;
    bool has_hpa; /* which the usual chart renders only on request */
    GArray *changes;
} Check;

static Value *values_of(const GArray *changes, bool tuned)
{
    Value *values = value_new_map((Origin){0});
    for (guint i = 0; i < changes->len; i++) {
        const Change *change = &g_array_index(changes, Change, i);
        if (change->key && (tuned || change->before)) {
            helm_layout_put(values, change->key, tuned ? change->after : change->before);
        }
    }
    return values;
}

static GPtrArray *render(const Check *check, bool tuned, GError **error)
{
    g_autoptr(Value) values = values_of(check->changes, tuned);
    if (check->has_hpa) {
        g_autoptr(Value) enabled = value_new_bool((Origin){0}, true);
        helm_layout_put(values, "/autoscaling/enabled", enabled);
    }
    g_autofree char *text = yaml_block(values);
    return helm_chart_render(&check->release, text, error);
}

/* A template may quote a number. */
static bool say_the_same(const Value *one, const Value *other)
{
    const Value *text = value_string(one) ? one : other, *number = text == one ? other : one;
    Quantity quantity;
    return value_equal(one, other) ||
           (value_string(text) && value_kind(number) == VALUE_NUMBER &&
            quantity_parse(value_string(text), &quantity) && quantity.real == value_number(number));
}

/* A null that a chart passes on does not unset a field: as a quantity, it means zero. */
static bool renders_as(const Change *change, const GPtrArray *rendered, const Value *wanted)
{
    const Manifest *manifest = find_rendered(rendered, change->manifest);
    g_autoptr(Value) fields = manifest ? helm_layout_fields(manifest) : NULL;
    const Value *found = value_get(fields, change->field);
    return fields && (wanted ? say_the_same(found, wanted) : !found);
}

static bool is_made(const Change *change, const GPtrArray *before, const GPtrArray *after)
{
    return (!change->before || renders_as(change, before, change->before)) &&
           renders_as(change, after, change->after);
}

/* Renders until each value that is left makes its change. */
static GPtrArray *render_working_values(const Check *check, const GPtrArray *before, GError **error)
{
    for (;;) {
        g_autoptr(GPtrArray) rendered = render(check, true, error);
        bool dropped = false;
        for (guint i = 0; rendered && i < check->changes->len; i++) {
            Change *change = &g_array_index(check->changes, Change, i);
            if (change->key && !is_made(change, before, rendered)) {
                g_clear_pointer(&change->key, g_free);
                dropped = true;
            }
        }
        if (!dropped) {
            return g_steal_pointer(&rendered);
        }
    }
}

static GArray *differences(const GPtrArray *before, const GPtrArray *after)
{
    GArray *changes = changes_new();
    for (guint i = 0; i < after->len; i++) {
        add_changes(changes, find_rendered(before, after->pdata[i]), after->pdata[i]);
    }
    return changes;
}

static bool is_among(const GArray *changes, const Change *seen, const GPtrArray *rendered)
{
    for (guint i = 0; i < changes->len; i++) {
        const Change *change = &g_array_index(changes, Change, i);
        if (g_str_equal(change->field, seen->field) &&
            find_rendered(rendered, change->manifest) == seen->manifest) {
            return true;
        }
    }
    return false;
}

static bool check_is_rendered(const Manifest *manifest, const GPtrArray *rendered, GError **error)
{
    if (!find_rendered(rendered, manifest)) {
        g_set_error(error, HPASIM_ERROR, ERROR_INPUT, "the chart renders no %s with its default values",
                    manifest->label);
        return false;
    }
    return true;
}

static bool compare_renderings(const Check *check, const Manifest *workload, GPtrArray *side_effects,
                               GError **error)
{
    g_autoptr(GPtrArray) first = render(check, false, error);
    if (!first || !check_is_rendered(workload, first, error)) {
        return false;
    }
    g_autoptr(GPtrArray) after = render_working_values(check, first, error);
    g_autoptr(GPtrArray) before = after ? render(check, false, error) : NULL;
    if (!before) {
        return false;
    }
    g_autoptr(GArray) seen = differences(before, after);
    /* What differs between two renderings with today's values is random, or comes from a dropped key. */
    g_autoptr(GArray) unrelated = differences(first, before);
    for (guint i = 0; i < seen->len; i++) {
        const Change *change = &g_array_index(seen, Change, i);
        if (!is_among(check->changes, change, after) && !is_among(unrelated, change, after)) {
            g_ptr_array_add(side_effects, describe(change));
        }
    }
    return true;
}

/* Why it could not, for the caller to free; or NULL. */
static char *check_against_chart(const LinkedWorkload *workload, const char *chart, GArray *changes,
                                 GPtrArray *side_effects)
{
    if (!chart) {
        return g_strdup("pass --chart DIR to check them");
    }
    g_autofree char *program = g_find_program_in_path("helm");
    if (!program) {
        return g_strdup("helm is not installed");
    }
    const Manifest *manifest = workload->manifest;
    const Check check = {.release = {chart, release_name(manifest), manifest->namespace_name},
                         .has_hpa = manifest_with_setting(workload->autoscalers, "hpa") != NULL,
                         .changes = changes};
    g_autoptr(GError) problem = NULL;
    return compare_renderings(&check, manifest, side_effects, &problem) ? NULL : g_strdup(problem->message);
}

HelmValues *helm_values_new(const LinkedWorkload *workload, const char *chart)
{
    if (!chart && !is_from_helm(workload->manifest)) {
        return NULL;
    }
    g_autoptr(GArray) changes = changes_new();
    add_changes_since_written(changes, workload->manifest);
    if (workload->manifest->template_owner != workload->manifest) {
        add_changes_since_written(changes, workload->manifest->template_owner);
    }
    for (guint i = 0; i < workload->autoscalers->len; i++) {
        add_changes_since_written(changes, workload->autoscalers->pdata[i]);
    }
    if (changes->len == 0) {
        return NULL;
    }
    HelmValues *helm = g_new0(HelmValues, 1);
    helm->workload = g_strdup(workload->name);
    helm->keyless = g_ptr_array_new_with_free_func(g_free);
    helm->side_effects = g_ptr_array_new_with_free_func(g_free);
    helm->unchecked = check_against_chart(workload, chart, changes, helm->side_effects);
    for (guint i = 0; i < changes->len; i++) {
        Change *change = &g_array_index(changes, Change, i);
        if (!change->key || (helm->unchecked && !(change->usual && change->after))) {
            g_clear_pointer(&change->key, g_free);
            g_ptr_array_add(helm->keyless, describe(change));
        }
    }
    helm->values = values_of(changes, true);
    return helm;
}

void helm_values_free(HelmValues *helm)
{
    g_free(helm->workload);
    value_unref(helm->values);
    g_ptr_array_unref(helm->keyless);
    g_ptr_array_unref(helm->side_effects);
    g_free(helm->unchecked);
    g_free(helm);
}
