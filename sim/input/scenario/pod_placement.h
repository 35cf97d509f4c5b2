/* The placement rules of all pods taken together: the node labels that they name, and what the scenario's
 * cluster cannot tell about them. */
#pragma once

#include "models/cluster/placement_rules.h"
#include "sim/spec/spec.h"

/* The node labels that any pod selects, prefers or spreads over, each once. The texts are borrowed. */
GPtrArray *pod_placement_label_keys(const Spec *spec);

/* Values of that label which meet what some pod asks of it, each once. The texts are borrowed. */
GPtrArray *pod_placement_label_values(Spec *spec, const char *key);

/* Adds to `values` those that the requirement lists, or one that meets it. */
void pod_placement_add_examples(Spec *spec, const Requirement *requirement, GPtrArray *values);

/* Once the cluster is read. Gives each pod its namespace. A rule that depends on something unknown is
 * dropped, and withholds the workload's verdict. */
void pod_placement_complete(Spec *spec);
