#include "sim/record/playback.h"

#include "sim/record/recorders.h"

enum {
    ENTRIES_MOST = 20000,      /* of each list */
    IDLE_DECISIONS_MOST = 400, /* of each kind */
    RELAYS_UP_TO_HOURS = 36,
};

typedef struct {
    const Spec *spec;
    Playback *playback;
    GArray *last_of_pod;   /* of PodView, by number */
    GHashTable *next_kept; /* by a turn's name or an HPA's index: when an idle one is next kept, in seconds */
    MetricSample served;   /* by the latest scrape */
    GArray *open_turns;    /* of KeptTurn: those of one moment, whose steps may still grow */
} Watch;

static void sync_clear(void *sync)
{
    g_free(((KeptSync *)sync)->proposals);
}

static void turn_clear(void *turn)
{
    g_array_unref(((KeptTurn *)turn)->steps);
}

void playback_free(Playback *playback)
{
    GArray *const lists[] = {playback->pods,   playback->nodes, playback->scrapes, playback->reads,
                             playback->events, playback->syncs, playback->turns};
    for (size_t i = 0; i < G_N_ELEMENTS(lists); i++) {
        g_array_unref(lists[i]);
    }
    g_string_chunk_free(playback->texts);
    g_free(playback);
}

static bool has_room(Playback *playback, const GArray *list, TimeMs at_ms)
{
    if (list->len == ENTRIES_MOST) {
        playback->until_ms = MIN(playback->until_ms, at_ms);
    }
    return at_ms <= playback->until_ms && list->len < ENTRIES_MOST;
}

static const char *kept_text(const Playback *playback, const char *text)
{
    return text ? g_string_chunk_insert_const(playback->texts, text) : NULL;
}

static void keep_pod(void *context, const PodView *pod)
{
    const Watch *watch = context;
    Playback *playback = watch->playback;
    if (pod->workload != playback->workload || !has_room(playback, playback->pods, pod->at_ms)) {
        return;
    }
    g_array_set_size(watch->last_of_pod, MAX(watch->last_of_pod->len, pod->number + 1));
    PodView *last = &g_array_index(watch->last_of_pod, PodView, pod->number);
    if (last->number == 0 || last->status != pod->status ||
        last->cpu_request_milli != pod->cpu_request_milli) {
        *last = *pod;
        last->node = kept_text(playback, pod->node);
        g_array_append_val(playback->pods, *last);
    }
}

static void keep_node(Playback *playback, TimeMs at_ms, const char *name, NodeStatus status)
{
    if (has_room(playback, playback->nodes, at_ms)) {
        const NodeChange change = {at_ms, kept_text(playback, name), status};
        g_array_append_val(playback->nodes, change);
    }
}

static void keep_scale_event(Playback *playback, const Event *event)
{
    if (event->workload != playback->workload || !has_room(playback, playback->events, event->at_ms)) {
        return;
    }
    g_autofree char *text =
        event->kind == EVENT_SCALED
            ? g_strdup_printf("From %d to %s", event->from, format_count(event->to, "pod").text)
            : g_strdup_printf("The VPA resizes a pod: %s", event->text);
    const ScaleEvent kept = {event->at_ms, kept_text(playback, text)};
    g_array_append_val(playback->events, kept);
}

static void keep_event(void *context, const Event *event)
{
    const Watch *watch = context;
    switch (event->kind) {
    case EVENT_NODE_REQUESTED:
        keep_node(watch->playback, event->at_ms, event->node, NODE_STATUS_BOOTING);
        break;
    case EVENT_NODE_READY:
        keep_node(watch->playback, event->at_ms, event->node, NODE_STATUS_READY);
        break;
    case EVENT_NODE_DIED:
        keep_node(watch->playback, event->at_ms, event->node, NODE_STATUS_DOWN);
        break;
    case EVENT_NODE_REMOVED:
        keep_node(watch->playback, event->at_ms, event->node, NODE_STATUS_GONE);
        break;
    case EVENT_SCALED:
    case EVENT_VPA_EVICTED:
    case EVENT_VPA_RESIZED:
        keep_scale_event(watch->playback, event);
        break;
    default:
        break;
    }
}

static void keep_relay(const Watch *watch, GArray *list, Relay relay)
{
    if (watch->spec->duration_ms <= RELAYS_UP_TO_HOURS * HOUR_MS &&
        has_room(watch->playback, list, relay.at_ms)) {
        g_array_append_val(list, relay);
    }
}

static void keep_scrape(void *context, const World *world, size_t workload, TimeMs at_ms)
{
    Watch *watch = context;
    if (workload == watch->playback->workload && world_served_metric(world, workload, &watch->served)) {
        keep_relay(watch, watch->playback->scrapes, (Relay){at_ms, watch->served});
    }
}

/* Whether a decision of this kind is kept even if it changes nothing. */
static bool is_due(const Watch *watch, const void *kind, TimeMs at_ms)
{
    if (at_ms / SECOND_MS < GPOINTER_TO_INT(g_hash_table_lookup(watch->next_kept, kind))) {
        return false;
    }
    const int next_s = (int)((at_ms + watch->spec->duration_ms / IDLE_DECISIONS_MOST) / SECOND_MS);
    g_hash_table_insert(watch->next_kept, (void *)kind, GINT_TO_POINTER(next_s));
    return true;
}

static void keep_sync(void *context, const World *world, const HpaSyncReport *report)
{
    const Watch *watch = context;
    Playback *playback = watch->playback;
    const HpaDecision *decision = report->decision;
    if (report->workload != playback->workload) {
        return;
    }
    if (report->index == 0) {
        keep_relay(watch, playback->reads, (Relay){decision->at_ms, {report->sees, watch->served.taken_ms}});
    }
    if (!is_due(watch, GSIZE_TO_POINTER(report->index), decision->at_ms) &&
        decision->after == decision->before) {
        playback->thinned = true;
    } else if (has_room(playback, playback->syncs, decision->at_ms)) {
        KeptSync sync = {.workload_index = report->workload, .next_ms = TIME_NEVER};
        kept_sync_take(&sync, world, report);
        g_array_append_val(playback->syncs, sync);
    }
}

static bool has_event_at(const Playback *playback, TimeMs at_ms)
{
    guint count = playback->events->len;
    while (count > 0 && g_array_index(playback->events, ScaleEvent, count - 1).at_ms > at_ms) {
        count--;
    }
    return count > 0 && g_array_index(playback->events, ScaleEvent, count - 1).at_ms == at_ms;
}

static void close_turns(void *context)
{
    const Watch *watch = context;
    Playback *playback = watch->playback;
    for (guint i = 0; i < watch->open_turns->len; i++) {
        KeptTurn kept = g_array_index(watch->open_turns, KeptTurn, i);
        const TimeMs at_ms = kept.turn.at_ms;
        if (!is_due(watch, g_intern_string(kept.turn.name), at_ms) && !has_event_at(playback, at_ms)) {
            playback->thinned = true;
        } else if (has_room(playback, playback->turns, at_ms)) {
            g_array_ref(kept.steps);
            g_array_append_val(playback->turns, kept);
        }
    }
    g_array_set_size(watch->open_turns, 0);
}

static KeptTurn *last_open_turn(const Watch *watch)
{
    return watch->open_turns->len > 0
               ? &g_array_index(watch->open_turns, KeptTurn, watch->open_turns->len - 1)
               : NULL;
}

static GArray *keep_turn(void *context, const World *world, const Turn *turn)
{
    const Watch *watch = context;
    if (turn->workload != watch->playback->workload) {
        return NULL;
    }
    const KeptTurn *last = last_open_turn(watch);
    if (last && last->turn.at_ms < turn->at_ms) {
        close_turns(context);
    }
    const KeptTurn kept = kept_turn_begin(world, turn);
    g_array_append_val(watch->open_turns, kept);
    return kept.steps;
}

static void keep_decision(void *context, const World *world G_GNUC_UNUSED, const Decision *decision)
{
    KeptTurn *last = last_open_turn(context);
    if (last && !last->decided && last->turn.workload == decision->workload &&
        last->turn.by == decision->by && last->turn.at_ms == decision->at_ms) {
        kept_turn_decide(last, decision);
    }
}

static void keep_start(void *context, const World *world, TimeMs now_ms)
{
    const Watch *watch = context;
    if (now_ms > 0) {
        return;
    }
    g_autoptr(GPtrArray) nodes = world_ready_nodes(world);
    for (guint i = 0; i < nodes->len; i++) {
        keep_node(watch->playback, 0, nodes->pdata[i], NODE_STATUS_READY);
    }
}

static void watch_free(void *context)
{
    Watch *watch = context;
    g_array_unref(watch->last_of_pod);
    g_array_unref(watch->open_turns);
    g_hash_table_unref(watch->next_kept);
    g_free(watch);
}

static GArray *list_new(guint element_size, GDestroyNotify clear)
{
    GArray *list = g_array_new(FALSE, TRUE, element_size);
    g_array_set_clear_func(list, clear);
    return list;
}

Recorder playback_recorder(Result *result, size_t workload)
{
    result->playback = g_new(Playback, 1);
    *result->playback = (Playback){.workload = workload,
                                   .until_ms = result->spec->duration_ms,
                                   .pods = list_new(sizeof(PodView), NULL),
                                   .nodes = list_new(sizeof(NodeChange), NULL),
                                   .scrapes = list_new(sizeof(Relay), NULL),
                                   .reads = list_new(sizeof(Relay), NULL),
                                   .events = list_new(sizeof(ScaleEvent), NULL),
                                   .syncs = list_new(sizeof(KeptSync), sync_clear),
                                   .turns = list_new(sizeof(KeptTurn), turn_clear),
                                   .texts = g_string_chunk_new(1024)};
    Watch *watch = g_new(Watch, 1);
    *watch = (Watch){.spec = result->spec,
                     .playback = result->playback,
                     .last_of_pod = list_new(sizeof(PodView), NULL),
                     .next_kept = g_hash_table_new(NULL, NULL),
                     .served = {NAN, TIME_NEVER},
                     .open_turns = list_new(sizeof(KeptTurn), turn_clear)};
    return (Recorder){.observer = {.context = watch,
                                   .on_event = keep_event,
                                   .pod_changed = keep_pod,
                                   .scraped = keep_scrape,
                                   .hpa_synced = keep_sync,
                                   .steps_for = keep_turn,
                                   .decided = keep_decision,
                                   .tick = keep_start},
                      .release = watch_free,
                      .finish = close_turns};
}
