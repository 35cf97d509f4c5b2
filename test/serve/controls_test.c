/* The playground's controls are the settings that the workload's autoscaler describes. */
#include <criterion/criterion.h>

#include "sim/serve/controls.h"
#include "test/support/spec_from_text.h"

static const json_t *control_at(const json_t *controls, const char *path)
{
    for (size_t i = 0; i < json_array_size(controls); i++) {
        if (g_str_equal(json_string_value(json_object_get(json_array_get(controls, i), "path")), path)) {
            return json_array_get(controls, i);
        }
    }
    return NULL;
}

static double value_at_path(const json_t *controls, const char *path)
{
    return json_number_value(json_object_get(control_at(controls, path), "value"));
}

Test(controls, take_the_path_and_the_unit_of_the_autoscaler)
{
    g_autoptr(Spec) spec =
        spec_from_text("{apiVersion: serving.knative.dev/v1, kind: Service, metadata: {name: a},"
                       " spec: {template: {spec: {containers: [{image: a}]}}}}",
                       NULL, NULL);
    g_autoptr(json_t) controls = controls_describe(&(ControlsOf){spec, spec, 0, 1});
    cr_expect_eq(value_at_path(controls, "knative.target"), 100); /* Knative's default */
    cr_expect_str_eq(
        json_string_value(json_object_get(control_at(controls, "knative.scale-down-delay"), "suffix")), "s");
    cr_expect_null(control_at(controls, "hpa.behavior.scaleUp.tolerance"));
}

#define DEPLOYMENT(name)                                                                                     \
    "---\n{apiVersion: apps/v1, kind: Deployment, metadata: {name: " name                                    \
    "}, spec: {selector: {matchLabels:"                                                                      \
    " {a: " name "}}, template: {metadata: {labels: {a: " name "}},"                                         \
    " spec: {containers: [{name: a, image: a}]}}}}\n"

Test(controls, the_load_of_a_callee_is_that_of_its_front_doors)
{
    g_autoptr(Spec) spec =
        spec_from_text(DEPLOYMENT("back") DEPLOYMENT("other") DEPLOYMENT("shop") DEPLOYMENT("web"),
                       "return { apps = { other = { load = 1 },"
                       " shop = { load = 1, load_scale = 2, calls = { { to = 'back' } } },"
                       " web = { load = 1, calls = { { to = 'back' } } } } }",
                       NULL);
    const size_t back = (size_t)(spec_workload_named(spec, "back") - spec->workloads);
    g_autoptr(json_t) controls = controls_describe(&(ControlsOf){spec, spec, back, 1});
    cr_expect_eq(value_at_path(controls, "shop:app.load_scale"), 2);
    cr_expect_eq(value_at_path(controls, "web:app.load_scale"), 1);
    cr_expect_null(control_at(controls, "other:app.load_scale"));
    cr_expect_null(control_at(controls, "back:app.load_scale"));
}
