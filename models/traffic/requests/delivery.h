/* Requests on their way from the callers to a dispatcher's servers, in the order of time.
 *
 * Arrivals drive it, and a server does its work when the next request reaches it or the step ends. Only a
 * server whose next event matters to others sets an alarm: a timeout that is retried elsewhere, an answer
 * that a user waits for, or the moment at which it can pull from the backlog again. */
#pragma once

#include "models/traffic/requests/dispatcher.h"

/* Sets a server's alarm, or lets it wait for messages, after anything has changed in it. */
void delivery_watch(Dispatcher *dispatcher, Endpoint *endpoint);

/* It is about to be removed. */
void delivery_forget(Dispatcher *dispatcher, Endpoint *endpoint);

/* Its pods die: the requests in them fail, or go back to their queue. */
void delivery_evict(Dispatcher *dispatcher, Endpoint *endpoint);

/* So many requests arrive now. */
void delivery_burst(Dispatcher *dispatcher, int64_t count);

/* As dispatcher_run, but leaves each server's stats with the server. */
void delivery_until(Dispatcher *dispatcher, double to_s, double load);

/* The same in parts, for a network, which runs the events of all its dispatchers in the order of time. There
 * every server sets an alarm for its next event. delivery_run_next returns what delivery_next_s then would.
 */
void delivery_begin_step(Dispatcher *dispatcher, double to_s, double load);
double delivery_next_s(const Dispatcher *dispatcher);
double delivery_run_next(Dispatcher *dispatcher, double now_s);
void delivery_end_step(Dispatcher *dispatcher, double to_s);

/* Within such a step: a request comes from another workload, or one of its own has made its calls. */
void delivery_send(Dispatcher *dispatcher, const Request *request, double now_s);
void delivery_end_calls(Dispatcher *dispatcher, Frame *frame, bool succeeded, double now_s);

/* The real requests that one arrival stands for: at most a batch once they are thinned to the sample. */
uint32_t delivery_arrival_size(const Dispatcher *dispatcher);

/* Counts the requests in memory now. */
void delivery_check_memory(Dispatcher *dispatcher);
