/* The event log, under Kubernetes' own reasons where it has them. Each class of event has a budget of its
 * own, so that on a long run the pods' comings and goings do not crowd out the decisions. */
#include "models/autoscalers/hpa_text.h"
#include "sim/record/recorders.h"
#include "sim/spec/format.h"

enum {
    EVENTS_PER_CLASS = 50000
};

typedef enum {
    CLASS_SCALING,
    CLASS_POD,
    CLASS_NODE,
    CLASS_WARNING,
    CLASSES,
} EventClass;

static const char *const CLASS_NAMES[CLASSES] = {"scaling events", "pod events", "node events", "warnings"};

typedef struct {
    Result *result;
    int64_t seen[CLASSES];
    LoggedEvent place; /* the time and workload of what is being logged */
} Log;

static void append(Log *log, bool warning, const char *reason, char *message)
{
    LoggedEvent event = log->place;
    event.warning = warning;
    event.reason = reason;
    event.message = message;
    g_array_append_val(log->result->events, event);
}

G_GNUC_PRINTF(4, 5)
static void say(Log *log, EventClass class, const char *reason, const char *format, ...)
{
    const int64_t seen = ++log->seen[class];
    if (seen <= EVENTS_PER_CLASS) {
        va_list arguments;
        va_start(arguments, format);
        append(log, class == CLASS_WARNING, reason, g_strdup_vprintf(format, arguments));
        va_end(arguments);
    } else if (seen == EVENTS_PER_CLASS + 1) {
        append(log, true, "LogCut",
               g_strdup_printf(
                   "The log holds the first %s %s; later ones are left out. The totals count them all.",
                   format_number(EVENTS_PER_CLASS).text, CLASS_NAMES[class]));
    }
}

static void move_to(Log *log, TimeMs at_ms, size_t workload)
{
    log->place.t_s = time_to_s(at_ms);
    log->place.workload = workload == EVERY_WORKLOAD ? NULL : log->result->workloads[workload].name;
}

static void say_scaled(Log *log, const Event *event)
{
    const char *cause = !event->by && !event->applied ? ", by hand"
                        : event->applied              ? ", as the manifest was applied again"
                                                      : "";
    say(log, CLASS_SCALING, "ScalingReplicaSet", "Scaled %s replica set %s from %d to %d%s",
        event->to > event->from ? "up" : "down", log->place.workload, event->from, event->to, cause);
}

static void say_ready(Log *log, const Event *event)
{
    if (event->first) {
        say(log, CLASS_POD, "PodReady", "%s-%u is ready, %s after it was created", log->place.workload,
            event->pod, format_ms(event->at_ms - event->times->created_ms).text);
    } else {
        say(log, CLASS_POD, "PodReady", "%s-%u is ready again", log->place.workload, event->pod);
    }
}

static void on_event(void *context, const Event *event)
{
    Log *log = context;
    if (event->at_ms < 0) {
        return;
    }
    move_to(log, event->at_ms, event->workload);
    const char *name = log->place.workload ? log->place.workload : "pod";
    const char *node = event->node ? event->node : "a node";
    const char *why = event->text ? event->text : "no reason given";
    const uint32_t pod = event->pod;
    switch (event->kind) {
    case EVENT_SCALED:
        say_scaled(log, event);
        break;
    case EVENT_POD_CREATED:
        say(log, CLASS_POD, "SuccessfulCreate", "Created pod: %s-%u", name, pod);
        break;
    case EVENT_POD_REFUSED:
        say(log, CLASS_WARNING, "FailedCreate", "Error creating: %s", why);
        break;
    case EVENT_POD_UNSCHEDULABLE:
        say(log, CLASS_WARNING, "FailedScheduling", "%s-%u: %s", name, pod, why);
        break;
    case EVENT_POD_SCHEDULED:
        say(log, CLASS_POD, "Scheduled", "Successfully assigned %s-%u to %s", name, pod, node);
        break;
    case EVENT_POD_READY:
        say_ready(log, event);
        break;
    case EVENT_POD_UNREADY:
        say(log, CLASS_WARNING, "Unhealthy", "%s-%u: readiness probe failed", name, pod);
        break;
    case EVENT_POD_OOM_KILLED:
        say(log, CLASS_WARNING, "OOMKilled", "%s-%u: %s", name, pod, why);
        break;
    case EVENT_POD_PROBE_KILLED:
        say(log, CLASS_WARNING, "Killing", "%s-%u failed its %s probe, and will be restarted", name, pod,
            why);
        break;
    case EVENT_POD_RESTARTED:
        say(log, CLASS_POD, "Started", "Restarted %s-%u after a back-off of %s", name, pod,
            format_ms(event->waited_ms).text);
        break;
    case EVENT_POD_EVICTED:
        say(log, CLASS_WARNING, "Evicted", "%s-%u on %s: %s", name, pod, node, why);
        break;
    case EVENT_POD_DELETED:
        say(log, CLASS_POD, "Killing", "Stopping %s-%u: %s", name, pod, why);
        break;
    case EVENT_POD_SUCCEEDED:
        say(log, CLASS_POD, "Completed", "%s-%u has completed", name, pod);
        break;
    case EVENT_POD_UNREACHABLE:
        say(log, CLASS_POD, "PodUnreachable", "%s-%u no longer answers, as node %s has died", name, pod,
            node);
        break;
    case EVENT_VPA_EVICTED:
        say(log, CLASS_SCALING, "EvictedByVPA", "The VPA evicted %s-%u: %s", name, pod, why);
        break;
    case EVENT_VPA_RESIZED:
        say(log, CLASS_SCALING, "InPlaceResizedByVPA", "The VPA resized %s-%u: %s", name, pod, why);
        break;
    case EVENT_VPA_RESIZE_HELD:
        say(log, CLASS_WARNING, "ResizeHeld", "%s-%u cannot be resized in place: %s", name, pod, why);
        break;
    case EVENT_NODE_REQUESTED:
        say(log, CLASS_NODE, "TriggeredScaleUp", "Requested node %s: %s", node, why);
        break;
    case EVENT_NODE_READY:
        say(log, CLASS_NODE, "NodeReady", "Node %s is ready", node);
        break;
    case EVENT_NODE_INTERRUPTED:
        say(log, CLASS_WARNING, "SpotInterrupted", "Node %s has an interruption notice, and is drained",
            node);
        break;
    case EVENT_NODE_DIED:
        say(log, CLASS_WARNING, "NodeDied", "Node %s died: %s", node, why);
        break;
    case EVENT_NODE_NOT_READY:
        say(log, CLASS_WARNING, "NodeNotReady", "Node %s is NotReady, and so are its pods", node);
        break;
    case EVENT_NODE_REMOVED:
        say(log, CLASS_NODE, "RemovingNode", "Removed node %s: %s", node, why);
        break;
    case EVENT_NODE_KEPT:
        say(log, CLASS_NODE, "ScaleDownBlocked", "%s-%u keeps node %s: %s", name, pod, node, why);
        break;
    case EVENT_NO_NODE_HELPS:
        say(log, CLASS_WARNING, "NotTriggerScaleUp", "%s-%u didn't trigger scale-up: %s", name, pod, why);
        break;
    }
}

static void say_hpa_event(void *context, bool warning, const char *reason, const char *message)
{
    say(context, warning ? CLASS_WARNING : CLASS_SCALING, g_intern_string(reason), "%s", message);
}

static void hpa_synced(void *context, const World *world G_GNUC_UNUSED, const HpaSyncReport *report)
{
    move_to(context, report->decision->at_ms, report->workload);
    hpa_events(&report->hpa->spec, report->decision, say_hpa_event, context);
}

static void logged_event_clear(void *element)
{
    const LoggedEvent *event = element;
    g_free(event->message);
}

Recorder events_recorder(Result *result)
{
    Log *log = g_new0(Log, 1);
    log->result = result;
    result->events = g_array_new(FALSE, FALSE, sizeof(LoggedEvent));
    g_array_set_clear_func(result->events, logged_event_clear);
    return (Recorder){
        .observer = {.context = log, .needs_order = true, .on_event = on_event, .hpa_synced = hpa_synced},
        .release = g_free};
}
