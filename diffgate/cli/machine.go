package cli

import (
	"os"
	"runtime"
	"runtime/debug"
	"runtime/metrics"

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

// sparePerProcessor is how far the heap may outgrow what is alive, unless that
// is less than half.
const sparePerProcessor = 256 << 20

// tuneCollector trades some memory for time: type-checking makes much garbage.
// A small heap may grow fourfold, past which time hardly falls. A large one is
// collected sooner, so the setting is made again after each collection.
func tuneCollector() {
	if os.Getenv("GOGC") != "" {
		return
	}
	live := []metrics.Sample{{Name: "/gc/heap/live:bytes"}}
	metrics.Read(live)
	spare := sparePerProcessor * uint64(runtime.GOMAXPROCS(0))
	debug.SetGCPercent(int(min(max(100*spare/max(live[0].Value.Uint64(), 1), 50), 300)))
	runtime.AddCleanup(new([64]byte), func(struct{}) { tuneCollector() }, struct{}{})
}
