/* The common server programs, each as the defaults that it gives an app. Plain data, in one table. */
#pragma once

#include "models/cluster/pod_template.h"
#include "models/traffic/server_model.h"

/* What a program does once its preStop hook has ended. */
typedef enum {
    SIGTERM_CLOSE, /* it refuses new requests and finishes the rest */
    SIGTERM_EXIT,  /* it ends at once */
    SIGTERM_SERVE, /* it serves until none come */
} OnSigterm;

/* The words of `on_sigterm`, by value; NULL after the last. */
extern const char *const ON_SIGTERM_NAMES[];

/* How many cores a program runs on at once. */
typedef enum {
    CORES_OF_LIMIT, /* it sizes itself to its CPU limit, rounded up */
    CORES_OF_NODE,  /* its threads or processes spread over the node, and a limit only throttles them */
    CORES_ONE,
} CoreRule;

typedef struct {
    const char *name;
    bool shares_cores;
    int32_t workers;
    CoreRule cores;
    OnSigterm on_sigterm;
    const char *programs, *images; /* glob patterns that plainly mean it, between spaces; or NULL */
} Runtime;

enum {
    RUNTIME_COUNT = 8
};

extern const Runtime RUNTIMES[RUNTIME_COUNT];

/* For an app that names none. */
extern const Runtime RUNTIME_UNNAMED;

/* The one that the container's command plainly starts, or without a command the one that its image plainly
 * is; else NULL. */
const Runtime *runtime_guess(const Container *container);
