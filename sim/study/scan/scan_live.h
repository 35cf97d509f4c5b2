/* A cluster's objects, made fit to be linked. In a file an object that cannot be read, or an autoscaler of a
 * workload that is gone, is the user's mistake. In a cluster it must not keep the others from being scanned.
 */
#pragma once

#include "sim/input/document/value.h"

/* The items of a List in JSON, less those objects, each of which adds a sentence to `notes`. */
Value *live_objects_read(const char *text, GPtrArray *notes, GError **error);
