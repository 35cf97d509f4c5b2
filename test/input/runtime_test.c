/* Expected values are the table of runtimes in docs/scenario.md; sim/spec/runtime.c names its sources. */
#include <criterion/criterion.h>

#include "test/support/spec_from_text.h"

#define WEB TEXT_DEPLOYMENT("web", "requests: {cpu: 500m}, limits: {cpu: 1500m}")
#define APP(keys) "return { apps = { web = { load = 10, " keys " } } }"
#define KNATIVE(fields)                                                                                      \
    "{apiVersion: serving.knative.dev/v1, kind: Service, metadata: {name: web}, spec: {template: {spec: "    \
    "{containers: [{image: 'web:1', readinessProbe: {httpGet: {path: /}}}], " fields "}}}}"

static int32_t cores_of(const Spec *spec)
{
    return workload_pod_state(&spec->workloads[0].app, &spec->workloads[0].pod).cores;
}

Test(runtime, each_gives_its_row_of_defaults)
{
    static const struct {
        const char *setting;
        bool shares_cores;
        int32_t workers, cores;
        OnSigterm on_sigterm;
    } ROWS[] = {
        {"app.runtime=null", false, SERVER_UNLIMITED, 2, SIGTERM_CLOSE},
        {"app.runtime=node", false, SERVER_UNLIMITED, 1, SIGTERM_EXIT},
        {"app.runtime=uvicorn", false, SERVER_UNLIMITED, 1, SIGTERM_CLOSE},
        {"app.runtime=gunicorn", true, 1, 4, SIGTERM_CLOSE},
        {"app.runtime=php-fpm", true, 5, 4, SIGTERM_EXIT},
        {"app.runtime=puma", true, 5, 1, SIGTERM_CLOSE},
        {"app.runtime=jvm", true, 200, 4, SIGTERM_CLOSE},
        {"app.runtime=go", true, SERVER_UNLIMITED, 2, SIGTERM_CLOSE},
        {"app.runtime=dotnet", true, SERVER_UNLIMITED, 2, SIGTERM_CLOSE},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(ROWS); i++) {
        g_autoptr(Spec) spec = spec_from_text(WEB, APP(""), TEXT_LIST((char *)ROWS[i].setting));
        const AppSpec *app = &spec->workloads[0].app;
        cr_expect(app->model.shares_cores == ROWS[i].shares_cores && app->model.workers == ROWS[i].workers &&
                      cores_of(spec) == ROWS[i].cores && app->on_sigterm == ROWS[i].on_sigterm,
                  "%s", ROWS[i].setting);
        cr_expect(app->model.serves_abandoned && app->shared_probes && app->model.retry_backoff_s == 0);
    }
    assert_text_refused((InputText){.manifests = WEB, .scenario = APP("runtime = 'java'")}, "jvm");
}

Test(runtime, the_keys_of_the_app_win_and_are_not_listed)
{
    g_autoptr(Spec) spec = spec_from_text(WEB,
                                          APP("runtime = 'php-fpm', workers = 'unlimited', cores = 3, "
                                              "on_sigterm = 'serve', retry_backoff = '250ms'"),
                                          NULL);
    const AppSpec *app = &spec->workloads[0].app;
    cr_expect(app->model.workers == SERVER_UNLIMITED && cores_of(spec) == 3);
    cr_expect(app->on_sigterm == SIGTERM_SERVE && app->model.retry_backoff_s == 0.25);
    cr_expect(!spec_assumes(spec, "workers") && !spec_assumes(spec, "on_sigterm") &&
              !spec_assumes(spec, "runtime"));
}

Test(runtime, the_defaults_that_matter_are_listed)
{
    g_autoptr(Spec) bare = spec_from_text(WEB, APP(""), NULL);
    cr_expect(spec_assumes(bare, "no runtime") && spec_assumes(bare, "abandoned served") &&
              spec_assumes(bare, "on_sigterm close") && spec_assumes(bare, "cores as the CPU limit"));
    cr_expect(!spec_assumes(bare, "probes") && !spec_assumes(bare, "retry_backoff"));
    g_autoptr(Spec) php = spec_from_text(
        WEB, APP("runtime = 'php-fpm', retries = 1, timeout = 'never'"),
        TEXT_LIST("deployment.template.spec.containers[0].livenessProbe={httpGet: {port: 80}}"));
    cr_expect(spec_assumes(php, "workers 5, cores 4") && spec_assumes(php, "on_sigterm exit") &&
              spec_assumes(php, "probes shared") && spec_assumes(php, "retry_backoff 0"));
    cr_expect(!spec_assumes(php, "abandoned"));
}

Test(runtime, estimates_take_the_first_node_that_holds_the_pod)
{
    g_autoptr(Spec) spec = spec_from_text(
        WEB,
        "return { apps = { web = { load = 10, runtime = 'jvm' } }, cluster = { pools = {"
        "{ name = 'tainted', cpu = 32, memory = '8Gi', taints = { 'gpu' } },"
        "{ name = 'tiny', cpu = '400m', memory = '8Gi' }, { name = 'wide', cpu = 16, memory = '8Gi' } } } }",
        NULL);
    cr_expect_eq(cores_of(spec), 16);
    cr_expect(spec_assumes(spec, "cores as the node's"));
}

Test(runtime, a_queue_has_one_worker_and_no_callers)
{
    g_autoptr(Spec) spec =
        spec_from_text(WEB, APP("kind = 'queue', runtime = 'jvm', retry_backoff = 1"), NULL);
    const AppSpec *app = &spec->workloads[0].app;
    cr_expect(app->model.workers == 1 && isinf(app->model.timeout_s) && app->model.retry_backoff_s == 0);
    cr_expect(!app->model.serves_abandoned && !app->shared_probes);
    cr_expect(spec_assumes(spec, "no effect: retry_backoff"));
}

/* Knative Serving: userLifecycle in the revision's resources, and ProxyHandler in pkg/queue. */
Test(runtime, queue_proxy_drains_the_pod_and_keeps_probes_out_of_its_breaker)
{
    g_autoptr(Spec) open = spec_from_text(KNATIVE(""), APP("runtime = 'node'"), NULL);
    const AppSpec *app = &open->workloads[0].app;
    cr_expect(app->on_sigterm == SIGTERM_SERVE && app->shared_probes && app->model.serves_abandoned);
    g_autoptr(Spec) capped =
        spec_from_text(KNATIVE("containerConcurrency: 8"), APP("on_sigterm = 'exit'"), NULL);
    app = &capped->workloads[0].app;
    cr_expect(app->on_sigterm == SIGTERM_SERVE && !app->shared_probes && !app->model.serves_abandoned);
    cr_expect(spec_assumes(capped, "on_sigterm has no effect") && spec_assumes(capped, "probes separate"));
    g_autoptr(Spec) narrower =
        spec_from_text(KNATIVE("containerConcurrency: 8"), APP("runtime = 'gunicorn'"), NULL);
    app = &narrower->workloads[0].app;
    cr_expect(app->model.workers == 1 && app->shared_probes && app->model.serves_abandoned);
}

Test(runtime, is_guessed_only_where_it_is_plain)
{
    static const char *const CASES[][3] = {
        {"docker.io/library/node:22-slim", NULL, "node"},
        {"tomcat", NULL, "jvm"},
        {"php:8.3-fpm-alpine", NULL, "php-fpm"},
        {"mcr.microsoft.com/dotnet/aspnet:9.0", NULL, "dotnet"},
        {"shop:1", "sh -c exec /usr/bin/java -jar shop.jar", "jvm"},
        {"shop:1", "bundle exec puma", "puma"},
        {"shop:1", "gunicorn -k uvicorn.workers.UvicornWorker", NULL},
        {"shop:1", "/shop --mode node", NULL},
        {"node:22", "nginx", NULL},
        {"php:8.3-apache", NULL, NULL},
        {"quay.io/prometheus/node-exporter:1", NULL, NULL},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(CASES); i++) {
        const Runtime *runtime = runtime_guess(&(Container){.image = CASES[i][0], .command = CASES[i][1]});
        cr_expect_eq(g_strcmp0(runtime ? runtime->name : NULL, CASES[i][2]), 0, "case %zu", i);
    }
}
