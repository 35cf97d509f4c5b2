/* Values as YAML that kubectl reads back as the same values. Both texts are for the caller to free. */
#pragma once

#include "sim/input/document/value.h"

/* A document in block style, which ends with a newline. */
char *yaml_block(const Value *value);

/* One line, as --set takes it. */
char *yaml_line(const Value *value);

/* A line that stays a comment, whatever text it quotes. */
void yaml_append_comment(GString *text, const char *format, ...) G_GNUC_PRINTF(2, 3);
