/* Nodes that die, and how late Kubernetes finds out.
 *
 * A dead node is Ready until node-monitor-grace-period has passed, and its pods answer nothing. If its
 * machine was terminated, the cloud then deletes the Node and its pods follow. If it is only unreachable, the
 * Node stays, and its pods are evicted when their tolerations run out. */
#pragma once

#include "sim/engine/world.h"

void node_failures_init(Nodes *nodes);
void node_failures_clear(Nodes *nodes);

/* Plays a `kill_nodes`, `interrupt_nodes` or `zone_outage` event, which must outlive the run. */
void node_failures_apply(Nodes *nodes, const TimedEvent *event);
