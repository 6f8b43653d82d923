// A program with one of each kind of symbol. The tests look for the comments that mark lines.
int puts(const char *text);

volatile int counter;

static inline __attribute__((always_inline)) void inner(int value)
{
	counter = value; // in inner
}

static inline __attribute__((always_inline)) void outer(int value)
{
	inner(value); // in outer
}

__attribute__((noinline)) void holder(int value)
{
	outer(value); // in holder
}

static __attribute__((noinline)) void private_function(void)
{
	counter += puts("shapes");
}

void __with_underscores(void) // NOLINT(bugprone-reserved-identifier): as libc spells aliases
{
	private_function();
	counter++;
}

void chosen(void) __attribute__((alias("__with_underscores")));
void weak_and_longer(void) __attribute__((weak, alias("__with_underscores")));

void cpp_function(void) __asm__("_ZN6shapes4areaIiEEvT_");
void cpp_function(void)
{
	counter = 2;
}

void rust_function(void) __asm__("_ZN6shapes4area17h0123456789abcdefE");
void rust_function(void)
{
	counter = 3;
}

void new_rust_function(void) __asm__("_RNvCs15kBYyAo9fc_6shapes9perimeter");
void new_rust_function(void)
{
	counter = 4;
}
