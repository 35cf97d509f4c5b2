/* How the requests for an HTTP service are shared among groups of pods. */
#pragma once

#include "models/traffic/flow/groups.h"

/* Moves callers between the `routed_pods` as `span_s` passes: at once from pods that have gone, and otherwise
 * as their connections end. */
void balance_reconnect(const Groups *groups, const Service *service, double routed_pods, double span_s);

/* Sets each group's share of `count` requests that come within `span_s`. */
void balance_share_out(const Groups *groups, const Service *service, double routed_pods, double count,
                       double span_s);
