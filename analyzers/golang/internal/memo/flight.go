package memo

import "sync"

// Flights computes each value once, however many goroutines ask for it.
// Errors reach those who were waiting and are then forgotten, since the gate
// may try again.
type Flights[T any] struct {
	calls sync.Map // of *func() (T, error), by key
}

// Do returns the value for key, computing it unless another call has.
func (f *Flights[T]) Do(key string, compute func() (T, error)) (T, error) {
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
