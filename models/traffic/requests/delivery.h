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

/* The real requests that one arrival stands for: at most a batch once they are thinned to the sample. */
uint32_t delivery_arrival_size(const Dispatcher *dispatcher);

/* Counts the requests in memory now. */
void delivery_check_memory(Dispatcher *dispatcher);
