/* What a run keeps for the player. Expected values follow from small_run.h's timers, and from the timeline,
 * which counts pods by other means. */
#include <criterion/criterion.h>

#include "sim/record/playback.h"
#include "test/support/random_run.h"
#include "test/support/small_run.h"

enum {
    SCENARIOS = 25
};

static void count_statuses(const Playback *playback, double t_s, int counts[POD_STATUS_GONE + 1])
{
    g_autoptr(GHashTable) seen = g_hash_table_new(NULL, NULL);
    for (guint i = playback->pods->len; i-- > 0;) {
        const PodView *pod = &g_array_index(playback->pods, PodView, i);
        if (time_to_s(pod->at_ms) <= t_s && g_hash_table_add(seen, GUINT_TO_POINTER(pod->number))) {
            counts[pod->status]++;
        }
    }
}

Test(playback, its_pods_are_those_of_the_timeline_and_it_changes_nothing)
{
    for (uint64_t seed = 1; seed <= SCENARIOS; seed++) {
        g_autofree char *inputs = NULL;
        g_autoptr(Spec) spec = random_run_spec(seed, &inputs);
        RecordOptions options = {
            .engine = ENGINE_FLOW, .seed = seed, .timeline = true, .sample_ms = 7 * SECOND_MS};
        g_autoptr(Result) plain = small_run_result(spec, options);
        options.playback = spec->workloads;
        g_autoptr(Result) result = small_run_result(spec, options);
        cr_assert(result->cost == plain->cost && result->failed == plain->failed, "%s", inputs);
        const GArray *timeline = result->workloads[0].timeline;
        for (guint row = 0; row < timeline->len; row++) {
            const Snapshot *sample = &g_array_index(timeline, Snapshot, row);
            int counts[POD_STATUS_GONE + 1] = {0};
            count_statuses(result->playback, sample->t, counts);
            /* A pod on a dead node is down, and Ready until Kubernetes notices. */
            const double unnoticed = sample->ready - counts[POD_STATUS_READY];
            if (unnoticed < 0 || unnoticed > counts[POD_STATUS_DOWN] ||
                counts[POD_STATUS_PENDING] != sample->pending) {
                cr_assert_fail("the pods differ at %g s in:\n%s", sample->t, inputs);
            }
        }
    }
}

Test(playback, a_sync_reads_the_sample_of_the_scrape_before)
{
    g_autoptr(Spec) spec =
        small_run_spec(&(SmallRun){.hpa = HPA_ON_CPU(2, 2, 50),
                                   .app = "load = curve.step { from = 400, to = 1200, at = 63 }"},
                       NULL);
    g_autoptr(Result) result = small_run_result(spec, (RecordOptions){.playback = spec->workloads});
    const Playback *playback = result->playback;
    cr_assert_eq(playback->reads->len, 40);
    for (guint i = 0; i < playback->reads->len; i++) {
        const Relay *scrape = &g_array_index(playback->scrapes, Relay, i + 1);
        const Relay *read = &g_array_index(playback->reads, Relay, i);
        cr_expect_eq(scrape->at_ms, (3 + 15 * i) * SECOND_MS);
        cr_expect_eq(read->at_ms, (10 + 15 * i) * SECOND_MS);
        cr_expect_eq(read->sample.taken_ms, scrape->at_ms);
        cr_expect_float_eq(scrape->sample.value, scrape->at_ms <= 63 * SECOND_MS ? 0.2 : 0.6, 0.005);
        cr_expect_float_eq(read->sample.value, scrape->sample.value, 0.011);
    }
}

Test(playback, a_day_keeps_every_sync_that_scaled_and_few_others)
{
    g_autoptr(Spec) spec =
        small_run_spec(&(SmallRun){.resources = "requests: {cpu: 10m}",
                                   .hpa = HPA_ON_CPU(1, 10, 50),
                                   .app = "load = curve.sine { low = 2, high = 30, period = '5h' }",
                                   .duration = "1d"},
                       NULL);
    g_autoptr(Result) result =
        small_run_result(spec, (RecordOptions){.engine = ENGINE_FLOW, .playback = spec->workloads});
    const Playback *playback = result->playback;
    int64_t changes = 0;
    for (guint i = 0; i < playback->syncs->len; i++) {
        const HpaDecision *decision = &g_array_index(playback->syncs, KeptSync, i).decision;
        changes += decision->after != decision->before;
    }
    cr_expect_gt(changes, 10);
    cr_expect_eq(changes, result->workloads[0].scale_ups + result->workloads[0].scale_downs);
    cr_expect_eq(playback->events->len, changes);
    cr_expect(playback->thinned && playback->syncs->len <= 400 + changes);
}
