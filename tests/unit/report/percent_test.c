// Percentages must round exactly as printf rounds them.
#include "views/report/percent.h"

#include <stdio.h>

#include "testing.h"

TEST(rounds_as_printf_does)
{
	// These wholes give many shares that lie on, or next to, half a hundredth.
	static const uint64_t wholes[] = { 3, 32, 800, 4000, 20000 };
	AUTO_BUFFER out = { 0 };
	char expected[32];

	for (size_t i = 0; i < ARRAY_LENGTH(wholes); i++) {
		for (uint64_t part = 0; part <= wholes[i]; part++) {
			snprintf(expected, sizeof(expected), " %6.2f%%",
				 percent_of(part, wholes[i]));
			print_percent(&out, percent_of(part, wholes[i]), 8, false);
			assert_buffer_is(&out, expected);
		}
	}
}

TEST(colours_large_shares)
{
	AUTO_BUFFER out = { 0 };

	print_percent(&out, 5, 0, true);
	print_percent(&out, 0.51, 0, true);
	print_percent(&out, 0.5, 0, true);
	assert_buffer_is(&out, "\033[31m5.00%\033[m\033[32m0.51%\033[m0.50%");
}

RUN_TESTS(cmocka_unit_test(rounds_as_printf_does), cmocka_unit_test(colours_large_shares))
