// The fragments of CTF 2 metadata, after a preamble. What compiles is run over small numbers.
#include "../unit/ctf/reading.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	AUTO_READING reading = { 0 };
	AUTO_BUFFER metadata = { 0 };
	struct bytes stream = DATA("\1\2\0\1\3\0\0\0\2\1\x80\1\0\0\xff\xff\0\4\1\1\0\0\0\0");

	buffer_string(&metadata, "\x1e{\"type\":\"preamble\",\"version\":2}\x1e");
	buffer_bytes(&metadata, (struct bytes){ data, size });
	read_streams(&reading, buffer_as_bytes(&metadata), &stream, 1);
	return 0;
}
