/* Values as YAML that kubectl reads back as the same values. Both texts are for the caller to free. */
#pragma once

#include "sim/input/document/value.h"

/* A document in block style, which ends with a newline. */
char *yaml_block(const Value *value);

/* One line, as --set takes it. */
char *yaml_line(const Value *value);
