#include "sim/study/replay/replay.h"

#include <string.h>

#include "models/autoscalers/hpa_text.h"

static void compare_count(GString *text, const char *name, int32_t modelled, int32_t recorded)
{
    if (modelled != recorded) {
        g_string_append_printf(text, "; %s is %d, recorded %d", name, modelled, recorded);
    }
}

static void append_condition(GString *text, HpaCondition condition)
{
    if (condition.reason == HPA_REASON_NONE) {
        g_string_append(text, "absent");
    } else {
        g_string_append_printf(text, "%s (%s)", condition.status ? "True" : "False",
                               hpa_reason_name(condition.reason));
    }
}

static void compare(Replay *replay, const char *file, const RecordedSync *sync, const SyncAnswer *answer)
{
    g_autoptr(GString) text = g_string_new(NULL);
    compare_count(text, "replicas", answer->replicas, sync->observed.replicas);
    compare_count(text, "desiredReplicas", answer->desired_replicas, sync->observed.desired_replicas);
    for (int type = 0; type < HPA_CONDITION_TYPES; type++) {
        const HpaCondition modelled = answer->conditions[type];
        const HpaCondition recorded = sync->observed.conditions[type];
        if (modelled.status != recorded.status || modelled.reason != recorded.reason) {
            g_string_append_printf(text, "; %s is ", hpa_condition_name((HpaConditionType)type));
            append_condition(text, modelled);
            g_string_append(text, ", recorded ");
            append_condition(text, recorded);
        }
    }
    replay->compared++;
    if (text->len > 0) {
        g_ptr_array_add(replay->differences,
                        g_strdup_printf("%s:%d: at t = %.15g, %s", file, sync->line,
                                        time_to_s(sync->input.now_ms), text->str + strlen("; ")));
    }
}

Replay *replay_run(const Recording *recording)
{
    Replay *replay = g_new0(Replay, 1);
    replay->syncs = g_new0(ReplayedSync, recording->sync_count);
    replay->sync_count = recording->sync_count;
    replay->differences = g_ptr_array_new_with_free_func(g_free);

    const Spec *spec = recording->spec;
    g_autoptr(Hpa) hpa = hpa_new();
    for (size_t i = 0; i < recording->sync_count; i++) {
        const RecordedSync *sync = &recording->syncs[i];
        const HpaDecision *decision =
            hpa_sync(hpa, &recording->hpa, &spec->control.hpa, &spec->kubernetes, &sync->input);
        SyncAnswer *answer = &replay->syncs[i].answer;
        replay->syncs[i].at_ms = decision->at_ms;
        answer->replicas = decision->after;
        answer->desired_replicas = decision->desired_replicas;
        memcpy(answer->conditions, decision->conditions, sizeof answer->conditions);
        if (sync->has_observed) {
            compare(replay, recording->file, sync, answer);
        }
    }
    return replay;
}

void replay_free(Replay *replay)
{
    g_ptr_array_unref(replay->differences);
    g_free(replay->syncs);
    g_free(replay);
}
