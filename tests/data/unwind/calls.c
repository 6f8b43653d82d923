// A program for test_unwind.py to step through. Each function has one caller, so the place where
// a thread is gives away its whole stack:
//
//   main -> outer -> sized -> large -> floating -> choosing -> early -> leaf
//
// The test sends a signal when the thread first gets to `leaf`.
#if __STDC_HOSTED__
#include <signal.h>
#endif

#define KEEP __attribute__((noipa)) // NOLINT(clang-diagnostic-unknown-attributes): GCC only

volatile int counter;

KEEP int leaf(int n)
{
	volatile int local[2] = { n, counter };

	return local[0] + local[1];
}

// Has a way out that needs no frame.
KEEP int early(int n)
{
	if (n < 2)
		return n;
	return leaf(n) * n + counter;
}

KEEP int choosing(int n)
{
	switch (n + counter) {
	case 0:
		return early(1) + 3;
	case 1:
		return early(n + 2) ^ 5;
	case 2:
		return counter * 7;
	case 3:
		return counter - 11;
	case 4:
		return counter | 13;
	case 5:
		return counter & 17;
	default:
		return 0;
	}
}

// Keeps a floating-point register across its calls.
KEEP int floating(double x)
{
	double sum = 0;

	for (int i = 0; i < counter + 2; i++)
		sum = sum * x + choosing(i);
	return (int)sum;
}

KEEP int large(int n)
{
	volatile int local[300];

	local[n] = floating(n);
	return local[n] + 1;
}

// Its frame's size is known only when it runs.
KEEP int sized(int n)
{
	volatile char *local = __builtin_alloca((unsigned)n);

	local[0] = (char)large(n);
	return local[0] + 1;
}

KEEP int outer(int n)
{
	return sized(n + 3) + counter;
}

KEEP void handler(int number)
{
	counter *= number;
}

KEEP int finished(int n)
{
	return n;
}

int main(void)
{
#if __STDC_HOSTED__
	signal(SIGUSR1, handler);
#endif
	return finished(outer(counter)) + 1;
}
