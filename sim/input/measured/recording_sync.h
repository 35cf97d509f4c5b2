/* One line of a recording after its header: what the controller saw at a sync, and what it answered. */
#pragma once

#include "sim/input/document/field.h"
#include "sim/spec/recording.h"

/* The header must have been read. The recording's spec owns what the sync points to. Mistakes go to the
 * field's error. */
RecordedSync recording_sync_read(Recording *recording, const Field *line);
