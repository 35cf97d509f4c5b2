/* DaemonSets: read from their manifests, and then charged to the node types that they run on. */
#pragma once

#include "sim/input/manifests/manifest.h"

/* Takes the next place in spec->daemon_sets. The namespaces have been read. */
void daemon_set_manifest_read(Reading *reading, const Field *object);

/* Once the cluster has been read: sets `daemons` in every type of every pool. */
void daemon_sets_place(Spec *spec);
