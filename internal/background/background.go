// Package background lets independent work use a second core.
package background

import "sync"

// Start begins work, and returns a function that waits for its result. A panic in
// work is raised by that function, where the caller can still recover it.
func Start[T any](work func() T) (wait func() T) {
	wait = sync.OnceValue(work)
	go func() {
		defer func() { _ = recover() }()
		wait()
	}()
	return wait
}
