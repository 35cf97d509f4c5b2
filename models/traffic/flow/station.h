/* A pod, or all the pods that pull from one backlog, as a queueing station: servers with a line before them.
 * The servers are the cores or the workers, whichever run out first. A station knows its steady states; the
 * requests that it holds are in a Queue. Plain data that may be copied. */
#pragma once

#include "models/traffic/traffic.h"

#define STATION_NO_LIMIT 1e15

typedef struct {
    double capacity_rps;
    double servers;      /* fractional under a CPU cap */
    double serve_s;      /* the time on a server */
    double after_s;      /* I/O that follows it */
    double cpu_s;        /* of one request */
    double burn_s;       /* the time that this CPU takes, with no other request in the way */
    double io_share;     /* of `serve_s`, where the servers are workers */
    double usable_cores; /* by all requests together */
    double spare_cores;  /* that the cap leaves unused: requests on them are slow, and modelled as waiting */
    double workers;
    double service_cv2, after_cv2, arrival_cv2; /* squared coefficients of variation */
    double balanced_pods;                       /* that least-request balancing chooses among; else 1 */
    double places;                              /* in the line */
    double timeout_s;
    double longest_line; /* beyond which an arrival is refused, or will time out */
    bool serves_abandoned;
} StationSpec;

/* Averages under a constant load. Waits are in units of 1 / capacity. */
typedef struct {
    double utilization;
    double lost_share; /* of arrivals: those that find the longest line */
    double waiting;
    double wait_share;          /* of the others: those that have to wait */
    double wait, wait_variance; /* of those that do */
} SteadyState;

enum {
    STATION_CACHED_STATES = 16
};

typedef struct {
    StationSpec spec;
    int position; /* on the grid of loads, where the last search ended */
    int cached_at[STATION_CACHED_STATES];
    SteadyState cached[STATION_CACHED_STATES];
} Station;

/* One of `routed_pods` that share a service's load. */
StationSpec station_spec(const Service *service, const TrafficPodState *pod, double routed_pods);

/* Adds `pods` like `pod` to those that pull from a backlog. */
StationSpec station_spec_of_backlog(const Service *service);
void station_spec_add_pods(StationSpec *backlog, const StationSpec *pod, double pods);

/* Works on a zeroed station too. */
void station_configure(Station *station, const StationSpec *spec);

/* `load` is the offered rate over the capacity: above 0, and not 1. */
SteadyState station_steady_state(const StationSpec *spec, double load);

/* The steady state that a station which holds `held` reaches by one implicit step: that in which what it
 * holds, finishes and loses adds up to `held` + `arrivals`. */
SteadyState station_step(Station *station, double held, double arrivals, double span_s);
