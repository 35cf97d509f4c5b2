/* KEDA's kinds, and those of its HTTP add-on. */
#include "sim/input/manifests/autoscaler_input.h"
#include "sim/input/manifests/keda_http_add_on.h"
#include "sim/input/manifests/keda_manifest.h"
#include "sim/input/manifests/keda_settings.h"
#include "sim/spec/format.h"

/* `kubectl get` also prints the HPA that a ScaledObject has made. */
static void drop_generated_hpas(Documents *documents, GPtrArray *autoscalers)
{
    for (guint i = autoscalers->len; i-- > 0;) {
        const Manifest *hpa = autoscalers->pdata[i];
        for (guint k = 0; k < autoscalers->len; k++) {
            const Manifest *owner = autoscalers->pdata[k];
            if (keda_manifest_owns(owner, hpa)) {
                sentences_add(documents->notes, "%s is skipped, as %s writes it.", hpa->label, owner->label);
                g_ptr_array_remove_index(autoscalers, i);
                break;
            }
        }
    }
}

static void link_objects(Documents *documents, GError **error)
{
    for (guint i = 0; i < documents->workloads->len; i++) {
        drop_generated_hpas(documents, ((LinkedWorkload *)documents->workloads->pdata[i])->autoscalers);
    }
    http_add_on_link(documents, error);
}

static bool set_generated_hpa(const GPtrArray *autoscalers, const char *path, const Field *setting)
{
    Manifest *scaled_object = manifest_with_setting(autoscalers, "keda");
    Manifest *add_on = manifest_with_setting(autoscalers, "http");
    const char *add_on_path = add_on ? http_add_on_hpa_path(add_on, scaled_object, path) : NULL;
    if (add_on_path) {
        manifest_set(add_on, add_on_path, setting);
    } else if (scaled_object) {
        keda_settings_set_hpa(scaled_object, path, setting);
    } else if (add_on) {
        field_fail(setting,
                   "%s has no field that matches it, expected hpa.minReplicas, hpa.maxReplicas, hpa.target "
                   "or a path under `http.`",
                   add_on->label);
    }
    return scaled_object || add_on;
}

static const ManifestKind KINDS[] = {
    {.name = "ScaledObject",
     .api_version = KEDA_VERSION,
     .role = ROLE_AUTOSCALER,
     .read = keda_manifest_read,
     .convert = keda_manifest_convert,
     .former_version = KEDA_1_VERSION,
     .target_key = "scaleTargetRef",
     .setting = "keda"},
    {.name = "HTTPScaledObject",
     .api_version = "http.keda.sh/v1alpha1",
     .role = ROLE_AUTOSCALER,
     .read = http_scaled_object_read,
     .target_key = "scaleTargetRef",
     .setting = "http"},
    {.name = "InterceptorRoute",
     .api_version = "http.keda.sh/v1beta1",
     .role = ROLE_ROUTING,
     .read = interceptor_route_read,
     .target_key = "target",
     .setting = "http"},
};

const AutoscalerInput KEDA_INPUT = {.kinds = KINDS,
                                    .kind_count = G_N_ELEMENTS(KINDS),
                                    .link = link_objects,
                                    .set_generated_hpa = set_generated_hpa,
                                    .check_pod = keda_manifest_check_pod};
