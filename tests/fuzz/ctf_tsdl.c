// TSDL, plain or in packets. What compiles is run over its own bytes as a stream.
#include "../unit/ctf/reading.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	AUTO_READING reading = { 0 };
	struct bytes input = { data, size }, stream = bytes_slice(input, 0, 256);

	read_streams(&reading, input, &stream, 1);
	return 0;
}
