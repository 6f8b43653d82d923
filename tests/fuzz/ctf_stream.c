// Two stream files, the halves of the input, under metadata that has every kind of field.
#include "../unit/ctf/reading.h"

#define METADATA                                                                                 \
	"typealias integer { size = 8; } := u8; typealias integer { size = 16; } := u16;"        \
	"trace { byte_order = le; packet.header := struct {"                                     \
	"  integer { size = 32; } magic; u8 stream_id, stream_instance_id; }; };"                \
	"clock { name = c; freq = 32768; };"                                                     \
	"stream { packet.context := struct { u16 timestamp_begin, content_size, packet_size;"    \
	"    u8 packet_seq_num, events_discarded, cpu_id, n, list[n]; };"                        \
	"  event.header := struct { enum : integer { size = 3; } { near = 0 ... 6, far } id;"    \
	"    variant <id> { struct { integer { size = 13; } timestamp; } near;"                  \
	"      struct { u8 id; integer { size = 64; } timestamp; } far; } v; } align(8);"        \
	"  event.context := struct { u8 vtid; string procname; }; };"                            \
	"event { id = 0; fields := struct { u8 a[stream.packet.context.n]; }; };"                \
	"event { id = 1; fields := struct { u8 n; struct { u8 m;"                                \
	"  integer { size = 8; encoding = UTF8; } t[m]; integer { size = 61; } b; } s[n]; }; };" \
	"event { id = 2; fields := struct { enum : u8 { f, s } t; variant <t> { string s;"       \
	"  floating_point { exp_dig = 8; mant_dig = 24; align = 32; } f; } v; }; };"             \
	"event { id = 3; fields := struct { u8 perf_ip, n;"                                      \
	"  integer { size = 64; byte_order = be; } perf_callchain[n]; }; };"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	AUTO_READING reading = { 0 };
	struct bytes input = { data, size };
	struct bytes streams[] = { bytes_slice(input, 0, size / 2),
				   bytes_slice(input, size / 2, SIZE_MAX) };

	read_streams(&reading, DATA(METADATA), streams, ARRAY_LENGTH(streams));
	return 0;
}
