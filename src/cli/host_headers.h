/* Lets clang find the headers that the host's compiler finds unasked, as mpicc does <mpi.h>. */
#pragma once

#include "cli/session.h"

/* Sets the session's header options, unless it has them already. */
weft_status find_host_headers(struct session *session);
