/* Values for Helm, against the chart that the real `helm create` writes. */
#include <criterion/criterion.h>

#include "sim/input/document/yaml_text.h"
#include "sim/input/document/yaml_write.h"
#include "sim/input/settings/patch.h"
#include "test/support/program.h"

#define RENDER                                                                                               \
    "template shop web --set autoscaling.enabled=true,autoscaling.minReplicas=4,resources.requests.cpu=2"    \
    ",resources.limits.cpu=4"
#define APP(labels)                                                                                          \
    "{apiVersion: apps/v1, kind: Deployment, metadata: {name: web, labels: {" labels "}}, spec: {template: " \
    "{spec: {containers: [{name: proxy}, {name: web, resources: {requests: {cpu: 2}}}]}}}}"

static char *helm(Scratch *scratch, const char *words)
{
    g_autofree char *program = g_find_program_in_path("helm");
    if (!program) {
        return NULL;
    }
    g_setenv("KUBECONFIG", scratch_write(scratch, "config", ""), TRUE);
    g_autofree char *line = g_strconcat("helm ", words, NULL);
    g_auto(GStrv) arguments = g_strsplit(line, " ", -1);
    char *out = NULL;
    g_autofree char *err = NULL;
    int status = 0;
    cr_assert(g_spawn_sync(scratch_path(scratch, "."), arguments, NULL, G_SPAWN_SEARCH_PATH, NULL, NULL, &out,
                           &err, &status, NULL));
    cr_assert_eq(status, 0, "%s", err);
    return out;
}

static Scratch *with_chart(void)
{
    Scratch *scratch = scratch_new();
    g_autofree char *created = helm(scratch, "create web");
    if (!created) {
        scratch_free(scratch);
        cr_skip_test("helm is not installed");
    }
    g_autofree char *manifests = helm(scratch, RENDER);
    scratch_write(scratch, "app.yaml", manifests);
    return scratch;
}

static void edit(Scratch *scratch, const char *name, const char *old, const char *new)
{
    g_autofree char *before = program_file(scratch, name);
    g_autoptr(GString) text = g_string_new(before);
    cr_assert_eq(g_string_replace(text, old, new, 1), 1);
    scratch_write(scratch, name, text->str);
}

static Patch *patch_of(Scratch *scratch, const char *chart, const char *settings_text)
{
    const char *paths[] = {scratch_path(scratch, "app.yaml"), NULL};
    g_autoptr(GError) error = NULL;
    g_autoptr(Inputs) inputs = inputs_load(&(InputOptions){.files = (char **)paths}, &error);
    cr_assert(inputs, "%s", error->message);
    g_autoptr(Value) settings = (Value *)yaml_text_option(settings_text, "--set", &error);
    Patch *patch = patch_new_with_helm(inputs, settings, chart ? scratch_path(scratch, chart) : NULL, &error);
    cr_assert(patch, "%s", error->message);
    return patch;
}

/* `keyless` may be NULL. */
static const HelmValues *assert_values(const Patch *patch, const char *values, const char *keyless)
{
    cr_assert_eq(patch->helm->len, 1);
    const HelmValues *offered = patch->helm->pdata[0];
    g_autofree char *line = yaml_line(offered->values);
    cr_assert_str_eq(line, values);
    cr_assert_eq(offered->keyless->len, keyless ? 1 : 0);
    if (keyless) {
        cr_assert_str_eq(offered->keyless->pdata[0], keyless);
    }
    return offered;
}

Test(helm_values, the_usual_chart_takes_all_but_behavior)
{
    g_autoptr(Scratch) scratch = with_chart();
    g_autoptr(Patch) patch = patch_of(scratch, "web",
                                      "{requests.cpu: 500m, hpa.target: 60, hpa.minReplicas: 2, "
                                      "hpa.behavior.scaleDown.stabilizationWindowSeconds: 30}");
    const HelmValues *offered =
        assert_values(patch,
                      "{resources: {requests: {cpu: 500m}}, autoscaling: {minReplicas: 2, "
                      "targetCPUUtilizationPercentage: 60}}",
                      "HorizontalPodAutoscaler/shop-web: behavior.scaleDown.stabilizationWindowSeconds");
    cr_assert_null(offered->unchecked, "%s", offered->unchecked);
    cr_assert_eq(offered->side_effects->len, 0);
}

Test(helm_values, a_changed_chart_is_taken_as_it_renders)
{
    g_autoptr(Scratch) scratch = with_chart();
    edit(scratch, "web/templates/hpa.yaml", "{{ .Values.autoscaling.targetCPUUtilizationPercentage }}", "80");
    edit(scratch, "web/templates/hpa.yaml", "{{ .Values.autoscaling.maxReplicas }}",
         "{{ mul 25 .Values.autoscaling.minReplicas }}\n  behavior: {{ toJson .Values.autoscaling.behavior "
         "}}");
    edit(scratch, "web/templates/deployment.yaml", "\nspec:\n", "\nspec:\n  random: a{{ randAlpha 9 }}\n");
    g_autoptr(Patch) patch = patch_of(
        scratch, "web", "{hpa.target: 60, hpa.minReplicas: 2, hpa.behavior.scaleDown.tolerance: 0.05}");
    const HelmValues *offered =
        assert_values(patch, "{autoscaling: {minReplicas: 2, behavior: {scaleDown: {tolerance: 0.05}}}}",
                      "HorizontalPodAutoscaler/shop-web: metrics.cpu.resource.target.averageUtilization");
    cr_assert_eq(offered->side_effects->len, 1);
    cr_assert_str_eq(offered->side_effects->pdata[0], "HorizontalPodAutoscaler/shop-web: maxReplicas");
}

Test(helm_values, a_broken_chart_or_another_workload_checks_nothing)
{
    g_autoptr(Scratch) scratch = with_chart();
    scratch_write(scratch, "app.yaml", APP("app.kubernetes.io/name: api, app.kubernetes.io/instance: shop"));
    g_autoptr(Patch) other = patch_of(scratch, "web", "{requests.cpu: 1}");
    assert_says(assert_values(other, "{resources: {requests: {cpu: 1}}}", NULL)->unchecked,
                "renders no Deployment/web");
    scratch_write(scratch, "web/templates/a.yaml", "{{ required \"give a token\" .Values.token }}");
    g_autoptr(Patch) broken = patch_of(scratch, "web", "{requests.cpu: 1}");
    assert_says(assert_values(broken, "{resources: {requests: {cpu: 1}}}", NULL)->unchecked, "give a token");
}

Test(helm_values, without_a_chart_only_labels_bring_values)
{
    const char *settings =
        "{requests.cpu: 1, 'deployment.template.spec.containers[0].resources.limits.cpu': 1}";
    g_autoptr(Scratch) scratch = scratch_new();
    scratch_write(scratch, "app.yaml", APP("a: b"));
    g_autoptr(Patch) plain = patch_of(scratch, NULL, settings);
    cr_assert_eq(plain->helm->len, 0);
    scratch_write(scratch, "app.yaml", APP("app.kubernetes.io/managed-by: Helm"));
    g_autoptr(Patch) labelled = patch_of(scratch, NULL, settings);
    const HelmValues *offered =
        assert_values(labelled, "{resources: {requests: {cpu: 1}}}",
                      "Deployment/web: template.spec.containers.proxy.resources.limits.cpu");
    assert_says(offered->unchecked, "--chart");
}

#define TUNE "tune app.yaml --load 20 --duration 10m --engine flow --seeds 2 --expect failed=90% "

Test(helm_values, tune_writes_values_that_helm_takes)
{
    g_autoptr(Scratch) scratch = with_chart();
    g_auto(Ran) refused = program_run(scratch, 2, TUNE "--chart web/templates");
    assert_says(refused.err, "expected the folder of a Helm chart");
    g_auto(Ran) ran =
        program_run(scratch, 0, TUNE "--drills none --vary hpa.minReplicas=2,4 --chart web --out out");
    assert_says(ran.out, "Checked with `helm template`");
    g_autofree char *rendered =
        helm(scratch, "template shop web --set autoscaling.enabled=true --values out/helm-values.yaml");
    assert_says(rendered, "minReplicas: 2");
}
