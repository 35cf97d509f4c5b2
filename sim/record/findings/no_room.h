/* What the cluster's nodes allow a fix to ask for. */
#pragma once

#include "sim/record/findings/advice.h"

/* The CPU that pods can have on the largest node that suits this one; INT64_MAX if no node is known. */
int64_t largest_node_milli(const ClusterSpec *cluster, const PodTemplate *pod);

/* Adds to the latest fix the nodes that the run's pods need at this CPU request, if their pool cannot grow so
 * far. */
void report_nodes_for(Report *report, const PodTemplate *pod, int64_t request_milli);
