/* A search that cannot finish says so, and claims no answer. */
#include "sim/study/tune/tune.h"

#include <criterion/criterion.h>
#include <string.h>

#include "sim/input/document/yaml_text.h"
#include "test/support/silent_progress.h"
#include "test/support/spec_from_text.h"

enum {
    SEEDS = 3,
    COMBINATIONS = 4, /* with the baseline */
};

typedef struct {
    Progress progress;
    int runs_left;
} Countdown;

static bool count_down(Progress *progress)
{
    return ((Countdown *)progress)->runs_left-- <= 0;
}

static Tuning *tune_for(int runs, GError **error)
{
    g_autoptr(Inputs) inputs = inputs_from_text((InputText){
        .manifests = TEXT_DEPLOYMENT("web", "requests: {cpu: 1}") TEXT_HPA("web", 8, 12, 90),
        .scenario = "return { duration = '1m', apps = { web = { load = 200 } }, expect = { p95 = '1s' } }"});
    g_autoptr(Value) values = (Value *)yaml_text_option("[4, 5, 6]", "--vary", error);
    Countdown countdown = {{show_nothing, count_down}, runs};
    const TunePlan plan = {
        .engine = ENGINE_FLOW, .seed = 1, .seeds = SEEDS, .threads = 1, .progress = &countdown.progress};
    return tuning_run(inputs, &(TuneRange){"hpa.minReplicas", values}, 1, &plan, error);
}

Test(tune, an_interruption_at_any_run_keeps_what_has_finished_and_names_no_winner)
{
    g_autoptr(GError) error = NULL;
    g_autoptr(Tuning) whole = tune_for(INT_MAX, &error);
    cr_assert(whole->best && !whole->partial);
    int runs = SEEDS;
    for (;; runs += runs < SEEDS * COMBINATIONS ? 1 : 4) {
        g_autoptr(Tuning) tuning = tune_for(runs, &error);
        if (!tuning->partial) {
            break;
        }
        cr_assert(!tuning->best && !tuning->nearest && tuning->effects->len == 0);
        cr_assert_eq(tuning->candidates->len, (guint)MIN(runs / SEEDS, COMBINATIONS));
        for (guint i = 0; i < tuning->candidates->len; i++) {
            cr_assert_eq(candidate_spread(tuning->candidates->pdata[i], STAT_COST).mean,
                         candidate_spread(whole->candidates->pdata[i], STAT_COST).mean);
        }
    }
    cr_assert_gt(runs, SEEDS * COMBINATIONS + 20, "the finals can be interrupted too");
}

Test(tune, an_interruption_before_the_baseline_has_run_is_an_error)
{
    g_autoptr(GError) error = NULL;
    cr_assert_null(tune_for(SEEDS - 1, &error));
    cr_assert(g_error_matches(error, HPASIM_ERROR, ERROR_SYSTEM));
}

Test(tune, more_settings_than_the_budget_can_try_are_refused)
{
    g_autoptr(GString) manifests = g_string_new(NULL);
    for (int i = 0; i < 13; i++) {
        g_autofree char *name = g_strdup_printf("web%d", i);
        g_string_append(manifests, TEXT_DEPLOYMENT("NAME", "requests: {cpu: 1}") TEXT_HPA("NAME", 1, 9, 50));
        g_string_replace(manifests, "NAME", name, 0);
    }
    g_autoptr(Inputs) inputs = inputs_from_text((InputText){.manifests = manifests->str});
    g_autoptr(GError) error = NULL;
    cr_assert_null(tuning_run(inputs, NULL, 0, &(TunePlan){0}, &error));
    cr_assert(strstr(error->message, "117 settings") && strstr(error->message, "--workload"));
}
