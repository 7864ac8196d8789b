package program

import "strings"

// standard is what is known of a function of the C library or of POSIX. None
// of them keeps a pointer that it is given, though two keep a descriptor.
type standard struct {
	ends     bool
	releaser string // of its result
	fills    string // the releaser of what it stores through a pointer
	frees    bool   // its first argument
	consumes bool   // its first argument, which lives on in the result
	adopts   bool   // its first argument, unless it fails
	follows  int    // how many of its first arguments must not be null
	returns  bool   // a pointer into its first argument
	nullable bool   // its result is null on failure
}

var library = func() map[string]standard {
	known := map[string]standard{}
	for names, facts := range map[string]standard{
		`exit _exit _Exit quick_exit abort longjmp siglongjmp _longjmp err errx verr verrx pthread_exit
			__builtin_unreachable __builtin_trap __assert_fail`: {ends: true},

		"malloc calloc aligned_alloc": {releaser: "free", nullable: true},
		"strdup strndup wcsdup":       {releaser: "free", nullable: true, follows: 1},
		"realloc reallocarray":        {releaser: "free", nullable: true, consumes: true},
		"fopen tmpfile":               {releaser: "fclose", nullable: true},
		"fdopen":                      {releaser: "fclose", nullable: true, adopts: true},
		"popen":                       {releaser: "pclose", nullable: true},
		"opendir":                     {releaser: "closedir", nullable: true},
		"fdopendir":                   {releaser: "closedir", nullable: true, adopts: true},
		"open openat creat socket accept accept4 dup": {releaser: "close"},
		"mkstemp epoll_create epoll_create1 eventfd":  {releaser: "close"},
		"mkostemp memfd_create shm_open kqueue":       {releaser: "close"},
		"timerfd_create inotify_init inotify_init1":   {releaser: "close"},
		"asprintf vasprintf getline getdelim":         {fills: "free"},
		"posix_memalign":                              {fills: "free"},
		"getaddrinfo":                                 {fills: "freeaddrinfo"},
		"getifaddrs":                                  {fills: "freeifaddrs"},

		"free close freeaddrinfo freeifaddrs": {frees: true},
		"fclose pclose closedir":              {frees: true, follows: 1},

		"strlen strnlen atoi atol strtol strtoul strtoll strtoull strtod fprintf fileno readdir fseek ftell sprintf": {follows: 1},
		"strcmp strncmp strcasecmp strncasecmp memcmp strlcpy strlcat strspn strcspn sscanf fputs":                   {follows: 2},
		"strcpy strncpy strcat strncat memcpy memmove":                                                               {follows: 2, returns: true},
		"memset fgets":          {follows: 1, returns: true},
		"strchr strrchr memchr": {follows: 1, returns: true, nullable: true},
		"strstr strpbrk":        {follows: 2, returns: true, nullable: true},
		"strtok strtok_r":       {returns: true, nullable: true},
		"getenv":                {nullable: true},

		`printf snprintf vsnprintf vfprintf puts perror warn warnx syslog read write pread pwrite fread fwrite fflush ferror feof fgetc getc fputc
			fscanf rewind stat lstat fstat fstatat access unlink rename mkdir rmdir chdir chmod fchmod fchown readlink lseek fsync ftruncate
			fcntl ioctl flock bind listen connect send recv sendto recvfrom sendmsg recvmsg setsockopt getsockopt getsockname shutdown dup2
			qsort bzero explicit_bzero isatty mmap syscall`: {},
	} {
		for name := range strings.FieldsSeq(names) {
			known[name] = facts
		}
	}
	return known
}()
