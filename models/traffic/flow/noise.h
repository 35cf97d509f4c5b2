/* Counting noise around expected values. It has a mean of 0, and leaves no result below 0. */
#pragma once

#include "models/base/random.h"
#include "models/traffic/traffic.h"

/* A count of events that come at random. */
double noise_count(Random *random, double expected);

/* One pod's counters, over a time in which it could have used `most_cpu_s`. Pods get independent noise, of
 * the size that makes their sum right, since that is what an autoscaler sees. */
TrafficUsage noise_usage(Random *random, const Service *service, double cpu_s, double completed,
                         double most_cpu_s);
