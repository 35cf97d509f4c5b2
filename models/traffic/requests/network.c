#include "models/traffic/requests/network.h"

#include "models/traffic/requests/calls.h"
#include "models/traffic/requests/delivery.h"

void network_init(Network *network, Dispatcher **dispatchers, uint32_t count, const uint32_t *callees)
{
    *network = (Network){.nodes = g_new0(NetworkNode, count),
                         .count = count,
                         .all_pools = g_ptr_array_new_with_free_func(g_free)};
    mailbox_init(&network->mailbox, dispatchers[0]->memory.allowance);
    tournament_reset(&network->due, count);
    for (uint32_t i = 0; i < count; i++) {
        const ServerModel *model = dispatcher_model(dispatchers[i]);
        NetworkNode *node = &network->nodes[i];
        *node = (NetworkNode){.dispatcher = dispatchers[i],
                              .edges = g_new0(Edge, model->call_count),
                              .edge_count = model->call_count,
                              .pools = g_ptr_array_new()};
        for (size_t k = 0; k < model->call_count; k++) {
            node->edges[k] = (Edge){.model = model->calls[k], .callee = &network->nodes[*callees++]};
        }
        dispatchers[i]->outcomes.mailbox = &network->mailbox;
        dispatchers[i]->outcomes.node = i;
    }
    for (uint32_t i = 0; i < count; i++) {
        for (size_t k = 0; k < network->nodes[i].edge_count; k++) {
            const Edge *edge = &network->nodes[i].edges[k];
            edge->callee->unpooled_callers += edge->model.pool == 0;
        }
    }
}

void network_clear(Network *network)
{
    for (uint32_t i = 0; i < network->count; i++) {
        g_free(network->nodes[i].edges);
        g_ptr_array_unref(network->nodes[i].pools);
    }
    g_free(network->nodes);
    tournament_clear(&network->due);
    g_ptr_array_unref(network->all_pools);
    heap_clear(&network->pauses);
    heap_clear(&network->deadlines);
    mailbox_clear(&network->mailbox);
}

void network_run(Network *network, double to_s)
{
    double now_s = network->nodes->dispatcher->now_s;
    for (uint32_t i = 0; i < network->count; i++) {
        Dispatcher *dispatcher = network->nodes[i].dispatcher;
        delivery_begin_step(dispatcher, to_s, network->nodes[i].load);
        tournament_set(&network->due, i, delivery_next_s(dispatcher));
    }
    for (;;) {
        calls_take_mail(network, now_s);
        const HeapEntry first = tournament_first(&network->due);
        const double timer_s = calls_next_timer_s(network);
        if (MIN(first.due, timer_s) > to_s) {
            break;
        }
        now_s = MAX(now_s, MIN(first.due, timer_s));
        if (first.due <= timer_s) {
            Dispatcher *dispatcher = network->nodes[first.id].dispatcher;
            tournament_set(&network->due, (uint32_t)first.id, delivery_run_next(dispatcher, now_s));
        } else {
            calls_run_timer(network, now_s);
        }
    }
    for (uint32_t i = 0; i < network->count; i++) {
        delivery_end_step(network->nodes[i].dispatcher, to_s);
    }
}

void network_warm_up(Network *network, double span_s, uint64_t key)
{
    const double now_s = network->nodes->dispatcher->now_s;
    g_autofree Aside *asides = g_new(Aside, network->count);
    for (uint32_t i = 0; i < network->count; i++) {
        NetworkNode *node = &network->nodes[i];
        node->random = random_stream(~random_mix(key + i));
        asides[i] = dispatcher_begin_warm_up(node->dispatcher, span_s, node->load, random_mix(key + i));
    }
    calls_reset_deadlines(network);
    network_run(network, now_s);
    for (uint32_t i = 0; i < network->count; i++) {
        dispatcher_end_warm_up(network->nodes[i].dispatcher, &asides[i]);
    }
}

void network_drain(Network *network)
{
    g_autofree Aside *asides = g_new(Aside, network->count);
    for (uint32_t i = 0; i < network->count; i++) {
        network->nodes[i].load = 0;
        asides[i] = dispatcher_begin_aside(network->nodes[i].dispatcher);
    }
    network_run(network, asides[0].now_s + DISPATCHER_DRAIN_S);
    for (uint32_t i = 0; i < network->count; i++) {
        dispatcher_end_drain(network->nodes[i].dispatcher, &asides[i]);
    }
}
