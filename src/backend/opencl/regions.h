/* OpenCL's buffers have no addresses, so each gets a region of made-up ones: see source/source.h.
 */
#pragma once

#include "backend/backend.h"
#include "backend/opencl/driver.h"

/* Gives the address of the buffer's start. */
weft_status region_add(cl_mem buffer, device_address *address);
/* Returns the buffer that the region stood for. */
cl_mem region_remove(device_address address);
/* Null for an address that is in no buffer's region. */
cl_mem region_buffer(device_address address);
