#include "sim/output/common/names.h"

const FailureName FAILURE_NAMES[FAILURE_KINDS] = {
    [FAILURE_NO_READY_POD] = {"no_ready_pod", "found no ready pod"},
    [FAILURE_NOT_LISTENING] = {"not_listening", "reached a pod that was not listening"},
    [FAILURE_NO_WAITING_PLACE] = {"no_waiting_place", "found no waiting place"},
    [FAILURE_TIMED_OUT] = {"timed_out", "timed out"},
    [FAILURE_POD_DIED] = {"pod_died", "died with their pod"},
    [FAILURE_HELD_TOO_LONG] = {"held_too_long", "were held too long"},
    [FAILURE_TERMINATING] = {"terminating", "reached a pod that was shutting down"},
    [FAILURE_CALL_FAILED] = {"call_failed", "made a call that failed"},
};

const char *const ENGINE_CHOICES[] = {
    [ENGINE_AUTO] = "auto", [ENGINE_FLOW] = "flow", [ENGINE_REQUESTS] = "requests", NULL};

const char *engine_name(TrafficEngine engine)
{
    return engine == TRAFFIC_FLOW ? "flow" : "requests";
}

const char *change_name(Change change)
{
    static const char *const NAMES[] = {
        [CHANGE_UNKNOWN] = "unknown", [CHANGE_NONE] = "none",     [CHANGE_NOISE] = "noise",
        [CHANGE_LOWER] = "lower",     [CHANGE_HIGHER] = "higher",
    };
    return NAMES[change];
}
