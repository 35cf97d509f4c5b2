/* A function of the user's that a run calls with a workload's state. The engine sees only these pointers.
 * Each run opens its own session, so threads share nothing and one run's variables never reach the next. */
#pragma once

#include <glib.h>
#include <stdbool.h>
#include <stdint.h>

#include "sim/spec/snapshot.h"

typedef struct {
    const void *program; /* immutable; hooks of one program share a session */
    int function;
    void *(*open)(const void *program, uint64_t seed, GError **error);
    /* Fails unless the function returns a finite number. `role` names it in the message. */
    bool (*call)(void *session, int function, const char *role, const Snapshot *state, double *result,
                 GError **error);
    void (*close)(void *session);
} Script;
