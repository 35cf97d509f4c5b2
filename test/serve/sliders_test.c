/* The playground's sliders are the settings that the workload's autoscaler describes. */
#include <criterion/criterion.h>

#include "sim/serve/sliders.h"
#include "test/support/spec_from_text.h"

Test(sliders, take_the_path_and_the_unit_of_the_autoscaler)
{
    g_autoptr(Spec) spec =
        spec_from_text("{apiVersion: serving.knative.dev/v1, kind: Service, metadata: {name: a},"
                       " spec: {template: {spec: {containers: [{image: a}]}}}}",
                       NULL, NULL);
    g_autoptr(json_t) sliders = sliders_describe(spec, 0);
    json_t *target = json_array_get(sliders, 1);
    cr_expect_str_eq(json_string_value(json_object_get(target, "path")), "knative.target");
    cr_expect_eq(json_number_value(json_object_get(target, "value")), 100); /* Knative's default */

    g_autoptr(GError) error = NULL;
    g_autoptr(json_t) moved = json_pack("{si}", "window_down", 45);
    g_autoptr(Value) settings = sliders_read(moved, spec, 0, &error);
    cr_expect_str_eq(value_string(value_get(settings, "knative.scale-down-delay")), "45s");

    g_autoptr(json_t) of_an_hpa = json_pack("{sf}", "tolerance_up", 0.2);
    cr_expect_null(sliders_read(of_an_hpa, spec, 0, &error));
}

#define DEPLOYMENT(name)                                                                                     \
    "---\n{apiVersion: apps/v1, kind: Deployment, metadata: {name: " name                                    \
    "}, spec: {selector: {matchLabels:"                                                                      \
    " {a: " name "}}, template: {metadata: {labels: {a: " name "}},"                                         \
    " spec: {containers: [{name: a, image: a}]}}}}\n"

Test(sliders, the_load_of_a_callee_is_that_of_its_front_doors_in_proportion)
{
    g_autoptr(Spec) spec =
        spec_from_text(DEPLOYMENT("back") DEPLOYMENT("other") DEPLOYMENT("shop") DEPLOYMENT("web"),
                       "return { apps = { other = { load = 1 },"
                       " shop = { load = 1, load_scale = 2, calls = { { to = 'back' } } },"
                       " web = { load = 1, calls = { { to = 'back' } } } } }",
                       NULL);
    const size_t back = (size_t)(spec_workload_named(spec, "back") - spec->workloads);
    g_autoptr(GError) error = NULL;
    g_autoptr(json_t) moved = json_pack("{si}", "load", 3);
    g_autoptr(Value) settings = sliders_read(moved, spec, back, &error);
    cr_assert_eq(value_count(settings), 2);
    cr_expect_eq(value_number(value_get(settings, "shop:app.load_scale")), 3);
    cr_expect_eq(value_number(value_get(settings, "web:app.load_scale")), 1.5);
}
