/* The node labels that follow from an instance type, under the keys of Kubernetes and of its cloud. */
#pragma once

#include "models/cluster/instance_types.h"

/* The keys that a type of that cloud decides, by having a value or by lacking one. NULL past the last. */
const char *instance_label_key(Cloud cloud, size_t index);

bool instance_label_is_known(Cloud cloud, const char *key);

/* Whether the label names a kind of machine, so that the cloud has values of it that no built-in type has. */
bool instance_label_is_open_ended(Cloud cloud, const char *key);

/* For the caller to free; NULL if the type's nodes lack the label. */
char *instance_label(const InstanceType *type, const char *key);
