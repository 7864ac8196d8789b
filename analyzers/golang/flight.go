package golang

import "sync"

// flights computes each value once, however many goroutines ask for it.
// Errors reach those who were waiting and are then forgotten, since the gate
// may try again.
type flights[T any] struct {
	calls sync.Map // of *func() (T, error), by key
}

func (f *flights[T]) do(key string, compute func() (T, error)) (T, error) {
	call, ok := f.calls.Load(key)
	if !ok {
		once := sync.OnceValues(compute)
		call, _ = f.calls.LoadOrStore(key, &once)
	}
	value, err := (*call.(*func() (T, error)))()
	if err != nil {
		f.calls.CompareAndDelete(key, call)
	}
	return value, err
}
