/* One custom or external metric on its way to an autoscaler: scraped as Prometheus does, on a phase of its
 * own, and queried at the moment it is asked for. At time 0 it already shows what the run starts with. */
#pragma once

#include "sim/engine/workload.h"

typedef struct Collector Collector;

void collector_free(Collector *collector);

/* Gives a collector for another version of the spec: the same one if it collects the same thing, else a new
 * one without history. Takes over `collector`, which may be NULL. With `per_pod`, each pod exports the
 * metric. `name` and `source` must outlive the collector, or its next update. */
Collector *collector_update(Collector *collector, Workload *workload, const char *name,
                            const MetricSource *source, bool per_pod);

/* The workload's value, or one for each of its pods. NAN, or absent, where the query finds nothing. */
double collector_read(Collector *collector);
void collector_read_pods(Collector *collector, HpaSample *samples);

/* Whether a `metrics_outage` makes its queries fail now. */
bool collector_is_down(const Collector *collector);

/* A value as the metrics API carries it. */
int64_t collector_to_milli(double value);
