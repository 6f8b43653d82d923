// Print formats, each on the same event as four kinds of machine would record it.
#include "testing.h"
#include "tracepoint/plan.h"
#include "tracepoint/tracing_data.h"

#define FUNCTION_START 0xc0100000

// The `long` fields take 8 bytes of room on either word size.
static const char fields[] = "name: probe\nID: 7\nformat:\n"
			     "\tfield:int common_pid;\toffset:0;\tsize:4;\tsigned:1;\n"
			     "\tfield:short small;\toffset:4;\tsize:2;\tsigned:1;\n"
			     "\tfield:u16 port;\toffset:6;\tsize:2;\tsigned:0;\n"
			     "\tfield:long error;\toffset:8;\tsize:%1$u;\tsigned:1;\n"
			     "\tfield:void * caller;\toffset:16;\tsize:%1$u;\tsigned:0;\n"
			     "\tfield:u64 big;\toffset:24;\tsize:8;\tsigned:0;\n"
			     "\tfield:char comm[8];\toffset:32;\tsize:8;\tsigned:0;\n"
			     "\tfield:__data_loc char[] path;\toffset:40;\tsize:4;\tsigned:0;\n"
			     "\tfield:__rel_loc u16[] counts;\toffset:44;\tsize:4;\tsigned:0;\n"
			     "\tfield:__u8 address[16];\toffset:48;\tsize:16;\tsigned:0;\n"
			     "\tfield:__data_loc cpumask_t cpus;\toffset:64;\tsize:4;\tsigned:0;\n"
			     "\tfield:u32 pair[2];\toffset:68;\tsize:8;\tsigned:0;\n"
			     "\nprint fmt: %2$s\n";

static struct target {
	bool big_endian;
	uint8_t word_size;
} target;

static const char *comm = "bash";

static void put(uint8_t *payload, size_t offset, uint64_t value, size_t size)
{
	store_uint(payload + offset, value, size, target.big_endian);
}

static void fill_payload(uint8_t *payload)
{
	put(payload, 0, 42, 4);
	put(payload, 4, (uint64_t)-2, 2);
	put(payload, 6, 0x1f90, 2);
	put(payload, 8, (uint64_t)-22, target.word_size);
	put(payload, 16, FUNCTION_START + 0x1c, target.word_size);
	put(payload, 24, 0x123456789a, 8);
	memcpy(payload + 32, comm, strnlen(comm, 8));
	put(payload, 40, 8 << 16 | 76, 4);
	put(payload, 44, 4 << 16 | (84 - 48), 4);
	memcpy(payload + 48, "\x20\x01\x0d\xb8\0\0\0\0\0\1\0\0\0\0\0\7", 17);
	put(payload, 64, 8 << 16 | 88, 4);
	put(payload, 68, 5, 4);
	put(payload, 72, 6, 4);
	memcpy(payload + 76, "/bin/sh", 8);
	put(payload, 84, 1, 2);
	put(payload, 86, 0x200, 2);
	for (size_t at = 0; at < 8; at += target.word_size)
		put(payload, 88 + at, UINT64_C(0x200000f0b) >> at * 8, target.word_size);
}

static bool name_address(void *namer UNUSED, const struct event *event UNUSED, uint64_t address,
			 struct address_name *ret)
{
	*ret = (struct address_name){ TEXT("schedule"), address - FUNCTION_START };
	return address >= FUNCTION_START;
}

static void check_payload(const char *system, const char *format, struct bytes payload,
			  const char *expected)
{
	struct tracing_data *data = tracing_data_create(target.big_endian, target.word_size, 4096);
	AUTO_BUFFER out = { 0 };
	AUTO_ARENA scratch = { 0 };
	struct print_context context = { .scratch = &scratch, .name_address = name_address };
	struct event_class cls = { 0 };

	data->printk_formats = TEXT("0xc010001c : \"Start \\\"now\\\"\\n\"\n"
				    "0x10 : \"%c%hd %s %lld %*d %ps %pI4\\n\"\n");
	assert_non_null(tracing_data_add_format(data, text_of(system), text_of(format)));
	assert_non_null(tracing_data_bind(data, 7, &cls));
	event_print(&(struct event){ .cls = &cls, .payload = payload }, &context, &out);
	tracing_data_destroy(data);
	assert_buffer_is(&out, expected);
}

static void check_sized(const char *print_format, size_t size, const char *on_32_bits,
			const char *on_64_bits)
{
	for (unsigned i = 0; i < 4; i++) {
		uint8_t payload[96] = { 0 };

		target = (struct target){ i & 1, i & 2 ? 8 : 4 };
		AUTO_FREE char *format = format_string(fields, target.word_size, print_format);

		fill_payload(payload);
		check_payload("test", format, (struct bytes){ payload, size },
			      target.word_size == 4 ? on_32_bits : on_64_bits);
	}
}

static void check(const char *print_format, const char *expected)
{
	check_sized(print_format, 96, expected, expected);
}

// The arguments are C, so the host's compiler and printf give the answer.
#define check_like_c(format, ...)                                              \
	do {                                                                   \
		AUTO_FREE char *expected = format_string(format, __VA_ARGS__); \
		check(#format ", " #__VA_ARGS__, expected);                    \
	} while (0)

typedef uint8_t u8;

static const struct {
	short small;
	uint16_t port;
	unsigned long long big;
	unsigned pair[2];
	char comm[8];
} recorded = { -2, 0x1f90, 0x123456789a, { 5, 6 }, "bash" }, *const REC = &recorded;

TEST(integers_are_spelled_as_printf_spells_them)
{
	check_like_c("%d %u %x %hx %hhu %i", REC->small, REC->small, REC->small, REC->small,
		     (u8)REC->port, REC->port);
	check_like_c("%03d|%6d|%-6d|%+d|% d|%.6d", REC->small, REC->small, REC->port, REC->port,
		     REC->port, REC->small);
	check_like_c("%#x %#x %#010x %X %o %#o", REC->port, 0, REC->port, REC->port, REC->port,
		     REC->port);
	check_like_c("%llu %016llx %020llu 100%%", REC->big, REC->big, REC->big);
	check_like_c("%*d|%*d|%.*s|%-6s|%6.3s|%c", 5, 1, -5, 2, 2, REC->comm, REC->comm, REC->comm,
		     REC->comm[1]);
}

TEST(expressions_follow_the_rules_of_c)
{
	check_like_c("%d %d %d", 1 + REC->port * 2 - 3, REC->small / 2 % 5, (REC->port - 9000) % 7);
	check_like_c("%d %u %llu", REC->small >> 1, (unsigned)REC->small >> 1, REC->big << 4 >> 8);
	check_like_c("%d %d %d %d", REC->small<0, (unsigned)REC->small> 7, REC->port >= 8080,
		     REC->port <= 8079);
	check_like_c("%d %d %d", !REC->port, REC->port && REC->small, !REC->port || REC->big != 1);
	check_like_c("%x %d %d", ~REC->port ^ 0xf0, -REC->small,
		     (u8)REC->port + (signed char)REC->port);
	check_like_c("%s", REC->port < 80      ? "low"
			   : REC->port == 8080 ? "pro"
						 "xy"
					       : "high");
	check_like_c("%u %u %u", REC->pair[1], *REC->pair,
		     REC->pair[REC->port & 1] + (unsigned)sizeof(REC->pair));
	check_like_c("%c%c %lld", "RSD"[REC->pair[0] - 4], '\x41',
		     (long long)(0x80000000 + REC->pair[0] * 0x20000000));
}

TEST(long_has_the_width_of_the_target)
{
	check("\"%ld\", REC->error", "-22");
	check_sized("\"%lx %zu %lu\", REC->error, sizeof(long), -1UL >> 31", 96, "ffffffea 4 1",
		    "ffffffffffffffea 8 8589934591");
}

TEST(what_c_leaves_undefined_is_zero)
{
	check("\"%d %d %llu %u\", 1 / (REC->port - 8080), 1 % 0, REC->big << 64, REC->pair[REC->port]",
	      "0 0 0 0");
}

TEST(pointers_are_spelled_as_perf_spells_them)
{
	check("\"%p %p %px\", REC->caller, (void *)0, REC->caller", "0xc010001c (nil) 0xc010001c");
	check("\"%ps %pS %pf %ps\", REC->caller, REC->caller, REC->caller, (void *)REC->port",
	      "schedule schedule+0x1c schedule 0x1f90");
	check("\"%s %s\", REC->caller, REC->port", "Start \"now\" 1f90");
	check("\"%pe\", REC->error", "-22");
}

TEST(addresses_of_networks)
{
	check("\"%pI4 %pi4 %pI4l\", REC->address, REC->address, &REC->address[12]",
	      "32.1.13.184 032.001.013.184 7.0.0.0");
	check("\"%pI6c %pI6\", REC->address, REC->address",
	      "2001:db8::1:0:0:7 2001:0db8:0000:0000:0001:0000:0000:0007");
	check("\"%pM %pmR %pM\", REC->address, REC->address, REC->address + 12",
	      "20:01:0d:b8:00:00 0000b80d0120 ?");
	check("\"%pU %pUL\", REC->address, REC->address",
	      "20010db8-0000-0000-0001-000000000007 B80D0120-0000-0000-0001-000000000007");
	check("\"%*phC %3phN\", 2, REC->address, REC->address", "20:01 20010d");
}

TEST(socket_addresses)
{
	const char *format = "name: a\nID: 7\n\tfield:u8 to[28];\toffset:0;\tsize:28;\tsigned:0;\n"
			     "print fmt: \"%pISpc\", REC->to";
	uint8_t ipv4[28] = { 0, 2, 0, 80, 10, 0, 0, 1 };
	uint8_t ipv6[28] = { 0, 10, 0, 80, [18] = 255, 255, 10, 0, 0, 1 };

	target = (struct target){ true, 8 };
	check_payload("test", format, (struct bytes){ ipv4, 28 }, "10.0.0.1:80");
	check_payload("test", format, (struct bytes){ ipv6, 28 }, "[::ffff:10.0.0.1]:80");
}

TEST(dynamic_arrays)
{
	check("\"%s %u %s\", __get_str(path), __get_dynamic_array_len(path), __get_str(path) + 5",
	      "/bin/sh 8 sh");
	check("\"%s %s\", __print_array(__get_rel_dynamic_array(counts), 9, sizeof(u16)), __print_array(REC->pair, 1, 4)",
	      "{0x1,0x200} {0x5}");
	check("\"%s %s\", __print_hex(REC->address, 3), __print_hex_str(__get_dynamic_array(path), 2)",
	      "20 01 0d 2f62");
	check("\"%s %s %*pb\", __get_cpumask(cpus), __get_bitmask(cpus), 6, __get_dynamic_array(cpus)",
	      "0-1,3,8-11,33 00000002,00000f0b 0b");
}

TEST(flags_and_symbols)
{
	check("\"%s\", __print_flags(REC->port, \"|\", { 0x90, \"A\" }, { 0x10, \"B\" }, { 1 << 8, \"C\" })",
	      "A|C|0x1e00");
	check("\"[%s]\", __print_flags(0, \"|\", { 1, \"A\" })", "[]");
	check("\"%s %s\", __print_symbolic(REC->small, { -2, \"ENOENT\" }), __print_symbolic(REC->port, { 1, \"A\" }, { 0, NULL }, { 8080, \"B\" })",
	      "ENOENT 0x1f90");
	check("\"%s\", __print_symbolic(REC->port - 8080, { NO_VALUE_GIVEN, \"A\" })", "0x0");
	check("\"%s\", __print_symbolic(REC->pair[1], { TASKLET_SOFTIRQ, \"TASKLET\" })",
	      "TASKLET");
}

TEST(the_kernels_macros)
{
	check("\"%d\", ({ int _x = (REC->port); typeof(_x) _y = (128); (void)(&_x == &_y); _x < _y ? _x : _y; })",
	      "128");
	check("\"%x\", (__u16)(__builtin_constant_p(REC->port) ? nonsense(1) : __fswab16(REC->port))",
	      "901f");
	check("\"%llu\", (unsigned long long)(((ktime_t) { .tv64 = REC->port }).tv64)", "8080");
	check("\"%d %u\", REC->ent.pid, (( some_typedef_t)(REC)->port)", "42 8080");
}

TEST(what_only_the_kernel_knows_is_not_guessed)
{
	check("\"page=%p pfn=%u\", ((struct page *)vmemmap_base) + REC->port, REC->port",
	      "page=? pfn=8080");
	for (size_t i = 0; i < 4; i++) {
		static const char *const formats[] = { "\"%u\", jiffies_to_msecs(REC->v)",
						       "\"%u\", (REC->v", "\"%y\", REC->v", "" };
		AUTO_FREE char *format = format_string(
			"name: a\nID: 7\n\tfield:u8 v;\toffset:0;\tsize:1;\tsigned:0;\nprint fmt: %s",
			formats[i]);

		check_payload("test", format, bytes_of_text(TEXT("\5")), "v=5");
	}
}

TEST(a_short_payload_shows_the_fields_that_it_has)
{
	check_sized("\"%llu\", REC->big", 8,
		    "small=-2 port=8080 comm= path= counts=[] address=[] cpus=[] pair=[]",
		    "small=-2 port=8080 comm= path= counts=[] address=[] cpus=[] pair=[]");
}

TEST(text_stays_on_one_plain_line)
{
	check("\"a\\tb\\nc\\033\\n\"", "a b c\\x1b");
	comm = "\033[2J\n\xff";
	check("\"%s|%c\", REC->comm, REC->comm[0]", "\\x1b[2J\\n\\xff|\\x1b");
	comm = "full8chr";
	check("\"%s\", REC->comm", "full8chr");
	comm = "bash";
}

TEST(trace_printk_unpacks_its_arguments)
{
	const char *format = "name: bprint\nID: 7\n"
			     "\tfield:unsigned long ip;\toffset:0;\tsize:4;\tsigned:0;\n"
			     "\tfield:const char * fmt;\toffset:4;\tsize:4;\tsigned:0;\n"
			     "\tfield:u32 buf;\toffset:8;\tsize:0;\tsigned:0;\n"
			     "print fmt: \"%pf: %s\", (void *)REC->ip, REC->fmt";
	struct text payload = TEXT("\xc0\x10\0\0"
				   "\0\0\0\x10"
				   "x_\xff\xfe"
				   "hi\0_"
				   "\0\0\0\1\0\0\0\0"
				   "\0\0\0\3"
				   "\0\0\0\7"
				   "\xc0\x10\0\4"
				   "10.0.0.1\0");

	target = (struct target){ true, 4 };
	check_payload("ftrace", format, bytes_of_text(payload),
		      "schedule: x-2 hi 4294967296   7 schedule 10.0.0.1");
	payload.length = 12;
	check_payload("ftrace", format, bytes_of_text(payload), "schedule: x-2 ? ? ? ? ?");
}

TEST(nesting_and_size_are_bounded)
{
	AUTO_BUFFER format = { 0 };

	buffer_string(&format, "\"%d %d\", ");
	buffer_repeat(&format, '(', 20000);
	buffer_char(&format, '1');
	buffer_repeat(&format, ')', 20000);
	buffer_string(&format, ", ({ int a = REC->ent.pid; ");
	for (size_t i = 0; i < 100; i++)
		buffer_string(&format, "int a = a + a; ");
	buffer_string(&format, "a; })");
	check(buffer_terminate(&format), "? ?");
}

RUN_TESTS(cmocka_unit_test(integers_are_spelled_as_printf_spells_them),
	  cmocka_unit_test(expressions_follow_the_rules_of_c),
	  cmocka_unit_test(long_has_the_width_of_the_target),
	  cmocka_unit_test(what_c_leaves_undefined_is_zero),
	  cmocka_unit_test(pointers_are_spelled_as_perf_spells_them),
	  cmocka_unit_test(addresses_of_networks), cmocka_unit_test(socket_addresses),
	  cmocka_unit_test(dynamic_arrays), cmocka_unit_test(flags_and_symbols),
	  cmocka_unit_test(the_kernels_macros),
	  cmocka_unit_test(what_only_the_kernel_knows_is_not_guessed),
	  cmocka_unit_test(a_short_payload_shows_the_fields_that_it_has),
	  cmocka_unit_test(text_stays_on_one_plain_line),
	  cmocka_unit_test(trace_printk_unpacks_its_arguments),
	  cmocka_unit_test(nesting_and_size_are_bounded))
