/* One simulation, from time 0 to the spec's duration. It shares nothing but the spec with runs on other
 * threads, and the same spec, engine and seed give the same run whoever watches. */
#pragma once

#include "sim/engine/observer.h"

/* The engine that `choice` comes to for this spec: auto is the requests engine while a run takes it about a
 * second. */
TrafficEngine run_choose_engine(const Spec *spec, EngineChoice choice);

/* Fails if a script does, or if the pods, the nodes or the requests to follow pass their limit. */
bool run_simulate(const Spec *spec, TrafficEngine engine, uint64_t seed, const Observer *observers,
                  size_t observer_count, GError **error);
