/* The maps of resource names to quantities in containers, LimitRanges and quotas. */
#pragma once

#include "sim/input/manifests/manifest.h"

/* RESOURCE_KINDS for one that is not modelled. Any vendor's `gpu` is a GPU. */
ResourceKind resource_list_kind(const char *name);

/* In the unit of its kind; RESOURCE_UNSET if absent. */
int64_t resource_list_amount(const Field *field, ResourceKind kind);

/* The same for what one pod or container can have, which is bounded so that sums over all pods fit int64_t.
 */
int64_t resource_list_pod_amount(const Field *field, ResourceKind kind);

/* The same for a limit or a maximum. One past the bound means "no limit": it is lowered to the bound, which
 * the assumptions say. */
int64_t resource_list_ceiling(Spec *spec, const Field *field, ResourceKind kind);

/* Amounts for one pod or container. A pod's other resources are in its PlacementRules; any other object's
 * are left out, and listed. */
Resources resource_list_read(Reading *reading, const Field *list);
Resources resource_list_read_ceilings(Reading *reading, const Field *list);

/* Fails at `list` if it has more of a resource than `most`, which `most_name` names in the message. */
void resource_list_check_at_most(const Field *list, Resources amounts, Resources most, const char *most_name);
