/* YAML for users: values, and comments. */
#pragma once

#include "sim/input/document/yaml_write.h"

/* A line that stays a comment, whatever text it quotes. */
void yaml_append_comment(GString *text, const char *format, ...) G_GNUC_PRINTF(2, 3);
