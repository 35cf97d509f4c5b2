/* A moment's syncs and decisions as JSON. The names of fields are part of the public interface. */
#pragma once

#include "sim/output/formats/json_parts.h"
#include "sim/record/moment.h"

json_t *json_of_moment(const Moment *moment);
