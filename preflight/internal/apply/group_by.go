package apply

// GroupBy splits a list by a key, in the order of first appearance, so that a report
// does not vary from run to run.
func GroupBy[T any, K comparable](items []T, keyOf func(T) K) (groups [][]T) {
	indexOf := map[K]int{}
	for _, item := range items {
		key := keyOf(item)
		at, seen := indexOf[key]
		if !seen {
			at = len(groups)
			indexOf[key] = at
			groups = append(groups, nil)
		}
		groups[at] = append(groups[at], item)
	}
	return groups
}
