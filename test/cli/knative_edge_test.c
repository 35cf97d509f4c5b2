/* Knative under the flow engine, where a constant load is just what whole pods are meant for. */
#include <criterion/criterion.h>

#include "test/support/program.h"

static json_t *run_under(const char *load)
{
    g_autoptr(Scratch) scratch = scratch_new();
    g_autofree char *line = g_strdup_printf(
        "run '" SOURCE_DIR "/scenarios/knative/scenario.lua' --engine flow --duration 15m --load '%s'", load);
    return program_json(scratch, 0, line);
}

/* By Little's law, 200 requests/s of 0.21 s are 42 at once: 6 pods at a target of 7. */
Test(knative_edge, a_constant_load_on_it_causes_no_scale_up)
{
    g_autoptr(json_t) result = run_under("curve.step { from = 400, to = 200, at = 60 }");
    cr_assert_eq(json_number_at(result, "workloads.thumbs.scale_ups"), 0);
    cr_assert_eq(json_number_at(result, "workloads.thumbs.replicas.final"), 6);
}

Test(knative_edge, half_a_percent_more_gets_another_pod)
{
    g_autoptr(json_t) result = run_under("curve.step { from = 200, to = 201, at = 60 }");
    cr_assert_eq(json_number_at(result, "workloads.thumbs.replicas.min"), 6);
    cr_assert_eq(json_number_at(result, "workloads.thumbs.replicas.final"), 7);
}
