#include "sim/input/document/schema.h"
#include "sim/input/manifests/budget_manifest.h"
#include "sim/input/manifests/daemon_sets.h"
#include "sim/input/manifests/hpa_manifest.h"
#include "sim/input/manifests/http_add_on.h"
#include "sim/input/manifests/keda_manifest.h"
#include "sim/input/manifests/knative_annotations.h"
#include "sim/input/manifests/knative_manifest.h"
#include "sim/input/manifests/manifest.h"
#include "sim/input/manifests/namespace_manifest.h"
#include "sim/input/manifests/node_pool_manifest.h"
#include "sim/input/manifests/priority_manifest.h"
#include "sim/input/manifests/vpa_manifest.h"
#include "sim/input/manifests/workload_manifest.h"

static void attach_hpa(Reading *reading, const Field *object)
{
    AttachedHpa *hpa = &reading->workload->hpas[reading->workload->hpa_count++];
    hpa->origin = spec_own(reading->spec, origin_text(field_origin(object)), g_free);
    const Field metadata = field_get(object, "metadata");
    schema_check(&metadata, SCHEMA_METADATA, reading->spec->kubernetes.minor);
    hpa_manifest_read(reading->spec, object, &hpa->spec);
    hpa->owner = &HPA_AUTOSCALER;
    if (!workload_is_autoscaled(reading->workload)) {
        reading->workload->range =
            (ScalingRange){&HPA_AUTOSCALER, hpa->spec.min_replicas, hpa->spec.max_replicas};
    }
}

#define UNMODELLED(kind, version, meaning)                                                                   \
    {                                                                                                        \
        .name = (kind), .api_version = (version), .role = ROLE_UNMODELLED, .consequence = (meaning)          \
    }

#define NO_PODS "such pods take no room, quota or money"

static const ManifestKind KINDS[] = {
    {.name = "Deployment", .api_version = "apps/v1", .role = ROLE_WORKLOAD, .read = deployment_manifest_read},
    {.name = "StatefulSet",
     .api_version = "apps/v1",
     .role = ROLE_WORKLOAD,
     .read = stateful_set_manifest_read},
    {.name = "ReplicaSet",
     .api_version = "apps/v1",
     .role = ROLE_WORKLOAD,
     .read = replica_set_manifest_read},
    {.name = "Rollout",
     .api_version = "argoproj.io/v1alpha1",
     .role = ROLE_WORKLOAD,
     .read = argo_rollout_manifest_read},
    {.name = "Service",
     .api_version = "serving.knative.dev/v1",
     .role = ROLE_WORKLOAD,
     .read = knative_manifest_read,
     .shares_name = true},
    {.name = "ConfigMap",
     .api_version = "v1",
     .role = ROLE_CONFIG,
     .read = knative_config_read,
     .only_named = "config-autoscaler"},
    {.name = "HorizontalPodAutoscaler",
     .api_version = "autoscaling/v2",
     .role = ROLE_AUTOSCALER,
     .read = attach_hpa,
     .convert = hpa_manifest_to_v2,
     .target_key = "scaleTargetRef",
     .setting = "hpa"},
    {.name = "VerticalPodAutoscaler",
     .api_version = "autoscaling.k8s.io/v1",
     .role = ROLE_AUTOSCALER,
     .read = vpa_manifest_read,
     .target_key = "targetRef",
     .setting = "vpa"},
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
    {.name = "LimitRange", .api_version = "v1", .role = ROLE_NAMESPACED, .read = limit_range_manifest_read},
    {.name = "ResourceQuota", .api_version = "v1", .role = ROLE_NAMESPACED, .read = quota_manifest_read},
    {.name = "NodePool",
     .api_version = "karpenter.sh/v1",
     .role = ROLE_NODE_POOL,
     .read = node_pool_manifest_read},
    {.name = "PodDisruptionBudget",
     .api_version = "policy/v1",
     .role = ROLE_BUDGET,
     .read = budget_manifest_read},
    {.name = "DaemonSet", .api_version = "apps/v1", .role = ROLE_DAEMON, .read = daemon_set_manifest_read},
    {.name = "PriorityClass",
     .api_version = "scheduling.k8s.io/v1",
     .role = ROLE_PRIORITY_CLASS,
     .read = priority_class_manifest_read},
    {.name = "Service", .api_version = "v1", .role = ROLE_ROUTING},
    {.name = "HTTPRoute", .api_version = "gateway.networking.k8s.io/v1", .role = ROLE_ROUTING},
    UNMODELLED("ScaledJob", "keda.sh/v1alpha1", NO_PODS),
    UNMODELLED("Provisioner", "karpenter.sh/v1alpha5",
               "nodes come only from NodePools and the scenario's `cluster`"),
    UNMODELLED("Job", "batch/v1", NO_PODS),
    UNMODELLED("CronJob", "batch/v1", NO_PODS),
    UNMODELLED("Pod", "v1", NO_PODS),
    UNMODELLED("ReplicationController", "v1", NO_PODS),
    UNMODELLED("DeploymentConfig", "apps.openshift.io/v1", NO_PODS),
};

const ManifestKind *manifest_kind_at(size_t index)
{
    return index < G_N_ELEMENTS(KINDS) ? &KINDS[index] : NULL;
}
