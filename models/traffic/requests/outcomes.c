#include "models/traffic/requests/outcomes.h"

#include "models/traffic/requests/request_queue.h"

void outcomes_init(Outcomes *outcomes, const ServerModel *model, uint64_t key)
{
    *outcomes = (Outcomes){.retries = {.pool = g_array_new(FALSE, FALSE, sizeof(Request)),
                                       .vacant = g_array_new(FALSE, FALSE, sizeof(guint)),
                                       .jitter = random_stream(key)},
                           .queue_entries = QUEUE_FINE.entries,
                           .users.random = random_stream(~key),
                           .spare.random = random_stream(random_mix(key))};
    outcomes_configure(outcomes, model);
}

void outcomes_clear(Outcomes *outcomes)
{
    heap_clear(&outcomes->retries.due);
    heap_clear(&outcomes->users.thinking);
    g_array_unref(outcomes->retries.pool);
    g_array_unref(outcomes->retries.vacant);
}

void outcomes_configure(Outcomes *outcomes, const ServerModel *model)
{
    outcomes->model = *model;
    outcomes->try_timeout_s = model->kind == SERVER_QUEUE ? INFINITY : model->timeout_s;
    work_configure(&outcomes->spare, model);
    users_configure(&outcomes->users, model);
}

static void add_retry(Retries *retries, const Request *request, double at_s)
{
    guint index = retries->pool->len;
    if (retries->vacant->len > 0) {
        index = g_array_index(retries->vacant, guint, retries->vacant->len - 1);
        g_array_set_size(retries->vacant, retries->vacant->len - 1);
    } else {
        g_array_set_size(retries->pool, index + 1);
    }
    g_array_index(retries->pool, Request, index) = *request;
    heap_push(&retries->due, at_s, index);
    retries->counted += request->caller == CALLER_WAITS ? request->count : 0;
}

void outcomes_fail(Outcomes *outcomes, Request request, int32_t weight, FailureKind kind, double now_s)
{
    int64_t count = (int64_t)request.count * weight;
    if (request.is_call || request.failures >= outcomes->model.retries) {
        outcomes->totals.failed += outcomes->warming_up ? 0 : (double)count;
        outcomes->totals.failed_by[kind] += outcomes->warming_up ? 0 : (double)count;
        if (request.is_call) {
            outcomes->totals.failed_calls += outcomes->warming_up ? 0 : (double)count;
            mailbox_post_answer(outcomes->mailbox, request.call, false);
        } else if (outcomes->model.has_users) {
            users_think(&outcomes->users, count, now_s);
        }
        return;
    }
    const double at_s = now_s + outcomes_pause_s(outcomes->model.retry_backoff_s, request.failures++,
                                                 &outcomes->retries.jitter);
    request.caller = outcomes->warming_up ? CALLER_UNCOUNTED : CALLER_WAITS;
    for (; count > 0; count -= request.count) {
        request.count = (uint32_t)MIN(count, UINT32_MAX);
        add_retry(&outcomes->retries, &request, at_s);
    }
}

void outcomes_answer(Outcomes *outcomes, const Request *request, double now_s)
{
    if (G_UNLIKELY(request->call->abandoned)) {
        outcomes_fail(outcomes, *request, 1, FAILURE_TIMED_OUT, now_s);
        return;
    }
    if (request->caller == CALLER_WAITS) {
        const double latency_s = MAX(now_s - request->sent_s, 0);
        outcomes->totals.served++;
        outcomes->totals.latency_sum_s += latency_s;
        histogram_add(&outcomes->latencies, latency_s, 1);
    }
    mailbox_post_answer(outcomes->mailbox, request->call, true);
}

Request outcomes_take_retry(Outcomes *outcomes, double now_s)
{
    Retries *retries = &outcomes->retries;
    const guint index = (guint)heap_pop(&retries->due);
    Request request = g_array_index(retries->pool, Request, index);
    g_array_append_val(retries->vacant, index);
    retries->counted -= request.caller == CALLER_WAITS ? request.count : 0;
    request.sent_s = now_s;
    return request;
}
