/* What chance would have made of one pod's figures, where a lookup gives only their expected values. */
#pragma once

#include "models/base/random.h"
#include "models/traffic/service.h"
#include "models/traffic/totals.h"

/* `used` is the difference of two readings. */
TrafficUsage sampling_noise_usage(Random *random, const Service *service, TrafficUsage used);

/* A count with that mean and variance. Without any variance it is the mean. */
double sampling_noise_count(Random *random, double mean, double variance);
