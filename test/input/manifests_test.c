/* Defaults and refusals are the API server's: pkg/apis/{apps,core}/v1/defaults.go and their validation. */
#include <criterion/criterion.h>
#include <string.h>
#include <sys/stat.h>

#include "models/cluster/placement_rules.h"
#include "sim/input/manifests/manifest_files.h"
#include "sim/spec/limits.h"
#include "test/support/scratch.h"
#include "test/support/spec_from_text.h"

#define WEB TEXT_DEPLOYMENT("web", "requests: {cpu: 500m}")
#define WEB_HPA TEXT_HPA("web", 2, 10, 70)

#define WORKLOAD(type, metadata, fields, pod)                                                                \
    "---\n{" type ", metadata: {" metadata "}, spec: {" fields "selector: {matchLabels: {a: b}},\n"          \
    " template: {metadata: {labels: {a: b}}, spec: {" pod "}}}}\n"
#define APPS(kind) "apiVersion: apps/v1, kind: " kind
#define ONE "containers: [{name: app, image: 'shop:1.4'}]"
#define WITH_POD(pod) WORKLOAD(APPS("Deployment"), "name: web", "", pod)
#define WITH_CONTAINER(fields) WITH_POD("containers: [{name: app, image: 'shop:1.4', " fields "}]")
#define WITH_SPEC(fields) WORKLOAD(APPS("Deployment"), "name: web", fields ", ", ONE)
#define IN(namespace_name) WORKLOAD(APPS("Deployment"), "name: web, namespace: " namespace_name, "", ONE)
#define CORE(kind, metadata, spec)                                                                           \
    "---\n{apiVersion: v1, kind: " kind ", metadata: {" metadata "}, spec: {" spec "}}\n"

static Spec *read_text(const char *manifests)
{
    return spec_from_text(manifests, NULL, NULL);
}

static void refused(const char *manifests, const char *words)
{
    assert_text_refused((InputText){.manifests = manifests}, words);
}

Test(manifests, defaults)
{
    g_autoptr(Spec) spec =
        read_text(WITH_CONTAINER("readinessProbe: {tcpSocket: {port: 80}, periodSeconds: 0}"));
    const WorkloadSpec *web = spec->workloads;
    cr_expect(!web->has_replicas && web->replicas == 1 && web->rollout == ROLLOUT_ROLLING);
    cr_expect(web->max_surge.percent && web->max_surge.value == 25 && web->max_unavailable.value == 25);
    cr_expect_eq(web->pod.grace_ms, 30000);
    const Probe *probe = &web->pod.containers[0].readiness;
    cr_expect(probe->present && probe->initial_delay_ms == 0 && probe->period_ms == 10000);
    cr_expect(probe->timeout_ms == 1000 && probe->success_threshold == 1 && probe->failure_threshold == 3);
    cr_expect_not(web->pod.containers[0].liveness.present);
    cr_expect_eq(web->pod.containers[0].requests.of[RESOURCE_CPU], RESOURCE_UNSET);
}

Test(manifests, a_whole_pod)
{
    g_autoptr(Spec) spec = read_text(WITH_POD(
        "initContainers: [{name: migrate, image: a}, {name: logs, image: a, restartPolicy: Always}],"
        "containers: [{name: istio-proxy, image: a, lifecycle: {preStop: {sleep: {seconds: 7}}}},"
        " {name: app, image: a, resources: {limits: {cpu: 0.1, memory: 1Gi, nvidia.com/gpu: 2}},"
        "  lifecycle: {preStop: {exec: {command: [/bin/sh, -c, 'sleep 15 && nginx -s quit']}}}}],"
        "resources: {requests: {cpu: 2}}, priority: -5, preemptionPolicy: Never, nodeSelector: {pool: gpu},"
        "tolerations: [{key: gpu, operator: Exists}, {operator: Exists}], volumes: [{name: tmp, emptyDir: "
        "{}}],"
        "terminationGracePeriodSeconds: 60, runtimeClassName: kata"));
    const PodTemplate *pod = &spec->workloads[0].pod;
    cr_assert_eq(pod->container_count, 4);
    cr_expect(pod->containers[0].role == CONTAINER_INIT && pod->containers[1].role == CONTAINER_SIDECAR);
    cr_assert_eq(pod->main, 3);
    cr_expect(pod->containers[2].pre_stop_ms == 7000 && pod->containers[3].pre_stop_ms == 15000);
    const int64_t *requests = pod->containers[3].requests.of;
    cr_expect(requests[RESOURCE_CPU] == 100 && requests[RESOURCE_MEMORY] == 1 << 30 &&
              requests[RESOURCE_GPU] == 2);
    cr_expect_eq(spec->workloads[0].written.containers[3].requests.of[RESOURCE_CPU], RESOURCE_UNSET);
    cr_expect_eq(pod->requests.of[RESOURCE_CPU], 2000);
    cr_expect(pod->priority == -5 && pod->never_preempts && pod->grace_ms == 60000 &&
              pod->rules->has_local_storage);
    cr_expect_str_eq(pod->node_selector[0].value, "gpu");
    cr_expect(g_str_equal(pod->tolerations[0].key, "gpu") && g_str_equal(pod->tolerations[1].key, ""));
    cr_expect(spec_assumes(spec, "container app serves the load"));
    cr_expect(spec_assumes(spec, "preStop hook of container app takes 15 s"));
    cr_expect(spec_assumes(spec, "Not modelled in Deployment/web: runtimeClassName."));
}

Test(manifests, pod_level_resources_follow_the_release)
{
    InputText text = {.manifests = WITH_POD(ONE ", resources: {requests: {cpu: 2}}"),
                      .options.kubernetes = "1.31"};
    assert_text_refused(text, "Kubernetes 1.31 has no such field");
    text.options.kubernetes = "v1.33.4-eks-1";
    g_autoptr(Spec) dropped = spec_try_text(text, NULL);
    cr_expect(dropped->workloads[0].pod.requests.of[RESOURCE_CPU] == RESOURCE_UNSET &&
              spec_assumes(dropped, "dropped"));
    text.options.feature_gates = "PodLevelResources=true";
    g_autoptr(Spec) kept = spec_try_text(text, NULL);
    cr_expect_eq(kept->workloads[0].pod.requests.of[RESOURCE_CPU], 2000);
}

Test(manifests, kinds_of_workload)
{
    static const char TEXT[] = WORKLOAD(APPS("Deployment"), "name: a", "strategy: {type: Recreate}, ", ONE)
        WORKLOAD(APPS("StatefulSet"), "name: b", "replicas: 3, ", ONE)
            WORKLOAD(APPS("ReplicaSet"), "name: c", "", ONE)
                WORKLOAD(APPS("Deployment"), "name: d", "",
                         ONE) "---\n{apiVersion: argoproj.io/v1alpha1, kind: Rollout, metadata: {name: d}, "
                              "spec: {replicas: 4,"
                              " workloadRef: {kind: Deployment, name: d}, strategy: {canary: {maxSurge: 2, "
                              "steps: [{pause: {}}]}}}}";
    g_autoptr(Spec) spec = spec_from_text(TEXT, NULL, TEXT_LIST("d:requests.cpu=3"));
    const WorkloadSpec *all = spec->workloads;
    cr_assert_eq(spec->workload_count, 4);
    cr_expect(all[0].rollout == ROLLOUT_RECREATE && all[2].rollout == ROLLOUT_NONE);
    cr_expect(all[1].rollout == ROLLOUT_ONE_BY_ONE && all[1].ordered && all[1].replicas == 3);
    cr_expect_str_eq(all[3].kind, "Rollout");
    cr_expect(all[3].replicas == 4 && all[3].max_surge.value == 2 && !all[3].max_surge.percent);
    cr_expect_eq(all[3].pod.containers[0].requests.of[RESOURCE_CPU], 3000);
    cr_expect(all[3].canary->step_count == 2 && all[3].canary->steps[0].pause_ms == TIME_NEVER);
}

Test(manifests, what_the_api_server_refuses)
{
    refused(WITH_CONTAINER("\n\nresource: {}"),
            "app.yaml:5: Deployment/web: spec.template.spec.containers[0].resource: unknown field, did you "
            "mean \"resources\"?");
    refused(WITH_CONTAINER("resources: {requests: {cpu: 2}, limits: {cpu: 1}}"), "at most its limit");
    refused(WITH_CONTAINER("resources: {requests: {cpus: 2}}"), "did you mean \"cpu\"?");
    refused(WITH_CONTAINER("resources: {requests: {memory: 1GB}}"), "expected a quantity");
    refused(WITH_CONTAINER("resources: {requests: {cpu: -1}}"), "0 or more");
    refused(WITH_CONTAINER("resources: {requests: {nvidia.com/gpu: 1}}"), "a limit equal to the request");
    refused(WITH_CONTAINER("env: [{name: PORT, value: 80}]"), "put it in quotes");
    refused(WITH_CONTAINER("readinessProbe: {periodSeconds: 1}"), "found 0 handlers");
    refused(WITH_CONTAINER("livenessProbe: {exec: {}, successThreshold: 2}"), "successThreshold");
    refused(WITH_POD("containers: []"), "at least one container");
    refused(WITH_POD("containers: [{name: a, image: a}, {name: a, image: a}]"), "a second container");
    refused(WITH_POD(ONE ", restartPolicy: Never"), "expected Always");
    refused(WITH_SPEC("replicas: '3'"), "a whole number");
    refused(WITH_SPEC("strategy: {rollingUpdate: {maxSurge: 0, maxUnavailable: 0%}}"), "when maxSurge is 0");
    refused(WITH_SPEC("strategy: {type: Recreate, rollingUpdate: {}}"), "not allowed with type Recreate");
    refused(WORKLOAD(APPS("Deployment"), "name: Web", "", ONE), "lower-case");
    refused(WORKLOAD(APPS("Deploymnet"), "name: web", "", ONE), "did you mean \"Deployment\"?");
    refused(WORKLOAD("apiVersion: apps/v2, kind: Deployment", "name: web", "", ONE), "expected apps/v1");
    assert_text_refused(
        (InputText){WEB, .options.settings = TEXT_LIST("deployment.selector.matchLabels.app=x")},
        "does not match the template");
}

Test(manifests, what_cannot_be_simulated)
{
    refused("", "no workload");
    refused(WITH_SPEC("replicas: \"1\\n\\e[2J\""), "found \"1??[2J\"");
    refused("replicaCount: 3", "kind: missing");
    refused(TEXT_HPA("orders", 1, 2, 50), "Deployment/orders is not among the workloads");
    refused(WEB TEXT_HPA("wbe", 1, 2, 50), "did you mean \"Deployment/web\"?");
    refused(WEB WITH_SPEC("replicas: 2"), "differs from the one at");
    refused(WITH_SPEC("replicas: 200001"), "limit of 200,000");
    g_autoptr(GString) many = g_string_new(NULL);
    for (int i = 0; i <= 2000; i++) {
        g_string_append_printf(many, WORKLOAD(APPS("Deployment"), "name: w%d", "", ONE), i);
    }
    refused(many->str, "limit of 2,000");
}

Test(manifests, other_kinds_are_skipped_or_listed)
{
    g_autoptr(Spec) spec = read_text(WEB WEB CORE(
        "Service", "name: web",
        "anything: 1") "---\n{apiVersion: batch/v1, kind: Job, metadata: {generateName: migrate-}}\n"
                       "---\n{apiVersion: batch/v1, kind: CronJob, metadata: {name: mail}}");
    cr_expect_eq(spec->workload_count, 1);
    cr_expect(spec_assumes(spec, "Job/migrate- is not modelled") && spec_assumes(spec, "CronJob/mail"));
    cr_expect_not(spec_assumes(spec, "Service"));
}

Test(manifests, namespaces)
{
    g_autoptr(Spec) spec = read_text(
        IN("b") IN("a")
            CORE("LimitRange", "name: all", "limits: [{type: Container, defaultRequest: {cpu: 50m}}]")
                CORE("LimitRange", "name: big, namespace: b", "limits: [{type: Container, min: {cpu: 1}}]")
                    CORE("ResourceQuota", "name: team, namespace: a",
                         "hard: {cpu: 4, requests.cpu: 3, pods: '10', secrets: 1}")
                        CORE("ResourceQuota", "name: jobs, namespace: a",
                             "hard: {pods: 1}, scopes: [Terminating]"));
    cr_expect(g_str_equal(spec->workloads[0].name, "a/web") && g_str_equal(spec->workloads[1].name, "b/web"));
    const NamespaceSpec *a = &spec->namespaces[spec->workloads[0].namespace_index];
    const NamespaceSpec *b = &spec->namespaces[spec->workloads[1].namespace_index];
    cr_assert(a->quota_count == 1 && b->quota_count == 0 && a->limit_range_count == 1 &&
              b->limit_range_count == 2);
    cr_expect(a->quotas[0].hard.requests.of[RESOURCE_CPU] == 3000 && a->quotas[0].hard.pods == 10);
    cr_expect_eq(a->quotas[0].hard.limits.of[RESOURCE_CPU], RESOURCE_UNSET);
    cr_expect_eq(spec->workloads[0].pod.containers[0].requests.of[RESOURCE_CPU], 50);
    cr_expect(!spec->workloads[0].refusal && spec->workloads[1].refusal);
    cr_expect(spec_assumes(spec, "ResourceQuota/jobs: its scopes"));
    refused(IN("a") IN("b") WEB_HPA, "in several namespaces");
}

Test(manifests, no_namespace_matches_any)
{
    g_autoptr(Spec) placed = read_text(IN("shop") WEB_HPA);
    cr_expect_eq(placed->workloads[0].hpa_count, 1);
    g_autoptr(Spec) loose =
        read_text(WEB CORE("ResourceQuota", "name: team, namespace: shop", "hard: {pods: 3}"));
    cr_expect_eq(loose->namespaces[loose->workloads[0].namespace_index].quota_count, 1);
}

Test(manifests, kubectl_get_output)
{
    g_autoptr(Spec) spec = read_text(
        "apiVersion: v1\nkind: List\nmetadata: {resourceVersion: ''}\nitems:\n"
        "- apiVersion: v1\n  kind: Pod\n"
        "  metadata: {name: web-1-x, ownerReferences: [{kind: ReplicaSet, name: web-1, controller: true}]}\n"
        "- apiVersion: apps/v1\n  kind: Deployment\n"
        "  metadata: {name: web, namespace: shop, creationTimestamp: 2024-01-02T03:04:05Z, generation: 3,\n"
        "             managedFields: [{fieldsV1: {'f:spec': {}}}]}\n"
        "  spec: &spec\n    replicas: 5\n    selector: {matchLabels: {a: b}}\n"
        "    template:\n      metadata: {creationTimestamp: null, labels: {a: b}}\n"
        "      spec: {" ONE ", schedulerName: default-scheduler, securityContext: {}, affinity: {}}\n"
        "  status: {readyReplicas: 5}\n"
        "- apiVersion: apps/v1\n  kind: ReplicaSet\n  spec: *spec\n"
        "  metadata: {name: web-1, namespace: shop, ownerReferences: [{kind: Deployment, name: web, "
        "controller: true}]}\n");
    cr_expect(spec->workload_count == 1 && spec->workloads[0].replicas == 5);
    cr_expect_not(spec_assumes(spec, "ot modelled"));
}

Test(manifests, an_old_hpa_is_converted_before_settings)
{
    g_autoptr(Spec) spec = spec_from_text(
        WEB "---\n{apiVersion: autoscaling/v2beta1, kind: HorizontalPodAutoscaler, metadata: {name: web},"
            " spec: {scaleTargetRef: {apiVersion: apps/v1, kind: Deployment, name: web}, maxReplicas: 5,"
            " metrics: [{type: Resource, resource: {name: cpu, targetAverageUtilization: 60}}]}}",
        NULL, TEXT_LIST("hpa.target=40"));
    cr_expect_eq(spec->workloads[0].hpas[0].spec.metrics[0].target, 40);
    cr_expect(spec_assumes(spec, "converted from autoscaling/v2beta1"));
}

Test(manifests, folders_and_json)
{
    g_autoptr(Scratch) scratch = scratch_new();
    scratch_write(scratch, "k8s/a/hpa.YML", WEB_HPA);
    scratch_write(scratch, "k8s/README.md", "{");
    scratch_write(scratch, "k8s/.hidden/broken.yaml", "{");
    scratch_write(scratch, "k8s/values.yaml", "replicaCount: 3");
    scratch_write(scratch, "k8s/kustomization.yaml", "resources: [web.json]");
    scratch_write(
        scratch, "k8s/web.json",
        "{\"apiVersion\": \"v1\", \"kind\": \"ConfigMap\", \"data\": {\"smile\": \"\\ud83d\\ude00\"}}"
        "{\"apiVersion\": \"apps/v1\", \"kind\": \"DeploymentList\", \"items\": [{\"metadata\": {\"name\": "
        "\"web\"},"
        " \"spec\": {\"selector\": {\"matchLabels\": {\"a\": \"b\"}}, \"template\": {\"metadata\": "
        "{\"labels\":"
        " {\"a\": \"b\"}}, \"spec\": {\"containers\": [{\"name\": \"app\", \"image\": \"shop:1.4\"}]}}}}]}");
    g_autoptr(GError) error = NULL;
    g_autoptr(Inputs) inputs =
        inputs_load(&(InputOptions){.files = TEXT_LIST((char *)scratch_path(scratch, "k8s"))}, &error);
    cr_assert_not_null(inputs, "%s", error->message);
    g_autoptr(Spec) spec = inputs_resolve(inputs, NULL, &error);
    cr_assert_not_null(spec, "%s", error->message);
    cr_expect(spec->workload_count == 1 && spec->workloads[0].hpa_count == 1);
    cr_expect(spec_assumes(spec, "values.yaml is skipped") && spec_assumes(spec, "kustomize build"));
}

Test(manifests, the_order_of_objects_does_not_matter)
{
    const char *objects[] = {
        WEB, WEB_HPA, TEXT_DEPLOYMENT("api", ""), TEXT_HPA("api", 3, 4, 50), TEXT_DEPLOYMENT("cache", ""),
        NULL};
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    for (int round = 0; round < 20; round++) {
        const int other = g_rand_int_range(random, 1, 5);
        const char *first = objects[0];
        objects[0] = objects[other];
        objects[other] = first;
        g_autofree char *text = g_strjoinv("", (char **)objects);
        g_autoptr(Spec) spec = read_text(text);
        const WorkloadSpec *all = spec->workloads;
        cr_assert(g_str_equal(all[0].name, "api") && g_str_equal(all[1].name, "cache"));
        cr_assert(all[0].hpas[0].spec.min_replicas == 3 && all[1].hpa_count == 0 &&
                  all[2].hpas[0].spec.min_replicas == 2);
    }
}

/* Whatever a value is replaced by, the outcome is a spec or a message, never a crash. */
Test(manifests, any_value_in_any_place)
{
    static const char TEXT[] =
        WITH_CONTAINER("resources: {limits: {cpu: 1}}, lifecycle: {preStop: {exec: {command: [a]}}}")
            WEB_HPA CORE("LimitRange", "name: all", "limits: [{type: Container, max: {cpu: 2}}]")
                CORE("ResourceQuota", "name: team", "hard: {pods: 3}, scopes: [NotTerminating]");
    static const char *const OTHERS[] = {"null",   "[]", "{}",   "[null]", "[[1]]",
                                         "{a: 1}", "-1", "1e30", "''",     "true"};
    int refusals = 0;
    for (const char *colon = strstr(TEXT, ": "); colon; colon = strstr(colon + 1, ": ")) {
        const char *end = colon + 2;
        for (int depth = 0; depth > 0 || !strchr(",}", *end); end++) {
            depth += (*end == '{' || *end == '[') - (*end == '}' || *end == ']');
        }
        for (size_t i = 0; i < G_N_ELEMENTS(OTHERS); i++) {
            g_autofree char *text = g_strdup_printf("%.*s: %s%s", (int)(colon - TEXT), TEXT, OTHERS[i], end);
            g_autoptr(GError) error = NULL;
            g_autoptr(Spec) spec = spec_try_text(
                (InputText){text, .options.settings = TEXT_LIST("hpa.target=5", "limits.memory=1Gi")},
                &error);
            cr_assert_neq(spec == NULL, error == NULL, "%s", text);
            refusals += error != NULL;
        }
    }
    cr_expect_gt(refusals, 0);
}

static void expect_folder_refused(Scratch *scratch, size_t objects_before, const char *words)
{
    g_autoptr(Value) objects = value_new_list((Origin){0}), nothing = value_new_null((Origin){0});
    for (size_t i = 0; i < objects_before; i++) {
        value_append(objects, value_ref(nothing));
    }
    g_autoptr(GPtrArray) notes = g_ptr_array_new_with_free_func(g_free);
    g_autoptr(GError) error = NULL;
    cr_assert_not(manifest_files_read(scratch_path(scratch, "k8s"), objects, notes, NULL, &error));
    cr_expect_not_null(strstr(error->message, words), "%s", error->message);
}

Test(manifests, a_folder_may_hold_neither_a_pipe_nor_endless_objects)
{
    g_autoptr(Scratch) scratch = scratch_new();
    scratch_write(scratch, "k8s/a.yaml", WEB_HPA);
    expect_folder_refused(scratch, LIMIT_OBJECTS,
                          "a.yaml: with this file there are more objects than the limit");
    cr_assert_eq(mkfifo(scratch_path(scratch, "k8s/b.yaml"), 0600), 0);
    expect_folder_refused(scratch, 0, "b.yaml: a pipe or a device");
}
