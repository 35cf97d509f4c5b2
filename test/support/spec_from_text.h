/* A spec from manifests and a scenario that are written in the test. They go through files, so messages name
 * "app.yaml" and "scenario.lua". */
#pragma once

#include "sim/input/inputs.h"

/* A valid Deployment and its HPA. `resources` is the inside of the container's `resources`, in flow style. */
#define TEXT_DEPLOYMENT(name, resources)                                                                     \
    "---\n{apiVersion: apps/v1, kind: Deployment, metadata: {name: " name "},\n"                             \
    " spec: {selector: {matchLabels: {app: " name "}}, template: {metadata: {labels: {app: " name "}},\n"    \
    "  spec: {containers: [{name: app, image: 'shop:1.4', resources: {" resources "}}]}}}}\n"
#define TEXT_HPA(name, least, most, cpu_percent)                                                             \
    "---\n{apiVersion: autoscaling/v2, kind: HorizontalPodAutoscaler, metadata: {name: " name "},\n"         \
    " spec: {scaleTargetRef: {apiVersion: apps/v1, kind: Deployment, name: " name "},\n"                     \
    "  minReplicas: " #least ", maxReplicas: " #most ", metrics: [{type: Resource,\n"                        \
    "  resource: {name: cpu, target: {type: Utilization, averageUtilization: " #cpu_percent "}}}]}}\n"

#define TEXT_LIST(...) ((char *[]){__VA_ARGS__, NULL})

typedef struct {
    const char *manifests; /* YAML */
    const char *scenario;  /* Lua, which need not name the manifests; or NULL */
    InputOptions options;  /* all but `files` */
} InputText;

/* These fail the test on bad input. `scenario` and `settings`, such as TEXT_LIST("hpa.target=50"), may be
 * NULL. */
Spec *spec_from_text(const char *manifests, const char *scenario, char **settings);
Inputs *inputs_from_text(InputText text);

/* NULL and an error on bad input. */
Spec *spec_try_text(InputText text, GError **error);

/* Fails the test unless the input is refused as bad, with `words` in the message. */
void assert_text_refused(InputText text, const char *words);

/* Whether one of the assumptions has `words` in it. */
bool spec_assumes(const Spec *spec, const char *words);
