#include "sim/output/explain/sync_screen.h"

#include <inttypes.h>

#include "sim/output/common/names.h"
#include "sim/output/explain/kubectl_views.h"
#include "sim/output/explain/sync_steps.h"

enum {
    STEP_COLUMN = 12
};

static void draw_steps(Screen *screen, const KeptSync *sync)
{
    screen_heading(screen, "The sync at %s, step by step",
                   format_time(ceil(time_to_s(sync->decision.at_ms))).text);
    g_autoptr(GArray) steps = sync_steps(sync);
    for (guint i = 0; i < steps->len; i++) {
        const SyncStep *step = &g_array_index(steps, SyncStep, i);
        screen_put(screen, STYLE_FAINT, "  %s", step->label);
        screen_wrap(screen, i + 1 == steps->len ? STYLE_BOLD : STYLE_PLAIN, STEP_COLUMN, "%s", step->text);
    }
    if (sync->next_ms != TIME_NEVER) {
        screen_put(screen, STYLE_FAINT, "  next");
        screen_wrap(screen, STYLE_PLAIN, STEP_COLUMN, "--at %s shows the next sync",
                    format_time(ceil(time_to_s(sync->next_ms))).text);
    }
}

static void draw_sync(Screen *screen, const Moment *moment, const KeptSync *sync)
{
    const HpaSpec *spec = &sync->hpa->spec;
    if (!sync->synced) {
        screen_heading(screen, "No sync yet by the HPA %s", spec->name);
        return;
    }
    screen_heading(screen, "$ kubectl get hpa %s", spec->name);
    kubectl_draw_get(screen, moment, sync);
    screen_heading(screen, "$ kubectl describe hpa %s", spec->name);
    kubectl_draw_describe(screen, moment, sync);
    if (sync->hpa->owner == &KEDA_AUTOSCALER || sync->hpa->owner == &KNATIVE_AUTOSCALER) {
        screen_end_line(screen);
        screen_wrap(
            screen, STYLE_FAINT, 0,
            "%s generates this HPA, so change it there; the names that it generates may differ in a cluster.",
            sync->hpa->owner == &KEDA_AUTOSCALER ? "KEDA's ScaledObject" : "The Knative Service");
    }
    draw_steps(screen, sync);
    g_autoptr(GPtrArray) meanings = g_ptr_array_new_with_free_func(g_free);
    for (size_t i = 0; i < spec->metric_count; i++) {
        char *meaning = sync_target_meaning(sync, i, &moment->spec->kubernetes);
        if (meaning) {
            g_ptr_array_add(meanings, meaning);
        }
    }
    screen_list(screen, "What the target means", STYLE_PLAIN, meanings);
}

void sync_screen_draw(Screen *screen, const Moment *moment)
{
    const GPtrArray *assumptions = moment->spec->assumptions;
    screen_wrap(screen, STYLE_PLAIN, 0, "At %s (Kubernetes 1.%d, %s engine, seed %" PRIu64 ")",
                format_time(time_to_s(moment->at_ms)).text, moment->spec->kubernetes.minor,
                engine_name(moment->engine), moment->seed);
    for (size_t i = 0; i < moment->sync_count; i++) {
        draw_sync(screen, moment, &moment->syncs[i]);
    }
    if (screen->style.full) {
        screen_list(screen, "Assumptions", STYLE_FAINT, assumptions);
    }
    screen_end_line(screen);
    screen_wrap(screen, STYLE_FAINT, 0,
                "Ages count from the start of the run. A cluster words its messages differently, and drops "
                "events that come too fast.%s",
                !screen->style.full && assumptions->len > 0 ? " --full lists what the run assumes." : "");
}

bool sync_screen_explain(Screen *screen, const Spec *spec, TrafficEngine engine, uint64_t seed,
                         size_t workload, TimeMs at_ms, GError **error)
{
    g_autoptr(Moment) moment = moment_of_run(spec, engine, seed, workload, at_ms, error);
    if (moment) {
        sync_screen_draw(screen, moment);
    }
    return moment != NULL;
}
