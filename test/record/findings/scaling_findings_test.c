/* It scales badly, or the answer is too kind. The figures looked for in the messages follow from the HPA's
 * formula, ceil(pods x metric / target), and the case's numbers. */
#include "test/support/finding_cases.h"
#include "test/support/scratch.h"

Test(findings, healthy_set_ups_get_no_warning)
{
    const char *apps[] = {
        "load = 6900",
        "load = 0",
        "load = 900, start = 'fresh'",
        "load = curve.sine { low = 1000, high = 8000, period = '1h' }, startup = 20",
        "load = 300 * curve.noise { sd = '5%' }, cpu_per_request = '10ms', arrivals = 'poisson'",
    };
    for (size_t i = 0; i < G_N_ELEMENTS(apps); i++) {
        const SmallRun run = {.hpa = HPA_ON_CPU(2, 40, 70), .app = apps[i], .duration = "6h"};
        g_autoptr(GPtrArray) findings = findings_of(IN_RUN, &run, NULL);
        const Finding *worst = findings->len > 0 ? findings->pdata[0] : NULL;
        cr_expect(!worst || worst->level == LEVEL_INFO, "%s: %s", apps[i], worst ? worst->message : "");
    }
}

Test(findings, held_by_tolerance)
{
    SmallRun run = {.hpa = HPA_ON_CPU(1, 40, 50), .app = "load = 20 * 544, start = 20", .duration = "30m"};
    cured_by_its_fix(IN_RUN, &run, "held-by-tolerance", LEVEL_INFO, "54% on 20 pods");
    run.app = "load = 20 * 464, start = 20";
    cured_by_its_fix(IN_RUN, &run, "held-by-tolerance", LEVEL_INFO, "46% on 20 pods");
    run.kubernetes = "1.32";
    cured_by_its_fix(IN_RUN, &run, "held-by-tolerance", LEVEL_INFO, "46% on 20 pods");
}

Test(findings, held_by_rounding)
{
    SmallRun run = {.hpa = HPA_ON_CPU(1, 10, 60), .app = "load = 2 * 355, start = 2", .duration = "30m"};
    cured_by_its_fix(IN_RUN, &run, "held-by-rounding", LEVEL_INFO, "1.17 pods");
    run.hpa = HPA_ON_CPU(2, 10, 60);
    spares(IN_RUN, &run, NULL, "held-by-rounding");
}

static char *app_with_trace(Scratch *scratch, int step_s)
{
    g_autofree char *name = g_strdup_printf("%d.csv", step_s);
    g_autofree char *rows = g_strdup_printf("t,rps\n0,10\n%d,20\n%d,10\n", step_s, 2 * step_s);
    return g_strdup_printf("load = curve.trace { file = '%s' }", scratch_write(scratch, name, rows));
}

Test(findings, trace_too_coarse)
{
    g_autoptr(Scratch) scratch = scratch_new();
    g_autofree char *coarse = app_with_trace(scratch, 300);
    g_autofree char *fine = app_with_trace(scratch, 15);
    cured_by(&(SmallRun){.hpa = HPA_ON_CPU(1, 10, 70), .app = fine}, IN_RUN,
             &(SmallRun){.hpa = HPA_ON_CPU(1, 10, 70), .app = coarse}, "trace-too-coarse", LEVEL_INFO,
             "every 5m");
}

Test(findings, no_node_model)
{
    const SmallRun run = {.resources = "limits: {cpu: 1, nvidia.com/gpu: 1}", .hpa = HPA_ON_CPU(1, 10, 70)};
    SmallRun cured = run;
    cured.scenario = CLUSTER("cluster-autoscaler", "max = 10, gpus = 1");
    cured_by(&cured, IN_RUN, &run, "no-node-model", LEVEL_INFO, "GPU");
}

Test(findings, flapping)
{
    const SmallRun noisy = {
        .resources = "requests: {cpu: 100m}",
        .hpa = HPA_ON_CPU(1, 60, 50) ", behavior: {scaleUp: {tolerance: 0}, scaleDown: {tolerance: 0, "
                                     "stabilizationWindowSeconds: 0}}",
        .app = "load = 40, cpu_per_request = dist.fixed('25ms'), arrivals = 'poisson', start = 20",
        .duration = "1h"};
    cured_by_its_fix(IN_RUN, &noisy, "flapping", LEVEL_WARNING, "window is 0s");
    const SmallRun bursts = {.hpa = HPA_ON_CPU(1, 20, 50),
                             .app = "load = function(t) return t % 480 < 60 and 2900 or 900 end",
                             .duration = "2h"};
    cured_by_its_fix(IN_RUN, &bursts, "flapping", LEVEL_WARNING, "window is 5m");
}

Test(findings, start_up_without_a_probe)
{
    const SmallRun run = {
        .resources = "requests: {cpu: 200m}",
        .probe = "",
        .hpa = HPA_ON_CPU(2, 20, 50),
        .app = "load = curve.steps { {0, 180}, {60, 260} }, start = 2, startup = 90, startup_cpu = 1"};
    cured_by_its_fix(IN_RUN, &run, "startup-spike", LEVEL_WARNING, "called for 3");
    cured_by_its_fix(IN_RUN, &run, "no-readiness-probe", LEVEL_WARNING, "1m30s");
    cured_by_its_fix(IN_CHECK, &run, "no-readiness-probe", LEVEL_INFO, "Container app");
}

Test(findings, slow_probe)
{
    /* The kubelet skips the attempt at 0 s, which is before the delay, so the first is at 10 s. */
    SmallRun run = {.probe = "initialDelaySeconds: 5, periodSeconds: 10",
                    .hpa = HPA_ON_CPU(1, 2, 50),
                    .app = "load = curve.steps { {0, 400}, {60, 900} }, start = 1, startup = 2"};
    cured_by_its_fix(IN_RUN, &run, "slow-probe", LEVEL_INFO, "after 2s");
    run.app = "load = curve.steps { {0, 400}, {60, 900} }, start = 1, startup = 62";
    spares(IN_RUN, &run, NULL, "slow-probe");
}
