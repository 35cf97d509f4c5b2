/* `explain --at`. Figures follow from the load and the HPA's formula; layouts and ages from kubectl's rules.
 */
#include <criterion/criterion.h>
#include <math.h>

#include "sim/output/explain/kubectl_views.h"
#include "test/support/program.h"
#include "test/support/spec_from_text.h"

#define EXPLAIN "explain scenario.lua --engine flow "
#define ONE_CORE TEXT_DEPLOYMENT("web", "requests: {cpu: 1}")

/* Three pods share 1.4 cores of work, and 2.93 from 63 s. Scrapes come at 3, 18, ... and syncs at 10, 25, ...
 */
static Scratch *with_step(const char *manifests)
{
    Scratch *scratch = scratch_new();
    scratch_write(scratch, "app.yaml", manifests);
    scratch_write(
        scratch, "scenario.lua",
        "return { manifests = { 'app.yaml' }, duration = '2h',\n"
        "  control = { housekeeping = 0, scrape_phase = 3, sync_phase = 10, pod_start = 0 },\n"
        "  apps = { web = { arrivals = 'even', balance = 'round_robin', start = 3, startup = 40,\n"
        "    cpu_per_request = dist.fixed('1ms'), load = curve.steps { { 0, 1400 }, { 63, 2930 } } } } }\n");
    return scratch;
}

static void assert_output(Scratch *scratch, int status, const char *arguments, char **phrases)
{
    g_auto(Ran) ran = program_run(scratch, status, arguments);
    g_autoptr(GRegex) breaks = g_regex_new("\n +", 0, 0, NULL);
    g_autofree char *text =
        g_regex_replace_literal(breaks, status == 0 ? ran.out : ran.err, -1, 0, " ", 0, NULL);
    for (size_t i = 0; phrases[i]; i++) {
        assert_says(text, phrases[i]);
    }
}

Test(explain_at, a_scale_up_is_shown_step_by_step)
{
    g_autoptr(Scratch) scratch = with_step(ONE_CORE TEXT_HPA("web", 3, 5, 50));
    assert_output(scratch, 0, EXPLAIN "--at 90",
                  TEXT_LIST("NAME   REFERENCE        TARGETS        MINPODS   MAXPODS   REPLICAS   AGE\n",
                            "web    Deployment/web   cpu: 97%/50%   3         5         3          90s\n",
                            "3 current / 5 desired", "TooManyReplicas", "New size: 5", "7s old",
                            "97% / 50% = 1.94", "1.94 x 3 = 5.82, rounded up to 6", "maxReplicas cuts 6 to 5",
                            "scales from 3 to 5"));
    assert_output(scratch, 0, EXPLAIN "--at 100", TEXT_LIST("3 counted; 2 set aside", "over 5 pods"));
}

Test(explain_at, it_keeps_the_last_sync_at_or_before_the_time)
{
    g_autoptr(Scratch) scratch = with_step(ONE_CORE TEXT_HPA("web", 3, 20, 50));
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    for (int i = 0; i < 8; i++) {
        const int at_s = i < 2 ? 84 + i : g_rand_int_range(random, 10, 600);
        g_autofree char *arguments = g_strdup_printf(EXPLAIN "--at %d", at_s);
        g_autoptr(json_t) json = program_json(scratch, 0, arguments);
        const int sync_s = at_s - (at_s - 10) % 15;
        cr_assert_eq(lround(json_number_at(json, "syncs.0.sync_s")), sync_s);
        cr_assert_eq(lround(json_number_at(json, "syncs.0.next_sync_s")), sync_s + 15);
        cr_assert_eq(lround(json_number_at(json, "syncs.0.after")), at_s < 85 ? 3 : 6);
    }
}

Test(explain_at, the_target_is_put_in_plain_units)
{
    g_autoptr(Scratch) small =
        with_step(TEXT_DEPLOYMENT("web", "requests: {cpu: 200m}") TEXT_HPA("web", 3, 5, 70));
    assert_output(
        small, 0, EXPLAIN "--at 30",
        TEXT_LIST("70% of the 200m request is 140m a pod; it scales up from 156m", "down below 126m"));
    /* Up to 1.32 the test is |1 - ratio| <= 0.1, which 55 / 50 fails in doubles. */
    g_autoptr(Scratch) whole = with_step(ONE_CORE TEXT_HPA("web", 3, 5, 50));
    assert_output(whole, 0, EXPLAIN "--at 30 --kubernetes 1.32", TEXT_LIST("up from 550m"));
    assert_output(whole, 0, EXPLAIN "--at 30 --kubernetes 1.33", TEXT_LIST("up from 560m", "0.92 is within"));
}

Test(explain_at, repeated_events_are_counted_and_old_ones_expire)
{
    g_autoptr(Scratch) bare = with_step(TEXT_DEPLOYMENT("web", "") TEXT_HPA("web", 3, 5, 70));
    assert_output(bare, 0, EXPLAIN "--at 5m",
                  TEXT_LIST("cpu: <unknown>/70%", "missing request for cpu", "5s (x20 over 4m50s)"));
    g_autoptr(Scratch) calm = with_step(ONE_CORE TEXT_HPA("web", 3, 5, 50));
    assert_output(calm, 0, EXPLAIN "--at 1h", TEXT_LIST("SuccessfulRescale"));
    assert_output(calm, 0, EXPLAIN "--at 2h", TEXT_LIST("Events:  <none>"));
}

Test(explain_at, a_generated_hpa_is_shown)
{
    g_autoptr(Scratch) scratch =
        with_step(ONE_CORE "---\n{apiVersion: keda.sh/v1alpha1, kind: ScaledObject, metadata: {name: web},\n"
                           " spec: {scaleTargetRef: {name: web}, minReplicaCount: 3,\n"
                           "  triggers: [{type: cpu, metricType: Utilization, metadata: {value: '50'}}]}}\n");
    assert_output(scratch, 0, EXPLAIN "--at 90",
                  TEXT_LIST("keda-hpa-web   Deployment/web", "ScaledObject generates", "scales from 3 to 6"));
}

Test(explain_at, a_moment_without_a_sync_is_refused)
{
    g_autoptr(Scratch) scratch = with_step(ONE_CORE TEXT_HPA("web", 3, 5, 50));
    assert_output(scratch, 2, EXPLAIN "--at 9",
                  TEXT_LIST("before the HPA's first sync, expected 10s or later"));
    assert_output(scratch, 2, EXPLAIN "--at 3h", TEXT_LIST("past the end of the run, expected at most 2h"));
    g_autoptr(Scratch) fixed = with_step(ONE_CORE);
    assert_output(fixed, 2, EXPLAIN "--at 1m", TEXT_LIST("web has no HPA"));
}

Test(explain_at, ages_are_as_kubectl_gives_them)
{
    static const struct {
        TimeMs seconds;
        const char *text;
    } AGES[] = {{0, "0s"},       {119, "119s"},   {120, "2m"},   {599, "9m59s"},   {659, "10m"},
                {10799, "179m"}, {10860, "3h1m"}, {30000, "8h"}, {176400, "2d1h"}, {700000, "8d"}};
    for (size_t i = 0; i < G_N_ELEMENTS(AGES); i++) {
        const ShortText age = kubectl_age(AGES[i].seconds * SECOND_MS);
        cr_assert_str_eq(age.text, AGES[i].text);
    }
}
