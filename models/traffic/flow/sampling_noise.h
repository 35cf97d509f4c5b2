/* The sampling noise in one pod's metrics, where a lookup gives only their expected values. */
#pragma once

#include "models/base/random.h"
#include "models/traffic/server_model.h"
#include "models/traffic/totals.h"

typedef struct {
    double cv;
    double count_sd, cost_sd; /* for one request, in requests and in mean costs */
    double many;              /* requests, from which on their cost is nearly normal */
} UsageNoise;

UsageNoise usage_noise_of(const ServerModel *model);

/* `used` is the difference of two readings. */
TrafficUsage sampling_noise_usage(Random *random, const UsageNoise *noise, TrafficUsage used);

/* A count with that mean and variance. Without any variance it is the mean. */
double sampling_noise_count(Random *random, double mean, double variance);
