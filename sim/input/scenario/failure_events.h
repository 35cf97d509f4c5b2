/* What an event that takes away nodes or metrics is aimed at. Every name is checked against the spec. */
#pragma once

#include "sim/input/document/field.h"
#include "sim/spec/spec.h"

/* For any event whose kind and workload are known: refuses the keys that do not go with its action. */
void failure_event_read(Spec *spec, const Field *written, TimedEvent *event);

/* Lists what is taken to follow from the spec's node failures. */
void failure_events_assume(Spec *spec);
