/* A step's arrivals at one server, taken all at once. It is a faster way to the same result as server_offer
 * for each, where nothing outside the server depends on it in between.
 *
 * A server that runs one request at a time, without I/O, needs no events: each request begins when it has
 * come and the one before it has ended (Lindley's recursion). Threads that share cores need events, and cost
 * about three times as much. */
#pragma once

#include "models/traffic/requests/server.h"

/* Whether the recursion holds for its requests as long as none times out. */
static inline bool arrivals_run_in_turn(const Server *server, const ServerModel *model)
{
    return (model->workers == 1 || (server->most_running == 1 && model->workers == SERVER_UNLIMITED)) &&
           server->usable_cores >= 1 && model->wait_per_request.mean_s == 0 &&
           model->max_waiting == SERVER_UNLIMITED;
}

/* The place for a single request that will come at its `sent_s`. The server must not be touched until
 * arrivals_take. */
static inline Request *arrivals_announce(Server *server)
{
    server->announced++;
    return ring_append(&server->queue.entries);
}

/* Offers it all that was announced, and catches up. */
void arrivals_take(Server *server, Outcomes *outcomes, double to_s);
