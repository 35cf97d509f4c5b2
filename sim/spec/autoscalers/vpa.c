/* The VPA sets requests and never replicas, so it is no workload's `range.by`. */
#include "sim/spec/autoscaler.h"

const Autoscaler VPA_AUTOSCALER = {.name = "the VPA"};
