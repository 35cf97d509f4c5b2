/* A live object without what may hold a secret, and with all that a simulation of it alone reads.
 *
 * Gone are its status, environment, commands, volumes and probe headers, all annotations but those that steer
 * scaling, and the addresses and credentials of KEDA triggers. Of a hook's command only the sleeps stay. */
#pragma once

#include "sim/input/document/value.h"

Value *object_redacted(const Value *object);
