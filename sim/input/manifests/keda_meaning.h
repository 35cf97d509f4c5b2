/* What a KEDA trigger probably measures, going by its query and its names. The guess is always printed. */
#pragma once

#include "sim/input/document/value.h"
#include "sim/spec/spec.h"

/* Sets `presumed`, `meaning`, `doubt` and `suggests_queue`. */
void keda_meaning_guess(Spec *spec, const Value *entry, const char *threshold_key, double target,
                        KedaTrigger *trigger);

/* Whether the scaler's name is that of a queue or a stream. */
bool keda_meaning_is_broker(const Value *entry);
