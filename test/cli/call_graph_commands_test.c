/* `explain`, `tune`, `init` and `fit` on services that call each other. Expected values are worked out by
 * hand. */
#include <criterion/criterion.h>

#include "test/support/program.h"

/* Each pod has one core and a target of half of it. Scrapes come at 3 + 15n and syncs at 10 + 15n. */
#define EXACT                                                                                                \
    " s.lua --engine flow --set control.housekeeping=0 --set control.scrape_phase=3 "                        \
    "--set control.sync_phase=10 --set control.pod_start=0 --set control.endpoint_delay=0 "
#define STEP "load = curve.steps { {0, 80}, {63, 160} }, "

static Scratch *shop(const char *web, const char *cart, const char *top)
{
    Scratch *scratch = scratch_new();
    program_write_app(scratch, "web.yaml", "web", 1, 10);
    program_write_app(scratch, "cart.yaml", "cart", 1, 10);
    g_autofree char *text =
        g_strdup_printf("return { manifests = { 'web.yaml', 'cart.yaml' }, duration = '6m', %s apps = {"
                        " web = { arrivals = 'even', startup = '40s', probes = 'separate', calls = { { to = "
                        "'cart' } }, %s }, "
                        "cart = { startup = '40s', %s } } }",
                        top, web, cart);
    scratch_write(scratch, "s.lua", text);
    return scratch;
}

static const char *text_at(json_t *json, const char *path)
{
    return json_string_value(json_at(json, path));
}

/* One pod of web passes 100 a second, which keeps cart's one pod at its target of 50%. web sees the step of
 * 63 at 85 and has its second pod at 125. Only then can cart see 80%: it is scraped at 138, acted on at 145,
 * and has its pod at 185. */
Test(call_graph, a_saturated_caller_starts_its_callees_clock_late)
{
    g_autoptr(Scratch) scratch = shop(STEP "cpu_per_request = '10ms'", "cpu_per_request = '5ms'", "");
    g_autoptr(json_t) result = program_json(scratch, 0, "explain" EXACT "--set web:hpa.target=85 ");
    cr_assert_str_eq(text_at(result, "chain.links.0.workload"), "web");
    cr_assert_str_eq(text_at(result, "chain.links.1.workload"), "cart");
    cr_assert_eq(json_number_at(result, "chain.links.0.start_s"), 63);
    cr_assert_float_eq(json_number_at(result, "chain.links.1.upstream_s"), 62, 1);
    cr_assert_float_eq(json_number_at(result, "chain.links.0.added_s"), 62, 1);
    cr_assert_float_eq(json_number_at(result, "chain.links.1.added_s"), 60, 1);
    cr_assert_float_eq(json_number_at(result, "chain.lag_s"), 122, 1);
}

/* web uses a tenth of its pod. cart's one pod is 95% busy from 63, and is scraped at 78. */
Test(call_graph, a_front_door_with_pods_enough_is_explained_by_its_callee)
{
    g_autoptr(Scratch) scratch = shop("load = curve.steps { {0, 45}, {63, 95} }, cpu_per_request = '1ms'",
                                      "cpu_per_request = '10ms'", "expect = { p95 = '50ms' },");
    g_autoptr(json_t) result = program_json(scratch, 0, "explain" EXACT "--workload web");
    cr_assert_str_eq(text_at(result, "slow_through.0.cause"), "cart");
    cr_assert(json_is_true(json_at(result, "slow_through.0.had_enough_pods")));
    cr_assert_str_eq(text_at(result, "episodes.0.workload"), "cart");
    cr_assert_eq(json_number_at(result, "episodes.0.stages.upstream"), 0);
    cr_assert_eq(json_number_at(result, "episodes.0.stages.metrics"), 15);
    cr_assert(g_str_has_prefix(text_at(result, "episodes.0.remedy.setting"), "cart:"));
}

/* cart needs 80 * 10 ms / 50% = 2 pods from the start and may have one. web is short only from 63. */
Test(call_graph, a_callee_that_was_short_first_is_no_link)
{
    g_autoptr(Scratch) scratch = shop("load = curve.steps { {0, 80}, {63, 95} }, cpu_per_request = '6ms'",
                                      "cpu_per_request = '10ms'", "");
    g_autoptr(json_t) result = program_json(scratch, 0, "explain" EXACT "--set cart:hpa.maxReplicas=1");
    cr_assert_str_eq(text_at(result, "episodes.1.workload"), "web");
    cr_assert(json_is_null(json_object_get(result, "chain")));
}

/* The database serves 1 / 8 ms = 125 a second. */
Test(call_graph, a_dependency_is_named_as_the_cause)
{
    g_autoptr(Scratch) scratch =
        shop(STEP "cpu_per_request = '1ms'", "cpu_per_request = '1ms', calls = { { to = 'db' } }",
             "dependencies = { db = { time = '8ms', concurrency = 1 } },");
    g_auto(Ran) ran = program_run(scratch, 0, "explain" EXACT);
    assert_says(ran.out, "web had pods enough");
    assert_says(ran.out, "the dependency db");
}

/* At 90 a second one pod of cart is 90% busy, with a p95 of 3 * 10 ms / 0.1 = 300 ms; two have about 55 ms.
 */
Test(call_graph, tune_judges_a_callee_at_the_front_door)
{
    g_autoptr(Scratch) scratch =
        shop("load = 90, cpu_per_request = '1ms'", "cpu_per_request = '10ms'", "expect = { p95 = '120ms' },");
#define TUNE "tune s.lua --workload cart --set cart:hpa.target=200 --vary cart:hpa.minReplicas=1,2,6 "
    g_auto(Ran) loose = program_run(scratch, 0, TUNE "--set cart:hpa.minReplicas=6");
    assert_says(loose.out, "1 -> 2");
    g_auto(Ran) missed = program_run(scratch, 0, TUNE);
    assert_says(missed.out, "1 -> 2");
    assert_says(missed.out, "front door, web");
}

Test(call_graph, fit_refuses_a_caller_and_a_callee)
{
    g_autoptr(Scratch) scratch = shop("load = 90", "", "");
    scratch_write(
        scratch, "m.csv",
        "t,rps,cpu_cores,replicas\n0,10,0.1,1\n60,20,0.2,1\n120,30,0.3,1\n180,40,0.4,1\n240,45,0.45,1\n"
        "300,10,0.1,1\n360,20,0.2,1\n420,30,0.3,1\n480,40,0.4,1\n540,45,0.45,1\n");
    g_auto(Ran) caller = program_run(scratch, 2, "fit s.lua --observed m.csv --workload web");
    assert_says(caller.err, "web has `calls`");
    g_auto(Ran) callee = program_run(scratch, 2, "fit s.lua --observed m.csv --workload cart");
    assert_says(callee.err, "cart is called");
}

#define APP(name, container)                                                                                 \
    "---\n{apiVersion: apps/v1, kind: Deployment, metadata: {name: " name                                    \
    ", namespace: shop}, spec: {selector: "                                                                  \
    "{matchLabels: {app: " name "}}, template: {metadata: {labels: {app: " name                              \
    "}}, spec: {containers: [{name: a, "                                                                     \
    "image: a, resources: {requests: {cpu: 1}}, " container "}]}}}}\n"                                       \
    "---\n{apiVersion: v1, kind: Service, metadata: {name: " name                                            \
    "-svc, namespace: shop}, spec: {selector: {app: " name "}}}\n"

static char *init_with(Scratch *scratch, const char *manifests)
{
    scratch_write(scratch, "k.yaml", manifests);
    G_GNUC_UNUSED g_auto(Ran) ran = program_run(scratch, 0, "init k.yaml");
    return program_file(scratch, "scenario.lua");
}

Test(call_graph, init_follows_the_names_of_cluster_dns)
{
    static const struct {
        const char *name, *value;
        bool calls;
    } CASES[] = {
        {"A", "http://cart-svc/x", true},    {"A", "cart-svc:80", true},
        {"A", "cart-svc.shop", true},        {"A", "dns:///cart-svc.shop.svc:80", true},
        {"CART_HOST", "cart-svc", true},     {"A", "x:1,https://u:p@cart-svc.shop.svc.cluster.local", true},
        {"TEAM", "cart-svc", false},         {"A", "http://my-cart-svc", false},
        {"A", "http://cart-svc2:80", false}, {"A", "http://cart-svc.other", false},
        {"A", "http://x/cart-svc", false},   {"A", "http://cart-svc.shop.example.com", false},
        {"A", "http://cart:80", false},      {"CORS_ORIGIN", "http://cart-svc", false},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(CASES); i++) {
        g_autoptr(Scratch) scratch = scratch_new();
        g_autofree char *manifests =
            g_strdup_printf(APP("web", "env: [{name: %s, value: '%s'}]") APP("cart", "args: []"),
                            CASES[i].name, CASES[i].value);
        g_autofree char *text = init_with(scratch, manifests);
        cr_expect_eq(strstr(text, "-- calls = { { to = \"cart\" } }") != NULL, CASES[i].calls, "%s",
                     CASES[i].value);
    }
}

Test(call_graph, what_init_offers_runs_and_holds_no_password)
{
    g_autoptr(Scratch) scratch = scratch_new();
    g_autofree char *text = init_with(
        scratch,
        APP("a", "args: [--backend, b-svc]") APP(
            "b",
            "envFrom: [{configMapRef: {name: c}}]") "---\n{apiVersion: v1, kind: ConfigMap, metadata: {name: "
                                                    "c}, data: {DB: 'postgres://u:hunter2@db.example/x', "
                                                    "BACK: 'a-svc:80'}}\n");
    cr_assert_null(strstr(text, "hunter2"));
    assert_says(text, "would make a cycle");
    g_autoptr(GRegex) guess = g_regex_new("-- (?=(calls|dependencies|load) = )", 0, 0, NULL);
    g_autofree char *filled = g_regex_replace(guess, text, -1, 0, "", 0, NULL);
    scratch_write(scratch, "filled.lua", filled);
    g_autoptr(json_t) result = program_json(scratch, 0, "run filled.lua --duration 1m");
    const double requests = json_number_at(result, "workloads.a.requests");
    cr_assert_gt(requests, 0);
    cr_assert_float_eq(json_number_at(result, "workloads.b.requests"), requests, 0.01 * requests);
    cr_assert_float_eq(json_number_at(result, "dependencies.postgres.requests"), requests, 0.01 * requests);
}
