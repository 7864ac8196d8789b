package cache

import "sync"

// Flights computes each value once in a run, however many goroutines ask for
// it. The zero value is ready for use.
type Flights[K comparable, V any] struct {
	calls sync.Map // of *func() (V, error), by K
}

// Do returns the value or error for key, computing it unless another call has.
func (f *Flights[K, V]) Do(key K, compute func() (V, error)) (V, error) {
	return (*f.call(key, compute))()
}

// Try is like Do, but an error reaches only those who were waiting for it, so
// that a later call tries again.
func (f *Flights[K, V]) Try(key K, compute func() (V, error)) (V, error) {
	call := f.call(key, compute)
	value, err := (*call)()
	if err != nil {
		f.calls.CompareAndDelete(key, call)
	}
	return value, err
}

func (f *Flights[K, V]) call(key K, compute func() (V, error)) *func() (V, error) {
	call, ok := f.calls.Load(key)
	if !ok {
		call, _ = f.calls.LoadOrStore(key, new(sync.OnceValues(compute)))
	}
	return call.(*func() (V, error))
}
