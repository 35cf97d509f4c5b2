/* How an application takes its load: what arrives, how it is shared out and what each request costs.
 *
 * In a pod a request waits, first come first served, for a worker. It takes its turn on a core or shares the
 * cores, burns its CPU, makes its calls and waits for its I/O, and keeps the worker throughout. Plain data
 * that owns nothing. */
#pragma once

#include "models/traffic/curve.h"

#define SERVER_UNLIMITED INT32_MAX

typedef enum {
    DIST_EXPONENTIAL,
    DIST_FIXED,
    DIST_LOGNORMAL,
} DistKind;

typedef struct {
    DistKind kind;
    double mean_s;
    double cv; /* standard deviation over mean: 1 if exponential, 0 if fixed */
} Dist;

typedef enum {
    SERVER_HTTP,  /* requests are sent to ready pods */
    SERVER_QUEUE, /* pods pull from one backlog */
} ServerKind;

typedef enum {
    ARRIVALS_POISSON,
    ARRIVALS_EVEN,
} Arrivals;

typedef enum {
    BALANCE_RANDOM,
    BALANCE_ROUND_ROBIN,
    BALANCE_LEAST_REQUEST,
} Balance;

/* One entry of a request's calls. */
typedef struct {
    size_t callee;      /* an index into what traffic_connect is given */
    double per_request; /* its fraction is a chance */
    bool parallel;      /* the entry's calls go at once */
    bool optional;      /* its failure does not fail the request */
    double timeout_s;   /* of one try, with its wait for a connection; may be INFINITY */
    int32_t retries;
    double retry_backoff_s;
    int32_t
        pool; /* connections that each pod holds, and so calls that it makes at once; 0: one for each call */
} CallModel;

typedef struct {
    ServerKind kind;
    const Curve *load; /* NULL: idle */
    double load_scale;
    bool has_users; /* the load is so many users, who each wait for an answer and then for `think` */
    Dist think;
    Arrivals arrivals;
    Dist cpu_per_request, wait_per_request;
    int32_t workers;     /* in each pod */
    int32_t max_waiting; /* places in each pod for requests that wait for a worker or a core */
    bool shares_cores;   /* busy workers run at once (processor sharing); else they queue for a core */
    double timeout_s;    /* of one whole try, or of a message's wait in its queue; may be INFINITY */
    bool serves_abandoned;
    int32_t retries;
    double retry_backoff_s; /* the first pause between tries; it doubles, with jitter */
    Balance balance;
    double connection_lifetime_s;
    double hold_s; /* how long a proxy holds a request while no pod is ready; 0 without one */

    const CallModel *calls; /* in the order in which they are made */
    size_t call_count;
    double calls_s;          /* about how long those take when nothing waits; for estimates only */
    int32_t max_connections; /* that its callers may have open; only in a workload that is called */
} ServerModel;

/* The variance of the CPU that requests ask for in a second, for each core that they ask for on average. */
static inline double service_cpu_variance(const ServerModel *model)
{
    const Dist *cpu = &model->cpu_per_request;
    return MIN(cpu->mean_s, 1) * ((model->arrivals == ARRIVALS_POISSON) + cpu->cv * cpu->cv);
}

/* The requests a second that one unit of its load's curve brings while no request has to wait. */
static inline double server_model_rps_per_load(const ServerModel *model)
{
    const double cycle_s =
        model->think.mean_s + model->cpu_per_request.mean_s + model->calls_s + model->wait_per_request.mean_s;
    return model->load_scale / (model->has_users ? cycle_s : 1);
}
