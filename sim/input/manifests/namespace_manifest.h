/* What a namespace asks of its pods. Each adds to the reading's `home`. */
#pragma once

#include "sim/input/manifests/manifest.h"

void limit_range_manifest_read(Reading *reading, const Field *object);
void quota_manifest_read(Reading *reading, const Field *object);
