/* Old versions keep the defaults that Kubernetes' Deprecated API Migration Guide gives for them. */
#include <criterion/criterion.h>

#include "test/support/spec_from_text.h"

#define OBJECT(version, kind, spec)                                                                          \
    "---\n{apiVersion: " version ", kind: " kind ", metadata: {name: web}, spec: {" spec "}}\n"
#define POD(container)                                                                                       \
    "template: {metadata: {labels: {app: web}}, spec: {containers: [{name: app" container "}]}}"
#define TEMPLATE POD(", image: a")
#define SELECTOR "selector: {matchLabels: {app: web}}, "
#define TARGET(kind) "{apiVersion: example.com/v1, kind: " kind ", name: web}"
#define HPA(kind)                                                                                            \
    OBJECT("autoscaling/v2", "HorizontalPodAutoscaler", "maxReplicas: 5, scaleTargetRef: " TARGET(kind))
#define OTHER(kind, fields) OBJECT("example.com/v1", kind, fields TEMPLATE)
#define WEB TEXT_DEPLOYMENT("web", "requests: {cpu: 500m}")
#define API TEXT_DEPLOYMENT("api", "requests: {cpu: 500m}")
#define ROLLOUT "return { events = { { at = 10, rollout = true } } }"

static Spec *read_text(const char *manifests)
{
    return spec_from_text(manifests, NULL, NULL);
}

static void refused(const char *manifests, const char *words)
{
    assert_text_refused((InputText){.manifests = manifests}, words);
}

Test(old_versions, workloads_keep_the_defaults_of_their_version)
{
    g_autoptr(Spec) first =
        read_text(OBJECT("extensions/v1beta1", "Deployment", "rollbackTo: {}, " TEMPLATE));
    const WorkloadSpec *web = first->workloads;
    cr_expect(web->max_surge.value == 1 && !web->max_surge.percent && web->max_unavailable.value == 1);
    cr_expect(spec_assumes(first, "Deployment/web is converted from extensions/v1beta1"));
    g_autoptr(Spec) beta = read_text(OBJECT("apps/v1beta1", "Deployment", TEMPLATE));
    cr_expect(beta->workloads->max_surge.percent && beta->workloads->max_surge.value == 25);
    g_autoptr(Spec) on_delete = read_text(OBJECT("apps/v1beta1", "StatefulSet", TEMPLATE));
    g_autoptr(Spec) rolling = read_text(OBJECT("apps/v1beta2", "StatefulSet", SELECTOR TEMPLATE));
    cr_expect(on_delete->workloads->rollout == ROLLOUT_NONE &&
              rolling->workloads->rollout == ROLLOUT_ONE_BY_ONE);
    refused(OBJECT("extensions/v1beta1", "deployment", TEMPLATE), "did you mean");
    refused(OBJECT("apps/v1beta2", "Deployment", TEMPLATE), "selector");
    refused(OBJECT("extensions/v1beta1", "Deployment", "strategy: 3, " TEMPLATE), "strategy");
}

Test(old_versions, every_kind_is_converted_and_says_so)
{
    static const char *const FILES[] = {
        OBJECT("extensions/v1beta1", "ReplicaSet", TEMPLATE),
        OBJECT("v1", "DeploymentConfig", TEMPLATE),
        OBJECT("serving.knative.dev/v1alpha1", "Service", "template: {spec: {containers: [{image: a}]}}"),
        API OBJECT("extensions/v1beta1", "DaemonSet", "templateGeneration: 1, " TEMPLATE),
        WEB OBJECT("autoscaling.k8s.io/v1beta2", "VerticalPodAutoscaler", "targetRef: " TARGET("Deployment")),
        WEB
        "---\n{apiVersion: scheduling.k8s.io/v1beta1, kind: PriorityClass, metadata: {name: web}, value: 1}",
    };
    for (size_t i = 0; i < G_N_ELEMENTS(FILES); i++) {
        g_autoptr(Spec) spec = read_text(FILES[i]);
        cr_expect(spec_assumes(spec, "/web is converted from"), "%s", FILES[i]);
    }
    refused(WEB OBJECT("autoscaling.k8s.io/v1beta1", "VerticalPodAutoscaler", "selector: {}"),
            "spec.targetRef");
}

Test(old_versions, an_empty_selector_of_a_beta_budget_selects_nothing)
{
    g_autoptr(Spec) beta =
        read_text(WEB OBJECT("policy/v1beta1", "PodDisruptionBudget", "minAvailable: 1, selector: {}"));
    g_autoptr(Spec) now =
        read_text(WEB OBJECT("policy/v1", "PodDisruptionBudget", "minAvailable: 1, selector: {}"));
    g_autoptr(Spec) named =
        read_text(WEB OBJECT("policy/v1beta1", "PodDisruptionBudget", SELECTOR "minAvailable: 1"));
    cr_expect(beta->budgets->workload_count == 0 && now->budgets->workload_count == 1 &&
              named->budgets->workload_count == 1);
}

#define BETA_POOL(node)                                                                                      \
    OBJECT("karpenter.sh/v1beta1", "NodePool",                                                               \
           "disruption: {consolidationPolicy: WhenUnderutilized, expireAfter: 2h}, template: {spec: {" node  \
           "}}")

Test(old_versions, a_beta_node_pool_keeps_its_expiry)
{
    g_autoptr(Spec) spec = read_text(WEB BETA_POOL("requirements: []"));
    cr_expect_eq(spec->cluster.pools->karpenter.expire_after_ms, 2 * HOUR_MS);
    cr_expect_eq(spec->cluster.pools->karpenter.consolidate_after_ms, 0);
    refused(WEB BETA_POOL("kubelet: {maxPods: 9}"), "EC2NodeClass");
}

Test(workload_kinds, a_deployment_config_and_a_replication_controller_run)
{
    g_autoptr(Spec) config =
        read_text(OBJECT("apps.openshift.io/v1", "DeploymentConfig",
                         "replicas: 3, selector: {app: web}, strategy: {rollingParams: {maxSurge: 2}}, " POD(
                             ", image: ' '")) HPA("DeploymentConfig"));
    const WorkloadSpec *web = config->workloads;
    cr_expect(web->replicas == 3 && web->max_surge.value == 2 && web->hpa_count == 1 &&
              config->not_modelled->len == 0);
    g_autoptr(Spec) controller =
        read_text(OBJECT("v1", "ReplicationController", TEMPLATE) HPA("ReplicationController"));
    cr_expect(controller->workloads->rollout == ROLLOUT_NONE && controller->workloads->hpa_count == 1);
    refused(OBJECT("v1", "ReplicationController", "selector: {app: api}, " TEMPLATE),
            "does not match the template");
}

Test(workload_kinds, an_autoscaled_template_runs_as_a_deployment)
{
    g_autoptr(Spec) spec = spec_from_text(
        HPA("CloneSet") OTHER("CloneSet", "scaleStrategy: {}, updateStrategy: {type: InPlaceOnly}, "), NULL,
        TEXT_LIST("deployment.replicas=4"));
    cr_expect(spec->workloads->replicas == 4 && spec->workloads->hpa_count == 1 &&
              spec->not_modelled->len == 0);
    cr_expect_str_eq(spec->workloads->kind, "CloneSet");
    cr_expect(spec_assumes(spec, "CloneSet/web of example.com/v1 is simulated as a Deployment"));
    g_autoptr(Spec) ordered = read_text(OTHER("StatefulSet", "") HPA("StatefulSet"));
    cr_expect(ordered->workloads->stateful && ordered->workloads->ordered);
}

Test(workload_kinds, what_a_deployment_would_not_do_is_a_gap)
{
    g_autoptr(Spec) limited =
        read_text(OTHER("CloneSet", "scaleStrategy: {maxUnavailable: 1}, ") HPA("CloneSet"));
    g_autoptr(Spec) rolled = spec_from_text(OTHER("CloneSet", "") HPA("CloneSet"), ROLLOUT, NULL);
    cr_expect(limited->not_modelled->len == 1 && rolled->not_modelled->len == 1);
    static const char *const UNSOUND[] = {
        API OTHER("CloneSet", ""),
        API OTHER("Agent", "")
            OBJECT("autoscaling.k8s.io/v1", "VerticalPodAutoscaler", "targetRef: " TARGET("Agent")),
        API OBJECT("example.com/v1", "Fleet", "template: {spec: {" TEMPLATE "}}") HPA("Fleet"),
        API OBJECT("example.com/v1", "App", POD(", image: a, size: large")) HPA("App"),
    };
    for (size_t i = 0; i < G_N_ELEMENTS(UNSOUND); i++) {
        g_autoptr(Spec) spec = read_text(UNSOUND[i]);
        cr_expect(spec->workload_count == 1 && spec->not_modelled->len > 0, "%s", UNSOUND[i]);
    }
}
