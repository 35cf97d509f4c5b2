/* The requests engine as traffic.h sees it: changes to pods, and readings.
 *
 * The pods of time 0 are added one by one, and read in between. Until time moves, a flow engine with the same
 * pods therefore answers for them, with expected values; then they are filled once. */
#include "models/traffic/requests/requests.h"

static const Requests *as_requests(const Traffic *traffic)
{
    return (const Requests *)traffic;
}

static RequestsPod *pod_of(const Requests *engine, TrafficPod handle)
{
    g_assert(handle < engine->pods->len && requests_pod_at(engine->pods, handle)->exists);
    return requests_pod_at(engine->pods, handle);
}

/* Brings the engine up to the time of a change. */
static Requests *begin_change(Traffic *traffic)
{
    Requests *engine = (Requests *)traffic;
    requests_step_to(engine, engine->now_ms);
    engine->routes_are_stale = true;
    return engine;
}

static void free_pod(gpointer data)
{
    RequestsPod *pod = data;
    server_free(&pod->server);
    g_free(pod->history);
    g_free(pod);
}

static Traffic *create(const Service *service, const TrafficSetup *setup)
{
    Requests *engine = g_new0(Requests, 1);
    engine->books.service = *service;
    engine->books.spare.random = random_stream(random_key(setup->seed, setup->workload, "spare work"));
    work_configure(&engine->books.spare, service);
    source_init(&engine->source, service, setup);
    engine->opening = traffic_new(TRAFFIC_FLOW, service, setup);
    engine->pods = g_ptr_array_new_with_free_func(free_pod);
    engine->free_handles = g_array_new(FALSE, FALSE, sizeof(TrafficPod));
    engine->history_size = traffic_history_slots(setup);
    engine->routed = g_ptr_array_new();
    engine->balancer = random_stream(random_key(setup->seed, setup->workload, "balancer"));
    engine->census.room = setup->request_room;
    return &engine->traffic;
}

static void destroy(Traffic *traffic)
{
    Requests *engine = (Requests *)traffic;
    fifo_free(&engine->books.again);
    source_free(&engine->source);
    traffic_free(engine->opening);
    g_ptr_array_unref(engine->pods);
    g_array_unref(engine->free_handles);
    g_ptr_array_unref(engine->routed);
    fifo_free(&engine->shared);
    agenda_free(&engine->alarms);
    g_free(engine);
}

static void adapt(Requests *engine, RequestsPod *pod)
{
    server_adapt(&pod->server, &engine->books);
    dispatch_watch(engine, pod);
}

static void configure(Traffic *traffic, const Service *service)
{
    Requests *engine = begin_change(traffic);
    g_assert(service->kind == engine->books.service.kind);
    engine->books.service = *service;
    work_configure(&engine->books.spare, service);
    source_configure(&engine->source, service);
    for (guint i = 0; i < engine->pods->len; i++) {
        if (requests_pod_at(engine->pods, i)->exists) {
            adapt(engine, requests_pod_at(engine->pods, i));
        }
    }
    if (engine->opening) {
        traffic_configure(engine->opening, service);
    }
}

static void advance(Traffic *traffic, TimeMs to_ms)
{
    Requests *engine = (Requests *)traffic;
    g_assert(to_ms >= engine->now_ms);
    engine->now_ms = to_ms;
    requests_step_to(engine, time_floor(to_ms));
}

static RequestsPod *vacant_pod(Requests *engine)
{
    const TrafficPod handle = traffic_take_handle(engine->free_handles, engine->pods->len);
    if (handle < engine->pods->len) {
        return requests_pod_at(engine->pods, handle);
    }
    RequestsPod *pod = g_new0(RequestsPod, 1);
    pod->handle = handle;
    pod->history = g_new0(TrafficUsage, engine->history_size);
    g_ptr_array_add(engine->pods, pod);
    return pod;
}

static TrafficPod add_pod(Traffic *traffic, const TrafficPodState *state)
{
    Requests *engine = begin_change(traffic);
    RequestsPod *pod = vacant_pod(engine);
    *pod = (RequestsPod){.alarm_s = INFINITY,
                         .handle = pod->handle,
                         .twin = engine->opening ? traffic_add_pod(engine->opening, state) : 0,
                         .exists = true,
                         .added_s = engine->now_ms / SECOND_MS,
                         .history = pod->history};
    server_init(&pod->server, state, time_to_s(engine->now_ms));
    dispatch_watch(engine, pod);
    return pod->handle;
}

static void change_pod(Traffic *traffic, TrafficPod handle, const TrafficPodState *state)
{
    RequestsPod *pod = pod_of(as_requests(traffic), handle);
    if (traffic_pod_states_equal(&pod->server.state, state)) {
        return;
    }
    Requests *engine = begin_change(traffic);
    pod->server.state = *state;
    pod->connected = state->routed ? pod->connected : 0;
    adapt(engine, pod);
    if (engine->opening) {
        traffic_change_pod(engine->opening, pod->twin, state);
    }
}

static bool pod_is_drained(const Traffic *traffic, TrafficPod handle)
{
    const Server *server = &pod_of(as_requests(traffic), handle)->server;
    return !server->state.routed && server_held(server) == 0;
}

static void lose_requests(Requests *engine, Fifo *line)
{
    Books *books = &engine->books;
    while (line->count > 0) {
        const Request request = fifo_pop(line, &books->spare);
        if (requests_is_queue(engine)) {
            books->totals.interrupted++;
            fifo_push_front(&engine->shared, request);
        } else {
            books_fail(books, request, FAILURE_POD_DIED, time_to_s(engine->now_ms));
        }
    }
}

static void remove_pod(Traffic *traffic, TrafficPod handle)
{
    Requests *engine = begin_change(traffic);
    RequestsPod *pod = pod_of(engine, handle);
    server_evict(&pod->server, &pod->server.line);
    lose_requests(engine, &pod->server.line);
    server_free(&pod->server);
    pod->server = (Server){0};
    pod->exists = false;
    pod->alarm_s = INFINITY;
    dispatch_watch(engine, pod);
    g_array_append_val(engine->free_handles, handle);
    if (engine->opening) {
        traffic_remove_pod(engine->opening, pod->twin);
    }
}

static TrafficTotals totals(const Traffic *traffic)
{
    const Requests *engine = as_requests(traffic);
    if (engine->opening) {
        return traffic_totals(engine->opening);
    }
    TrafficTotals result = engine->books.totals;
    int64_t waiting = engine->shared.count + engine->books.again.count;
    for (guint i = 0; i < engine->pods->len; i++) {
        waiting += requests_pod_at(engine->pods, i)->server.line.count;
    }
    result.inflight = (double)requests_inflight(engine);
    result.unfinished = result.inflight - (double)engine->books.inherited;
    result.waiting = (double)waiting;
    return result;
}

static TrafficPodLoad pod_load(const Traffic *traffic, TrafficPod handle)
{
    const Requests *engine = as_requests(traffic);
    const RequestsPod *pod = pod_of(engine, handle);
    if (engine->opening) {
        return traffic_pod_load(engine->opening, pod->twin);
    }
    TrafficPodLoad load = server_load(&pod->server, &engine->books.service, pod->last_offered);
    /* The backlog is not in the pod, and does not delay what else it is asked. */
    if (requests_is_queue(engine)) {
        load.delay_s = 0;
        load.busy_workers += requests_claimed(engine, pod);
        load.inflight = MAX(load.inflight, load.busy_workers);
        load.wanted_cores =
            engine->shared.count > 0 ? MAX(load.wanted_cores, pod->server.burning.count) : load.wanted_cores;
    }
    return load;
}

static double most_wanted_cores(const Traffic *traffic)
{
    const GPtrArray *pods = as_requests(traffic)->pods;
    double most = 0;
    for (TrafficPod handle = 0; handle < pods->len; handle++) {
        if (requests_pod_at(pods, handle)->exists) {
            most = fmax(most, pod_load(traffic, handle).wanted_cores);
        }
    }
    return most;
}

static TrafficUsage pod_usage(const Traffic *traffic, TrafficPod handle, TimeMs at_ms)
{
    const Requests *engine = as_requests(traffic);
    const RequestsPod *pod = pod_of(engine, handle);
    const int64_t at_s = at_ms / SECOND_MS;
    if (at_s <= pod->added_s) {
        return (TrafficUsage){0};
    }
    const int64_t latest_s = engine->stepped_ms / SECOND_MS;
    g_assert(at_s <= latest_s && at_s > latest_s - (int64_t)engine->history_size);
    return pod->history[(uint64_t)at_s & (engine->history_size - 1)];
}

static void take_latencies(Traffic *traffic, Histogram *latencies)
{
    Histogram *own = &((Requests *)traffic)->books.latencies;
    histogram_merge(latencies, own);
    histogram_clear(own);
}

static TrafficUsage blur_usage(Traffic *traffic G_GNUC_UNUSED, TrafficPod pod G_GNUC_UNUSED,
                               TrafficUsage used, double span_s G_GNUC_UNUSED)
{
    return used;
}

static double as_counted(Traffic *traffic G_GNUC_UNUSED, double count)
{
    return count;
}

const TrafficEngineType REQUESTS_ENGINE = {
    .create = create,
    .destroy = destroy,
    .configure = configure,
    .advance = advance,
    .add_pod = add_pod,
    .change_pod = change_pod,
    .pod_is_drained = pod_is_drained,
    .remove_pod = remove_pod,
    .totals = totals,
    .pod_load = pod_load,
    .most_wanted_cores = most_wanted_cores,
    .pod_usage = pod_usage,
    .take_latencies = take_latencies,
    .blur_usage = blur_usage,
    .blur_count = as_counted,
    .blur_gauge = as_counted,
};
