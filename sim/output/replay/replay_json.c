#include "sim/output/replay/replay_json.h"

#include <jansson.h>
#include <stdlib.h>

#include "models/autoscalers/hpa_text.h"

static json_t *conditions_json(const HpaCondition *conditions)
{
    json_t *object = json_object();
    for (int type = 0; type < HPA_CONDITION_TYPES; type++) {
        if (conditions[type].reason != HPA_REASON_NONE) {
            json_object_set_new(object, hpa_condition_name((HpaConditionType)type),
                                json_pack("[ss]", conditions[type].status ? "True" : "False",
                                          hpa_reason_name(conditions[type].reason)));
        }
    }
    return object;
}

char *replay_json_lines(const Replay *replay)
{
    GString *text = g_string_new(NULL);
    for (size_t i = 0; i < replay->sync_count; i++) {
        const SyncAnswer *answer = &replay->syncs[i].answer;
        json_t *sync = json_pack("{sfsisiso}", "t", time_to_s(replay->syncs[i].at_ms), "replicas",
                                 answer->replicas, "desiredReplicas", answer->desired_replicas, "conditions",
                                 conditions_json(answer->conditions));
        char *line = json_dumps(sync, JSON_COMPACT | JSON_REAL_PRECISION(15));
        g_assert(line);
        g_string_append_printf(text, "%s\n", line);
        free(line);
        json_decref(sync);
    }
    return g_string_free(text, FALSE);
}
