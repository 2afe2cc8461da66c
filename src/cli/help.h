#pragma once

#include "cli/command.h"

/* Prints a paragraph from `column` on. Its further lines start at `indent`. */
void print_wrapped(const char *text, int column, int indent);

void print_command_help(struct arena *arena, const struct command *command);
