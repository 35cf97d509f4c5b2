/* Over random set-ups: whenever requests fail a finding says why, every fix is a setting that is accepted,
 * and nearly every one lifts its warning. */
#include <string.h>

#include "test/support/finding_cases.h"

enum {
    CASES = 150
};

#define ONE_OF(random, ...)                                                                                  \
    one_of(random, (const char *[]){__VA_ARGS__}, G_N_ELEMENTS(((const char *[]){__VA_ARGS__})))

static const char *one_of(GRand *random, const char *const *choices, size_t count)
{
    return choices[g_rand_int_range(random, 0, (gint32)count)];
}

static char *random_app(GRand *random)
{
    GString *app = g_string_new("cores = 1, arrivals = 'poisson', cpu_per_request = dist.fixed('10ms'), ");
    g_string_append(app, ONE_OF(random, "load = 30, ", "load = 170, ",
                                "load = curve.steps { {0, 30}, {100, 250}, {250, 30} }, "));
    g_string_append(app, ONE_OF(random, "", "startup = 20, ", "startup = 25, startup_cpu = 1, ",
                                "warmup = { duration = 40, slowdown = 3 }, "));
    g_string_append(app, ONE_OF(random, "", "", "wait_per_request = '100ms', workers = 5, ",
                                "wait_per_request = '20s', "));
    g_string_append(app, ONE_OF(random, "", "max_waiting = 3, ", "timeout = 1, abandoned = 'dropped', ",
                                "timeout = 1, retries = 2, "));
    g_string_append(app, ONE_OF(random, "", "", "probes = 'separate', ", "connection_lifetime = '5m', "));
    g_string_append(app, ONE_OF(random, "", "", "memory = { base = '100Mi', leak = '2Gi' }",
                                "memory = { base = '100Mi', per_request = '10Mi', release = 'never' }"));
    return g_string_free(app, FALSE);
}

typedef struct {
    int tried, standing;
} Fixes;

static void try_fix(const SmallRun *run, const Finding *finding, Fixes *fixes)
{
    if (finding->level == LEVEL_INFO || !finding->settings[0]) {
        spec_free(small_run_spec(run, finding->settings));
        return;
    }
    g_autoptr(GPtrArray) after = findings_of(IN_RUN, run, finding->settings);
    const Finding *left = finding_with_code(after, finding->code);
    fixes->tried++;
    fixes->standing += left && left->level != LEVEL_INFO;
}

static void check_case(const SmallRun *run, guint32 seed, Fixes *fixes)
{
    g_autoptr(Spec) spec = small_run_spec(run, NULL);
    g_autoptr(Result) result = small_run_result(spec, (RecordOptions){.findings = true, .seed = 1});
    bool warned = false;
    for (guint i = 0; i < result->findings->len; i++) {
        const Finding *finding = result->findings->pdata[i];
        warned |= finding->level != LEVEL_INFO;
        cr_expect(finding->fix && !strstr(finding->message, " - ") && !strstr(finding->message, "inf "),
                  "seed %u: %s", seed, finding->message);
        try_fix(run, finding, fixes);
    }
    cr_expect(result->workloads[0].failed < 1 || result->findings->len > 0, "seed %u: no finding for %s",
              seed, run->app);
    cr_expect(result->failed_share <= 0.005 || warned, "seed %u: no warning for %s", seed, run->app);
}

Test(findings, no_failure_goes_unexplained_and_fixes_work)
{
    Fixes fixes = {0};
    for (guint32 seed = 1; seed <= CASES; seed++) {
        g_autoptr(GRand) random = g_rand_new_with_seed(seed);
        g_autofree char *app = random_app(random);
        SmallRun run = {.app = app, .http_probe = true};
        run.resources = ONE_OF(random, NULL, "limits: {cpu: 500m, memory: 256Mi}",
                               "requests: {cpu: 200m, memory: 128Mi}");
        run.probe = ONE_OF(random, NULL, NULL, "", "periodSeconds: 5}, livenessProbe: {httpGet: {port: 80}");
        run.deployment =
            ONE_OF(random, "replicas: 1", "replicas: 4", "replicas: 3, strategy: {type: Recreate}");
        run.hpa = ONE_OF(random, NULL, HPA_ON_CPU(1, 3, 70), HPA_ON_CPU(2, 20, 60));
        run.scenario = ONE_OF(random, NULL, "events = { { at = 300, rollout = true } }",
                              "events = { { at = 300, kill_pods = 2 } }",
                              "events = { { at = 300, kill_nodes = 1 } }, cluster = { pools = { { cpu = 2, "
                              "memory = '1Gi', max = 4 } } }");
        check_case(&run, seed, &fixes);
    }
    cr_expect_lt(20 * fixes.standing, fixes.tried, "%d of %d warnings stand", fixes.standing, fixes.tried);
}
