/* An HPA that the user has written, and the settings under `hpa.`. */
#include "sim/input/document/schema.h"
#include "sim/input/document/yaml_text.h"
#include "sim/input/manifests/autoscaler_input.h"
#include "sim/input/manifests/hpa_manifest.h"
#include "sim/input/manifests/hpa_percent.h"

static void attach(Reading *reading, const Field *object)
{
    AttachedHpa *hpa = &reading->workload->hpas[reading->workload->hpa_count++];
    hpa->origin = spec_own(reading->spec, origin_text(field_origin(object)), g_free);
    const Field metadata = field_get(object, "metadata");
    schema_check(&metadata, SCHEMA_METADATA, reading->spec->kubernetes.minor);
    hpa_manifest_read(reading->spec, object, &hpa->spec);
    hpa->owner = &HPA_AUTOSCALER;
    autoscaler_attach(reading->workload, &HPA_AUTOSCALER);
}

static void add_default_metric(Manifest *hpa, const Field *place)
{
    g_autoptr(Value) metrics = (Value *)yaml_text_option(
        "[{type: Resource, resource: {name: cpu, target: {type: Utilization, averageUtilization: 80}}}]",
        field_origin(place).file, place->error);
    Field field = *place;
    field.value = metrics;
    manifest_set(hpa, "metrics", &field);
}

/* `hpa.target` sets whichever field the first metric's target has. */
static void set_target(Manifest *hpa, const Field *value)
{
    static const char *const SOURCES[] = {"resource", "containerResource", "pods", "object", "external"};
    static const Label TARGET_FIELDS[] = {
        {"Utilization", "averageUtilization"}, {"AverageValue", "averageValue"}, {"Value", "value"}};
    if (value_count(value_get(value_get(hpa->object, "spec"), "metrics")) == 0) {
        add_default_metric(hpa, value);
    }
    const Value *metric = value_at(value_get(value_get(hpa->object, "spec"), "metrics"), 0);
    const char *source = NULL;
    const char *key = NULL;
    for (size_t s = 0; s < G_N_ELEMENTS(SOURCES); s++) {
        const Value *target = value_get(value_get(metric, SOURCES[s]), "target");
        for (size_t f = 0; f < G_N_ELEMENTS(TARGET_FIELDS); f++) {
            const bool named = g_strcmp0(value_string(value_get(target, "type")), TARGET_FIELDS[f].key) == 0;
            if (value_kind(value_get(target, TARGET_FIELDS[f].value)) != VALUE_NULL && (named || !key)) {
                source = SOURCES[s];
                key = TARGET_FIELDS[f].value;
            }
        }
    }
    if (!key) {
        field_fail(value, "the first metric of %s has no target to change", hpa->label);
        return;
    }
    Field field = *value;
    g_autoptr(Value) percent = key == TARGET_FIELDS[0].value ? hpa_percent_as_number(value) : NULL;
    field.value = percent ? percent : value->value;
    g_autofree char *path = g_strdup_printf("metrics[0].%s.target.%s", source, key);
    manifest_set(hpa, path, &field);
}

static void set(Manifest *hpa, const char *path, const Field *setting)
{
    if (g_str_equal(path, "target")) {
        set_target(hpa, setting);
    } else {
        manifest_set(hpa, path, setting);
    }
}

static const ManifestKind KINDS[] = {
    {.name = "HorizontalPodAutoscaler",
     .api_version = "autoscaling/v2",
     .role = ROLE_AUTOSCALER,
     .read = attach,
     .convert = hpa_manifest_to_v2,
     .target_key = "scaleTargetRef",
     .setting = "hpa",
     .set = set},
};

const AutoscalerInput HPA_INPUT = {.kinds = KINDS, .kind_count = G_N_ELEMENTS(KINDS)};
