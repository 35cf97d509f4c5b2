/* What KEDA's model has reported, as steps. */
#pragma once

#include "sim/spec/steps.h"
#include "sim/spec/workload.h"

/* What the handler has just read for a poll. */
void keda_steps_poll(GArray *steps, const KedaHandler *handler, const KedaTriggerList *list);
void keda_steps_decision(GArray *steps, const KedaRules *rules, const KedaDecision *decision);

/* What it has just told the HPA of the metric at `index`. */
void keda_steps_reply(GArray *steps, const KedaHandler *handler, const KedaTriggerList *list, size_t index);
