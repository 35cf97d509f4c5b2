/* The --kubernetes and --feature-gates options. A release or a gate that is not modelled is refused, as is a
 * gate that the release lacks or has locked. */
#pragma once

#include <glib.h>

#include "models/base/kubernetes.h"

/* `version` is "1.34", or as kubectl prints it ("v1.34.2-eks-1"); NULL gives the newest. `gates` is
 * "NAME=true,..." or NULL. */
bool release_options_read(const char *version, const char *gates, Kubernetes *kubernetes, GError **error);
