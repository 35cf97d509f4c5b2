#include "test/support/small_run.h"

#include <criterion/criterion.h>

#include "test/support/scratch.h"
#include "test/support/spec_from_text.h"

static const char *or_else(const char *text, const char *otherwise)
{
    return text ? text : otherwise;
}

static char *manifests_of(const SmallRun *run)
{
    GString *text = g_string_new(NULL);
    g_string_append_printf(
        text,
        "apiVersion: apps/v1\nkind: Deployment\nmetadata: {name: web}\n"
        "spec: {selector: {matchLabels: {app: web}}, template: {metadata: {labels: {app: web}}, "
        "spec: {containers: [{name: app, image: 'web:1', resources: {%s}",
        or_else(run->resources, "requests: {cpu: 1, memory: 256Mi}"));
    const char *probe = or_else(run->probe, "periodSeconds: 1");
    if (*probe) {
        g_string_append_printf(text, ", readinessProbe: {%s: {port: 80}, %s}",
                               run->http_probe ? "httpGet" : "tcpSocket", probe);
    }
    g_string_append_printf(text, "}, %s]}}, %s}\n", or_else(run->containers, ""),
                           or_else(run->deployment, ""));
    if (run->hpa) {
        g_string_append_printf(
            text,
            "---\napiVersion: autoscaling/v2\nkind: HorizontalPodAutoscaler\nmetadata: {name: web}\n"
            "spec: {scaleTargetRef: {apiVersion: apps/v1, kind: Deployment, name: web}, %s}\n",
            run->hpa);
    }
    g_string_append_printf(text, "---\n%s\n", or_else(run->manifests, ""));
    return g_string_free(text, FALSE);
}

Inputs *small_run_inputs(const SmallRun *run, char **settings)
{
    g_autofree char *manifests = manifests_of(run);
    g_autofree char *scenario = g_strdup_printf(
        "return { duration = '%s',\n"
        "control = { housekeeping = 0, scrape_phase = 3, sync_phase = 10, pod_start = 0, endpoint_delay = 0 "
        "},\n"
        "apps = { web = { arrivals = 'even', balance = 'round_robin', cpu_per_request = dist.fixed('1ms'), "
        "%s } },\n"
        "%s }\n",
        or_else(run->duration, "10m"), or_else(run->app, "load = 100"), or_else(run->scenario, ""));
    g_autoptr(Scratch) scratch = run->trace ? scratch_new() : NULL;
    const InputOptions options = {.load =
                                      scratch ? (char *)scratch_write(scratch, "load.csv", run->trace) : NULL,
                                  .settings = settings,
                                  .kubernetes = (char *)run->kubernetes};
    return inputs_from_text((InputText){manifests, scenario, options});
}

Spec *small_run_spec(const SmallRun *run, char **settings)
{
    g_autoptr(Inputs) inputs = small_run_inputs(run, settings);
    g_autoptr(GError) error = NULL;
    Spec *spec = inputs_resolve(inputs, NULL, &error);
    cr_assert(spec, "%s", error ? error->message : "");
    return spec;
}

Result *small_run_result(const Spec *spec, RecordOptions options)
{
    options.engine = options.engine == ENGINE_AUTO ? ENGINE_FLOW : options.engine;
    g_autoptr(GError) error = NULL;
    Result *result = result_of_run(spec, &options, &error);
    cr_assert(result, "%s", error ? error->message : "");
    return result;
}
