/* What dead nodes cost a workload: the requests that went to their pods until Kubernetes noticed, and the
 * shortage until those were replaced. It is one way to `pods-lost`. Zeroed: nothing was lost. */
#pragma once

#include "sim/record/findings/interval.h"

typedef struct {
    int64_t pods;
    double first_s, unnoticed_s; /* of the first death */

    /* The gap under way, if `missing` is above 0. */
    int32_t missing, replicas;
    double noticed_s; /* of its latest death */

    int32_t most_missing, of_replicas;
    double failed;
    double short_s;  /* in which the pods that were left could not carry the load */
    double peak_rps; /* meanwhile */
    Periods periods;
} NodeLoss;

void node_loss_note_event(NodeLoss *loss, const Event *event);

/* True if the interval's lost requests are accounted for here. */
bool node_loss_note_interval(NodeLoss *loss, const Interval *interval);

void node_loss_report(const NodeLoss *loss, Report *report);
