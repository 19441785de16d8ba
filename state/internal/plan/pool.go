package plan

// slicePool carves short slices out of larger allocations, since allocating for each task would cost more than parsing
// it.
type slicePool[T any] []T

// take returns an empty slice with room for n. Appending more moves it elsewhere, as usual.
func (s *slicePool[T]) take(n int) []T {
	const chunk = 256
	if len(*s) < n {
		*s = make([]T, max(n, chunk))
	}
	taken := (*s)[:0:n]
	*s = (*s)[n:]
	return taken
}
