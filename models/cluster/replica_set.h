/* The ReplicaSet controller's choices: which pods go first, and when to try again after a refusal. */
#pragma once

#include <stdbool.h>

#include "models/base/time.h"

/* What the order of deletion looks at. */
typedef struct {
    bool scheduled, running, ready;
    int32_t neighbours; /* active pods of the same workload on its node */
    TimeMs ready_for_ms, age_ms;
    int32_t restarts;
    uint64_t uid;
} DeletionRank;

/* Negative if `a` is deleted before `b`. */
int replica_set_compare_for_deletion(const DeletionRank *a, const DeletionRank *b);

/* The wait after that many failed syncs in a row. Quota that is freed meanwhile does not end it. */
TimeMs replica_set_retry_ms(int32_t failures);
