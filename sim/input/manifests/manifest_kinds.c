#include "sim/input/manifests/budget_manifest.h"
#include "sim/input/manifests/daemon_sets.h"
#include "sim/input/manifests/manifest.h"
#include "sim/input/manifests/namespace_manifest.h"
#include "sim/input/manifests/node_pool_manifest.h"
#include "sim/input/manifests/old_versions.h"
#include "sim/input/manifests/priority_manifest.h"
#include "sim/input/manifests/workload_manifest.h"

#define UNMODELLED(kind, version, meaning)                                                                   \
    {                                                                                                        \
        .name = (kind), .api_version = (version), .role = ROLE_UNMODELLED, .consequence = (meaning)          \
    }

const ManifestKind BUILT_IN_KINDS[] = {
    {.name = "Deployment",
     .api_version = "apps/v1",
     .role = ROLE_WORKLOAD,
     .read = deployment_manifest_read,
     .convert = old_version_convert,
     .former_version = "extensions/v1beta1"},
    {.name = "StatefulSet",
     .api_version = "apps/v1",
     .role = ROLE_WORKLOAD,
     .read = stateful_set_manifest_read,
     .convert = old_version_convert},
    {.name = "ReplicaSet",
     .api_version = "apps/v1",
     .role = ROLE_WORKLOAD,
     .read = replica_set_manifest_read,
     .convert = old_version_convert,
     .former_version = "extensions/v1beta1"},
    {.name = "ReplicationController",
     .api_version = "v1",
     .role = ROLE_WORKLOAD,
     .read = replication_controller_manifest_read},
    {.name = "DeploymentConfig",
     .api_version = "apps.openshift.io/v1",
     .role = ROLE_WORKLOAD,
     .read = deployment_config_manifest_read,
     .convert = deployment_config_convert,
     .former_version = "v1"},
    {.name = "Rollout",
     .title = "Argo Rollout",
     .api_version = "argoproj.io/v1alpha1",
     .role = ROLE_WORKLOAD,
     .read = argo_rollout_manifest_read},
    {.name = "LimitRange", .api_version = "v1", .role = ROLE_NAMESPACED, .read = limit_range_manifest_read},
    {.name = "ResourceQuota", .api_version = "v1", .role = ROLE_NAMESPACED, .read = quota_manifest_read},
    {.name = "NodePool",
     .api_version = "karpenter.sh/v1",
     .role = ROLE_NODE_POOL,
     .read = node_pool_manifest_read,
     .convert = old_version_convert},
    {.name = "PodDisruptionBudget",
     .api_version = "policy/v1",
     .role = ROLE_BUDGET,
     .read = budget_manifest_read,
     .convert = old_version_convert},
    {.name = "DaemonSet",
     .api_version = "apps/v1",
     .role = ROLE_DAEMON,
     .read = daemon_set_manifest_read,
     .convert = old_version_convert,
     .former_version = "extensions/v1beta1"},
    {.name = "PriorityClass",
     .api_version = "scheduling.k8s.io/v1",
     .role = ROLE_PRIORITY_CLASS,
     .read = priority_class_manifest_read,
     .convert = old_version_convert},
    {.name = "Service", .api_version = "v1", .role = ROLE_ROUTING},
    UNMODELLED("Provisioner", "karpenter.sh/v1alpha5",
               "nodes come only from NodePools and the scenario's `cluster`"),
    UNMODELLED("Job", "batch/v1", MANIFEST_NO_PODS),
    UNMODELLED("CronJob", "batch/v1", MANIFEST_NO_PODS),
    UNMODELLED("Pod", "v1", MANIFEST_NO_PODS),
};

const size_t BUILT_IN_KIND_COUNT = G_N_ELEMENTS(BUILT_IN_KINDS);

const ManifestKind OTHER_KIND = {.name = "object", .role = ROLE_UNMODELLED};
