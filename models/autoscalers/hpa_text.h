/* The words that the HPA controller uses for its conditions and events. */
#pragma once

#include "models/autoscalers/hpa.h"

const char *hpa_condition_name(HpaConditionType type);
const char *hpa_reason_name(HpaReason reason); /* "" for HPA_REASON_NONE */

/* HPA_REASON_NONE if the model never gives that reason. */
HpaReason hpa_reason_find(const char *name);

/* The message of a condition that this sync has set, for the caller to free. The wording is our own. */
char *hpa_condition_message(const HpaSpec *spec, const HpaDecision *decision, HpaConditionType type);

/* Calls `emit` for each event that the controller would record for this sync, in order. */
typedef void (*HpaEventFunc)(void *context, bool warning, const char *reason, const char *message);
void hpa_events(const HpaSpec *spec, const HpaDecision *decision, HpaEventFunc emit, void *context);
