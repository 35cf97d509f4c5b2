/* Reading a call graph. The expected values are the rules of docs/calls.md and docs/limits.md. */
#include <criterion/criterion.h>

#include "test/support/spec_from_text.h"

#define POD "requests: {cpu: 1}"
#define SHOP TEXT_DEPLOYMENT("cart", POD) TEXT_HPA("cart", 2, 10, 50) TEXT_DEPLOYMENT("web", POD)
#define WEB_CALLS(entries) "return { apps = { web = { calls = { " entries " } } } }"

enum {
    CART,
    WEB
};

static void refused(const char *scenario, const char *words)
{
    assert_text_refused((InputText){.manifests = SHOP, .scenario = scenario}, words);
}

Test(calls, mistakes_are_named)
{
    refused(WEB_CALLS("{ to = 'crat' }"), "did you mean \"cart\"");
    refused(WEB_CALLS("{ per_request = 2 }"), "to: missing");
    refused(WEB_CALLS("{ to = 'cart', pol = 2 }"), "did you mean \"pool\"");
    refused(WEB_CALLS("{ to = 'web' }"), "web -> web");
    refused(
        "return { apps = { web = { calls = { { to = 'cart' } } }, cart = { calls = { { to = 'web' } } } } }",
        "cart -> web -> cart");
    refused("return { dependencies = { db = {} } }", "time: missing");
    refused("return { dependencies = { web = { time = 1 } } }", "a workload has this name");
    refused(
        "return { apps = { web = { calls = { { to = 'cart', retries = 1 } } }, cart = { kind = 'queue' } } }",
        "does not wait");
    refused("return { apps = { web = { calls = { { to = 'cart' } } } }, "
            "events = { { at = 60, set = { ['web:app.calls'] = {} } } } }",
            "whom an app calls");
}

Test(calls, a_setting_cannot_add_a_dependency_by_a_slip)
{
    assert_text_refused(
        (InputText){
            SHOP,
            "return { dependencies = { db = { time = 1 } }, apps = { web = { calls = { { to = 'db' } } } } }",
            {.settings = TEXT_LIST("dependencies.dbb.time=2")}},
        "did you mean \"db\"");
}

Test(calls, size_is_bounded)
{
    refused(WEB_CALLS("{ to = 'cart', per_request = 1001 }"), "1000");
    refused(WEB_CALLS("{ to = 'cart', per_request = 1000, retries = 100 }"), "101,000 calls, over the limit");
    refused("return { apps = { web = { load = 1e4, calls = { { to = 'cart', per_request = 201 } } } } }",
            "2,010,000 calls a second");
    refused("local calls = {} for i = 1, 101 do calls[i] = { to = 'cart' } end "
            "return { apps = { web = { calls = calls } } }",
            "101 entries");
    g_autoptr(GString) chain = g_string_new(NULL);
    for (int i = 0; i <= 21; i++) {
        g_string_append_printf(chain, TEXT_DEPLOYMENT("s%d", POD), i, i, i);
    }
    assert_text_refused((InputText){.manifests = chain->str,
                                    .scenario =
                                        "local apps = {} for i = 0, 20 do apps['s' .. i] = "
                                        "{ calls = { { to = 's' .. i + 1 } } } end return { apps = apps }"},
                        "limit of 20 hops");
}

Test(calls, a_load_comes_in_at_the_front_door)
{
    const InputOptions ways[] = {
        {0}, {.load = "40"}, {.load = "40", .workload = "cart"}, {.workload = "cart"}};
    for (size_t i = 0; i < G_N_ELEMENTS(ways); i++) {
        g_autoptr(Spec) spec =
            spec_try_text((InputText){SHOP, WEB_CALLS("{ to = 'cart', per_request = 3 }"), ways[i]}, NULL);
        const AppSpec *cart = &spec->workloads[CART].app;
        cr_expect_eq(spec->workloads[WEB].app.load_source, ways[i].load ? LOAD_FROM_OPTION : LOAD_MADE_UP);
        cr_expect_null(cart->model.load);
        cr_assert_eq(cart->upstream_count, 1);
        cr_expect(cart->upstream->workload == WEB && cart->upstream->visits == 3);
    }
}

Test(calls, a_call_takes_its_defaults_from_its_callee)
{
    g_autoptr(Spec) spec = spec_from_text(
        SHOP,
        "return { apps = { web = { calls = { { to = 'cart' } } }, cart = { timeout = 2, retries = 3 } } }",
        NULL);
    const CallModel *call = spec->workloads[WEB].app.model.calls;
    cr_expect(call->timeout_s == 2 && call->retries == 3);
    cr_expect(spec_assumes(spec, "timeout 2s to cart"));
}

Test(calls, a_setting_finds_an_entry_by_its_callee)
{
    g_autoptr(Spec) spec =
        spec_from_text(SHOP, WEB_CALLS("{ to = 'cart' }"), TEXT_LIST("web:app.calls[cart].pool=7"));
    cr_expect_eq(spec->workloads[WEB].app.model.calls->pool, 7);
}

Test(calls, a_callees_default_timeout_cuts_no_call_short)
{
    g_autoptr(Spec) spec = spec_from_text(SHOP, WEB_CALLS("{ to = 'cart', timeout = 90 }"), NULL);
    cr_expect_eq(spec->workloads[CART].app.model.timeout_s, 90);
}
