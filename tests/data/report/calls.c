// The program behind the recordings here: shared callees, recursion, and an inlined function.
#include <pthread.h>
#include <sys/prctl.h>

#define CALLED __attribute__((noinline))

static volatile unsigned long sink;

static inline __attribute__((always_inline)) void stir(unsigned long rounds)
{
	while (rounds--)
		sink += rounds;
}

CALLED void hash(unsigned long rounds)
{
	stir(rounds);
}

CALLED void compare(unsigned long rounds)
{
	stir(rounds);
	hash(rounds / 2);
}

CALLED void sort(int depth)
{
	compare(3000000UL * (unsigned)depth);
	if (depth > 1)
		sort(depth - 1);
	stir(1500000);
}

CALLED void parse(void)
{
	stir(9000000);
	hash(21000000);
}

CALLED void *index_words(void *name)
{
	prctl(PR_SET_NAME, name);
	parse();
	compare(7000000);
	return 0;
}

int main(int argc, char **argv)
{
	pthread_t thread;

	pthread_create(&thread, 0, index_words, argv[argc - 1]);
	pthread_join(thread, 0);
	sort(4);
	parse();
	return 0;
}
