package rule

import "sync"

// A Memo keeps what is slow to decode from one check to the next, since advice checks
// many times over. The zero Memo is empty and ready for use.
type Memo struct{ kept sync.Map }

// Remember returns what work gave for this key, and calls it only the first time. The
// result must not be changed.
func Remember[K comparable, V any](memo *Memo, key K, work func() V) V {
	once, _ := memo.kept.LoadOrStore(key, sync.OnceValue(work))
	return once.(func() V)()
}
