/* Expected values are the rules under "Users" in docs/scenario.md. */
#include <criterion/criterion.h>

#include "test/support/spec_from_text.h"

#define WEB TEXT_DEPLOYMENT("web", "requests: {cpu: 500m}") TEXT_HPA("web", 1, 9, 50)
#define CART TEXT_DEPLOYMENT("cart", "requests: {cpu: 500m}")
#define APP(keys) "return { apps = { web = { " keys " } } }"
#define SET(keys, settings)                                                                                  \
    "return { apps = { web = { " keys " } }, events = { { at = 60, set = { " settings " } } } }"

static const ServerModel *model_of(const Spec *spec, const char *name)
{
    return &spec_workload_named(spec, name)->app.model;
}

Test(users, take_the_place_of_a_load_and_of_the_made_up_surge)
{
    g_autoptr(Spec) spec =
        spec_from_text(WEB, APP("users = curve.ramp { from = 5, to = 80, over = 60 }"), NULL);
    const ServerModel *web = model_of(spec, "web");
    cr_expect(web->has_users && curve_ceiling(web->load) == 80);
    cr_expect(web->think.mean_s == 1 && web->think.kind == DIST_EXPONENTIAL &&
              spec_assumes(spec, "think 1s"));
    cr_expect(!spec_assumes(spec, "made up") && !spec_assumes(spec, "arrivals"));
}

Test(users, are_reached_by_settings_and_events)
{
    g_autoptr(Spec) set = spec_from_text(
        WEB, NULL,
        TEXT_LIST("app.users=curve.step { from = 1, to = 7, at = 9 }", "app.think=0", "app.arrivals=even"));
    const ServerModel *web = model_of(set, "web");
    cr_expect(web->has_users && curve_ceiling(web->load) == 7 && web->think.mean_s == 0);
    cr_expect(!spec_assumes(set, "think 1s") && spec_assumes(set, "`arrivals` has no effect"));

    g_autoptr(Spec) timed =
        spec_from_text(WEB, SET("users = 3", "['app.users'] = 9, ['app.think'] = dist.fixed(2)"), NULL);
    web = model_of(timed->events[0].version, "web");
    cr_expect(web->has_users && curve_ceiling(web->load) == 9 && web->think.kind == DIST_FIXED);
}

Test(users, give_way_to_the_load_option_unless_a_setting_gave_them)
{
    InputText text = {WEB, SET("users = 3, think = 2", "['app.think'] = 5"), {.load = "40"}};
    g_autoptr(Spec) replaced = spec_try_text(text, NULL);
    cr_assert(replaced);
    cr_expect(!model_of(replaced, "web")->has_users && curve_ceiling(model_of(replaced, "web")->load) == 40);
    cr_expect(!model_of(replaced->events[0].version, "web")->has_users);
    cr_expect(spec_assumes(replaced, "takes the place of app.users"));

    text.options.settings = TEXT_LIST("app.users=8");
    g_autoptr(Spec) kept = spec_try_text(text, NULL);
    cr_assert(kept);
    cr_expect(model_of(kept, "web")->has_users && curve_ceiling(model_of(kept, "web")->load) == 8);
}

Test(users, a_workloads_own_way_wins_over_the_default)
{
    g_autoptr(Spec) one =
        spec_from_text(WEB CART, "return { apps = { ['*'] = { load = 5 }, web = { users = 3 } } }", NULL);
    cr_expect(model_of(one, "web")->has_users && !model_of(one, "cart")->has_users);
    g_autoptr(Spec) other = spec_from_text(
        WEB CART, "return { apps = { ['*'] = { users = 5, think = 2 }, web = { load = 3 } } }", NULL);
    cr_expect(!model_of(other, "web")->has_users && model_of(other, "cart")->think.mean_s == 2);
}

Test(users, mistakes_are_refused)
{
    static const char *const CASES[][2] = {
        {APP("users = 3, load = 3"), "one of the two"},
        {APP("users = 3, kind = 'queue'"), "jobs of a queue"},
        {APP("load = 3, think = 1"), "the app has none"},
        {APP("think = 1"), "the app has none"},
        {APP("users = 'many'"), "expected users"},
        {APP("users = 3, think = -1"), "think"},
        {APP("users = 3 + curve.burst { at = 5, count = 9 }"), "count requests"},
        {APP("users = 1000, load_scale = 1001"), "over the limit of 1,000,000"},
        {"return { apps = { ['*'] = { users = 500001 } } }", "over the limit of 1,000,000"},
        {SET("users = 3", "['app.users'] = 2e6"), "over the limit of 1,000,000"},
        {SET("users = 3", "['app.load'] = 9"), "one of the two"},
        {SET("", "['app.users'] = 9"), "`users` or a `load` cannot change"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(CASES); i++) {
        assert_text_refused((InputText){.manifests = WEB CART, .scenario = CASES[i][0]}, CASES[i][1]);
    }
}
