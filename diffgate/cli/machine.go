package cli

import (
	"os"
	"runtime"
	"runtime/debug"

	"github.com/KimMachineGun/automemlimit/memlimit"
	"github.com/pbnjay/memory"
)

// memoryPerJob is about what clang's analyzer takes on a large file.
const memoryPerJob = 1 << 30

// defaultJobs is one for each processor, as far as the memory goes.
func defaultJobs() int {
	available := memory.TotalMemory()
	if limit, err := memlimit.FromCgroup(); err == nil && limit > 0 {
		available = min(available, limit)
	}
	if available == 0 { // unknown
		return runtime.GOMAXPROCS(0)
	}
	return max(min(runtime.GOMAXPROCS(0), int(available/memoryPerJob)), 1)
}

// tuneCollector trades some memory for time: type-checking makes much garbage.
// Beyond this setting, memory keeps growing and time hardly falls.
func tuneCollector() {
	if os.Getenv("GOGC") == "" {
		debug.SetGCPercent(300)
	}
}
